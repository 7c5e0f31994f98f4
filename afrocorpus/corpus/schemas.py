"""Tables whose columns differ, brought to one schema without losing a value."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from afrocorpus.errors import InputError


def unified(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column of every schema. One whose types cannot be merged becomes text."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field in schema:
            types[field.name] = _wider(types.get(field.name, field.type), field.type)
    return pa.schema(types)


def _wider(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    try:
        both = [pa.schema({"": first}), pa.schema({"": second})]
        return pa.unify_schemas(both, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    columns = []
    for field in schema:
        if field.name not in table.column_names:
            columns.append(pa.nulls(len(table), field.type))
        elif field.type == pa.string():
            columns.append(as_strings(table[field.name]))
        else:
            try:
                columns.append(table[field.name].cast(field.type))
            except pa.ArrowInvalid as error:
                raise InputError(
                    f"The column {field.name} has values that no one type can hold ({error}). "
                    "Save it as text."
                ) from None
    return pa.table(columns, schema=schema)


def concatenated(tables: Sequence[pa.Table]) -> pa.Table:
    schema = unified(table.schema for table in tables)
    return pa.concat_tables([conformed(table, schema) for table in tables])


def as_strings(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Any column as text: numbers as they print, lists and objects as JSON."""
    if not pa.types.is_nested(column.type):
        try:
            return column.cast(pa.string())
        except pa.ArrowException:
            pass
    return pa.array([as_string(value) for value in column.to_pylist()], pa.string())


def as_string(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)
