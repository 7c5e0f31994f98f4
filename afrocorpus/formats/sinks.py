"""Where tables go when the output is one file, or standard output."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from io import BufferedWriter
from pathlib import Path
from typing import Any, BinaryIO, Protocol, runtime_checkable

import pyarrow as pa

from afrocorpus.corpus.places import write_behind
from afrocorpus.corpus.records import groups
from afrocorpus.corpus.shards import Shards
from afrocorpus.errors import InputError
from afrocorpus.formats import jsonl
from afrocorpus.formats.files import COMPRESSIONS
from afrocorpus.formats.registry import READERS, WRITERS, OutputFormat

_FORMAT_ENDINGS = {
    *(ending for form in READERS for ending in form.endings),
    *(".xls", ".ods", ".doc", ".rtf", ".odt", ".zip", ".tar", ".tgz", ".7z", ".rar"),
    *(".pkl", ".db", ".sqlite", ".yaml"),
}


@dataclass(frozen=True)
class FileName:
    """`pairs.tsv.gz` as `pairs`, `.tsv` and `.gz`."""

    stem: str
    ending: str
    compression: str = ""

    def __str__(self) -> str:
        return self.stem + self.ending + self.compression

    @property
    def format(self) -> OutputFormat:
        return WRITERS[self.ending.lower()]

    def part(self, name: str | None) -> "FileName":
        """The name of one split's file."""
        return FileName(f"{self.stem}.{name}", self.ending, self.compression) if name else self


def file_name(output: Path) -> FileName | None:
    """The parts of an output file's name, or None where the output is a corpus folder."""
    compression = output.suffix if output.suffix.lower() in COMPRESSIONS else ""
    plain = output.with_suffix("") if compression else output
    ending = plain.suffix.lower()
    if ending in WRITERS:
        allowed = ("", ".gz", ".zst") if WRITERS[ending].compressible else ("",)
        if compression.lower() in allowed:
            return FileName(plain.stem, plain.suffix, compression)
    elif not compression and not (ending and ending in _FORMAT_ENDINGS):
        return None
    raise InputError(
        f"afrocorpus does not write {ending}{compression} files. Use {', '.join(WRITERS)} (text "
        "formats also with .gz or .zst), or a name with no ending for a corpus folder."
    )


class Sink(Protocol):
    def write(self, table: pa.Table) -> None: ...
    def finish(self) -> None: ...
    def close(self) -> None: ...


@runtime_checkable
class NamedByRecords(Protocol):
    """A sink that learns its files' names from the records. It claims each before using it,
    which raises if the name is taken."""

    claim: Callable[[Iterable[str]], None]


def file_sink(folder: Path, name: FileName, scratch: Path, changed: Counter[str]) -> Sink:
    if not name.format.holds_split:
        return _FilePerSplit(folder, name, scratch, changed)
    return _one_file(folder, name, scratch, changed)


def _one_file(folder: Path, name: FileName, scratch: Path, changed: Counter[str]) -> Sink:
    code = name.format.code
    if hasattr(code, "sink"):
        return code.sink(folder, name, changed)
    if hasattr(code, "encode"):
        return _Streamed(folder, name, changed)
    return _Spooled(folder, name, scratch, changed)


def prepared_write(sink: Sink, table: pa.Table) -> Callable[[], None]:
    """`sink.write(table)` for later. What can be encoded apart from other tables is, now."""
    return sink.prepared(table) if isinstance(sink, _Streamed) else partial(sink.write, table)


def created(path: Path) -> BinaryIO:
    """A new file, compressed as its ending says."""
    codec = {".gz": "gzip", ".zst": "zstd"}.get(path.suffix.lower())
    stream: Any = pa.CompressedOutputStream(str(path), codec) if codec else path.open("wb")
    return stream


class _Streamed:
    def __init__(self, folder: Path, name: FileName, changed: Counter[str]) -> None:
        self._code, self._ending, self._changed = name.format.code, name.ending.lower(), changed
        self._stream = created(folder / str(name))
        self._stream.write(getattr(self._code, "HEADER", b""))

    def write(self, table: pa.Table) -> None:
        self.prepared(table)()

    def prepared(self, table: pa.Table) -> Callable[[], None]:
        changed = Counter[str]()
        return partial(self._append, self._code.encode(table, self._ending, changed), changed)

    def _append(self, content: memoryview, changed: Counter[str]) -> None:
        self._stream.write(content)
        self._changed.update(changed)
        if isinstance(self._stream, BufferedWriter):
            write_behind(self._stream.fileno())

    def finish(self) -> None:
        self._stream.write(getattr(self._code, "FOOTER", b""))
        self.close()

    def close(self) -> None:
        self._stream.close()


class _Spooled:
    """Holds the tables as Parquet until every column is known."""

    def __init__(self, folder: Path, name: FileName, scratch: Path, changed: Counter[str]) -> None:
        self._path, self._name, self._changed = folder / str(name), name, changed
        self._shards = Shards(scratch, str(name), shard_bytes=float("inf"))
        self.write, self.close = self._shards.write, self._shards.close

    def finish(self) -> None:
        ending = self._name.ending.lower()
        if ending == ".parquet":
            self._shards.merge(self._path)
            return
        with closing(created(self._path)) as stream:
            schema, tables = self._shards.schema, self._shards.tables()
            self._name.format.code.save(stream, schema, tables, ending, self._changed)


class _FilePerSplit:
    def __init__(self, folder: Path, name: FileName, scratch: Path, changed: Counter[str]) -> None:
        self._open = lambda split: _one_file(folder, name.part(split), scratch, changed)
        self._sinks: dict[str | None, Sink] = {}

    def write(self, table: pa.Table) -> None:
        for split, rows in groups(table["split"]):
            if split not in self._sinks:
                self._sinks[split] = self._open(split)
            self._sinks[split].write(table if rows is None else table.take(rows))

    def finish(self) -> None:
        for sink in self._sinks.values():
            sink.finish()

    def close(self) -> None:
        for sink in self._sinks.values():
            sink.close()


class StandardOutput:
    def write(self, table: pa.Table) -> None:
        sys.stdout.buffer.write(jsonl.encode(table, ".jsonl", Counter()))

    def finish(self) -> None:
        sys.stdout.buffer.flush()

    def close(self) -> None:
        """The stream is not ours to close."""
