"""Instructions by task and language: the caps on them, and the paper's table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import SPLITS, groups
from afrocorpus.errors import InputError, suggestion
from afrocorpus.instructions.templates import TASKS
from afrocorpus.instructions.translation import language_pairs, native_sides
from afrocorpus.languages import main_code, resolve

Cell = tuple[str, str, str]  # task, language, split


def cells(records: pa.Table, task: str | None) -> Iterator[tuple[Cell, np.ndarray]]:
    """The rows of each cell. A pair counts under the language that it is for."""
    if not len(records):
        return
    everything = np.arange(len(records))
    if task == "translation":
        pairs, numbers = language_pairs(records)
        natives = [native_sides(*pair)[0] for pair in pairs]
        languages = [(lang, everything[numbers == at]) for at, lang in enumerate(natives)]
    else:
        languages = list(_within(records["lang"], everything))
    stated = task is None and "task" in records.column_names
    for lang, rows in languages:
        for name, some in _within(records["task"], rows) if stated else [(task, rows)]:
            for split, found in _within(records["split"], some):
                yield (str(name or "other"), main_code(lang), split or "train"), found


def _within(column: pa.ChunkedArray, rows: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
    for value, some in groups(column if len(rows) == len(column) else column.take(rows)):
        yield value, rows if some is None else rows[some]


def instructions_in(task: str | None) -> int:
    """How many instructions one record of a task gives."""
    return 2 if task == "translation" else 1


@dataclass
class Caps:
    """A uniform sample of each cell's train: `count` every batch, then pass each to `applied`."""

    limits: dict[tuple[str | None, str | None], int]
    random: np.random.Generator
    _coming: Counter[tuple[Cell, int]] = field(default_factory=Counter)
    _wanted: dict[tuple[Cell, int], int] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Sequence[str], seed: int) -> "Caps":
        limits = {}
        for cap in given:
            scope, _, number = cap.replace(" ", "").rpartition("=")
            task, _, lang = scope.partition(":")
            if not (number := number.replace(",", "").replace("_", "")).isdecimal():
                raise InputError(f"--cap takes N, TASK=N or TASK:LANGUAGE=N, not {cap}.")
            if (task := task.lower()) and task not in TASKS:
                raise InputError(f"--cap {cap}: {task} is no task. {suggestion(task, TASKS)}")
            limits[task or None, main_code(resolve(lang)) if lang else None] = int(number)
        return cls(limits, np.random.default_rng(seed))

    def count(self, batch: Batch, task: str | None) -> None:
        for cell, rows in cells(batch.records, task):
            self._coming[cell, instructions_in(task)] += len(rows)

    def applied(self, batch: Batch, task: str | None) -> Batch:
        dropped = np.zeros(len(batch.records), bool)
        for cell, rows in cells(batch.records, task):
            key = cell, instructions_in(task)
            if not self._wanted:
                self._wanted = {found: self._allowed(*found) for found in self._coming}
            wanted, coming = self._wanted[key], self._coming[key]
            if wanted < coming:
                kept = self.random.hypergeometric(wanted, coming - wanted, len(rows))
                dropped[self.random.permutation(rows)[kept:]] = True
                self._wanted[key] -= kept
                self._coming[key] -= len(rows)
        return batch.reject(dropped, "cap")

    def _allowed(self, cell: Cell, each: int) -> int:
        """The records to keep of those that give `each` instruction or two."""
        task, lang, split = cell
        scopes = ((task, lang), (None, lang), (task, None), (None, None))
        limit = next((self.limits[scope] for scope in scopes if scope in self.limits), None)
        records, total = self._coming[cell, each], self._coming[cell, 1] + 2 * self._coming[cell, 2]
        if limit is None or split != "train" or total <= limit:
            return records
        return records * limit // total


def tables(counts: Counter[Cell]) -> dict[str, list[dict[str, Any]]]:
    """Instructions by task and language, and by task and split."""
    tasks = list(dict.fromkeys([*TASKS, *(task for task, _, _ in counts)]))

    def table(axis: int, columns: Sequence[str]) -> list[dict[str, Any]]:
        rows = []
        for task in [*tasks, "all"]:
            found: Counter[str] = Counter()
            for cell, count in counts.items():
                found[cell[axis]] += count if task in (cell[0], "all") else 0
            if found.total():
                rows.append({"task": task, **{c: found[c] for c in columns}, "all": found.total()})
        return rows

    return {
        "Instructions by language": table(1, sorted({lang for _, lang, _ in counts})),
        "Instructions by split": table(2, SPLITS),
    }
