"""Reading whole USFM Bibles into verses in Original numbering: afrocorpus and sil-machine.

Usage: python benchmarks/usfm.py [DATA] [--peer-python PYTHON]

sil-machine pins old versions of common packages, so give it an environment of its own:
    python -m venv peer && peer/bin/pip install sil-machine
Each side runs in a new process on the same unpacked files. Imports are not timed.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from corpora import DATA

BIBLES = ("amh-ulb", "fra-ostervald")
ROUNDS = 2


def ours() -> Callable[[Path], int]:
    import afrocorpus.formats.bibles.usfm  # noqa: F401
    from afrocorpus.formats.files import ReadOptions
    from afrocorpus.formats.reading import Records

    return lambda folder: sum(batch.read for batch in Records([folder], ReadOptions()))


def peer() -> Callable[[Path], int]:
    from machine.corpora import UsfmFileTextCorpus
    from machine.scripture import ORIGINAL_VERSIFICATION

    def read(folder: Path) -> int:
        with UsfmFileTextCorpus(folder, file_pattern="*.usfm").get_rows() as rows:
            return len(
                [(row.ref.change_versification(ORIGINAL_VERSIFICATION), row.text) for row in rows]
            )

    return read


def timed(python: str, side: str, folder: Path) -> tuple[float, int]:
    command = [python, __file__, str(folder), "--side", side]
    runs = [subprocess.run(command, stdout=subprocess.PIPE, check=True) for _ in range(ROUNDS)]
    return min(tuple(json.loads(run.stdout)) for run in runs)


def compare(data: Path, peer_python: str) -> None:
    print(f"{'CPU seconds (verses)':22}{'afrocorpus':>18}{'sil-machine':>18}{'ratio':>8}")
    for name in BIBLES:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for number, book in enumerate(sorted((data / "bible/usfm" / name).glob("*.gz"))):
                (folder / f"{number:02}.usfm").write_bytes(gzip.decompress(book.read_bytes()))
            results = timed(sys.executable, "ours", folder), timed(peer_python, "peer", folder)
        cells = "".join(f"{seconds:9.2f} ({verses:,})" for seconds, verses in results)
        print(f"{name:22}{cells}{results[1][0] / results[0][0]:7.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--side", choices=("ours", "peer"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        read = ours() if arguments.side == "ours" else peer()
        start = time.process_time()
        verses = read(arguments.data)
        print(json.dumps([time.process_time() - start, verses]))
    else:
        compare(arguments.data, arguments.peer_python)


if __name__ == "__main__":
    main()
