"""Parquet files."""

from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.corpus.shards import parquet_tables
from afrocorpus.formats.class_names import with_class_names
from afrocorpus.formats.columns import named
from afrocorpus.formats.files import InputFile, ReadOptions


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    with file.seekable() as stream:
        reported = 0
        try:
            for table in parquet_tables(stream):
                yield from named(with_class_names(table), file, options)
                if file.on_read and file.path:
                    file.on_read(min(table.nbytes // 3, file.size - reported))
                    reported = min(reported + table.nbytes // 3, file.size)
        except (pa.ArrowException, OSError) as error:
            cause = str(error).strip().split("\n")[0]
            raise file.error(f"this is not whole Parquet ({cause}). Copy it again.") from None
