"""Infer how a translation numbers its verses, and give each verse its Original number.

Each scheme gets a score for each chapter: a log likelihood from the chapter's last verse number
and the lengths of its verses. The scheme that leads in the book has a start in each chapter of it,
but does not bind them, since translations mix schemes even within the Psalms.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from afrocorpus.scripture.books import books
from afrocorpus.scripture.references import BOOK, CHAPTER, INVALID, Keys, Spans
from afrocorpus.scripture.schemes import ENGLISH, ORIGINAL, Numbering, numbering, schemes_of
from afrocorpus.scripture.verse_lengths import Floats, agreement, usual_lengths

_ENDS_RIGHT = 4.0  # for a scheme whose chapter ends where this one does
_HEAD_START = 3.0
_CLEARLY_BETTER = 6.0
_GOOD_FIT = 0.35  # a verse: the usual lengths explain half of the variance
_SHIFTS = (-2, -1, 1, 2)


@dataclass(frozen=True)
class Renumbered:
    spans: Spans
    """In Original numbering; `INVALID` for the verses of a chapter that fits no scheme."""
    problems: list[tuple[NDArray[np.intp], str]]
    """The rows of each such chapter, and what is wrong with it."""
    guessed: list[str]
    """Chapters taken for English numbering only because it is the most common."""


@dataclass
class _Chapter:
    key: int
    """That of its verse 0."""
    highest: int
    first: Keys
    last: Keys
    lengths: Floats
    """With `first` and `last`, the printed verse numbers: one entry for each verse."""

    def __post_init__(self) -> None:
        self.book = self.key // BOOK
        self.name = f"{books()[self.book].code} {self.key % BOOK // CHAPTER}"
        found = {scheme: numbering(scheme, self.key) for scheme in schemes_of(self.book)}
        self.known = {scheme: verses for scheme, verses in found.items() if verses}
        self.possible = {s: v for s, v in self.known.items() if v.length >= self.highest}
        self.disputed = len({self._outcome(verses) for verses in self.possible.values()}) > 1
        self.scores = {scheme: self._score(verses) for scheme, verses in self.possible.items()}

    def leaves_open(self, scheme: str) -> bool:
        """Whether a scheme with another outcome fits about as well as this one."""
        outcome, floor = self._outcome(self.possible[scheme]), self.scores[scheme] - _HEAD_START
        return any(
            self.scores[rival] > floor and self._outcome(verses) != outcome
            for rival, verses in self.possible.items()
        )

    def _outcome(self, verses: Numbering) -> bytes:
        return verses.first[self.first].tobytes() + verses.last[self.last].tobytes()

    def _score(self, verses: Numbering) -> float:
        evidence = agreement(self.lengths, self._usual(verses)) if self.disputed else 0
        return float(evidence) + _ENDS_RIGHT * (verses.length == self.highest)

    def _usual(self, verses: Numbering, shift: int = 0) -> Floats:
        first = verses.first.take(self.first, mode="clip")
        return usual_lengths(first, verses.last.take(self.last, mode="clip"), shift)

    def _slips(self, chosen: Numbering) -> bool:
        """Whether the text fits far better with numbers that slip from some verse on."""
        count = len(self.first)
        if count < 2:
            return False
        # The verse before a missing one may hold its text too, with nothing to say so.
        is_plain = np.append(self.first[1:] == self.last[:-1] + 1, self.highest == chosen.length)
        has_slipped = np.arange(count) >= np.arange(count)[:, None]
        rivals = [
            np.where(has_slipped, self._usual(verses, shift), self._usual(verses))
            for verses in {id(verses): verses for verses in self.known.values()}.values()
            for shift in _SHIFTS
        ]
        usual = np.vstack([self._usual(chosen), *rivals])
        as_numbered, *slipped = agreement(self.lengths[is_plain], usual[:, is_plain]).tolist()
        # Where no reading fits well, the text is damaged or very free, and its lengths say little.
        return max(slipped) > max(as_numbered + _CLEARLY_BETTER, _GOOD_FIT * int(is_plain.sum()))

    def problem(self, scheme: str, expected: bool) -> str | None:
        """Why the chapter does not fit its best scheme. An `expected` one that ends right fits."""
        if chosen := self.possible.get(scheme):
            if (expected and chosen.length == self.highest) or not self._slips(chosen):
                return None
            return f"the lengths of the verses show that numbers have slipped in {self.name}"
        lengths = sorted({verses.length for verses in self.known.values()})
        if not lengths:
            return f"no known numbering has a chapter {self.name}"
        usual = " or ".join(map(str, lengths))
        return f"{self.name} runs to verse {self.highest}, but known numberings end at {usual}"


def to_original(printed: Spans, lengths: NDArray[np.integer]) -> Renumbered:
    """Renumber the verses of one translation, given the length of each one's text.

    Any part of a Bible will do, in any order. A verse of length 0 is no evidence.
    """
    ends = np.concatenate(printed)
    renumbered = ends.copy()
    problems, guessed = [], []
    places = dict(_places_by_chapter(ends))
    chapters = [_chapter(key, found, printed, lengths) for key, found in places.items()]
    for chapter, leader, informed in _with_leading_scheme(chapters):
        found = places[chapter.key]
        scheme = max(
            chapter.scores,
            key=lambda s: chapter.scores[s] + _HEAD_START * (s == leader),
            default=leader,
        )
        if problem := chapter.problem(scheme, expected=scheme == leader):
            renumbered[found] = INVALID
            problems.append((found % len(lengths), problem))
            continue
        chosen = chapter.possible[scheme]
        if scheme == ENGLISH and not informed and chapter.leaves_open(scheme):
            guessed.append(chapter.name)
        verses = ends[found] - chapter.key
        firsts, lasts = (keys.take(verses, mode="clip") for keys in chosen)
        mapped = np.where(found < len(lengths), firsts, lasts)
        renumbered[found] = np.where(verses <= chosen.length, mapped, ends[found])
    first, last = np.split(renumbered, 2)
    fits = (first != INVALID) & (last != INVALID)
    spans = Spans(np.where(fits, first, INVALID), np.where(fits, last, INVALID))
    return Renumbered(spans, problems, guessed)


def _places_by_chapter(verses: Keys) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """A book that Original numbering does not cover is left out, and so keeps its numbers."""
    order = np.argsort(verses, kind="stable")
    keys, starts = np.unique(verses[order] // CHAPTER * CHAPTER, return_index=True)
    for key, places in zip(keys.tolist(), np.split(order, starts[1:]), strict=False):
        if key >= 0 and books()[key // BOOK].chapter_lengths:
            yield key, places


def _chapter(
    key: int, places: NDArray[np.intp], printed: Spans, lengths: NDArray[np.integer]
) -> _Chapter:
    rows = places[places < len(lengths)]
    rows = rows[(lengths[rows] > 0) & (printed.last[rows] < key + CHAPTER)]
    # The parts of a verse count as one.
    first, starts = np.unique(printed.first[rows] - key, return_index=True)
    last = printed.last[rows[starts]] - key
    sizes = np.add.reduceat(lengths[rows], starts).astype(np.float64)
    highest = int(printed.last[rows].max(initial=key)) - key
    return _Chapter(key, highest, first, last, sizes)


def _with_leading_scheme(chapters: list[_Chapter]) -> Iterator[tuple[_Chapter, str, bool]]:
    """Each chapter, the scheme that leads in its book, and whether any evidence backs that."""
    overall = _totals(chapters)
    lead = overall[ORIGINAL] - overall[ENGLISH]
    favourite = ORIGINAL if lead > _HEAD_START else ENGLISH
    for book, group in groupby(chapters, lambda chapter: chapter.book):
        members = list(group)
        totals = _totals(members)
        leader = max(schemes_of(book), key=lambda s: totals[s] + _HEAD_START * (s == favourite))
        informed = leader != ENGLISH or -lead >= _HEAD_START
        yield from ((chapter, leader, informed) for chapter in members)


def _totals(chapters: list[_Chapter]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for chapter in chapters:
        for scheme in schemes_of(chapter.book):
            totals[scheme] += chapter.scores.get(scheme, -_ENDS_RIGHT)
    return totals
