"""build-instruct beside a batched `datasets.map` that writes the same columns, on one core.

Both read one Parquet file of NTREX English-Kiswahili pairs, repeated, and write Parquet.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import afrocorpus

NAMES = {"eng": "Kiingereza", "swa": "Kiswahili"}
COMPARED = ["id", "parent_id", "instruction", "inputs", "targets", "task", "lang", "tgt_lang"]


def write_pairs(ntrex: Path, count: int, path: Path) -> None:
    columns = {"id": pa.array(np.arange(count)).cast(pa.string())}
    for side, lang, name in (("src", "eng", "src.eng"), ("tgt", "swa", "ref.swa")):
        text = (ntrex / f"newstest2019-{name}.txt").read_text(encoding="utf-8")
        lines = pa.array(text.rstrip("\n").split("\n"))
        columns[side] = lines.take(np.arange(count) % len(lines))
        columns[f"{side}_lang"] = pa.repeat(lang, count)
    pq.write_table(pa.table(columns), path, row_group_size=10_000)


def both_directions(pairs: dict[str, list[str]]) -> dict[str, list[str]]:
    def alternating(first: str, second: str) -> list[str]:
        return [value for both in zip(pairs[first], pairs[second], strict=True) for value in both]

    sources, targets = alternating("src_lang", "tgt_lang"), alternating("tgt_lang", "src_lang")
    return {
        "id": [f"{parent}.{way}" for parent in pairs["id"] for way in ("forward", "reverse")],
        "parent_id": alternating("id", "id"),
        "instruction": [
            f"Tafsiri kutoka {NAMES[source]} hadi {NAMES[target]}:"
            for source, target in zip(sources, targets, strict=True)
        ],
        "inputs": alternating("src", "tgt"),
        "targets": alternating("tgt", "src"),
        "task": ["translation"] * len(sources),
        "lang": alternating("tgt_lang", "tgt_lang"),
        "src_lang": sources,
        "tgt_lang": targets,
    }


def ours(pairs: Path, output: Path) -> None:
    afrocorpus.build_instruct(pairs, output, workers=1)


def theirs(pairs: Path, output: Path) -> None:
    loaded = datasets.Dataset.from_parquet(str(pairs), cache_dir=str(output.with_suffix(".cache")))
    built = loaded.map(both_directions, batched=True, remove_columns=loaded.column_names)
    built.to_parquet(output)


def cpu_seconds(build: Callable[[Path, Path], None], pairs: Path) -> tuple[float, pa.Table]:
    output = pairs.with_name(f"{pairs.stem}-{build.__name__}.parquet")
    start = time.process_time()
    build(pairs, output)
    return time.process_time() - start, pq.read_table(output, columns=COMPARED).slice(0, 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--pairs", type=int, default=500_000)
    options = parser.parse_args()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as folder:
        # The small run loads each side's code, so that the large one times only the work.
        for count in (100, options.pairs):
            pairs = Path(folder, f"pairs-{count}.parquet")
            write_pairs(options.data / "parallel" / "ntrex", count, pairs)
            our_time, our_rows = cpu_seconds(ours, pairs)
            their_time, their_rows = cpu_seconds(theirs, pairs)
            if our_rows.to_pylist() != their_rows.to_pylist():
                raise SystemExit("The two outputs differ.")
    print(f"{'':<16}{'CPU seconds':>12}{'pairs/s':>12}")
    for name, seconds in (("build-instruct", our_time), ("datasets.map", their_time)):
        print(f"{name:<16}{seconds:>12.2f}{options.pairs / seconds:>12,.0f}")
    print(f"ratio {their_time / our_time:.1f}x")


if __name__ == "__main__":
    main()
