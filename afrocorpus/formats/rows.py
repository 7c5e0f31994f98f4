"""Tables from readers that find one record at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from afrocorpus.corpus.schemas import as_string
from afrocorpus.formats.files import BLOCK_BYTES, InputFile
from afrocorpus.formats.jsonl import MOST_COLUMNS

Row = dict[str, Any]
_MOST_ROWS = 10_000


def tables(rows: Iterable[Row], file: InputFile) -> Iterator[pa.Table]:
    pending: list[Row] = []
    size = 0
    for row in rows:
        pending.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, str))
        if size > BLOCK_BYTES or len(pending) == _MOST_ROWS:
            yield _table(pending, file)
            pending, size = [], 0
    if pending:
        yield _table(pending, file)


def _table(rows: list[Row], file: InputFile) -> pa.Table:
    names = dict.fromkeys(name for row in rows for name in row)
    if len(names) > MOST_COLUMNS:
        raise file.error(f"the records have over {MOST_COLUMNS:,} different fields, the limit.")
    return pa.table({name: _column([row.get(name) for row in rows]) for name in names})


def _column(values: list[Any]) -> pa.Array:
    try:
        column = pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array(map(as_string, values), pa.string())
    return column.cast(pa.string()) if pa.types.is_null(column.type) else column
