"""build-instruct beside a batched `datasets.map`, and mix beside concatenate, shuffle and write.

Each side is a whole program that reads Parquet and writes Parquet. The texts are short, all but
a few different, and made of real words. Ours also runs on a fifth of the rows, to show its memory.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from corpora import DATA
from processes import python
from synthetic import texts

# Each source's share of the rows that are written, and its repeats.
SOURCES = {"wiki": (0.6, 1), "news": (0.09, 3), "sheng": (0.29, 10), "chats": (0.02, 20)}
BLOCK = 50_000

OURS = "import sys; from afrocorpus.cli import main; main()"
PEAK = """
import atexit, pathlib
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: status.exists() and print(status.read_text().split("VmHWM:")[1].split()[0]))
"""
MAP = """
import datasets
NAMES = {"amh": "Kiamhari", "eng": "Kiingereza", "swa": "Kiswahili"}

def both_directions(pairs):
    def alternating(first, second):
        return [value for both in zip(pairs[first], pairs[second]) for value in both]

    sources, targets = alternating("src_lang", "tgt_lang"), alternating("tgt_lang", "src_lang")
    return {
        "id": [f"{parent}.{way}" for parent in pairs["id"] for way in ("forward", "reverse")],
        "parent_id": alternating("id", "id"),
        "source": ["pairs"] * len(sources),
        "instruction": [
            f"Tafsiri kutoka {NAMES[source]} hadi {NAMES[target]}:"
            for source, target in zip(sources, targets)
        ],
        "inputs": alternating("src", "tgt"),
        "targets": alternating("tgt", "src"),
        "task": ["translation"] * len(sources),
        "lang": alternating("tgt_lang", "tgt_lang"),
        "src_lang": sources,
        "tgt_lang": targets,
    }

pairs = datasets.Dataset.from_parquet("pairs.parquet", cache_dir="out/cache")
built = pairs.map(both_directions, batched=True, remove_columns=pairs.column_names)
built.to_parquet("out/theirs.parquet")
"""
SHUFFLE = """
import sys, datasets
train, dev = [], []
for given in sys.argv[1:]:
    path, repeats = given.split("=")
    source = datasets.Dataset.from_parquet(path, cache_dir="out/cache")
    held = min(len(source) // 20, 5000)
    dev.append(source.select(range(held)))
    train += [source.select(range(held, len(source)))] * int(repeats)
datasets.concatenate_datasets(train).shuffle(seed=0).to_parquet("out/theirs.parquet")
datasets.concatenate_datasets(dev).to_parquet("out/dev.parquet")
"""


def write(path: Path, halves: pa.Array, rows: int, sides: list[str], **constants: str) -> None:
    """Each text is two of `halves`, so that millions of them differ."""
    rng, writer = np.random.default_rng(list(path.name.encode())), None
    for start in range(0, rows, BLOCK):
        count = min(BLOCK, rows - start)
        columns = {"id": pa.array(np.arange(start, start + count)).cast(pa.string())}
        for side in sides:
            first, second = (halves.take(rng.integers(len(halves), size=count)) for _ in range(2))
            columns[side] = pc.binary_join_element_wise(first, second, " ")
        table = pa.table(columns | {name: pa.repeat(v, count) for name, v in constants.items()})
        writer = writer or pq.ParquetWriter(path, table.schema)
        writer.write_table(table)
    writer.close()


def measured(label: str, folder: Path, program: str, *arguments: str) -> tuple[float, pa.Table]:
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    quiet = os.environ | {"HF_DATASETS_DISABLE_PROGRESS_BARS": "1"}
    before, start = os.times(), time.perf_counter()
    peak = subprocess.check_output(python(PEAK + program, *arguments), cwd=folder, env=quiet)
    seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    path = folder / "out" / ("ours.parquet" if program == OURS else "theirs.parquet")
    with pq.ParquetFile(path) as file:
        rows, head = file.metadata.num_rows, pa.table(next(file.iter_batches(100)))
    megabytes = f"{int(peak) / 1024:,.0f}" if peak.strip() else "?"
    if label:
        size = path.stat().st_size / 1e6
        print(f"{label:<18}{rows:>13,}{seconds:>9.1f}{cpu:>13.1f}{megabytes:>9}{size:>9,.0f}")
    return seconds, head


def instruct(folder: Path, halves: pa.Array, rows: int) -> None:
    for label, count in (("", 1000), ("build-instruct", rows // 5), ("build-instruct", rows)):
        languages = {"src_lang": "eng", "tgt_lang": "swa"}
        write(folder / "pairs.parquet", halves, count // 2, ["src", "tgt"], **languages)
        arguments = ("build-instruct", "pairs.parquet", "-o", "out/ours.parquet", "--quiet")
        ours, our_rows = measured(label, folder, OURS, *arguments)
    theirs, their_rows = measured("datasets.map", folder, MAP)
    if our_rows.select(their_rows.column_names).to_pylist() != their_rows.to_pylist():
        sys.exit("The two outputs differ.")
    print(f"ratio {theirs / ours:.1f}x")


def mix(folder: Path, halves: pa.Array, rows: int) -> None:
    inputs = [f"{name}.parquet={repeats}" for name, (_, repeats) in SOURCES.items()]
    for label, count in (("", 200_000), ("mix", rows // 5), ("mix", rows)):
        for name, (share, repeats) in SOURCES.items():
            records = int(count * share / repeats)
            write(folder / f"{name}.parquet", halves, records, ["text"], lang="swa", source=name)
        ours, _ = measured(label, folder, OURS, "mix", *inputs, "-o", "out/ours.parquet", "--quiet")
    theirs, _ = measured("datasets shuffle", folder, SHUFFLE, *inputs)
    print(f"ratio {theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--rows", type=int, default=5_000_000, help="to write")
    parser.add_argument("--only", choices=["instruct", "mix"])
    options = parser.parse_args()
    halves = texts(options.data, "swa", megabytes=20, words=9)
    print(
        f"{'':<18}{'rows written':>13}{'seconds':>9}{'CPU seconds':>13}{'peak MB':>9}{'file MB':>9}"
    )
    for comparison in (instruct, mix):
        if options.only in (None, comparison.__name__):
            # The first, unlabelled run of each compiles the kernels.
            with tempfile.TemporaryDirectory() as folder:
                comparison(Path(folder), halves, options.rows)


if __name__ == "__main__":
    main()
