"""What a training run, or an evaluation, recorded of itself."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

from afrocorpus.corpus.manifest import checksum, read_manifest
from afrocorpus.corpus.summary import RESULTS_FILE
from afrocorpus.errors import InputError
from afrocorpus.formats.files import InputFile
from afrocorpus.reporting.results import Results
from afrocorpus.reporting.sizes import Row

METRICS_FILE = "metrics.jsonl"
_SHAPE = ("model_type", "num_hidden_layers", "hidden_size", "vocab_size")


@dataclass(frozen=True)
class Run:
    """`curves` has the (step, value) points of each figure that was logged."""

    name: str
    curves: dict[str, list[tuple[float, float]]]
    settings: dict[str, Any]
    tokenizer: str | None

    def last(self, figure: str) -> float | None:
        return self.curves[figure][-1][1] if figure in self.curves else None

    @property
    def best(self) -> tuple[float, float] | None:
        """The step of the lowest dev loss, and that loss."""
        return min(self.curves.get("dev_loss", ()), key=lambda point: point[1], default=None)


def run_folder(given: Any) -> Path | None:
    """The folder of an input that is a run, a run's metrics, or what `evaluate` wrote."""
    if not isinstance(given, str | PathLike):
        return None
    path = Path(given).expanduser()
    if path.name == METRICS_FILE and path.is_file():
        return path.parent
    has_metrics = (path / "config.json").is_file() and (path / METRICS_FILE).is_file()
    return path if has_metrics or _kind(path) in ("model", "results") else None


def _kind(folder: Path) -> str | None:
    return (read_manifest(folder) or {}).get("kind")


def load_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Results]]:
    """Each is named by the least of its path that tells it from the others."""
    folders = list(dict.fromkeys(path.resolve() for path in paths))
    for depth in range(1, max((len(folder.parts) for folder in folders), default=1) + 1):
        names = ["/".join(folder.parts[-depth:]) for folder in folders]
        if len(set(names)) == len(names):
            break
    runs, on_test, on_dev = [], [], []
    for name, folder in zip(names, folders, strict=True):
        if _kind(folder) == "results":
            on_test.append(Results.load(name, folder))
            continue
        curves = _curves(folder / METRICS_FILE)
        runs.append(Run(name, curves, _settings(folder), _tokenizer(folder)))
        if (folder / RESULTS_FILE).is_file():
            on_dev.append(Results.load(name, folder))
    return runs, on_test + on_dev


def _curves(path: Path) -> dict[str, list[tuple[float, float]]]:
    if not path.is_file():  # A linear classifier takes no steps.
        return {}
    file = InputFile.at(path)
    lines = file.read_text().split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    curves: dict[str, list[tuple[float, float]]] = {}
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line.strip() or "{}")
            figures = {name: value for name, value in row.items() if _is_number(value)}
            for name, value in figures.items():
                curves.setdefault(name, []).append((figures["step"], value))
        except (ValueError, AttributeError, KeyError):
            # A run that is going on, or was killed, may have half a row at its end.
            if number < len(lines):
                raise file.error("this is no row of metrics. Remove the line.", number) from None
    if not curves:
        raise file.error("it has no metrics yet. Wait for the run's first step.")
    return curves


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value)


def _settings(folder: Path) -> dict[str, Any]:
    config, path = {}, folder / "config.json"
    if path.is_file():
        try:
            config = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError):
            raise InputError(f"{path} is damaged. Copy {folder} again.") from None
    step = (read_manifest(folder) or {"steps": [{"inputs": [], "options": {}}]})["steps"][-1]
    settings = {"data": step["inputs"]} | {key: config.get(key) for key in _SHAPE} | step["options"]
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in settings.items()
        if value not in (None, [])
    }


def _tokenizer(folder: Path) -> str | None:
    path = folder / "tokenizer.json"
    return checksum(path) if path.is_file() else None


def outcomes(runs: Sequence[Run]) -> list[Row]:
    """Any further figure on dev, such as `dev_accuracy`, is given as it was at the best step."""
    rows = []
    for run in filter(lambda run: run.curves, runs):
        step, loss = run.best or (None, None)
        row = {"run": run.name, "best dev loss": loss, "at step": step}
        for name, points in run.curves.items():
            if name.startswith("dev_") and name != "dev_loss":
                row[name.replace("_", " ")] = dict(points).get(step, points[-1][1])  # type: ignore[arg-type]
        row |= {"last train loss": run.last("train_loss"), "steps": run.last("step")}
        row |= {"epochs": run.last("epoch"), "tokens": run.last("tokens")}
        seconds = run.last("seconds")
        rows.append(row | {"seconds": seconds and round(seconds)})
    return rows


def cautions(runs: Sequence[Run]) -> list[str]:
    notes, runs = [], [run for run in runs if run.curves]
    if len({run.tokenizer for run in runs} - {None}) > 1:
        notes.append(
            "These runs have different tokenizers, so their losses, which are per token, do not "
            "compare. Use evaluate on one test set."
        )
    elif len({run.settings.get("data") for run in runs} - {None}) > 1:
        notes.append("These runs had different data, so their dev losses may be of different text.")
    return notes
