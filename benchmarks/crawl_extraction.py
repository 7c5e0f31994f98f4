"""Article extraction beside trafilatura: accuracy and pages a second.

Scores are those of Zyte's article-extraction-benchmark: precision and recall of four-word
shingles, averaged over pages. The extractor was developed on the even-numbered pages (in order
of id), so the odd ones are the fair test.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import trafilatura
from corpora import DATA

from afrocorpus.formats.html import extract_article

Case = tuple[bytes, str]


def shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)) if words)


def f1(cases: list[Case], texts: list[str]) -> float:
    pairs = [
        (shingles(truth), shingles(text)) for (_, truth), text in zip(cases, texts, strict=True)
    ]
    precision = mean((true & found).total() / found.total() for true, found in pairs if found)
    recall = mean((true & found).total() / true.total() for true, found in pairs if true)
    return 2 * precision * recall / (precision + recall)


def benchmark_cases(folder: Path) -> list[Case]:
    truths = json.loads((folder / "ground-truth.json").read_bytes())
    return [
        (gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes()), truth["articleBody"])
        for name, truth in sorted(truths.items())
    ]


def newspaper_cases(folder: Path) -> list[Case]:
    cases = []
    for path in sorted(folder.glob("*.json")):
        layouts = sorted(json.loads(path.read_bytes()).items())
        for page, (_, layout) in zip(sorted(folder.glob(f"{path.stem}_*")), layouts, strict=False):
            sections = layout["body"]["sections"]
            lines = [line for part in sections for line in part["headline"] + part["paragraphs"]]
            cases.append((gzip.decompress(page.read_bytes()), "\n".join(lines)))
    return cases


def ours(page: bytes) -> str:
    article = extract_article(page)
    return "" if article.is_listing else article.text


def peer(page: bytes) -> str:
    return trafilatura.extract(page, fast=True, include_comments=False) or ""


def measured(extract: Callable[[bytes], str], cases: list[Case]) -> tuple[float, float]:
    start = time.process_time()
    texts = [extract(page) for page, _ in cases]
    speed = len(cases) / (time.process_time() - start)
    return f1(cases, texts), speed


def main(data: Path) -> None:
    pages = benchmark_cases(data / "html" / "extraction-benchmark")
    sets = {
        "benchmark, all": pages,
        "benchmark, held out": pages[1::2],
        "African newspapers": newspaper_cases(data / "html" / "african-news"),
    }
    print("pages                      F1  trafilatura  pages/s  trafilatura  ratio")
    for name, cases in sets.items():
        (score, speed), (peer_score, peer_speed) = measured(ours, cases), measured(peer, cases)
        print(
            f"{name:19} {len(cases):3} {score:.3f} {peer_score:12.3f} {speed:8.0f} "
            f"{peer_speed:12.0f} {speed / peer_speed:5.1f}x"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
