"""One process's part in training a prepared run."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch.distributed import Store

from afrocorpus.errors import AfrocorpusError
from afrocorpus.evaluation.hardware import detect_hardware
from afrocorpus.evaluation.models import load_config
from afrocorpus.progress import notice
from afrocorpus.training.architectures import starting_network
from afrocorpus.training.cache import open_cache
from afrocorpus.training.fitting import (
    advice_on_compiling,
    advice_on_memory,
    fitted,
    require_memory,
)
from afrocorpus.training.loop import Trainer
from afrocorpus.training.parallel import Team, joined
from afrocorpus.training.plan import START_FOLDER, stored_plan
from afrocorpus.training.schedule import Bound, Schedule
from afrocorpus.training.settings import Tuning
from afrocorpus.training.stopping import signals_ask_to_stop
from afrocorpus.training.tasks import TASKS


@dataclass(frozen=True)
class Orders:
    """What a process needs besides the work folder."""

    bound: Bound
    tuning: Tuning
    seed: int
    threads: int
    checkpoint_seconds: float


@dataclass(frozen=True)
class Seat:
    """A process's rank among `size`, and its `local` rank among the `neighbours` on its machine."""

    rank: int = 0
    size: int = 1
    local: int = 0
    neighbours: int = 1


def train_here(work: Path, orders: Orders, seat: Seat, store: Store | None = None) -> None:
    plan = stored_plan(work)
    assert plan is not None
    preset, seed = plan.preset, orders.seed
    threads = max(1, orders.threads // seat.neighbours)
    hardware = detect_hardware(threads, orders.tuning.precision, seat.local)
    require_memory(load_config(work / START_FOLDER), preset, hardware, seat.size, seat.neighbours)
    model = starting_network(work / START_FOLDER, plan.base is not None, seed)
    if "t5" in model.config.model_type and hardware.precision == torch.float16:
        hardware = replace(hardware, precision=torch.float32)  # Its activations overflow.
    train, dev = open_cache(work / "train"), open_cache(work / "dev")
    task = TASKS[plan.task].task(model, train, dev, hardware, preset, plan.dev_tokens, seed)
    schedule = Schedule.fitting(orders.bound, task.steps_per_epoch, preset.warmup)
    fit = fitted(model, preset, schedule, orders.tuning, hardware, seat.size, seat.neighbours)
    optimizer = preset.optimizer if task.blocks else "adamw"
    notice(
        f"Training {preset.name} ({plan.parameters:,} parameters) on {plan.tokens:,} "
        f"tokens for {orders.bound}: {preset.batch_tokens:,} tokens a step, {optimizer} "
        f"at {preset.lr:g}.\nUsing {f'{seat.size} x ' * (seat.size > 1)}{hardware}, {fit}."
    )
    device = hardware.device
    joining = joined(store, seat.rank, seat.size, device) if store else nullcontext(Team(device))
    with joining as team, advice_on_compiling(), advice_on_memory(fit), signals_ask_to_stop(work):
        trainer = Trainer(task, preset, schedule, hardware, fit, team, work, seed, plan.evaluations)
        finished = trainer.run(orders.checkpoint_seconds)
    if not finished:
        raise AfrocorpusError(
            f"Stopped and saved at step {trainer.history.step:,}. The same command continues it."
        )
