"""Under torchrun: rank 0 prepares and exports, and the others only train."""

import os
from datetime import timedelta
from pathlib import Path

import torch.distributed as dist

from afrocorpus import progress
from afrocorpus.training.session import Orders, Seat, train_here

# Encoding billions of tokens takes hours. If rank 0 fails, torchrun ends the others.
PREPARATION_PATIENCE = timedelta(days=7)


def torchrun_seat() -> Seat | None:
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return None
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    return Seat(*(int(os.environ[name]) for name in names))


def lead(work: Path, orders: Orders, seat: Seat) -> None:
    store = _store()
    store.set("work", os.fsencode(work.resolve()))  # type: ignore[arg-type]
    train_here(work, orders, seat, store)


def follow(orders: Orders, seat: Seat) -> None:
    store = _store()
    store.wait(["work"], PREPARATION_PATIENCE)
    with progress.shown(False):
        train_here(Path(os.fsdecode(store.get("work"))), orders, seat, store)


def _store() -> dist.Store:
    store, _, _ = next(dist.rendezvous("env://", timeout=PREPARATION_PATIENCE))
    # The store outlives a restart of the processes.
    return dist.PrefixStore(f"afrocorpus-{os.environ['TORCHELASTIC_RESTART_COUNT']}", store)
