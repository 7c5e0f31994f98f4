"""`datasets` stores a label as a number, and its name in the schema."""

import json
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import flat, with_columns


def with_class_names(table: pa.Table) -> pa.Table:
    """The table with names for its class numbers, and without its metadata."""
    features: dict[str, Any] = {}
    with suppress(ValueError, TypeError, KeyError):
        features = dict(json.loads(table.schema.metadata[b"huggingface"])["info"]["features"])
    for name, feature in features.items():
        with suppress(AttributeError, TypeError, KeyError, pa.ArrowIndexError):
            names = pa.array(feature.get("feature", feature)["names"], pa.string())
            table = with_columns(table, **{name: _names_of(flat(table[name]), names)})
    return table.replace_schema_metadata()


def _names_of(numbers: pa.Array, names: pa.Array) -> pa.Array:
    if pa.types.is_nested(numbers.type):
        numbers = pa.concat_arrays([numbers.cast(pa.list_(pa.int64()))])
        values = _names_of(numbers.values, names)
        return pa.ListArray.from_arrays(numbers.offsets, values, mask=numbers.is_null())
    return names.take(pc.if_else(pc.less(numbers, 0), None, numbers))  # -1 is a hidden label
