"""Parquet files for a stream of tables whose columns may change on the way."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from afrocorpus.corpus.backlog import Backlog
from afrocorpus.corpus.places import write_behind
from afrocorpus.corpus.schemas import conformed, unified

SHARD_BYTES = 64 << 20  # of text in memory; the file is about a third of that
BATCH_BYTES = 4 << 20
_UNREPEATED = {"id", "parent_id", "text", "src", "tgt", "inputs", "targets", "context"}


def parquet_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    repeating = [name for name in schema.names if name not in _UNREPEATED]
    # Text shrinks to a third under zstd. Hashes are random, so trying would only cost time.
    codecs = {leaf: "none" if leaf == "id" else "zstd" for leaf in _leaves(schema)}
    return pq.ParquetWriter(
        pa.OSFile(str(path), "wb"),
        schema,
        compression=codecs,
        use_dictionary=repeating,
        write_statistics=False,
        write_page_checksum=True,
    )


def _leaves(schema: pa.Schema) -> list[str]:
    sink = pa.BufferOutputStream()
    pq.ParquetWriter(sink, schema).close()
    return [column.path for column in pq.ParquetFile(sink.getvalue()).schema]


def parquet_tables(source: Path | BinaryIO) -> Iterator[pa.Table]:
    """A file's rows, a few megabytes at a time."""
    with pq.ParquetFile(
        source, page_checksum_verification=True, buffer_size=1 << 20, pre_buffer=False
    ) as file:
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            rows = group.num_rows * BATCH_BYTES // max(group.total_byte_size, 1)
            size = min(max(rows, 1), 1 << 16)
            missing = group.num_rows
            for batch in file.iter_batches(size, row_groups=[index], use_threads=False):
                missing -= len(batch)
                yield pa.Table.from_batches([batch])
            if missing:  # Arrow skips a page whose header is damaged.
                raise pa.ArrowInvalid(f"{missing:,} rows are missing")


class Shards:
    """Numbered files, `STEM-00000.parquet` and on. A new column starts a new file."""

    def __init__(
        self, folder: Path, stem: str, shard_bytes: float, backlog: Backlog | None = None
    ) -> None:
        self._folder, self._stem, self._shard_bytes = folder, stem, shard_bytes
        self._backlog = backlog or Backlog()
        self._writer: pq.ParquetWriter | None = None
        self._bytes = 0
        self.schema = pa.schema([])
        self.rows: dict[Path, int] = {}

    def write(self, table: pa.Table) -> None:
        schema, size = unified([self.schema, table.schema]), table.nbytes
        if self._writer is None or schema != self.schema or self._bytes >= self._shard_bytes:
            self._end_file()
            self.schema, self._bytes = schema, 0
            path = self._folder / f"{self._stem}-{len(self.rows):05}.parquet"
            self._writer, self.rows[path] = parquet_writer(path, schema), 0
        append = partial(_append, self._writer, conformed(table, schema))
        self._backlog.add(self._writer, append, size)
        self._bytes += size
        self.rows[next(reversed(self.rows))] += len(table)

    def _end_file(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            self._backlog.add(writer, partial(close_parquet, writer), is_last=True)

    def close(self) -> None:
        try:
            self._end_file()
        finally:
            self._backlog.drain()

    def tables(self) -> Iterator[pa.Table]:
        """Everything written, in the widest schema."""
        self.close()
        for path in self.rows:
            for table in parquet_tables(path):
                yield conformed(table, self.schema)

    def widen(self, schema: pa.Schema) -> None:
        """Rewrite the files that lack some of `schema`, since readers expect them all alike."""
        self.close()
        for path in self.rows:
            if pq.read_schema(path) != schema:
                draft = path.with_suffix(".tmp")
                _copy([path], draft, schema)
                draft.replace(path)

    def merge(self, target: Path) -> None:
        """Make everything written into one file."""
        self.close()
        if len(self.rows) == 1:
            next(iter(self.rows)).replace(target)
        else:
            _copy(list(self.rows), target, self.schema)


def _append(writer: pq.ParquetWriter, table: pa.Table) -> None:
    writer.write_table(table)
    write_behind(writer.where.fileno())


def _copy(sources: list[Path], target: Path, schema: pa.Schema) -> None:
    writer = parquet_writer(target, schema)
    try:
        for table in chain.from_iterable(map(parquet_tables, sources)):
            writer.write_table(conformed(table, schema))
    finally:
        close_parquet(writer)


def close_parquet(writer: pq.ParquetWriter) -> None:
    try:
        writer.close()
    finally:
        writer.where.close()
