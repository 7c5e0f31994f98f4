"""Zefania XML, in which books are numbered and not named."""

from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.formats import xml
from afrocorpus.formats.bibles.markup import Role, gather
from afrocorpus.formats.bibles.verses import Verses
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.scripture.books import books

_BOOKS = {str(book.number + 1): book.code for book in books()[:66]}
_ROLES = {
    "language": Role.LANGUAGE,
    "br": Role.BLOCK,
    **dict.fromkeys(("note", "xref", "remark", "caption", "prolog", "media"), Role.NOTE),
}


def recognises(file: InputFile) -> bool:
    return xml.root_name(file) == "xmlbible"


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    return gather(xml.walk(file), _enter, Verses(file)).tables()


def _enter(verses: Verses, element: xml.Element) -> Role:
    name = xml.local_name(element).lower()
    if name == "biblebook":
        # Files do not agree on the numbers of further books, so those go by their names.
        number = element.get("bnumber", "").lstrip("0")
        verses.begin_book(_BOOKS.get(number) or element.get("bname") or number)
    elif name == "chapter":
        verses.begin_chapter(element.get("cnumber", ""))
    elif name == "vers":
        verses.begin_verse(element.get("vnumber", "") + element.get("aix", ""))
        return Role.VERSE
    return _ROLES.get(name, Role.INLINE)
