"""Any inputs as one stream of records, which can be read as often as a command needs."""

import hashlib
import os
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import progress
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, kind_of
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.errors import InputError
from afrocorpus.formats.discovery import Found, discover, split_of
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.parts import Mapping, OnRead, Part, Reading, of_split, parts_of
from afrocorpus.formats.registry import Format

HELD_BYTES = 256 << 20


class Records:
    """Iterating gives batches, in the same order each time. `split` keeps one split's records."""

    def __init__(
        self,
        inputs: Sequence[Any],
        options: ReadOptions,
        split: str | None = None,
        mapping: Mapping = map,
    ):
        self.options, self.split, self._mapping = options, split, mapping
        self._inputs = [_opened(given, options) for given in inputs]
        self._names = ", ".join(_shown(given) for given in inputs)
        self._room, self._held = 0.0, list[Batch]()
        self._wider: Records | None = None  # holds these records among others

    def __iter__(self) -> Iterator[Batch]:
        if self._wider is None or self.split is None:
            return self._read_or_held()
        batches = (of_split(batch, self.split) for batch in self._wider)
        return self._unless_empty(batch for batch in batches if batch.read)

    def _read_or_held(self) -> Iterator[Batch]:
        if self._held:
            yield from self._held
            return
        held, room = list[Batch](), self._room
        with progress.bar("reading", self.size or None, "bytes") as bar:
            for batch in self.batches(bar.update, self._mapping):
                if (room := room - batch.nbytes) > 0:
                    held.append(batch)
                else:
                    held.clear()
                yield batch
        self._held = held

    def holding(self, share: float = 1) -> "Records":
        """For work of several passes: read once, if that fits in this share of `HELD_BYTES`."""
        self._room = share * HELD_BYTES
        return self

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def batches(self, on_read: OnRead = None, mapping: Mapping = map) -> Iterator[Batch]:
        return self._unless_empty(b for part in self.parts for b in part.batches(on_read, mapping))

    def _unless_empty(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        anything = False
        for batch in batches:
            anything = True
            yield batch
        if not anything:
            raise self.emptiness

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(list(self._readings()), self.options, self.split)

    @property
    def emptiness(self) -> InputError:
        which = f"{self.split} " if self.split else ""
        return InputError(f"{self._names} holds no {which}records. Is it the right input?")

    def only(self, split: str | None) -> "Records":
        """The same inputs, narrowed to one split. `train` includes records that have none."""
        narrowed = Records([], self.options, split, self._mapping)
        narrowed._inputs, narrowed._names = self._inputs, self._names
        narrowed._wider = self if self._room and self.split in (None, split) else None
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
            if isinstance(given, _InMemory):
                digest.update(given.digest().encode())
        return digest.hexdigest()

    def stamps(self) -> list[tuple[str, str]]:
        """Each file's name, and something that an edit changes. No file is read for it."""
        tables = [(t.name, t.digest()) for t in self._inputs if isinstance(t, _InMemory)]
        return [(file.relative, f"{file.size} {file.stamp}") for file in self.files] + tables

    def _readings(self) -> Iterator[Reading]:
        labels: Counter[str] = Counter()
        for found in self._inputs:
            for files, form in _calls(found):
                public_name = form.public_name if isinstance(form, Format) else None
                label = public_name or str(files[0].plain_name.with_suffix(""))
                labels[label] += 1
                stored = isinstance(found, Found) and files[0].name in found.stored
                split = None if stored or public_name else split_of(files[0])
                label = f"{label}\n{labels[label]}"
                yield Reading(tuple(files), form, label, public_name or found.name, split)


@dataclass(frozen=True)
class _InMemory:
    table: pa.Table
    name: str = "table"

    def digest(self) -> str:
        digest = hashlib.sha256()
        for batch in self.table.to_batches():
            digest.update(batch.serialize())
        return digest.hexdigest()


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


def _calls(found: Found | _InMemory) -> Iterator[tuple[list[InputFile], Format | pa.Table]]:
    if isinstance(found, _InMemory):
        yield [InputFile.of(found.name, b"")], found.table
        return
    together = [entry for entry in found.files if entry[1].together]
    for form, entries in groupby(sorted(together, key=lambda e: e[1].module), lambda e: e[1]):
        yield [file for file, _ in entries], form
    yield from (([file], form) for file, form in found.files if not form.together)
