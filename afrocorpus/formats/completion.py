"""Makes what a reader found into whole records: NFC text, ids, languages and splits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import languages
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import derived_ids, name_hash
from afrocorpus.corpus.records import (
    COMMON_COLUMNS,
    SPLIT_NAMES,
    constant,
    flat,
    language_column,
    only_value,
    text_columns,
)
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.errors import InputError
from afrocorpus.formats.files import MOST_RECORD_BYTES, ReadOptions
from afrocorpus.formats.text import is_blank
from afrocorpus.text.normalization import to_nfc

# How R, pandas and people leave a language out. As codes, NA and NaN are Nauru and Min Nan.
_NO_LANGUAGE = ("", "NA", "N/A", "NaN", "None", "null", "unknown", "Unknown")


@dataclass(frozen=True)
class Piece:
    """Rows from one file, and what the file implies about them."""

    table: pa.Table
    name: str  # for messages
    label: str  # unique among the inputs, and the same on any machine
    first_row: int
    source: str
    split: str | None


def completed(pieces: Sequence[Piece], options: ReadOptions) -> Batch:
    """One batch from pieces that share a schema, so that tiny files do not cost a pass each."""
    table = pa.concat_tables([piece.table for piece in pieces])
    texts = text_columns(table.column_names)
    sides = list(dict.fromkeys(map(language_column, texts)))
    strings = {*COMMON_COLUMNS, *texts, *sides}
    columns = {
        name: _normalised(flat(as_strings(column) if name in strings else column))
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    where = pieces[0].name if len(pieces) == 1 else f"{pieces[0].name} or a file after it"
    for name in texts:
        if (pc.max(pc.binary_length(columns[name])).as_py() or 0) > MOST_RECORD_BYTES:
            raise InputError(f"{where}: a record is over the limit of 64 MB. Split it up.")

    def fill(name: str, missing: Callable[[], pa.Array]) -> None:
        if name not in columns or columns[name].null_count == len(table):
            columns[name] = missing()
        elif columns[name].null_count:
            columns[name] = pc.coalesce(columns[name], missing())

    def translate(name: str, meaning: Callable[[str], str | None]) -> None:
        try:
            if name in columns:
                columns[name] = _mapped(columns[name], meaning)
        except InputError as error:
            aside = f"Or set the column aside with --column my_{name}={name}."
            raise InputError(f"{where}, column {name}: {error} {aside}") from None

    for name in sides:
        default = getattr(options, name) or languages.UNDETERMINED
        translate(name, _language)
        fill(name, lambda: constant(default, len(table)))  # noqa: B023
    translate("split", _split)
    fill("split", lambda: _of_each_row(pieces, [piece.split for piece in pieces]))
    fill("source", lambda: _of_each_row(pieces, [piece.source for piece in pieces]))
    if "id" in columns and (unnamed := is_blank(columns["id"])).true_count:
        columns["id"] = pc.if_else(unnamed, None, columns["id"])
    fill("id", lambda: derived_ids(_places(pieces), [columns[name] for name in texts]))
    for name in ("url", "license"):
        fill(name, lambda: constant(None, len(table)))

    reasons, details = columns.pop("_reason", None), columns.pop("_detail", None)
    leading = ["id", *texts, *sides]
    order = [*leading, *(n for n in columns if n not in strings), *COMMON_COLUMNS[1:]]
    batch = Batch(pa.table({name: columns[name] for name in order}))
    if reasons is not None and reasons.null_count < len(reasons):
        batch = batch.reject(reasons.is_valid(), reasons, detail=details)
    for name in () if options.keep_empty else texts:
        blank = is_blank(batch.records[name])
        if name == "inputs":  # An instruction may be the whole prompt.
            blank = pc.and_(blank, is_blank(as_strings(batch.records["instruction"])))
        batch = batch.reject(blank, "empty")
    return batch


def _normalised(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        column = column.cast(pa.string())
    if pa.types.is_string(column.type):
        return flat(to_nfc(column))
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        offsets = pc.subtract(column.offsets, column.offsets[0]).cast(pa.int32())
        values = column.values[column.offsets[0].as_py() : column.offsets[-1].as_py()]
        return pa.ListArray.from_arrays(offsets, _normalised(values), mask=column.is_null())
    if pa.types.is_struct(column.type) and column.type.num_fields:
        fields = list(map(_normalised, column.flatten()))
        return pa.StructArray.from_arrays(fields, column.type.names, mask=column.is_null())
    return column


def _mapped(column: pa.Array, meaning: Callable[[str], str | None]) -> pa.Array:
    uniform, value = only_value(column)
    if uniform:
        meant = value if value is None else meaning(value)
        return column if meant == value else constant(meant, len(column))
    encoded = column.dictionary_encode()
    meanings = pa.array(map(meaning, encoded.dictionary.to_pylist()), pa.string())
    return meanings.take(encoded.indices)


def _language(name: str) -> str | None:
    """`und` states no language, so --lang applies to it."""
    code = None if name.strip() in _NO_LANGUAGE else languages.resolve(name.strip())
    return None if code == languages.UNDETERMINED else code


def _split(name: str) -> str | None:
    if name.strip() and name.strip().lower() not in SPLIT_NAMES:
        raise InputError(f"{name!r} is not train, dev or test. Correct it.")
    return SPLIT_NAMES.get(name.strip().lower())


def _of_each_row(pieces: Sequence[Piece], values: list[str | None]) -> pa.Array:
    lengths = [len(piece.table) for piece in pieces]
    if len(set(values)) == 1:
        return constant(values[0], sum(lengths))
    return pa.array(values, pa.string()).take(np.repeat(np.arange(len(pieces)), lengths))


def _places(pieces: Sequence[Piece]) -> np.ndarray:
    return np.concatenate(
        [
            name_hash(piece.label)
            + np.arange(piece.first_row, piece.first_row + len(piece.table), dtype=np.uint64)
            for piece in pieces
        ]
    )
