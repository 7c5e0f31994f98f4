"""Numbering schemes, each as the way that its chapters map to Original numbering."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from afrocorpus.scripture.books import books, table_rows
from afrocorpus.scripture.references import BOOK, CHAPTER, Keys, parse_refs

ENGLISH = "English"
ORIGINAL = "Original"

_Rules = dict[int, tuple[int, int]]
"""From a printed verse to its first and last Original verse."""


class Numbering(NamedTuple):
    """One chapter in one scheme: printed verse `v` is Original `first[v]` to `last[v]`."""

    first: Keys
    last: Keys

    @property
    def length(self) -> int:
        return len(self.first) - 1


def schemes_of(book: int) -> list[str]:
    """The schemes to consider for a book, the more common first."""
    return list(dict.fromkeys([ENGLISH, ORIGINAL, *_rules()[book]]))


def numbering(scheme: str, chapter: int) -> Numbering | None:
    """The chapter with the key `chapter`, or None if the scheme has no such chapter."""
    changed = _changed_chapters(scheme, chapter // BOOK)
    return changed[chapter] if chapter in changed else _original_chapter(chapter)


@cache
def _original_chapter(chapter: int) -> Numbering | None:
    lengths, number = books()[chapter // BOOK].chapter_lengths, chapter % BOOK // CHAPTER
    if not 1 <= number <= len(lengths):
        return None
    verses = chapter + np.arange(lengths[number - 1] + 1)
    return Numbering(verses, verses)


@cache
def _changed_chapters(scheme: str, book: int) -> dict[int, Numbering | None]:
    rules = _rules()[book].get(scheme, {})
    renumbered = {verse for first, last in rules.values() for verse in range(first, last + 1)}
    highest: dict[int, int] = defaultdict(int)
    for verse in rules:
        highest[_chapter_of(verse)] = max(highest[_chapter_of(verse)], verse)
    changed: dict[int, Numbering | None] = {}
    for chapter in {*highest, *map(_chapter_of, renumbered)}:
        original = _original_chapter(chapter)
        unmoved = set(original.first[1:].tolist()) - renumbered if original else set()
        end = max([highest[chapter], *unmoved])
        spans = [rules.get(verse, (verse, verse)) for verse in range(chapter, end + 1)]
        changed[chapter] = Numbering(*np.array(spans, np.int64).T) if spans else None
    return changed


def _chapter_of(verse: int) -> int:
    return verse - verse % CHAPTER


@cache
def _rules() -> dict[int, dict[str, _Rules]]:
    """For each book, the rules of each scheme that differs from Original in it."""
    written = [
        (scheme, *(span if "." in span else f"{book} {span}" for span in rule.split("=")))
        for scheme, book, line in table_rows("schemes.tsv")
        for rule in line.split()
    ]
    schemes, *sides = zip(*written, strict=True)
    ends = (keys.tolist() for side in sides for keys in parse_refs(pa.array(side)))
    rules: dict[int, dict[str, _Rules]] = {book.number: {} for book in books()}
    for scheme, start, stop, first, last in zip(schemes, *ends, strict=True):
        one_to_one = stop - start == last - first
        rules[start // BOOK].setdefault(scheme, {}).update(
            (start + step, (first + step, first + step) if one_to_one else (first, last))
            for step in range(stop - start + 1)
        )
    return rules
