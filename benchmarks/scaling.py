"""dedupe as its input grows: time, peak memory, a million copies, and two cores against one.

The default sizes take several minutes and 15 GB of disk; try --megabytes 50 500. POSIX only.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from corpora import DATA
from processes import AFROCORPUS, python

PIECE_MEGABYTES = 50
WORDS = {"sentences": 24, "documents": 300}
# A child starts with its parent's peak memory, so the input is made in a process of its own.
MAKE = """
import sys
from pathlib import Path
import pyarrow as pa
from synthetic import texts, write
data, folder, megabytes, words, pieces = *map(Path, sys.argv[1:3]), *map(int, sys.argv[3:])
for seed in range(pieces):
    table = pa.table({"text": texts(data, "swa", megabytes, words, seed)})
    write(table, folder / f"{seed:04}.jsonl")
"""


@dataclass(frozen=True)
class Cost:
    records: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        times = f"{self.seconds:9.1f}{self.cpu_seconds:8.1f}"
        return f"{self.records:12,}{times}{self.peak_bytes / 1e6:9.0f}"


def cost(command: str, given: Path, workers: int = 0) -> Cost:
    name, *options = command.split()
    output = given.with_name("out")
    arguments = [name, given, "-o", output, "--lang", "swa", "--workers", str(workers), "--json"]
    start = time.perf_counter()
    with subprocess.Popen([*AFROCORPUS, *arguments, *options], stdout=subprocess.PIPE) as process:
        summary = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    for folder in given.parent.glob("out*"):
        shutil.rmtree(folder)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(summary["read"], seconds, usage.ru_utime + usage.ru_stime, peak)


def made(folder: Path, data: Path, megabytes: int, words: int) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    piece = min(megabytes, PIECE_MEGABYTES)
    command = python(MAKE, data.resolve(), folder, *map(str, (piece, words, megabytes // piece)))
    subprocess.run(command, check=True, cwd=Path(__file__).parent)
    return folder


def copies(path: Path, count: int) -> Path:
    line = json.dumps({"text": " ".join(f"neno{number}" for number in range(40))}) + "\n"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line for _ in range(count))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--megabytes", type=int, nargs=2, default=[500, 5000])
    parser.add_argument("--unit", choices=WORDS, nargs="+", default=list(WORDS))
    parser.add_argument("--command", default="dedupe", help="such as split, or 'dedupe --exact'")
    parser.add_argument("--copies", type=int, default=1_000_000)
    options = parser.parse_args()
    print(f"{'input':24}{'records':>12}{'seconds':>9}{'CPU s':>8}{'peak MB':>9}")

    def shown(label: str, given: Path, workers: int = 0) -> Cost:
        found = cost(options.command, given, workers)
        print(f"{label:24}{found}", flush=True)
        return found

    with tempfile.TemporaryDirectory() as scratch:
        folder, file = Path(scratch, "in"), Path(scratch, "copies.jsonl")
        cost(options.command, copies(file, 100))  # Compiles the kernels.
        fewer, more = (
            shown(f"{count:,} copies", copies(file, count))
            for count in (options.copies // 10, options.copies)
        )
        print(f"  10 times the copies: {more.seconds / fewer.seconds:.1f} times the time")
        for unit in options.unit:
            less, most = options.megabytes
            made(folder, options.data, less, WORDS[unit])
            one, two = (shown(f"{unit}, {n} workers", folder, n) for n in (1, 2))
            print(f"  two cores over one: {one.seconds / two.seconds:.2f}")
            large = shown(f"{unit}, {most} MB", made(folder, options.data, most, WORDS[unit]), 2)
            print(
                f"  {most / less:g} times the input: {large.seconds / two.seconds:.1f} times the "
                f"time; {large.peak_bytes / large.records:.0f} bytes a record, overhead included"
            )


if __name__ == "__main__":
    main()
