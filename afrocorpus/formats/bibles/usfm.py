"""USFM, the backslash markup that translators write: https://docs.usfm.bible."""

import re
from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.formats.bibles.markup import MARKERS, TABLE_CELLS, Role, marker_role
from afrocorpus.formats.bibles.verses import MOST_BIBLE_BYTES, Verses
from afrocorpus.formats.files import InputFile, ReadOptions


def _any_of(*roles: Role) -> str:
    return "|".join(marker for role in roles for marker in MARKERS[role].split())


_END = r"(?![a-z\d*-])"
_PARAGRAPH = rf"(?:{_any_of(Role.BLOCK, Role.HEADING, Role.TITLE)})\d*+{_END}"
_PLACE = r"(?:id|periph|c|v)(?![a-z*])"
_STRUCTURE = re.compile(rf"\\({_PLACE}|{_PARAGRAPH})")
# Repeats are possessive, and whatever is left open ends at the next structure marker. So no
# pattern reads the same text twice, and a forgotten `\f*` cannot swallow the rest of a book.
_NOTE = re.compile(
    rf"\\(\+?(?:{_any_of(Role.NOTE)})){_END}"
    rf"(?:[^\\]++|\\(?!\1\*|{_PLACE}|{_PARAGRAPH}))*+(?:\\\1\*)?"
)
_SIDEBAR = re.compile(rf"\\esb{_END}(?:[^\\]++|\\(?!esbe|{_PLACE}))*+(?:\\esbe)?")
# Older Door43 tools end an opening milestone with the line, and not with `\*`.
_MILESTONE = re.compile(r"\\(?:[a-z][\w-]*+\s*+(?:\|[^\\]*+)?\\\*|\w++-s *+\|[^\\\n]*+)")
# A bar is also how clicks are typed, so it begins attributes only where they can be.
_ATTRIBUTES = re.compile(
    r"\|(?:[^\\|]*+(?=\\\+?(?:w|rb|jmp|ref|k)\*)|\s*+[\w-]++\s*+=\s*+\"[^\\|]*+(?=\\\+?\w++\*))"
)
_TABLE_CELL = re.compile(rf"\\(?:{'|'.join(TABLE_CELLS)})[\d-]++")
# The space after an opening marker is part of the marker; that after a closing one is text.
_CHARACTER_MARKER = re.compile(r"\\\+?[a-z][a-z\d-]*+(?:\*|\s?+)|\\\*")
_VERSE = r"\d++(?:[a-z](?![^\s,\u200f-]))?+"
_NUMBER = re.compile(rf"\s*+({_VERSE}(?:\u200f?[-–,]{_VERSE})*+)?")
_BOOK_CODE = re.compile(r"\s*+(\w{0,3})")
_OPENING = re.compile(r"^\s*\\id\s+\w{3}\b", re.MULTILINE)


def recognises(file: InputFile) -> bool:
    return bool(_OPENING.match(file.head))


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    text = file.read_text(MOST_BIBLE_BYTES)
    if not re.search(r"\\id\s", text):
        raise file.error(r"no line such as `\id JHN` says which book this is. Add one at the top.")
    for pattern in (_SIDEBAR, _NOTE, _MILESTONE, _ATTRIBUTES):
        text = pattern.sub("", text)
    verses = Verses(file)
    for marker, content in _sections(text):
        if marker == "v":
            number, content = _split(_NUMBER, content)
            verses.begin_verse(number)
        elif marker == "c":
            number, content = _split(_NUMBER, content)
            verses.begin_chapter(number)
        elif marker in ("id", "periph"):
            verses.begin_book(_split(_BOOK_CODE, content)[0])
            continue
        elif not _holds_verse_text(marker, verses):
            continue
        verses.add(f" {_plain(content)}")
    yield from verses.tables()


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Each book, chapter, verse and paragraph marker, with what follows up to the next."""
    marker, start = "id", 0
    for found in _STRUCTURE.finditer(text):
        yield marker, text[start : found.start()]
        marker, start = found[1], found.end()
    yield marker, text[start:]


def _split(start: re.Pattern[str], content: str) -> tuple[str, str]:
    found = start.match(content)
    return (found[1] or "", content[found.end() :]) if found else ("", content)


def _holds_verse_text(paragraph: str, verses: Verses) -> bool:
    role = marker_role(paragraph)
    return role is Role.BLOCK or (role is Role.TITLE and verses.awaits_text)


def _plain(content: str) -> str:
    if "\\" in content:
        content = _CHARACTER_MARKER.sub("", _TABLE_CELL.sub(" ", content))
    return content.replace("~", "\xa0").replace("//", " ")
