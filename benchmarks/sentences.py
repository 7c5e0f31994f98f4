"""Sentence splitting beside sentencex: boundary F1 on NTREX, and speed on one core.

The lines of each NTREX document that end in a sentence mark are joined by spaces, and the joins
are the true boundaries. A line that holds two sentences costs each splitter a false positive.
"""

import argparse
import re
import time
from collections.abc import Callable
from itertools import accumulate, groupby
from pathlib import Path
from statistics import mean

import pyarrow as pa
import sentencex
from corpora import DATA

from afrocorpus.languages import Profiles
from afrocorpus.text.sentences import split_sentences

# Our code, and the one that sentencex takes.
LANGUAGES = {
    "amh": "am", "tir": "ti", "orm": "om", "som": "so", "hau": "ha",
    "yor": "yo", "swa": "sw", "xho": "xh", "zul": "zu", "eng": "en",
}  # fmt: skip
ENDS_IN_MARK = re.compile(r"([.?!…።፧؟]|[፡:]{2})[\"'”’»)\]]*$")
REPEATS = 50

Documents = list[list[str]]


def read_documents(ntrex: Path, code: str) -> Documents:
    name = "newstest2019-src.eng.txt" if code == "eng" else f"newstest2019-ref.{code}.txt"
    lines = (line.strip() for line in (ntrex / name).read_text(encoding="utf-8").split("\n"))
    ids = (ntrex / "DOCUMENT_IDS.tsv").read_text(encoding="utf-8").split()
    return [
        [line for _, line in rows if ENDS_IN_MARK.search(line)]
        for _, rows in groupby(zip(ids, lines, strict=False), key=lambda row: row[0])
    ]


def boundaries(sentences: list[str]) -> set[int]:
    """Each is the count of visible characters before it. The end of a document is not one."""
    sizes = (len("".join(sentence.split())) for sentence in sentences)
    return set(list(accumulate(filter(None, sizes)))[:-1])


def f1(true: Documents, found: Documents) -> float:
    pairs = [(boundaries(a), boundaries(b)) for a, b in zip(true, found, strict=True)]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def best_seconds(work: Callable[[], object]) -> float:
    timings = []
    for _ in range(3):
        start = time.process_time()
        work()
        timings.append(time.process_time() - start)
    return min(timings)


def compare(ntrex: Path, code: str) -> tuple[float, float, float, float]:
    """Our F1 and theirs, then our MB/s and theirs, each from and to its own kind of string."""
    documents = read_documents(ntrex, code)
    texts = [" ".join(lines) for lines in documents]
    profile, column = Profiles().get(code), pa.array(texts * REPEATS)

    def theirs(texts: list[str]) -> Documents:
        return [list(sentencex.segment(LANGUAGES[code], text)) for text in texts]

    megabytes = column.nbytes / 1e6
    return (
        f1(documents, split_sentences(pa.array(texts), profile).to_pylist()),
        f1(documents, theirs(texts)),
        megabytes / best_seconds(lambda: split_sentences(column, profile)),
        megabytes / best_seconds(lambda: theirs(texts * REPEATS)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    ntrex = parser.parse_args().data / "parallel" / "ntrex"
    rows = {code: compare(ntrex, code) for code in LANGUAGES}
    rows["mean"] = tuple(map(mean, zip(*rows.values(), strict=True)))
    print("          F1  sentencex    MB/s  sentencex  ratio")
    for code, (ours, theirs, speed, their_speed) in rows.items():
        speeds = f"{speed:7.0f} {their_speed:10.0f} {speed / their_speed:5.1f}x"
        print(f"{code:5} {ours:6.3f} {theirs:10.3f} {speeds}")


if __name__ == "__main__":
    main()
