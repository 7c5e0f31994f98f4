"""Corpus Encoding Standard XML, as in Christodoulopoulos and Steedman's Bible corpus."""

from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.formats import xml
from afrocorpus.formats.bibles.markup import Role, gather
from afrocorpus.formats.bibles.verses import Verses
from afrocorpus.formats.files import InputFile, ReadOptions


def recognises(file: InputFile) -> bool:
    return xml.root_name(file) == "cesdoc"


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    return gather(xml.walk(file), _enter, Verses(file)).tables()


def _enter(verses: Verses, element: xml.Element) -> Role:
    name = xml.local_name(element)
    if name == "language":
        # Codes are unreliable alone: the Swahili Bible of that corpus has Swati's.
        verses.stated_languages.append(element.get("iso639", ""))
        return Role.LANGUAGE
    if name == "seg":
        book, _, rest = element.get("id", "").removeprefix("b.").partition(".")
        chapter, _, verse = rest.partition(".")
        verses.begin_book(book)
        verses.begin_chapter(chapter)
        verses.begin_verse(verse)
        return Role.VERSE
    return Role.NOTE if name in ("note", "head") else Role.INLINE
