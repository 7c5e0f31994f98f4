"""The kinds of record, their columns, and small operations on tables of them."""

from collections.abc import Callable, Collection, Iterator
from enum import StrEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.errors import InputError

SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {
    "training": "train",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "development": "dev",
    "devtest": "test",
    "testing": "test",
}
COMMON_COLUMNS = ("id", "source", "url", "license", "split")


class Kind(StrEnum):
    DOCUMENT = "document"
    VERSE = "verse"
    PAIR = "pair"
    LABELLED = "labelled"
    INSTRUCTION = "instruction"


# The first row whose columns a table has gives its kind, and the columns that hold its text.
_SHAPES: tuple[tuple[Kind, tuple[str, ...], tuple[str, ...]], ...] = (
    (Kind.INSTRUCTION, ("inputs", "targets"), ("instruction",)),
    (Kind.PAIR, ("src", "tgt"), ()),
    (Kind.VERSE, ("text",), ("ref", "printed_ref")),
    (Kind.LABELLED, ("text",), ("label",)),
    (Kind.LABELLED, ("text",), ("tokens", "tags")),
    (Kind.DOCUMENT, ("text",), ()),
    (Kind.LABELLED, ("question",), ()),
    (Kind.LABELLED, ("premise", "hypothesis"), ()),
)


def _shape(columns: Collection[str]) -> tuple[Kind | None, tuple[str, ...]]:
    for kind, texts, others in _SHAPES:
        if all(name in columns for name in texts + others):
            return kind, texts
    return None, ()


def kind_of(columns: Collection[str]) -> Kind | None:
    """The kind of the records that have these columns, or None if none holds text."""
    return _shape(columns)[0]


def text_columns(columns: Collection[str]) -> tuple[str, ...]:
    """The columns that hold the records' own text: `text`, or `src` and `tgt`, and so on."""
    return _shape(columns)[1]


def require_text_column(columns: Collection[str]) -> None:
    if "text" not in columns:
        raise InputError(
            f"The records have no text column, only {', '.join(columns)}.\n"
            "Name it with --column text=NAME."
        )


def language_column(text_column: str) -> str:
    return f"{text_column}_lang" if text_column in ("src", "tgt") else "lang"


def split_ranks(splits: pa.ChunkedArray) -> NDArray[np.int8]:
    """Each record's place in `SPLITS`, where later is more precious; -1 if it has no split."""
    return pc.index_in(splits, pa.array(SPLITS)).fill_null(-1).to_numpy().astype(np.int8)


def constant(value: str | None, length: int) -> pa.Array:
    if value is None:
        return pa.nulls(length, pa.string())
    return pa.repeat(pa.scalar(value, pa.string()), length)


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """Add or replace columns. A string or None fills its whole column."""
    for name, values in columns.items():
        if values is None or isinstance(values, str):
            values = constant(values, len(table))
        elif not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values)
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, values)
        else:
            table = table.append_column(name, values)
    return table


def flat(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def only_value(column: pa.Array | pa.ChunkedArray) -> tuple[bool, Any]:
    """Whether a column holds one value throughout, as `lang` and `split` mostly do, and which."""
    if column.null_count:
        return column.null_count == len(column), None
    if len(column) == 0:
        return True, None
    # Set against itself one row on, a column of text takes a single comparison of its bytes.
    return column[1:].equals(column[:-1]), column[0].as_py()


def taken(table: pa.Table, rows: np.ndarray | pa.Array) -> pa.Table:
    """`table.take(rows)`, without copying the columns that hold one text throughout."""
    rows = pa.array(rows)

    def of(column: pa.ChunkedArray) -> pa.ChunkedArray:
        can_slice = len(rows) <= len(column) and pa.types.is_string(column.type)
        return column[: len(rows)] if can_slice and only_value(column)[0] else column.take(rows)

    return pa.table(list(map(of, table.columns)), schema=table.schema)


def groups(column: pa.Array | pa.ChunkedArray) -> Iterator[tuple[Any, np.ndarray | None]]:
    """Each distinct value with its row numbers, or with None if every row has it."""
    uniform, value = only_value(column)
    if uniform:
        yield value, None
        return
    encoded = flat(column).dictionary_encode(null_encoding="encode")
    codes = encoded.indices.to_numpy()
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    yield from zip(encoded.dictionary.to_pylist(), rows, strict=True)


def by_language(
    table: pa.Table, text_column: str, function: Callable[[pa.Array, str], Any]
) -> pa.Array:
    """Call `function(texts, language)` for each language, and give the results in row order."""
    texts = flat(table[text_column])
    results, order = [], []
    for language, rows in groups(table[language_column(text_column)]):
        result = function(texts if rows is None else texts.take(rows), language or "und")
        results.append(pa.array(result) if isinstance(result, np.ndarray) else flat(result))
        if rows is None:
            return results[0]
        order.append(rows)
    return pa.concat_arrays(results).take(np.argsort(np.concatenate(order)))
