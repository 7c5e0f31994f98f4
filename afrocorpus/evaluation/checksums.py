"""Checksums of weights. Neither safetensors nor torch notices a byte that has changed."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from afrocorpus.corpus.manifest import checksum
from afrocorpus.corpus.places import write_whole

CHECKSUMS_FILE = "SHA256SUMS"  # as `sha256sum --check` reads it


def write_checksums(folder: Path, pattern: str) -> None:
    found = _checksums(folder.glob(pattern))
    lines = "".join(f"{digest}  {path.name}\n" for path, digest in found.items())
    write_whole(folder / CHECKSUMS_FILE, lines.encode())


def changed_file(folder: Path) -> Path | None:
    """One that differs from its checksum. A folder with no checksums has none."""
    if not (folder / CHECKSUMS_FILE).is_file():
        return None
    lines = (folder / CHECKSUMS_FILE).read_text("utf-8", errors="replace").splitlines()
    stated = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    found = _checksums(path for path in folder.iterdir() if path.name in stated)
    return next((path for path in found if found[path] != stated[path.name]), None)


def _checksums(files: Iterable[Path]) -> dict[Path, str]:
    paths = sorted(files)
    with ThreadPoolExecutor() as pool:  # A run of many processes has a large shard for each.
        return dict(zip(paths, pool.map(checksum, paths), strict=True))
