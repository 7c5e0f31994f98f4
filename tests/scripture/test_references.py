import numpy as np
import pyarrow as pa
import pytest

from afrocorpus.scripture.books import books, find_book
from afrocorpus.scripture.references import BOOK, CHAPTER, format_refs, parse_refs


@pytest.mark.parametrize(
    ("written", "ours"),
    [
        ("JHN 3:16", "JHN 3:16"),
        (" john 3.16 ", "JHN 3:16"),
        ("1 Cor. 13:4–7", "1CO 13:4-7"),
        ("1JO.2.1", "1JN 2:1"),
        ("PHI 1:1", "PHP 1:1"),
        ("PS2 1:3", "PS2 1:3"),
        ("GEN 2:4b-5a", "GEN 2:4-5"),
        ("GEN 1:9,10,11", "GEN 1:9-11"),
        ("JOL 2:27-3:1", "JOL 2:27-3:1"),
        ("MAL 4:1", "MAL 4:1"),
        ("JHN 3:17-16", None),
        ("JHN 3", None),
        ("JHN 3:1600", None),
        ("XYZ 1:1", None),
        ("", None),
        (None, None),
    ],
)
def test_references_are_read_as_people_write_them(written, ours):
    assert format_refs(*parse_refs(pa.array([written], pa.string()))).to_pylist() == [ours]


def test_writing_then_reading_gives_the_same_spans():
    random = np.random.default_rng(0)
    book, chapter, verse = (random.integers(1, top, 2000) for top in (len(books()), 60, 60))
    first = book * BOOK + chapter * CHAPTER + verse
    last = first + random.choice([0, 0, 1, 5, CHAPTER], 2000)
    spans = parse_refs(format_refs(first, last))
    assert (spans.first.tolist(), spans.last.tolist()) == (first.tolist(), last.tolist())


def test_no_name_belongs_to_two_books():
    assert all(find_book(name) is book for book in books() for name in (book.code, *book.names))
