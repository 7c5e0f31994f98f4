"""manifest.json: what a folder holds, and the steps that made it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from afrocorpus import __version__
from afrocorpus.errors import InputError

FILE_NAME = "manifest.json"
FORMAT_VERSION = 1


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
            f"--{name.replace('_', '-')} was {earlier['options'][name]} and is now {value}"
            for name, value in self.options.items()
            if name not in ignoring and earlier["options"].get(name, value) != value
        ]
        if earlier["inputs"] != self.inputs:
            found.append(f"its inputs were {', '.join(earlier['inputs'][:5])}")
        return found


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The manifest of a folder that afrocorpus wrote, or None for any other path."""
    path = folder / FILE_NAME
    if not path.is_file():
        return None
    content = path.read_bytes()
    try:
        manifest = json.loads(content)
    except ValueError:
        if b'"generator": "afrocorpus"' in content:
            raise InputError(f"{path} is damaged. Copy or make {folder} again.") from None
        return None
    if not isinstance(manifest, dict) or manifest.get("generator") != "afrocorpus":
        return None
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {manifest['format_version']}, and this afrocorpus "
            f"reads up to {FORMAT_VERSION}. Upgrade afrocorpus to open it."
        )
    return manifest


def write_manifest(folder: Path, kind: str, steps: list[dict[str, Any]], **facts: Any) -> None:
    manifest = {"generator": "afrocorpus", "format_version": FORMAT_VERSION, "kind": kind}
    text = json.dumps(manifest | facts | {"steps": steps}, ensure_ascii=False, indent=2)
    (folder / FILE_NAME).write_bytes(f"{text}\n".encode(errors="replace"))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
