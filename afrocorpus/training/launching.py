"""Which processes train a prepared run."""

from pathlib import Path

import torch

from afrocorpus.errors import InputError
from afrocorpus.progress import notice
from afrocorpus.training.session import Orders, Seat, train_here
from afrocorpus.training.torchrun import lead
from afrocorpus.training.workers import train_on_devices


def gpus_for(devices: int, seat: Seat | None) -> int:
    """How many GPUs will train: none, on a machine that has none."""
    present, wanted = torch.cuda.device_count(), seat.neighbours if seat else devices
    if 0 < present < wanted:
        raise InputError(f"{wanted} devices were asked for, and this machine's GPUs are {present}.")
    if present > wanted:
        notice(f"This machine has {present} GPUs. --devices {present} uses them all.")
    return (seat.size if seat else devices) if present else 0


def launch(work: Path, orders: Orders, devices: int, seat: Seat | None, scratch: Path) -> None:
    if seat:
        lead(work, orders, seat)
    elif devices > 1:
        train_on_devices(work, orders, devices, scratch)
    else:
        train_here(work, orders, Seat())
