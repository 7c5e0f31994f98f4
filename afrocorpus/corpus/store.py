"""The corpus folder: shards by split, a manifest and a card."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.backlog import Backlog
from afrocorpus.corpus.card import card
from afrocorpus.corpus.manifest import checksum, footer_checksum, write_manifest
from afrocorpus.corpus.places import filling, remove_tree, transfer, unique
from afrocorpus.corpus.records import (
    COMMON_COLUMNS,
    SPLITS,
    Kind,
    groups,
    kind_of,
    only_value,
    taken,
)
from afrocorpus.corpus.schemas import conformed, unified
from afrocorpus.corpus.shards import SHARD_BYTES, Shards, parquet_tables
from afrocorpus.errors import InputError

_TALLIED = {
    "languages": ("lang", "src_lang", "tgt_lang"),
    "sources": ("source",),
    "target_sources": ("tgt_source",),
    "licenses": ("license",),
    "splits": ("split",),
}
_NO_RECORDS = pa.schema(dict.fromkeys((*COMMON_COLUMNS, "text", "reason"), pa.string()))


def tally(column: pa.ChunkedArray) -> dict[str | None, int]:
    uniform, value = only_value(column)
    if uniform:
        return {value: len(column)} if len(column) else {}
    return {row["values"]: row["counts"] for row in pc.value_counts(column).to_pylist()}


@dataclass(frozen=True)
class Shard:
    path: Path
    split: str
    records: int
    bytes: int
    sha256: str
    schema: pa.Schema


@dataclass(frozen=True)
class Contents:
    """Some of a corpus, written but not yet in its place."""

    shards: list[Shard]
    counts: dict[str, dict[str, int]]

    def moved(self, folder: Path) -> "Contents":
        shards = [replace(shard, path=folder / shard.path.name) for shard in self.shards]
        return replace(self, shards=shards)


class ShardWriter:
    """Records with no split are filed with train, and their `split` is null."""

    def __init__(self, folder: Path, of_rejections: bool, threads: int) -> None:
        stem = "rejected" if of_rejections else "kept"
        backlog = Backlog(threads, SHARD_BYTES)
        self._shards = {
            split: Shards(folder, f"{stem}-{split}", SHARD_BYTES, backlog) for split in SPLITS
        }
        self._tallied = _TALLIED | ({"reasons": ("reason",)} if of_rejections else {})
        self._counts: dict[str, Counter[str]] = {name: Counter() for name in self._tallied}

    def write(self, table: pa.Table) -> None:
        splits = table["split"] if "split" in table.column_names else pa.nulls(len(table))
        for split, rows in groups(splits):
            self._shards[split or "train"].write(table if rows is None else taken(table, rows))
        for name, columns in self._tallied.items():
            for column in set(columns) & set(table.column_names):
                for value, count in tally(table[column]).items():
                    self._counts[name][value or "not stated"] += count

    def close(self) -> None:
        with ExitStack() as each:
            for shards in self._shards.values():
                each.callback(shards.close)

    finish = close

    def contents(self) -> Contents:
        schema = unified(shards.schema for shards in self._shards.values())
        written = []
        for split, shards in self._shards.items():
            shards.widen(schema)
            written += _described(shards, split, schema)
        return Contents(written, {name: dict(found) for name, found in self._counts.items()})


def _described(shards: Shards, split: str, schema: pa.Schema) -> list[Shard]:
    return [
        Shard(path, split, rows, path.stat().st_size, checksum(path), schema)
        for path, rows in shards.rows.items()
    ]


def _widened(shard: Shard, schema: pa.Schema) -> Shard:
    """A copy with the columns that only other shards had, since readers expect them all alike."""
    folder = shard.path.with_name(unique("wide"))
    with filling(folder) as drafts:
        with closing(Shards(drafts, "wide", float("inf"))) as copy, shard.path.open("rb") as old:
            for table in parquet_tables(old):
                copy.write(conformed(table, schema))
        [wide] = _described(copy, shard.split, schema)
    return replace(wide, path=folder / wide.path.name)


class CorpusWriter:
    """Fills one folder, from tables and from shards that were written elsewhere.

    Until `finish`, its own shards wait under `scratch` and the folder is not touched.
    """

    def __init__(
        self,
        folder: Path,
        steps: list[dict[str, Any]],
        remarks: list[str],
        scratch: Path,
        threads: int,
    ) -> None:
        self._folder, self._steps, self._remarks, self._scratch = folder, steps, remarks, scratch
        self._threads = threads
        self._writer: ShardWriter | None = None
        self._contents: list[Contents] = []
        self.map: Callable[[Callable[[Shard], Shard], list[Shard]], Iterable[Shard]] = map

    def write(self, table: pa.Table) -> None:
        if self._writer is None:
            drafts = self._scratch / unique("shards")
            drafts.mkdir()
            of_rejections = self._folder.name.endswith(".rejected")
            self._writer = ShardWriter(drafts, of_rejections, self._threads)
        self._writer.write(table)

    def adopt(self, *contents: Contents) -> None:
        """Add these after all that has been written so far."""
        writer, self._writer = self._writer, None
        self._contents += [writer.contents(), *contents] if writer else contents

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def finish(self) -> None:
        if not self._writer and not any(contents.shards for contents in self._contents):
            self.write(_NO_RECORDS.empty_table())
        self.adopt()
        shards = self._named(self._alike())
        files = [
            {"path": f"data/{name}", "split": shard.split, "records": shard.records}
            | {"bytes": shard.bytes, "sha256": shard.sha256}
            | {"footer": footer_checksum(shard.path)}
            for name, shard in shards.items()
        ]
        counts = {"records": sum(shard.records for shard in shards.values())} | self._tallies()
        kind = kind_of(next(iter(shards.values())).schema.names) or Kind.DOCUMENT
        steps, remarks = self._steps, list(dict.fromkeys(self._remarks))
        # A bucket cannot rename. The manifest goes first, so that a part never passes for whole.
        remove_tree(self._folder / "data")
        (self._folder / "data").mkdir(parents=True)
        write_manifest(self._folder, kind, steps, counts=counts, files=files, remarks=remarks)
        text = card(self._folder.name, kind, steps, counts, files, remarks)
        (self._folder / "README.md").write_bytes(text.encode(errors="replace"))
        for name, shard in shards.items():
            transfer(shard.path, self._folder / "data" / name)

    def _alike(self) -> list[Shard]:
        shards = [shard for contents in self._contents for shard in contents.shards]
        schema = unified(shard.schema for shard in shards)
        narrow = [shard for shard in shards if shard.schema != schema]
        wide = iter(list(self.map(partial(_widened, schema=schema), narrow)) if narrow else ())
        return [shard if shard.schema == schema else next(wide) for shard in shards]

    @staticmethod
    def _named(shards: list[Shard]) -> dict[str, Shard]:
        return {
            f"{split}-{number:05}.parquet": shard
            for split in SPLITS
            for number, shard in enumerate(shard for shard in shards if shard.split == split)
        }

    def _tallies(self) -> dict[str, Any]:
        totals: dict[str, Counter[str]] = defaultdict(Counter)
        for contents in self._contents:
            for name, found in contents.counts.items():
                totals[name].update(found)
        return {name: dict(sorted(found.items())) for name, found in totals.items()}


def shard_paths(folder: Path, manifest: dict[str, Any]) -> list[Path]:
    """A corpus's files, once it is plain that none is missing or cut short."""
    if "files" not in manifest:
        raise InputError(f"{folder} is a {manifest['kind']}, not a corpus.")
    paths = []
    for entry in manifest["files"]:
        path = folder / "data" / Path(entry["path"]).name
        if not path.is_file() or path.stat().st_size != entry["bytes"]:
            problem = "has changed size" if path.is_file() else "is missing"
            raise InputError(f"{path} {problem}, so {folder} is not whole. Copy or make it again.")
        if "footer" in entry and entry["footer"] != footer_checksum(path):
            raise InputError(f"{path} is damaged, so {folder} is not whole. Copy or make it again.")
        paths.append(path)
    return paths
