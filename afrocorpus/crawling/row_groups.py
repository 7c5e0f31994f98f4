"""The start of a Parquet file that is too big to fetch whole.

Its footer, fetched first, says where each row group ends. The groups that have arrived can then
be read, and a later run continues the same download.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def footer_size(last_bytes: bytes) -> int | None:
    """From the last eight bytes of a file, how many its footer takes with them."""
    return int.from_bytes(last_bytes[-8:-4], "little") + 8 if last_bytes[-4:] == b"PAR1" else None


def row_count(path: Path) -> int:
    with suppress(pa.ArrowException, OSError):
        return int(pq.read_metadata(path).num_rows)
    return 0


def _groups(footer: bytes) -> Iterator[tuple[int, int]]:
    """The rows and the end of each row group."""
    with suppress(pa.ArrowException, OSError):
        metadata = pq.read_metadata(pa.BufferReader(footer))
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            columns = map(group.column, range(group.num_columns))
            yield group.num_rows, max(map(_end, columns))


def _end(column: Any) -> int:
    return (
        int(column.dictionary_page_offset or column.data_page_offset) + column.total_compressed_size
    )


def bytes_for(rows: int, footer: bytes) -> int | None:
    """How much of the file holds its first `rows` rows, unless that is all of it."""
    for count, end in list(_groups(footer))[:-1]:
        if (rows := rows - count) <= 0:
            return end
    return None


def save_arrived(part: Path, footer: bytes, path: Path) -> bool:
    """Write the whole row groups of `part` as a Parquet file, if there are any."""
    size = part.stat().st_size
    whole = [number for number, (_, end) in enumerate(_groups(footer)) if end <= size]
    if whole:
        with io.FileIO(part) as stream:
            file = pq.ParquetFile(stream, metadata=pq.read_metadata(pa.BufferReader(footer)))
            with pq.ParquetWriter(path, file.schema_arrow) as writer:
                for number in whole:
                    writer.write_table(file.read_row_group(number))
    return bool(whole)
