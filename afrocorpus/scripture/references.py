"""References such as `JHN 3:16`, `ACT 1:21-22` and `JOL 2:27-3:1`, as numbers and back."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.scripture.books import books, find_book

type Keys = NDArray[np.int64]
"""Verses as `book * BOOK + chapter * CHAPTER + verse`, which sorts in reading order."""

CHAPTER = 1_000
BOOK = 1_000_000
INVALID = -1

# A letter marks a part of a verse. USFM from right-to-left projects has U+200F before the dash.
_PART = r"[a-z]?[\x{200e}\x{200f}]?"
_REFERENCE = (
    rf"^\s*(?P<book>.+?)[\s\xa0._]+(?P<chapter>\d{{1,3}})\s*[:.]\s*(?P<verse>\d{{1,3}}){_PART}"
    r"(?:(?:\s*[-–—,]\s*\d+[a-z]?)*?\s*[-–—,]\s*"
    rf"(?:(?P<last_chapter>\d{{1,3}})[:.])?(?P<last_verse>\d{{1,3}}){_PART})?[\s\xa0]*$"
)


class Spans(NamedTuple):
    """The first and last verse of each reference; both are `INVALID` where there is none."""

    first: Keys
    last: Keys

    @property
    def valid(self) -> NDArray[np.bool_]:
        return self.first != INVALID


def parse_refs(refs: pa.Array | pa.ChunkedArray) -> Spans:
    """Read references. A part of a verse (`1a`) counts as that verse."""
    keys, labels = _original()
    # Nearly all are single verses in our own spelling, and a lookup is faster than a pattern.
    places = pc.index_in(refs.cast(pa.string()), labels).fill_null(-1).to_numpy()
    first, last = keys[places], keys[places]
    others = np.flatnonzero(places < 0)
    if len(others):
        first[others], last[others] = _parse_any_spelling(refs.take(others).cast(pa.string()))
    return Spans(first, last)


def format_refs(first: Keys, last: Keys) -> pa.StringArray:
    """Write references; null where `first` is `INVALID`."""
    keys, labels = _original()
    places = np.searchsorted(keys, first).clip(max=len(keys) - 1)
    others = (keys[places] != first) | (first != last)
    refs = labels.take(places)
    if not others.any():
        return refs
    return pc.replace_with_mask(refs, others, _spell_spans(first[others], last[others]))


def original_verses() -> Keys:
    """Each verse of Original numbering, in order."""
    return _original()[0]


@cache
def _original() -> tuple[Keys, pa.StringArray]:
    starts, lengths = np.array(
        [
            (book.number * BOOK + chapter * CHAPTER + 1, length)
            for book in books()
            for chapter, length in enumerate(book.chapter_lengths, 1)
        ],
        np.int64,
    ).T
    keys = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    keys.flags.writeable = False
    return keys, _spell_verses(keys)


def _parse_any_spelling(refs: pa.Array | pa.ChunkedArray) -> Spans:
    fields = pc.extract_regex(refs, _REFERENCE)

    def number(name: str, default: Keys | int = 0) -> Keys:
        digits = pc.struct_field(fields, name).fill_null("")
        values = pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()
        return np.where(pc.binary_length(digits).to_numpy() > 0, values, default)

    names = pc.struct_field(fields, "book").fill_null("")
    distinct = pc.unique(names)
    found = [find_book(name) for name in distinct.to_pylist()]
    numbers = np.array([book.number if book else INVALID for book in found], np.int64)
    book = numbers[pc.index_in(names, distinct).to_numpy()]
    chapter, verse = number("chapter"), number("verse")
    first = book * BOOK + chapter * CHAPTER + verse
    last = book * BOOK + number("last_chapter", chapter) * CHAPTER + number("last_verse", verse)
    valid = (book != INVALID) & (first <= last)
    return Spans(np.where(valid, first, INVALID), np.where(valid, last, INVALID))


def _spell_verses(keys: Keys) -> pa.StringArray:
    codes = pa.array([book.code for book in books()]).take(keys // BOOK)
    return pc.binary_join_element_wise(codes, _chapter_and_verse(keys), " ")


def _spell_spans(first: Keys, last: Keys) -> pa.StringArray:
    one_chapter = first // CHAPTER == last // CHAPTER
    start = _spell_verses(first.clip(min=0))
    end = pc.if_else(one_chapter, _digits(last % CHAPTER), _chapter_and_verse(last))
    refs = pc.if_else(first == last, start, pc.binary_join_element_wise(start, end, "-"))
    return pc.if_else(first == INVALID, None, refs)


def _chapter_and_verse(keys: Keys) -> pa.StringArray:
    chapters, verses = np.divmod(keys % BOOK, CHAPTER)
    return pc.binary_join_element_wise(_digits(chapters), _digits(verses), ":")


def _digits(numbers: Keys) -> pa.StringArray:
    return pa.array(numbers).cast(pa.string())
