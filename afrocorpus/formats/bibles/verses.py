"""What the Bible readers share: gathering verse text, and turning it into records."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.formats.files import InputFile
from afrocorpus.languages.codes import find, same_language
from afrocorpus.progress import notice
from afrocorpus.scripture.books import books, find_book
from afrocorpus.scripture.references import BOOK, Spans, format_refs, parse_refs
from afrocorpus.scripture.versification import to_original

MOST_BIBLE_BYTES = 128 << 20
MOST_VERSES = 200_000

_PART_OF_A_VERSE = r"\d+[:.][\d,-]*\d[a-z][\d,a-z-]*$"


class Verses:
    """Collects one file's verses from markup in which each runs on until the next begins."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.stated_languages: list[str] = []
        self._book = self._chapter = ""
        self._refs: list[str] = []
        self._texts: list[list[str]] = []
        self._open: list[str] | None = None
        self._has_text = False
        self._size = 0

    def __len__(self) -> int:
        return len(self._refs)

    def begin_book(self, name: str) -> None:
        self._book, self._chapter, self._open = name, "", None

    def begin_chapter(self, number: str) -> None:
        self._chapter, self._open = number, None

    def begin_verse(self, number: str) -> None:
        if not self._chapter:
            book = find_book(self._book)
            self._chapter = "1" if book and len(book.chapter_lengths) == 1 else "?"
        self._begin(f"{self._book} {self._chapter}:{number}")

    def end_verse(self) -> None:
        self._open = None

    @property
    def awaits_text(self) -> bool:
        """Whether a verse has begun and has no text yet."""
        return self._open is not None and not self._has_text

    def add(self, text: str) -> None:
        """Text of a chapter that is in no verse is kept too, to be rejected and not lost."""
        has_text = bool(text.strip())
        if self._open is None and self._chapter and has_text:
            self._begin(f"{self._book} {self._chapter}")
        if self._open is not None and (has_text or self._open[-1] != " "):
            self._open.append(text)
            self._has_text |= has_text
            self._grow(len(text))

    def _begin(self, ref: str) -> None:
        self._open, self._has_text = [" "], False
        self._refs.append(ref)
        self._texts.append(self._open)
        self._grow(len(ref))

    def _grow(self, characters: int) -> None:
        self._size += characters + 16  # each piece takes memory, however short
        check_size(self.file, len(self._refs), self._size)

    def tables(self) -> Iterator[pa.Table]:
        if self._refs:
            texts = pa.array(["".join(parts) for parts in self._texts], pa.string())
            table = verse_table(self.file, self._refs, texts)
            lang = _agreed_language(self.file, self.stated_languages)
            yield table.append_column("lang", pa.repeat(lang, len(table))) if lang else table


def check_size(file: InputFile, verses: int, size: int) -> None:
    if verses > MOST_VERSES or size > MOST_BIBLE_BYTES:
        limit = f"{MOST_VERSES:,} verses or {MOST_BIBLE_BYTES >> 20} MB"
        raise file.error(f"it is over the limit of {limit} for a Bible. Split it by translation.")


def verse_table(file: InputFile, written_refs: Sequence[str], texts: pa.Array) -> pa.Table:
    """Records from texts and their references, as the file writes and numbers them."""
    written = pa.array([_with_ascii_digits(ref) for ref in written_refs], pa.string())
    texts, printed = tidy(texts), parse_refs(written)
    printed_refs, lengths = _printed_refs(written, printed), pc.utf8_length(texts).to_numpy()
    repeated = _comes_again(printed_refs, lengths > 0)
    original = to_original(printed, np.where(repeated, 0, lengths))
    if original.guessed:
        chapters = ", ".join(original.guessed[:3]) + (" ..." if original.guessed[3:] else "")
        notice(
            f"{file.name}: too little text shows how {chapters} is numbered; English is assumed."
        )
    reasons, details = np.full((2, len(texts)), None, object)
    for rows, problem in original.problems:
        reasons[rows], details[rows] = "unknown_numbering", problem
    reasons[repeated] = "repeated_verse"
    details[repeated] = "an earlier verse has this number: is a chapter mark missing?"
    reasons[~printed.valid] = "bad_ref"
    details[~printed.valid] = "the book, the chapter or the verse is missing or unknown"
    reasons[lengths == 0], details[lengths == 0] = "empty", None
    columns = {
        "text": texts,
        "ref": format_refs(*original.spans),
        "printed_ref": printed_refs,
        "_reason": pa.array(reasons, pa.string()),
        "_detail": pa.array(details, pa.string()),
    }
    return pa.table(columns)


def tidy(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """No pilcrows, and one space for each run of spaces and line breaks."""
    untidy = r"[ \t\n\r¶]{2,}|[\t\n\r¶]"
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, untidy, " "))


def _with_ascii_digits(ref: str) -> str:
    return ref if ref.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), ref)


def _printed_refs(written: pa.Array, printed: Spans) -> pa.Array:
    """In our spelling, but with the letters of split verses. What is no reference stays as is."""
    refs = pc.coalesce(format_refs(*printed), written)
    parts = pc.struct_field(pc.extract_regex(written, f"(?P<part>{_PART_OF_A_VERSE})"), "part")
    codes = pa.array([book.code for book in books()])
    book = codes.take(pa.array(printed.first // BOOK, mask=~printed.valid))
    return pc.coalesce(pc.binary_join_element_wise(book, parts, " "), refs)


def _comes_again(refs: pa.Array, has_text: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Rows that follow one another under one reference are a verse's lines, and no repeat."""
    codes = refs.dictionary_encode().indices.to_numpy()[has_text]
    runs = np.cumsum(np.diff(codes, prepend=-1) != 0)
    _, earliest, which = np.unique(codes, return_index=True, return_inverse=True)
    repeated = np.zeros(len(refs), np.bool_)
    repeated[has_text] = runs != runs[earliest][which]
    return repeated


def _agreed_language(file: InputFile, stated: list[str]) -> str | None:
    codes = [code for name in stated if (code := find(name.strip())) and code != "und"]
    for code in codes:
        if not same_language(code, codes[0]):
            notice(
                f"{file.name} gives its language as both {codes[0]} and {code}: neither is used."
            )
            return None
    return codes[0] if codes else None
