"""How often numbering is inferred rightly from a single chapter, on African-language Bibles.

Usage: python benchmarks/versification.py [DATA]

The verse-per-line Bibles give the true Original number of each verse. Each chapter is given
alone, as a web page would give it: renumbered, cut short, or with a slip in its numbers.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from corpora import DATA

from afrocorpus.formats.bibles import verse_per_line
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.scripture.books import books
from afrocorpus.scripture.references import BOOK, CHAPTER, Spans, parse_refs
from afrocorpus.scripture.schemes import ENGLISH, ORIGINAL, numbering
from afrocorpus.scripture.versification import to_original

BIBLES = ("hau-hausa", "swh-swhonen", "nde-nde", "ewe-ewe", "wal-wal", "amh-amh", "tsn-tsn")


def chapters(lengths: dict[int, int], scheme: str) -> Iterator[np.ndarray]:
    """Each chapter as the scheme prints it, in rows of printed key, true key and length."""
    for book in books()[:66]:
        for key in range(book.number * BOOK, book.number * BOOK + 151 * CHAPTER, CHAPTER):
            verses = numbering(scheme, key)
            true = verses.first[1:].tolist() if verses else []
            rows = [(key + v, at, lengths[at]) for v, at in enumerate(true, 1) if at in lengths]
            if len(rows) > 3:
                yield np.array(rows)


def cases(lengths: dict[int, int], random: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    for scheme in (ORIGINAL, "Greek"):
        for rows in chapters(lengths, scheme):
            usual = numbering(ENGLISH, rows[0, 0] // CHAPTER * CHAPTER)
            differs = not usual or any(
                usual.first.take(rows[:, 0] % CHAPTER, mode="clip") != rows[:, 1]
            )
            if differs and (scheme == ORIGINAL or rows[0, 0] != rows[0, 1]):
                yield f"{scheme} numbering, where it is not English", rows
    for rows in chapters(lengths, ENGLISH):
        yield "English numbering", rows
        yield "English numbering, second half lost", rows[: len(rows) // 2]
        joined = random.integers(len(rows) // 2)
        slipped = np.delete(rows, joined + 1, axis=0)
        slipped[joined, 2] += rows[joined + 1, 2]
        slipped[:, 0] = rows[:-1, 0]
        yield "Two verses joined in the first half, the rest renumbered", slipped


def main(data: Path) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    random = np.random.default_rng(0)
    for name in BIBLES:
        file = InputFile.at(data / f"bible/ebible/{name}.txt.gz")
        table = next(verse_per_line.read(file, ReadOptions()))
        spans, sizes = parse_refs(table["ref"]), pc.utf8_length(table["text"]).to_numpy()
        single = spans.first == spans.last
        lengths = dict(zip(spans.first[single].tolist(), sizes[single].tolist(), strict=True))
        for case, rows in cases(lengths, random):
            printed, true, size = rows.T
            found = to_original(Spans(printed, printed), size)
            right = np.array_equal(found.spans.first, true)
            outcomes[case]["rejected" if found.problems else "right" if right else "wrong"] += 1
    print(f"{'':58}{'chapters':>9}{'right':>9}{'rejected':>9}{'wrong':>9}")
    for case, counts in outcomes.items():
        shares = (counts[outcome] / counts.total() for outcome in ("right", "rejected", "wrong"))
        print(f"{case:58}{counts.total():9,}" + "".join(f"{share:9.1%}" for share in shares))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
