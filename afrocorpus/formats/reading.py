"""Any inputs as one stream of records, which can be read as often as a command needs."""

import hashlib
import os
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import progress
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, kind_of, text_columns
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.corpus.shards import BATCH_BYTES
from afrocorpus.errors import InputError
from afrocorpus.formats.columns import named
from afrocorpus.formats.completion import Piece, completed
from afrocorpus.formats.discovery import Found, discover, split_of
from afrocorpus.formats.files import InputFile, ReadOptions


class Records:
    """Iterating gives batches, in the same order each time. `split` keeps one split's records."""

    def __init__(self, inputs: Sequence[Any], options: ReadOptions, split: str | None = None):
        self.options, self.split = options, split
        self._inputs = [_opened(given, options) for given in inputs]
        self._names = ", ".join(_shown(given) for given in inputs)

    def __iter__(self) -> Iterator[Batch]:
        size = sum(file.size for file in self.files)
        with progress.bar("reading", size or None, "bytes") as bar:
            yield from self.batches(bar.update)

    def batches(self, on_read: Callable[[int], object] | None = None) -> Iterator[Batch]:
        anything = False
        for pieces in _gathered(self._pieces(on_read)):
            batch = completed(pieces, self.options)
            if self.split:
                batch = _of_split(batch, self.split)
            if batch.read:
                anything = True
                yield batch
        if not anything:
            which = f"{self.split} " if self.split else ""
            raise InputError(f"{self._names} holds no {which}records. Is it the right input?")

    def only(self, split: str | None) -> "Records":
        """The same inputs, narrowed to one split. `train` includes records that have none."""
        narrowed = Records([], self.options, split)
        narrowed._inputs, narrowed._names = self._inputs, self._names
        return narrowed

    def held_out(self) -> Iterator[pa.Table]:
        """All but train, unless that is all there is: a split corpus stands for its tests."""
        everything = self.only(None)
        only_train = everything.splits == {"train"}
        for batch in everything:
            wanted = pc.not_equal(batch.records["split"], "train").fill_null(True)
            yield batch.records if only_train else batch.records.filter(wanted)

    def table(self) -> pa.Table:
        """Every usable record at once, for work that needs them all in memory."""
        return concatenated([batch.records for batch in self])

    @cached_property
    def columns(self) -> list[str]:
        """The columns of the first batch."""
        return next(self.batches()).records.column_names

    @property
    def kind(self) -> Kind:
        return kind_of(self.columns) or Kind.DOCUMENT

    @cached_property
    def splits(self) -> set[str | None]:
        """The splits that occur. A corpus folder knows; other inputs are read through."""
        manifests = [found.manifest for found in self._found if found.manifest]
        if len(manifests) == len(self._inputs) and not self.split:
            stated = {name for manifest in manifests for name in manifest["counts"]["splits"]}
            return {None if name == "not stated" else name for name in stated}
        return {name for batch in self for name in batch.records["split"].unique().to_pylist()}

    @property
    def _found(self) -> list[Found]:
        return [found for found in self._inputs if isinstance(found, Found)]

    @property
    def files(self) -> list[InputFile]:
        return [file for found in self._found for file, _ in found.files]

    @property
    def public_names(self) -> list[str]:
        return [found.name for found in self._inputs]

    @property
    def manifests(self) -> list[dict[str, Any]]:
        return [found.manifest for found in self._found if found.manifest]

    @property
    def skipped(self) -> list[str]:
        return [name for found in self._found for name in found.skipped]

    def fingerprint(self) -> str:
        """A digest of the inputs' content: it survives copying, and no edit escapes it."""
        digest = hashlib.sha256()
        for file in self.files:
            with file.opener() as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
            digest.update(file.relative.encode("utf-8", "surrogatepass"))
        for given in self._inputs:
            for batch in given.table.to_batches() if isinstance(given, _InMemory) else ():
                digest.update(batch.serialize())
        return digest.hexdigest()

    def _pieces(self, on_read: Callable[[int], object] | None) -> Iterator[Piece]:
        labels: Counter[str] = Counter()
        first: Piece | None = None
        for found in self._inputs:
            for file, public_name, tables in _readings(found, self.options, on_read):
                label = public_name or str(file.plain_name.with_suffix(""))
                labels[label] += 1
                label, row = f"{label}\n{labels[label]}", 0
                stored = isinstance(found, Found) and file.name in found.stored
                split = None if stored or public_name else split_of(file)
                for table in filter(len, tables):
                    piece = Piece(table, file.name, label, row, public_name or found.name, split)
                    first = first or piece
                    _check_alike(first, piece)
                    yield piece
                    row += len(table)


@dataclass(frozen=True)
class _InMemory:
    table: pa.Table
    name: str = "table"


def _opened(given: Any, options: ReadOptions) -> Found | _InMemory:
    if isinstance(given, str) and given == "-":
        return discover(_standard_input(options.encoding))
    if isinstance(given, str | os.PathLike | InputFile):
        return discover(given if isinstance(given, InputFile) else Path(given), options.encoding)
    if isinstance(given, pa.Table | pa.RecordBatch):
        return _InMemory(pa.table(given))
    if hasattr(given, "with_format") and hasattr(given, "features"):
        # Slicing a `datasets.Dataset` applies its selection and shuffle, which `.data` ignores.
        return _InMemory(given.with_format("arrow")[:])
    raise InputError(
        f"An input is a path, an Arrow table or a Dataset, not {type(given).__name__}."
    )


def _shown(given: Any) -> str:
    if isinstance(given, InputFile):
        return given.name
    return os.fspath(given) if isinstance(given, str | os.PathLike) else "The table"


def _standard_input(encoding: str) -> InputFile:
    """A copy on disk, since some commands read their input twice."""
    folder = Path(tempfile.mkdtemp(prefix="afrocorpus-"))
    with (folder / "stdin").open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    file = InputFile.at(folder / "stdin", encoding=encoding)
    ending = ".jsonl" if file.head.lstrip().startswith(('{"', "{ ", "[{")) else ".txt"
    file = replace(file, name="standard input", relative=f"stdin{ending}")
    weakref.finalize(file.opener, shutil.rmtree, folder, ignore_errors=True)
    return file


def _readings(
    found: Found | _InMemory, options: ReadOptions, on_read: Callable[[int], object] | None
) -> Iterator[tuple[InputFile, str | None, Iterator[pa.Table]]]:
    if isinstance(found, _InMemory):
        file, table = InputFile.of(found.name, b""), found.table.replace_schema_metadata()
        rows = max(1, len(table) * BATCH_BYTES // max(table.nbytes, 1))
        slices = (table.slice(start, rows) for start in range(0, len(table), rows))
        yield file, None, (records for part in slices for records in named(part, file, options))
        return
    together = [entry for entry in found.files if entry[1].together]
    for form, entries in groupby(sorted(together, key=lambda e: e[1].module), lambda e: e[1]):
        files = [replace(file, on_read=on_read) for file, _ in entries]
        yield files[0], form.public_name, form.code.read(files, options)
    for file, form in found.files:
        if not form.together:
            yield file, form.public_name, form.code.read(replace(file, on_read=on_read), options)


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


def _of_split(batch: Batch, split: str) -> Batch:
    def chosen(table: pa.Table) -> pa.Table:
        return table.filter(pc.equal(table["split"].fill_null("train"), split))

    return Batch(chosen(batch.records), tuple(filter(len, map(chosen, batch.rejected))))
