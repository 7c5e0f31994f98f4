"""Arrow files, and the folders that `datasets` saves them in."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa

from afrocorpus.corpus.records import SPLIT_NAMES, with_columns
from afrocorpus.corpus.shards import BATCH_BYTES
from afrocorpus.formats.class_names import with_class_names
from afrocorpus.formats.columns import named
from afrocorpus.formats.discovery import split_of
from afrocorpus.formats.files import InputFile, ReadOptions


def recognises(file: InputFile) -> bool:
    """`Dataset.map` leaves altered copies of the records beside the saved ones."""
    return not file.plain_name.name.startswith("cache-")


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    split = None if split_of(file) else _saved_split(file)
    with file.seekable() as stream:
        try:
            for batch in _batches(stream):
                batch.validate(full=True)
                table = with_class_names(pa.table(batch))
                if split and "split" not in table.column_names:
                    table = with_columns(table, split=split)
                step = max(1, len(table) * BATCH_BYTES // max(table.nbytes, 1))
                for start in range(0, len(table), step):
                    yield from named(table.slice(start, step), file, options)
        # A damaged length asks for more memory than there is.
        except (pa.ArrowException, OSError, UnicodeDecodeError, MemoryError) as error:
            cause = str(error).strip().split("\n")[0] or "a length in it is wrong"
            raise file.error(f"this is not a whole Arrow file ({cause}). Copy it again.") from None


def _batches(stream: BinaryIO) -> Iterator[pa.RecordBatch]:
    has_footer = stream.read(6) == b"ARROW1"
    stream.seek(0)
    if has_footer:
        reader = pa.ipc.open_file(stream)
        return map(reader.get_batch, range(reader.num_record_batches))
    return iter(pa.ipc.open_stream(stream))


def _saved_split(file: InputFile) -> str | None:
    """The split of a folder given on its own. Its name is surer than its state, which still
    says train in both halves of a `train_test_split`."""
    if file.path is None or not (state := file.path.with_name("state.json")).is_file():
        return None
    if split := SPLIT_NAMES.get(state.resolve().parent.name.lower()):
        return split
    with suppress(ValueError, TypeError, KeyError):
        split = SPLIT_NAMES[json.loads(state.read_bytes())["_split"]]
    return None if split == "train" else split
