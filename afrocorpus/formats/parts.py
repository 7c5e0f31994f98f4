"""An input cut into parts, each of which any machine can read without the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import kind_of, text_columns
from afrocorpus.corpus.shards import BATCH_BYTES
from afrocorpus.errors import InputError
from afrocorpus.formats.class_names import with_class_names
from afrocorpus.formats.columns import named
from afrocorpus.formats.completion import Piece, completed
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.registry import Format

# Of files as they are stored. A part is the most that a kill can cost, and one worker's task.
LEAST_PART_BYTES = 16 << 20
MOST_PART_BYTES = 128 << 20
_PARTS_WANTED = 64

OnRead = Callable[[int], object] | None
Mapping = Callable[[Callable[[list[Piece]], Batch], Iterator[list[Piece]]], Iterator[Batch]]


@dataclass(frozen=True)
class Reading:
    """What one call of a reader is given. A table in memory stands in the place of a format."""

    files: tuple[InputFile, ...]
    form: Format | pa.Table
    label: str
    source: str
    split: str | None

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def pieces(self, options: ReadOptions, on_read: OnRead) -> Iterator[Piece]:
        row = 0
        for table in filter(len, self._tables(options, on_read)):
            yield Piece(table, self.files[0].name, self.label, row, self.source, self.split)
            row += len(table)

    def _tables(self, options: ReadOptions, on_read: OnRead) -> Iterator[pa.Table]:
        # The copies take with them what a reader caches of the content.
        files = [replace(file, on_read=on_read) for file in self.files]
        if isinstance(files[0].path, Path):
            files[0].path.stat()  # A file that this machine lacks must not be called damaged.
        if isinstance(self.form, Format):
            return self.form.code.read(files if self.form.together else files[0], options)
        table = with_class_names(self.form)
        rows = max(1, len(table) * BATCH_BYTES // max(table.nbytes, 1))
        slices = (table.slice(start, rows) for start in range(0, len(table), rows))
        return (records for part in slices for records in named(part, files[0], options))


@dataclass(frozen=True)
class Part:
    """Files that follow one another. Their records must be of the same kind as `like`."""

    readings: list[Reading]
    options: ReadOptions
    split: str | None
    like: Piece | None

    @property
    def size(self) -> int:
        return sum(reading.size for reading in self.readings)

    def batches(self, on_read: OnRead = None, mapping: Mapping = map) -> Iterator[Batch]:
        """A file is parsed in order, but a parallel `mapping` can complete its records."""
        batches = mapping(self._batch, _gathered(self._pieces(on_read)))
        return (batch for batch in batches if batch.read)

    def _batch(self, pieces: list[Piece]) -> Batch:
        batch = completed(pieces, self.options)
        return of_split(batch, self.split) if self.split else batch

    def _pieces(self, on_read: OnRead) -> Iterator[Piece]:
        first = self.like
        for reading in self.readings:
            for piece in reading.pieces(self.options, on_read):
                first = first or _shape_of(piece)
                _check_alike(first, piece)
                yield piece


def parts_of(readings: list[Reading], options: ReadOptions, split: str | None) -> list[Part]:
    """The cuts depend on the files alone, so every engine and every rerun makes the same."""
    total = sum(reading.size for reading in readings)
    wanted = min(max(total // _PARTS_WANTED, LEAST_PART_BYTES), MOST_PART_BYTES)
    runs: list[list[Reading]] = [[]]
    size = 0
    for reading in readings:
        if size and size + reading.size > wanted:
            runs.append([])
            size = 0
        runs[-1].append(reading)
        size += reading.size
    pieces = (piece for reading in readings for piece in reading.pieces(options, None))
    like = next(map(_shape_of, pieces), None) if len(runs) > 1 else None
    return [Part(run, options, split, like) for run in runs]


def _shape_of(piece: Piece) -> Piece:
    return replace(piece, table=piece.table.schema.empty_table())


def _check_alike(first: Piece, piece: Piece) -> None:
    ours, theirs = first.table.column_names, piece.table.column_names
    if text_columns(ours) != text_columns(theirs):
        raise InputError(
            f"{first.name} holds {kind_of(ours)} records but {piece.name} holds "
            f"{kind_of(theirs)} records. Give each kind to a command of its own."
        )


def _gathered(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    pending: list[Piece] = []
    size = 0
    for piece in pieces:
        if pending and piece.table.schema != pending[0].table.schema:
            yield pending
            pending, size = [], 0
        pending.append(piece)
        # Ids and the other common columns will add to each row.
        size += piece.table.nbytes + 64 * len(piece.table)
        if size >= BATCH_BYTES // 2:
            yield pending
            pending, size = [], 0
    if pending:
        yield pending


def of_split(batch: Batch, split: str) -> Batch:
    def chosen(table: pa.Table) -> pa.Table:
        wanted = pc.equal(table["split"].fill_null("train"), split)
        return table if pc.all(wanted).as_py() else table.filter(wanted)

    return Batch(chosen(batch.records), tuple(filter(len, map(chosen, batch.rejected))))
