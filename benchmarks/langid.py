"""`afrocorpus langid` against pycld2, on one core, from Parquet to Parquet.

    python benchmarks/langid.py [DATA] [--megabytes 500]

Each side is a whole process, start-up included. The text is NTREX in 30 languages, repeated; no
result is remembered from one record to the next, so repeating it helps neither side.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from corpora import DATA

from afrocorpus.identification import Identifier
from afrocorpus.identification.model import Model

PEER = """
import sys, pyarrow as pa, pyarrow.parquet as pq, pycld2
def detect(text):
    try:
        return pycld2.detect(text, isPlainText=True)[2][0]
    except pycld2.error:
        return "", "un", 0, 0
source, writer = pq.ParquetFile(sys.argv[1]), None
for batch in source.iter_batches(8192, use_threads=False):
    found = [detect(text) for text in batch["text"].to_pylist()]
    batch = batch.append_column("lang", pa.array([one[1] for one in found]))
    batch = batch.append_column("lang_score", pa.array([one[2] / 100 for one in found]))
    writer = writer or pq.ParquetWriter(sys.argv[2], batch.schema, compression="zstd")
    writer.write_batch(batch)
writer.close()
"""


def ntrex(data: Path) -> dict[str, list[str]]:
    folder = data / "parallel" / "ntrex"
    ids = (folder / "DOCUMENT_IDS.tsv").read_text(encoding="utf-8").split()
    sentences, documents = [], []
    for path in sorted(folder.glob("newstest*.txt")):
        lines = path.read_text(encoding="utf-8").split("\n")[: len(ids)]
        sentences += lines
        for _, rows in groupby(zip(ids, lines, strict=True), lambda row: row[0]):
            documents.append("\n".join(line for _, line in rows))
    return {"sentences": sentences, "documents": documents}


def write_corpus(texts: list[str], megabytes: float, path: Path) -> float:
    table = pa.table({"text": texts})
    size = sum(len(text.encode()) for text in texts) / 1e6
    repeats = int(np.ceil(megabytes / size))
    with pq.ParquetWriter(path, table.schema, use_dictionary=False) as writer:
        for _ in range(repeats):
            writer.write_table(table)
    return size * repeats


def seconds(*arguments: object) -> float:
    """CPU seconds, or wall-clock seconds where the system does not report those of a child."""
    before, started = os.times(), time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    return sum(os.times()[2:4]) - sum(before[2:4]) or time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--megabytes", type=float, default=400)
    options = parser.parse_args()
    started = time.perf_counter()
    identifier = Identifier(Model.load())
    print(f"The model loads in {time.perf_counter() - started:.3f} s.")
    identifier.identify(pa.array(["Compile the kernels before they are timed."]))
    print("text         MB  afrocorpus MB/s  pycld2 MB/s  ratio")
    for kind, texts in ntrex(options.data).items():
        with tempfile.TemporaryDirectory() as name:
            source, ours, theirs = (Path(name) / f"{n}.parquet" for n in ("in", "ours", "theirs"))
            size = write_corpus(texts, options.megabytes, source)
            command = ("-m", "afrocorpus", "langid", source, "-o", ours, "--workers", 1, "--quiet")
            fast, slow = size / seconds(*command), size / seconds("-c", PEER, source, theirs)
        print(f"{kind:10} {size:4.0f} {fast:16.1f} {slow:12.1f} {fast / slow:6.2f}")


if __name__ == "__main__":
    main()
