"""dedupe on one core, file to file: near duplicates beside rensa, and --exact beside polars."""

import argparse
import tempfile
from pathlib import Path

import pyarrow as pa
from corpora import DATA
from processes import AFROCORPUS, python, seconds
from synthetic import SOURCES, texts, write

RENSA = """
import json, sys
from rensa import RMinHash, RMinHashLSH
index = RMinHashLSH(threshold=0.8, num_perm=112, num_bands=14)
with open(sys.argv[1], "rb") as given, open(sys.argv[2], "wb") as output:
    for number, line in enumerate(given):
        words = json.loads(line)["text"].lower().encode().split()
        sketch = RMinHash(num_perm=112, seed=1)
        sketch.update(list(map(b" ".join, zip(*(words[at:] for at in range(5))))))
        if not index.query(sketch):
            index.insert(number, sketch)
            output.write(line)
"""
POLARS = """
import sys, polars
polars.read_ndjson(sys.argv[1]).unique("text", maintain_order=True).write_ndjson(sys.argv[2])
"""
CASES = {"rensa": (RENSA, 300, []), "polars": (POLARS, 24, ["--exact"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--megabytes", type=float, default=500)
    options = parser.parse_args()
    print("input  peer    ours MB/s  peer MB/s  ratio  two cores over one")
    with tempfile.TemporaryDirectory() as scratch:
        given, output = Path(scratch, "in.jsonl"), Path(scratch, "out.jsonl")
        for lang in SOURCES:
            for peer, (program, words, flags) in CASES.items():
                write(
                    pa.table({"text": texts(options.data, lang, options.megabytes, words)}), given
                )
                size = given.stat().st_size / 1e6
                command = [
                    *AFROCORPUS,
                    "dedupe",
                    given,
                    "-o",
                    output,
                    "--lang",
                    lang,
                    "--overwrite",
                    *flags,
                ]
                one, two = (seconds(command, cores) for cores in (1, 2))
                theirs = seconds(
                    python(program, given, output), cores=1, repeats=1 if peer == "rensa" else 2
                )
                speeds = f"{size / one:10.0f}{size / theirs:11.0f}"
                print(f"{lang:7}{peer:7}{speeds}{theirs / one:7.2f}{one / two:20.2f}")


if __name__ == "__main__":
    main()
