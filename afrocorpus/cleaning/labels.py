"""Keeping tokens and character offsets in step with a text that was edited."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.rewriting import differing
from afrocorpus.corpus.records import flat, with_columns

_STARTS = ("answer_start", "start", "start_byte", "start_char", "start_offset", "begin")
_ENDS = ("answer_end", "end", "limit_byte", "end_char", "end_offset")
_ANSWERS = ("text", "answer")


def has_tokens(records: pa.Table) -> bool:
    if "tokens" not in records.column_names:
        return False
    kind = records["tokens"].type
    return is_list(kind) and pa.types.is_string(kind.value_type)


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def with_items(lists: pa.Array, items: pa.Array) -> pa.Array:
    """The same lists, holding `items` in place of those that `flatten` gives."""
    lengths = pc.list_value_length(lists).fill_null(0)
    offsets = pa.array(np.append(0, np.cumsum(lengths)), lists.offsets.type)
    return type(lists).from_arrays(offsets, items, mask=lists.is_null())


def with_moved_offsets(before: pa.Table, after: pa.Table) -> pa.Table:
    """Offsets count the characters of `context`, or else of `text`."""
    subject = next((name for name in ("context", "text") if name in before.column_names), None)
    nested = [name for name in before.column_names if _holds_offsets(before[name].type)]
    loose = [
        name
        for name in (*_STARTS, *_ENDS)
        if name in before.column_names and pa.types.is_integer(before[name].type)
    ]
    # A lone `start` beside a transcript is a time.
    loose = (
        [*loose, *(n for n in ("answer",) if n in before.column_names)]
        if loose and subject == "context"
        else []
    )
    if subject is None or not (nested or loose) or not pa.types.is_string(before[subject].type):
        return after
    old, new = flat(before[subject]), flat(after[subject])
    changed = differing(old, new)
    rows = np.flatnonzero(changed)
    if not len(rows):
        return after
    names = [*nested, *loose]
    originals, edited = (table.select(names).take(rows).to_pylist() for table in (before, after))
    for row, original, values in zip(rows, originals, edited, strict=True):
        _move(original, values, _Edited(old[row].as_py(), new[row].as_py()))
    order = np.arange(len(before))
    order[rows] = len(before) + np.arange(len(rows))
    moved = pa.concat_tables(
        [after.select(names), pa.Table.from_pylist(edited, after.select(names).schema)]
    ).take(order)
    return with_columns(after, **{name: moved[name] for name in names})


def _holds_offsets(kind: pa.DataType) -> bool:
    if is_list(kind):
        return _holds_offsets(kind.value_type)
    return pa.types.is_struct(kind) and any(field.name in _STARTS for field in kind)


class _Edited:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        pieces = [re.findall(r"(?s)\w+|.", text) for text in (old, new)]
        a, b = (list(accumulate(map(len, side), initial=0)) for side in pieces)
        self._blocks = [
            (kind == "equal", a[i], a[next_i], b[j], b[next_j])
            for kind, i, next_i, j, next_j in SequenceMatcher(
                a=pieces[0], b=pieces[1]
            ).get_opcodes()
            if kind != "insert"
        ]

    def position(self, offset: int, is_end: bool) -> int:
        """An offset inside a changed stretch moves to its edge, so a span can only grow."""
        if offset < is_end or offset - is_end >= len(self.old):
            return offset if offset <= 0 else offset + len(self.new) - len(self.old)
        block = bisect_right(self._blocks, offset - is_end, key=lambda block: block[1]) - 1
        is_same, old_start, _, new_start, new_end = self._blocks[block]
        if is_same:
            return new_start + offset - old_start
        return new_end if is_end else new_start


def _move(original: Any, values: Any, text: _Edited) -> None:
    if isinstance(values, list):
        for pair in zip(original, values, strict=True):
            _move(*pair, text)
    if not isinstance(values, dict):
        return
    start, end, answer = (
        next((n for n in names if n in values), None) for names in (_STARTS, _ENDS, _ANSWERS)
    )
    for name in values:
        _move(original[name], values[name], text)
    if start is None:
        return
    names = [name for name in (start, end, answer) if name]
    if not isinstance(values[start], list):
        values |= _moved({name: original[name] for name in names}, start, end, answer, text)
        return
    # SQuAD has one list of starts, and another of answers.
    names = [
        n for n in names if isinstance(values[n], list) and len(values[n]) == len(values[start])
    ]
    for index in range(len(values[start])):
        span = {name: original[name][index] for name in names}
        for name, value in _moved(span, start, end, answer, text).items():
            values[name][index] = value


def _moved(
    span: dict[Any, Any], start: str, end: str | None, answer: str | None, text: _Edited
) -> dict[str, Any]:
    offset, quoted = span[start], span.get(answer)
    if not isinstance(offset, int):
        return {}
    moved: dict[str, Any] = {start: text.position(offset, is_end=False)}
    if end and isinstance(span.get(end), int):
        moved[end] = text.position(span[end], is_end=True)
    if answer and isinstance(quoted, str) and quoted and text.old.startswith(quoted, offset):
        moved[answer] = text.new[moved[start] : text.position(offset + len(quoted), is_end=True)]
    return moved
