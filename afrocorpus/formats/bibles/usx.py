"""USX, the XML form of USFM, as in Digital Bible Library bundles."""

from collections.abc import Iterator

import pyarrow as pa

from afrocorpus.formats import xml
from afrocorpus.formats.bibles.markup import Role, gather, marker_role
from afrocorpus.formats.bibles.verses import Verses
from afrocorpus.formats.files import InputFile, ReadOptions


def recognises(file: InputFile) -> bool:
    return xml.root_name(file) == "usx"


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    return gather(xml.walk(file), _enter, Verses(file)).tables()


def _enter(verses: Verses, element: xml.Element) -> Role:
    name, number = xml.local_name(element), element.get("number")
    if name == "book":
        verses.begin_book(element.get("code", ""))
    elif name == "chapter" and number is not None:
        verses.begin_chapter(number)
    elif name == "verse" and number is not None:
        verses.begin_verse(number)
    elif name in ("note", "figure", "sidebar", "periph"):
        return Role.NOTE
    elif name in ("para", "row", "cell", "optbreak"):
        return marker_role(element.get("style", ""), Role.BLOCK)
    elif name == "char":
        return marker_role(element.get("style", ""))
    return Role.INLINE
