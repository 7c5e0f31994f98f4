"""The training loop. It knows nothing of the task but its model, batches and loss."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor

from afrocorpus.errors import AfrocorpusError
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.progress import bar, notice
from afrocorpus.training.durable import durable_file
from afrocorpus.training.schedule import Schedule

METRICS_FILE = "metrics.jsonl"
CHECKPOINT_FILE = "checkpoints/last.pt"
STEPS_PER_ROW = 10
LEAST_EVALUATIONS = 10
MOST_STEPS_BETWEEN_EVALUATIONS = 1000
WEIGHT_DECAY = 0.1


class Task(Protocol):
    model: torch.nn.Module
    steps_per_epoch: int

    def batches(self, start: int) -> Iterator[Any]:
        """The endless train batches from step `start` on: the same ones after a restart."""

    def dev_batches(self) -> Iterator[Any]: ...

    def losses(self, batch: Any) -> Tensor:
        """The loss of each label of the batch."""


@dataclass
class History:
    """Where a run stands. `pending` is the total loss and the labels since the last row."""

    step: int = 0
    seconds: float = 0.0
    labels: int = 0
    pending: tuple[float, int] = (0.0, 0)
    rows: list[dict[str, Any]] = field(default_factory=list)

    def measured(self, name: str) -> list[dict[str, Any]]:
        return [row for row in self.rows if name in row]

    @property
    def best(self) -> dict[str, Any]:
        return min(self.measured("dev_loss"), key=lambda row: row["dev_loss"])


class Trainer:
    """Trains in `folder`, and continues from the checkpoint there if it finds one."""

    def __init__(
        self, task: Task, schedule: Schedule, lr: float, hardware: Hardware, folder: Path
    ) -> None:
        self.task, self.schedule, self.lr, self.hardware = task, schedule, lr, hardware
        self.metrics, self.checkpoint = folder / METRICS_FILE, folder / CHECKPOINT_FILE
        self.model = task.model.to(hardware.device)
        self.optimizer = _adamw(self.model, lr)
        needs_scaling = hardware.precision == torch.float16
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=needs_scaling)
        self.history = History()
        self.best_weights: dict[str, Tensor] = {}

    def run(self, checkpoint_seconds: float) -> History:
        """Train to the bound, and leave the model with the weights of its lowest dev loss."""
        self._start()
        history, batches = self.history, self.task.batches(self.history.step)
        saved_at = history.seconds
        began = time.monotonic() - history.seconds
        with bar("Training", total=100, unit="%") as shown:
            shown.update(100 * self._progress())
            while (before := self._progress()) < 1:
                self._step(next(batches))
                history.seconds = time.monotonic() - began
                after = self._progress()
                evaluate = (
                    int(after * LEAST_EVALUATIONS) > int(before * LEAST_EVALUATIONS)
                    or history.step % MOST_STEPS_BETWEEN_EVALUATIONS == 0
                )
                if evaluate or history.step == 1 or history.step % STEPS_PER_ROW == 0:
                    row = self._record(evaluate)
                    shown.update(status=f"loss {row['train_loss']:.3f}")
                shown.update(100 * (after - before))
                if after == 1 or history.seconds - saved_at >= checkpoint_seconds:
                    self._save()
                    saved_at = time.monotonic() - began
        self.model.load_state_dict(self.best_weights)
        return history

    def _progress(self) -> float:
        return self.schedule.progress(self.history.step, self.history.seconds)

    def _step(self, batch: Any) -> None:
        history = self.history
        for group in self.optimizer.param_groups:
            group["lr"] = self.lr * self.schedule.lr_factor(history.step, history.seconds)
        with self.hardware.autocast():
            losses = self.task.losses(batch)
        self.scaler.scale(losses.mean()).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        total = self._finite(losses.detach().sum().item())
        history.step += 1
        history.labels += len(losses)
        history.pending = (history.pending[0] + total, history.pending[1] + len(losses))

    def _finite(self, loss: float) -> float:
        if not math.isfinite(loss):
            raise AfrocorpusError(
                f"The loss is {loss} after {self.history.step:,} steps. Start again with "
                f"--overwrite and an --lr below {self.lr:g}."
            )
        return loss

    def _record(self, evaluate: bool) -> dict[str, Any]:
        history = self.history
        row = {
            "step": history.step,
            "epoch": round(history.step / self.task.steps_per_epoch, 4),
            "tokens": history.labels,
            "seconds": round(history.seconds, 2),
        }
        total, labels = history.pending
        if labels:
            row |= {"lr": self.optimizer.param_groups[0]["lr"], "train_loss": total / labels}
        history.pending = (0.0, 0)
        history.rows.append(row)
        if evaluate:
            row["dev_loss"] = self._dev_loss()
            if history.best is row:
                weights = self.model.state_dict().items()
                self.best_weights = {name: value.to("cpu", copy=True) for name, value in weights}
            notice(f"step {history.step:,}: dev loss {row['dev_loss']:.3f}")
        with self.metrics.open("a", encoding="utf-8", newline="\n") as file:
            print(json.dumps(row), file=file)
        return row

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self.model.eval()
        with self.hardware.autocast():
            losses = torch.cat([self.task.losses(batch) for batch in self.task.dev_batches()])
        self.model.train()
        return self._finite(losses.mean().item())

    def _start(self) -> None:
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            self.history, self.best_weights = History(**saved["history"]), saved["best"]
            self.model.load_state_dict(saved["model"])
            self.optimizer.load_state_dict(saved["optimizer"])
            if saved["scaler"]:
                self.scaler.load_state_dict(saved["scaler"])
            notice(f"Continuing from step {self.history.step:,}.")
        # Rows written after the checkpoint belong to steps that will be taken again.
        lines = "".join(json.dumps(row) + "\n" for row in self.history.rows)
        self.metrics.write_text(lines, encoding="utf-8", newline="\n")
        if not self.history.rows:
            self._record(evaluate=True)

    def _save(self) -> None:
        state = {
            "history": asdict(self.history),
            "best": self.best_weights,
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
        }
        self.checkpoint.parent.mkdir(exist_ok=True)
        with durable_file(self.checkpoint) as file:
            torch.save(state, file)


def _adamw(model: torch.nn.Module, lr: float) -> torch.optim.Optimizer:
    weights = list(model.parameters())
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr, betas=(0.9, 0.95), fused=True)
