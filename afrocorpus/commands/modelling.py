"""What the commands that learn from text, or run a model, have in common."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module

import pyarrow as pa

from afrocorpus.corpus.store import tally
from afrocorpus.corpus.summary import Summary
from afrocorpus.errors import InputError
from afrocorpus.formats.reading import Records


def require_torch(command: str) -> None:
    # Threads that spin while they wait make a step ten times slower once a core is shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    try:
        import_module("torch")
        import_module("transformers")
    except ModuleNotFoundError as error:
        raise InputError(
            f'{command} needs {error.name}. Run: pip install "torch>=2.11" "transformers>=5.17"'
        ) from None


@dataclass(frozen=True)
class Tables:
    """The usable records, as plain tables that can be read again and again."""

    records: Records
    chosen: Callable[[pa.Table], pa.Array] | None = None

    def __iter__(self) -> Iterator[pa.Table]:
        for batch in self.records:
            table = batch.records
            if len(table) and self.chosen:
                table = table.filter(self.chosen(table))
            if len(table):
                yield table

    def where(self, chosen: Callable[[pa.Table], pa.Array]) -> "Tables":
        return Tables(self.records, chosen)


def counted(records: Records, summary: Summary) -> Tables:
    """Add the records to the summary, and make sure that some are usable."""
    used_before = summary.used
    for batch in records:
        summary.read += batch.read
        for rejected in batch.rejected:
            summary.rejected.update(tally(rejected["reason"]))  # type: ignore[arg-type]
    if summary.used == used_before:
        which = f"{records.split} " if records.split else ""
        reasons = ", ".join(summary.rejected)
        raise InputError(f"None of the {which}records is usable: they are rejected as {reasons}.")
    return Tables(records)
