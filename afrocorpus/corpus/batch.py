"""What flows from stage to stage: records, and the account of what became of the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, SupportsInt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import flat, taken, with_columns


@dataclass(frozen=True)
class Batch:
    """`read` counts the input records behind this batch; left out, it is kept plus rejected."""

    records: pa.Table
    rejected: tuple[pa.Table, ...] = ()
    read: int = -1
    changes: tuple[tuple[str, int], ...] = ()

    def __post_init__(self) -> None:
        if self.read < 0:
            object.__setattr__(self, "read", len(self.records) + sum(map(len, self.rejected)))

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in (self.records, *self.rejected))

    def with_records(self, records: pa.Table) -> "Batch":
        return replace(self, records=records)

    def through(self, stages: Iterable["Stage"]) -> "Batch":
        """No stage is given a batch that has no record left."""
        batch = self
        for stage in stages:
            batch = stage(batch) if len(batch.records) else batch
        return batch

    def with_change(self, what: str, count: SupportsInt) -> "Batch":
        """Count, for the summary, records that were altered and kept."""
        return replace(self, changes=(*self.changes, (what, int(count)))) if count else self

    def reject(self, mask: Any, reason: Any, **columns: Any) -> "Batch":
        """Move the rows where `mask` is true to the rejections.

        `reason` and each column (`value`, `detail`, `duplicate_of`) is one value, or an array
        with one for each record of the batch.
        """
        mask = pa.array(mask, pa.bool_()) if isinstance(mask, np.ndarray | list) else flat(mask)
        mask = mask.fill_null(False)
        if not mask.true_count:
            return self
        rows = pc.indices_nonzero(mask)
        chosen = {name: _at(rows, values) for name, values in {"reason": reason, **columns}.items()}
        rejected = rejections(taken(self.records, rows), **chosen)
        kept = taken(self.records, pc.indices_nonzero(pc.invert(mask)))
        return replace(self, records=kept, rejected=(*self.rejected, rejected))


Stage = Callable[[Batch], Batch]


def rejections(records: pa.Table, reason: Any, value: Any = None, **columns: Any) -> pa.Table:
    """Records marked as rejected. `value` is the rule's score, a number."""
    if value is None or isinstance(value, int | float):
        value = pa.repeat(pa.scalar(value, pa.float64()), len(records))
    elif not isinstance(value, pa.Array | pa.ChunkedArray):
        value = pa.array(value)
    marks = {"reason": reason, "value": value.cast(pa.float64())}
    marks |= {name: values for name, values in columns.items() if values is not None}
    names = records.column_names
    renamed = [_unused(name, names) if name in marks else name for name in names]
    return with_columns(records.rename_columns(renamed), **marks)


def _unused(name: str, taken: list[str]) -> str:
    """A user's own `value` or `reason` column must survive beside ours."""
    while name in taken:
        name = f"original_{name}"
    return name


def _at(rows: pa.Array, values: Any) -> Any:
    if isinstance(values, np.ndarray | list):
        values = pa.array(values)
    return values.take(rows) if isinstance(values, pa.Array | pa.ChunkedArray) else values
