"""The corpus folder: shards by split, a manifest and a card."""

from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.card import card
from afrocorpus.corpus.manifest import checksum, write_manifest
from afrocorpus.corpus.records import COMMON_COLUMNS, SPLITS, Kind, groups, kind_of, only_value
from afrocorpus.corpus.schemas import unified
from afrocorpus.corpus.shards import Shards
from afrocorpus.errors import InputError

_TALLIED = {
    "languages": ("lang", "src_lang", "tgt_lang"),
    "sources": ("source",),
    "licenses": ("license",),
}
_NO_RECORDS = pa.schema(dict.fromkeys((*COMMON_COLUMNS, "text", "reason"), pa.string()))


def tally(column: pa.ChunkedArray) -> dict[str | None, int]:
    uniform, value = only_value(column)
    if uniform:
        return {value: len(column)} if len(column) else {}
    return {row["values"]: row["counts"] for row in pc.value_counts(column).to_pylist()}


class CorpusWriter:
    """Fills one folder. Records with no split are filed with train, and their `split` is null."""

    def __init__(self, folder: Path, steps: list[dict[str, Any]], remarks: list[str]) -> None:
        self._folder, self._steps, self._remarks = folder, steps, remarks
        (folder / "data").mkdir(parents=True)
        self._shards = {split: Shards(folder / "data", split) for split in SPLITS}
        self._tallied = _TALLIED | {"splits": ("split",)}
        if folder.name.endswith(".rejected"):
            self._tallied["reasons"] = ("reason",)
        self._counts: dict[str, Counter[str]] = {name: Counter() for name in self._tallied}

    def write(self, table: pa.Table) -> None:
        splits = table["split"] if "split" in table.column_names else pa.nulls(len(table))
        for split, rows in groups(splits):
            self._shards[split or "train"].write(table if rows is None else table.take(rows))
        for name, columns in self._tallied.items():
            for column in set(columns) & set(table.column_names):
                for value, count in tally(table[column]).items():
                    self._counts[name][value or "not stated"] += count

    def close(self) -> None:
        for shards in self._shards.values():
            shards.close()

    def finish(self) -> None:
        steps, remarks = self._steps, list(dict.fromkeys(self._remarks))
        if not any(shards.rows for shards in self._shards.values()):
            self._shards["train"].write(_NO_RECORDS.empty_table())
        schema = unified(shards.schema for shards in self._shards.values())
        files = []
        for split, shards in self._shards.items():
            shards.widen(schema)
            files += [
                {
                    "path": f"data/{path.name}",
                    "split": split,
                    "records": rows,
                    "bytes": path.stat().st_size,
                    "sha256": checksum(path),
                }
                for path, rows in shards.rows.items()
            ]
        counts: dict[str, Any] = {
            "records": sum(sum(s.rows.values()) for s in self._shards.values())
        }
        counts |= {name: dict(sorted(found.items())) for name, found in self._counts.items()}
        kind = kind_of(schema.names) or Kind.DOCUMENT
        facts = {"counts": counts, "files": files, "remarks": remarks}
        write_manifest(self._folder, kind, steps, **facts)
        text = card(self._folder.name, kind, steps, counts, files, remarks)
        (self._folder / "README.md").write_text(text, "utf-8", errors="replace", newline="\n")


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
        paths.append(path)
    return paths
