"""Which records a run held out as dev, so that `evaluate` can find them in the same data."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.ids import derived_ids
from afrocorpus.corpus.records import text_columns

HELD_OUT_FILE = "held_out.txt"


def marks(records: pa.Table) -> pa.Array:
    """A hash of each record's id and text: an id alone, such as 17, may recur in other data."""
    columns = [records[name] for name in ("id", *text_columns(records.column_names))]
    return derived_ids(np.zeros(len(records), np.uint64), columns)


def is_marked(held_out: pa.Array, records: pa.Table) -> pa.Array:
    return pc.is_in(marks(records), held_out)


def write_marks(held_out: pa.Array, run: Path) -> None:
    (run / HELD_OUT_FILE).write_text("\n".join(held_out.to_pylist()) + "\n", encoding="ascii")


def marks_found(run: Path, corpus: Iterable[pa.Table]) -> pa.Array | None:
    """The run's marks, if it held records out and some of them are in `corpus`."""
    if not (run / HELD_OUT_FILE).is_file():
        return None
    held_out = pa.array((run / HELD_OUT_FILE).read_text(encoding="ascii").split(), pa.string())
    return held_out if any(is_marked(held_out, part).true_count for part in corpus) else None
