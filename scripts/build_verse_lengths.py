"""Write afrocorpus/scripture/verse_lengths.tsv from the World English Bible (public domain).

Usage: python scripts/build_verse_lengths.py [DATA]
"""

import math
import re
import sys
from pathlib import Path

from afrocorpus.formats.bibles import verse_per_line
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.scripture.books import books
from afrocorpus.scripture.verse_lengths import LETTERS_TO_DOUBLE, SHORTEST, UNKNOWN

ROOT = Path(__file__).resolve().parent.parent
HEADER = f"""\
# The usual length of each verse in Original numbering, a letter a verse and a word a chapter.
# `a` is {SHORTEST} characters, and the length doubles every {LETTERS_TO_DOUBLE} letters.
# `{UNKNOWN}` is unknown.
# Measured on the World English Bible (public domain) by scripts/build_verse_lengths.py.
"""
# Where English numbering splits or joins verses, that file misplaces their text.
MISPLACED = (
    "1SA 21:1",
    "1KI 22:44",
    "1CH 12:5",
    "ISA 63:19",
    "ISA 64:1",
    "2CO 13:12",
    "2CO 13:13",
    "3JN 1:14",
)


def verse_lengths(bibles: Path) -> dict[str, float]:
    file = InputFile.at(bibles / "ebible/eng-engwebp.txt.gz")
    verses = next(verse_per_line.read(file, ReadOptions())).to_pylist()
    lengths: dict[str, float] = {verse["ref"]: len(verse["text"]) for verse in verses}
    # That file leaves the lines of the Psalms' titles empty.
    psalms = InputFile.at(bibles / "usfm/eng-web-classic/19PSAeng.SFM.gz").read_text()
    for psalm, title in re.findall(r"\\c (\d+)\s+\\d ([^\\]+)", psalms):
        empty = [ref for ref in (f"PSA {psalm}:1", f"PSA {psalm}:2") if ref not in lengths]
        lengths.update((ref, len(title.strip()) / len(empty)) for ref in empty)
    return {ref: length for ref, length in lengths.items() if ref not in MISPLACED}


def letter(length: float | None) -> str:
    if length is None:
        return UNKNOWN
    return chr(ord("a") + min(max(round(LETTERS_TO_DOUBLE * math.log2(length / SHORTEST)), 0), 25))


def main(data: Path) -> None:
    lengths = verse_lengths(data / "bible")
    lines = []
    for book in books()[:66]:
        chapters = (
            "".join(letter(lengths.get(f"{book.code} {chapter}:{v + 1}")) for v in range(count))
            for chapter, count in enumerate(book.chapter_lengths, 1)
        )
        lines.append(f"{book.code}\t{' '.join(chapters)}\n")
    path = ROOT / "afrocorpus/scripture/verse_lengths.tsv"
    path.write_text(HEADER + "".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT.parent / "shared/data")
