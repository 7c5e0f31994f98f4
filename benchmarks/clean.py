"""Cleaning speed on one core, file to file and start-up included: afrocorpus and its peers.

Usage: python benchmarks/clean.py [DATA] --peer-python PYTHON [--megabytes 100] [--pairs 600000]

The peers pin old versions of common packages, so give them an environment of their own:
    python -m venv peers && peers/bin/pip install 'datatrove[processing]' spacy 'xxhash<4' \\
        orjson opusfilter

Documents: every default rule, against datatrove's two Gopher filters and its FineWeb filter, which
get the first 4 MB only. Pairs: length, length ratio, script and numerals on both sides.
The peers' imports are not timed, and ours are.
"""

import argparse
import csv
import gzip
import json
import subprocess
import tempfile
from itertools import cycle, islice
from pathlib import Path

from corpora import DATA
from processes import AFROCORPUS, seconds

LANGUAGES = ("hau", "ibo", "kin", "sna", "swa", "xho", "yor", "zul")
PEER_BYTES = 4_000_000
FOUR_RULES = ("min_words=1", "max_words=100", "length_ratio=3", "script=true", "numbers=true")

DATATROVE = """
import sys, time
from datatrove.pipeline.filters import (
    FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
)
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.text import split_into_words
split_into_words("This loads the tokenizer.")
folder, documents = sys.argv[1], None
start = time.perf_counter()
for step in (JsonlReader(folder, glob_pattern="peer.jsonl"), GopherRepetitionFilter(),
             GopherQualityFilter(), FineWebQualityFilter(),
             JsonlWriter(folder + "/kept", compression=None)):
    documents = step(documents)
for _ in documents:
    pass
print(time.perf_counter() - start)
"""
OPUSFILTER = """
import sys, time
from opusfilter.opusfilter import OpusFilter
filters = [
    {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 100}},
    {"LengthRatioFilter": {"unit": "char", "threshold": 3}},
    {"CharacterScoreFilter": {"scripts": ["Latin", "Latin"], "thresholds": [0.25, 0.25]}},
    {"NonZeroNumeralsFilter": {"threshold": 0.5}},
]
step = {"inputs": ["all.eng", "all.swa"], "outputs": ["kept.eng", "kept.swa"], "filters": filters}
start = time.perf_counter()
OpusFilter({"common": {"output_directory": sys.argv[1]},
            "steps": [{"type": "filter", "parameters": step}]}).execute_steps(overwrite=True)
print(time.perf_counter() - start)
"""


def lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")


def write_documents(data: Path, path: Path, size: int) -> None:
    """News in eight languages, 20 sentences a document, a megabyte of each in turn."""
    blocks = []
    for code in LANGUAGES:
        news = lines(next(data.glob(f"mono/masakhane-news-text/{code}_*")))
        texts = ("\n".join(news[at : at + 20]) for at in range(0, len(news), 20))
        rows = (json.dumps({"text": text, "lang": code}, ensure_ascii=False) for text in texts)
        blocks.append("".join(f"{row}\n" for row in rows).encode())
    content = b"".join(blocks) * (1 + size // sum(map(len, blocks)))
    path.write_bytes(content[: content.rindex(b"\n", 0, size) + 1])


def peer_seconds(python: str, program: str, folder: Path) -> float:
    run = subprocess.run([python, "-c", program, folder], capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr)
    return float(run.stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--peer-python", required=True)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--pairs", type=int, default=600_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clean = [*AFROCORPUS, "clean", "--workers", "1", "--overwrite"]
        documents, sample = folder / "documents.jsonl", folder / "peer.jsonl"
        write_documents(options.data, documents, options.megabytes * 1_000_000)
        write_documents(options.data, sample, PEER_BYTES)
        ours = seconds([*clean, documents, "-o", folder / "out.jsonl"], cores=1)
        peer = peer_seconds(options.peer_python, DATATROVE, folder)
        rows = [("documents, MB/s", options.megabytes / ours, "datatrove", PEER_BYTES / 1e6 / peer)]

        sides = []
        for ending, code in (("en", "eng"), ("swa", "swa")):
            news = lines(options.data / f"parallel/mafand/text_files/en-swa/train.{ending}.gz")
            sides.append([" ".join(line.split()) for line in islice(cycle(news), options.pairs)])
            (folder / f"all.{code}").write_text("\n".join(sides[-1]) + "\n", encoding="utf-8")
        rules = ["--skip", "all", *(part for rule in FOUR_RULES for part in ("--rule", rule))]
        with (folder / "all.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab").writerows([("eng", "swa"), *zip(*sides, strict=True)])
        ours = seconds([*clean, folder / "all.tsv", *rules, "-o", folder / "out.jsonl"], cores=1)
        peer = peer_seconds(options.peer_python, OPUSFILTER, folder)
        rows.append(("pairs a second", options.pairs / ours, "OpusFilter", options.pairs / peer))
    for what, our_rate, peer_name, peer_rate in rows:
        print(
            f"{what:<16} afrocorpus {our_rate:>10,.1f}  "
            f"{peer_name:<10} {peer_rate:>9,.2f}  {our_rate / peer_rate:5.1f}x"
        )


if __name__ == "__main__":
    main()
