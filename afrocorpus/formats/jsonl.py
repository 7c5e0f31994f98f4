"""JSON Lines, and JSON files that hold a list of records."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from afrocorpus.corpus.records import only_value
from afrocorpus.corpus.schemas import as_json, as_string
from afrocorpus.formats.columns import named
from afrocorpus.formats.files import BLOCK_BYTES, MOST_RECORD_BYTES, InputFile, ReadOptions
from afrocorpus.formats.text import joined_bytes
from afrocorpus.text.buffers import Bytes, Offsets, Texts, character_sizes, spliced, text_buffers

MOST_COLUMNS = 1000
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_SCANNED_BYTES = 1 << 20  # at a time, so that the masks stay in the processor's cache
# Some readers also end a line at U+0085, U+2028 and U+2029, so those are escaped too.
_SIGNS = [character.encode() for character in '"\\\x85\u2028\u2029']
_BY_LAST_BYTE = {code[-1]: code.decode() for code in _SIGNS}
_ESCAPES = pa.array(json.dumps(_BY_LAST_BYTE.get(last, chr(last)))[1:-1] for last in range(256))


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    tables = _lines(file) if _is_one_a_line(file) else _stream(file)
    for table in tables:
        if len(table):
            yield from named(table, file, options)


def _is_one_a_line(file: InputFile) -> bool:
    """By content: MAFAND's JSON Lines are named .json, and people save lists as .jsonl."""
    start = file.head.lstrip()
    first, _, rest = start.partition("\n")
    if start.startswith("[") or first.rstrip().endswith(("{", "[", ",")):
        return False
    return file.ending != ".json" or rest.lstrip().startswith("{")


def _lines(file: InputFile) -> Iterator[pa.Table]:
    schema = None
    for line, block in file.unchecked_line_blocks():
        table = _parsed_by_arrow(block, schema)
        if table is None:
            file.check_utf8(block, line)
            table = _table(list(_parsed_lines(file, block, line)), file)
        elif all(pa.types.is_string(kind) for kind in table.schema.types):
            schema = table.schema
        yield table


def _parsed_by_arrow(block: bytes, schema: pa.Schema | None = None) -> pa.Table | None:
    """The fast way, or None where it would alter a value or fails, as on all broken Unicode."""
    if not block.lstrip().startswith(b"{"):
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema),
        )
        faithful = pa.schema({field.name: _undated(field.type) for field in table.schema})
        if faithful != table.schema:
            return _parsed_by_arrow(block, faithful)
    except pa.ArrowException:
        return None
    too_wide = table.num_columns > MOST_COLUMNS
    return None if too_wide or any(map(_is_unfaithful, table.columns)) else table


def _undated(kind: pa.DataType) -> pa.DataType:
    """Arrow takes "2020-01-02" for a time. It is the user's text, and stays so."""
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _undated(field.type) for field in kind})
    if pa.types.is_list(kind):
        return pa.list_(_undated(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _is_unfaithful(column: pa.ChunkedArray) -> bool:
    """Whole numbers too long for a float, and `{}`, which Parquet cannot hold."""
    if pa.types.is_struct(column.type):
        return not column.type.num_fields or any(map(_is_unfaithful, column.flatten()))
    if pa.types.is_list(column.type):
        return _is_unfaithful(pc.list_flatten(column))
    return pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= 2**53


def _parsed_lines(file: InputFile, block: bytes, first: int) -> Iterator[dict[str, Any]]:
    for line, text in enumerate(block.split(b"\n"), first):
        if text.strip():
            try:
                value = json.loads(text, strict=False)
            except (ValueError, RecursionError) as error:
                raise _broken(file, error, line) from None
            yield _record(value, file, line)


def _broken(file: InputFile, error: Exception, line: int) -> Exception:
    cause = getattr(error, "msg", "too deep or too long").removesuffix(" at")
    return file.error(f"this is not valid JSON ({cause}). Correct or remove the line.", line)


def _record(value: Any, file: InputFile, line: int) -> dict[str, Any]:
    if not isinstance(value, dict | str):
        raise file.error('a record must be an object, such as {"text": "..."}.', line)
    try:
        as_json(value).encode()
    except UnicodeEncodeError:
        raise file.error(r"a \u escape is half of a character. Correct the line.", line) from None
    return value if isinstance(value, dict) else {"text": value}


def _stream(file: InputFile) -> Iterator[pa.Table]:
    """Records laid out freely: in a list, or one after another."""
    rows: list[dict[str, Any]] = []
    size = 0
    for line, length, value in _values(file):
        rows += [_record(item, file, line) for item in _unwrapped(value)]
        if (size := size + length) > BLOCK_BYTES:
            yield _table(rows, file)
            rows, size = [], 0
    yield _table(rows, file)


def _unwrapped(value: Any) -> list[Any]:
    """Exports often wrap their records, as in {"data": [...]}."""
    if isinstance(value, dict) and not {"text", "src"} & value.keys() and value.get("data"):
        with suppress(TypeError, KeyError, ValueError):
            if "columns" in value:  # as pandas saves with orient="split"
                return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
            return _squad_questions(value["data"])
    if isinstance(value, dict):
        for key in ("data", "records", "rows", "items", "documents", "examples"):
            if isinstance(value.get(key), list) and not {"text", "src"} & value.keys():
                return list(value[key])
        if all(key.isdecimal() and isinstance(row, dict) for key, row in value.items()) and value:
            return list(value.values())
        # pandas saves a table by columns, as in {"text": {"0": ..., "1": ...}}.
        first = next(iter(value.values()), None)
        if (
            isinstance(first, dict)
            and first
            and all(map(str.isdecimal, first))
            and all(isinstance(c, dict) and c.keys() == first.keys() for c in value.values())
        ):
            return [{name: cells[row] for name, cells in value.items()} for row in first]
    return [value]


def _squad_questions(articles: Any) -> list[Any]:
    return [
        {
            key: cell
            for key, cell in (article | passage).items()
            if key not in ("paragraphs", "qas", "id")
        }
        | question
        for article in articles
        for passage in article["paragraphs"]
        for question in passage["qas"]
    ]


def _values(file: InputFile) -> Iterator[tuple[int, int, Any]]:
    """Each item of the outer list, with its line and length, without holding the whole file."""
    parser, utf8 = json.JSONDecoder(strict=False), codecs.getincrementaldecoder("utf-8")()
    chunks = file.chunks()
    text, at, line, in_list, more = "", 0, 1, False, True
    while True:
        start = _BETWEEN_RECORDS.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        if text.startswith("]" if in_list else "[", at):
            in_list, at = not in_list, at + 1
            continue
        if at == len(text) and not more and not in_list:
            return
        try:
            value, end = parser.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            position = getattr(error, "pos", at)
            cut_short = position > len(text) - 16 or "Unterminated" in str(error)
            if not (more and cut_short):
                raise _broken(file, error, line + text.count("\n", at, position)) from None
            if len(text) - at > MOST_RECORD_BYTES:
                raise file.too_large(line) from None
            chunk = next(chunks, None)
            more = chunk is not None
            try:
                text, at = text[at:] + utf8.decode(chunk or b"", final=not more), 0
            except UnicodeDecodeError as bad:
                lines = text.count("\n", at) + bad.object.count(b"\n", 0, bad.start)
                raise file.undecodable(line + lines) from None
            continue
        yield line, end - at, value
        line, at = line + text.count("\n", at, end), end


def _table(rows: list[dict[str, Any]], file: InputFile) -> pa.Table:
    names = dict.fromkeys(name for row in rows for name in row)
    if len(names) > MOST_COLUMNS:
        raise file.error(f"the records have over {MOST_COLUMNS:,} different keys, the limit.")
    columns = {name: _column([row.get(name) for row in rows]) for name in names}
    return pa.table(columns or {"text": pa.nulls(len(rows), pa.string())})


def _column(values: list[Any]) -> Texts:
    """The values in their common type or, where they have none, as text."""
    if any(value is not None and not isinstance(value, str) for value in values):
        alone = _parsed_by_arrow("\n".join(as_json({"": value}) for value in values).encode())
        if alone is not None:
            return alone.column(0)
    return pa.array(list(map(as_string, values)), pa.string())


def encode(table: pa.Table, ending: str, changed: Counter[str]) -> memoryview:
    pieces: list[Texts | str] = []
    for name in table.column_names:
        pieces += [f"{', ' if pieces else '{'}{as_json(name)}: ", *_encoded(table[name])]
    all_alike = all(isinstance(piece, str) for piece in pieces)
    return joined_bytes(*pieces, pa.repeat("}\n", len(table)) if all_alike else "}\n")


def _encoded(column: pa.ChunkedArray) -> list[Texts | str]:
    """The pieces of each row's value. A string among them is the same for every row."""
    if column.null_count == len(column):
        return ["null"]
    if pa.types.is_string(column.type):
        uniform, value = only_value(column)
        if uniform:
            return ['"', _escaped(pa.array([value]))[0].as_py(), '"']
        if not column.null_count:
            return ['"', _escaped(column), '"']
        printed = pc.binary_join_element_wise('"', _escaped(column), '"', "")
    elif pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        printed = column.cast(pa.string())
    elif pa.types.is_floating(column.type):
        # JSON has no NaN or infinity; and a float that prints as 1 must read back as a float.
        printed = pc.if_else(pc.is_finite(column), column.cast(pa.string()), None)
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(printed, "-"))
        printed = pc.binary_join_element_wise(printed, pc.if_else(whole, ".0", ""), "")
    else:
        printed = pa.array(list(map(as_json, column.to_pylist())), pa.string())
    return [printed.fill_null("null")]


def _escaped(texts: Texts) -> Texts:
    data = text_buffers(texts)[1]
    found = [_to_escape(data, start) for start in range(0, len(data), _SCANNED_BYTES)]
    if not any(map(len, found)):
        return texts
    starts = np.concatenate(found)
    ends = starts + character_sizes(data[starts])
    return spliced(texts, starts, ends, _ESCAPES.take(data[ends - 1]))


def _to_escape(data: Bytes, start: int) -> Offsets:
    block = data[start : start + _SCANNED_BYTES]
    # Looking for a byte is far quicker than making a mask. A character may end past the block.
    content = data[start : start + _SCANNED_BYTES + 2].tobytes()
    leads = {code[0] for code in _SIGNS if code[0] in content and code[-1] in content}
    masks = [block == lead for lead in leads] + ([block < 32] if block.min() < 32 else [])
    if not masks:
        return np.empty(0, np.int64)
    found = np.flatnonzero(reduce(np.logical_or, masks)) + start
    first, second, third = (data.take(found + step, mode="clip") for step in range(3))
    is_separator = np.where(first == 0xC2, second == 0x85, (second == 0x80) & (third | 1 == 0xA9))
    return found[(first < 0x80) | is_separator]
