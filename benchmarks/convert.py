"""JSONL and TSV to Parquet, beside bare pyarrow, which checks nothing and adds no column."""

import argparse
import tempfile
from pathlib import Path

import pyarrow as pa
from corpora import DATA
from processes import AFROCORPUS, python, seconds
from synthetic import SOURCES, texts, write

BARE = """
import sys, pyarrow.csv as csv, pyarrow.json as json, pyarrow.parquet as parquet
given, output = sys.argv[1:]
tabs = csv.ParseOptions(delimiter="\\t", quote_char=False)
table = csv.read_csv(given, None, tabs) if given.endswith("tsv") else json.read_json(given)
parquet.write_table(table, output)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--megabytes", type=float, default=300)
    options = parser.parse_args()
    print("input        ours MB/s  pyarrow MB/s  ratio")
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.parquet")
        for lang in SOURCES:
            table = pa.table({"text": texts(options.data, lang, options.megabytes, words=24)})
            for ending in ("jsonl", "tsv"):
                given = Path(scratch, f"in.{ending}")
                write(table, given)
                size = given.stat().st_size / 1e6
                ours = seconds([*AFROCORPUS, "convert", given, "-o", output, "--overwrite"])
                bare = seconds(python(BARE, given, output))
                print(f"{lang} {ending:6}{size / ours:12.0f}{size / bare:14.0f}{bare / ours:7.2f}")


if __name__ == "__main__":
    main()
