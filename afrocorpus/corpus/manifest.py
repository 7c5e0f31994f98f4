"""manifest.json: what a folder holds, and the steps that made it."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from afrocorpus import __version__
from afrocorpus.errors import InputError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1
_PARQUET_TAIL = 8  # the footer's length, and PAR1
_SHAPE = {"kind": str, "steps": [{"options": dict, "inputs": [str]}]}
_CORPUS_SHAPE = {
    "counts": {"records": int, "splits": dict},
    "files": [{"path": str, "bytes": int}],
    "steps": [{"command": str, "options": dict, "inputs": [str]}],
    "remarks": [str],
}


@dataclass(frozen=True)
class Step:
    """One run of a command, fit to publish: it names no path of the user's machine."""

    command: str
    options: dict[str, Any] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "version": __version__}

    def differences(self, earlier: dict[str, Any], ignoring: Iterable[str] = ()) -> list[str]:
        """How this step differs from a recorded one, in words."""
        if earlier["command"] != self.command:
            return [f"it was made by {earlier['command']}"]
        found = [
            f"--{name.replace('_', '-')} was {_shown(earlier['options'][name])} "
            f"and is now {_shown(value)}"
            for name, value in self.options.items()
            if name not in ignoring and earlier["options"].get(name, value) != value
        ]
        if earlier["inputs"] != self.inputs:
            found.append(f"its inputs were {', '.join(earlier['inputs'][:5])}")
        return found


def _shown(option: Any) -> str:
    values = option if isinstance(option, list) else [option] * (option is not None)
    return ", ".join(map(str, values)) or "left out"


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest of a folder that afrocorpus wrote, or None for any other path."""
    path = folder / FILE_NAME
    if not path.is_file():
        return None
    content = path.read_bytes()
    damaged = InputError(f"{path} is damaged. Copy or make {folder} again.")
    try:
        manifest = json.loads(content)
    except ValueError:
        if b'"generator": "afrocorpus"' in content:
            raise damaged from None
        return None
    if not isinstance(manifest, dict) or manifest.get("generator") != "afrocorpus":
        return None
    if isinstance(version := manifest.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, and this afrocorpus reads up to "
            f"{FORMAT_VERSION}. Upgrade afrocorpus to open it."
        )
    if not _fits(manifest, _SHAPE | (_CORPUS_SHAPE if "counts" in manifest else {})):
        raise damaged
    return manifest


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(key), shape[key]) for key in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, *shape) for item in value)
    return isinstance(value, shape)


def write_manifest(folder: Path, kind: str, steps: list[dict[str, Any]], **facts: Any) -> None:
    manifest = {"generator": "afrocorpus", "format_version": FORMAT_VERSION, "kind": kind}
    text = json.dumps(manifest | facts | {"steps": steps}, ensure_ascii=False, indent=2)
    (folder / FILE_NAME).write_bytes(f"{text}\n".encode(errors="replace"))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def footer_checksum(shard: Path) -> str:
    """Parquet checks each page as it is read, but not the footer, which names the columns and
    counts the rows. Checking that alone spares reading each shard twice."""
    with shard.open("rb") as file:
        end = file.seek(-_PARQUET_TAIL, os.SEEK_END)
        length = min(int.from_bytes(file.read(4), "little"), end)
        file.seek(end - length)
        return hashlib.sha256(file.read(length + _PARQUET_TAIL)).hexdigest()[:16]
