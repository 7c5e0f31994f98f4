"""USFX, eBible.org's XML form of USFM."""

from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.formats import xml
from afrocorpus.formats.bibles.markup import Role, gather, marker_role
from afrocorpus.formats.bibles.verses import Verses
from afrocorpus.formats.files import InputFile, ReadOptions


def recognises(file: InputFile) -> bool:
    return xml.root_name(file) == "usfx"


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    return gather(xml.walk(file), _enter, Verses(file)).tables()


def _enter(verses: Verses, element: xml.Element) -> Role:
    name = xml.local_name(element)
    if name == "book":
        verses.begin_book(element.get("id", ""))
    elif name in ("c", "v"):
        begin = verses.begin_chapter if name == "c" else verses.begin_verse
        begin(element.get("id", ""))
        return Role.NOTE  # any text inside is the number as it is printed
    elif name == "ve":
        verses.end_verse()
    elif name == "languageCode":
        return Role.LANGUAGE
    elif name == "optionalLineBreak":
        return Role.BLOCK
    return marker_role(element.get("sfm") or element.get("style") or name, marker_role(name))
