"""Where a run stands, and its measurements as metrics.jsonl and TensorBoard events."""

import json
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

METRICS_FILE = "metrics.jsonl"
TENSORBOARD_FOLDER = "tensorboard"
Row = dict[str, Any]


def badness(row: Row) -> tuple[float, float]:
    """A classifier's loss rises as it grows confident, while its errors go on falling."""
    return row.get("dev_error", 0), row["dev_loss"]


@dataclass
class History:
    """`pending` is what has been added up since the last row.

    `device_seconds` is by kind of hardware, since a run may continue on another.
    """

    step: int = 0
    seconds: float = 0.0
    labels: int = 0
    tokens: int = 0
    loss_scale: float = 2.0**16
    device_seconds: dict[str, float] = field(default_factory=dict)
    pending: dict[str, float] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def measured(self, name: str) -> list[Row]:
        return [row for row in self.rows if name in row]

    @property
    def best(self) -> Row:
        return min(self.measured("dev_loss"), key=badness)

    def add(self, **amounts: float) -> None:
        for name, amount in amounts.items():
            self.pending[name] = self.pending.get(name, 0) + amount

    def new_row(self, steps_per_epoch: int, lr: float) -> Row:
        row: Row = {
            "step": self.step,
            "epoch": round(self.step / steps_per_epoch, 4),
            "tokens": self.labels,
            "seconds": round(self.seconds, 2),
        }
        if pending := self.pending:
            row["lr"], row["train_loss"] = lr, pending["loss"] / pending["labels"]
            row["tokens_per_second"] = round(pending["tokens"] / pending["seconds"])
        self.pending = {}
        self.rows.append(row)
        return row


class Log:
    """It starts as `history`: rows written after a checkpoint belong to steps taken again."""

    def __init__(self, folder: Path, history: History) -> None:
        self._path = folder / METRICS_FILE
        self._path.write_bytes(b"".join(map(_line, history.rows)))
        self._board = None
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            first = history.step + 1 if history.rows else 0
            self._board = SummaryWriter(folder / TENSORBOARD_FOLDER, purge_step=first)

    def write(self, row: Row) -> None:
        with self._path.open("ab") as file:
            file.write(_line(row))
        for name in ("train_loss", "dev_loss", "dev_error", "lr", "tokens_per_second"):
            if self._board and name in row:
                self._board.add_scalar(name, row[name], row["step"])

    def close(self) -> None:
        if self._board:
            self._board.close()


def _line(row: Row) -> bytes:
    return f"{json.dumps(row)}\n".encode()
