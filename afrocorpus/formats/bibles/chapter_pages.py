"""eBible.org's web pages, one a chapter, such as JHN03.htm."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from lxml import etree

from afrocorpus.formats.bibles.markup import Role, gather, marker_role
from afrocorpus.formats.bibles.verses import Verses
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.html import parse_html
from afrocorpus.scripture.books import find_book

_VERSE_MARK = re.compile(r"""class=["']?verse["']?(\s+id|>\s*<a\s+name)=["']?V\d""", re.IGNORECASE)
_MAIN = re.compile(r"""<div\s+class=["']?main\b""", re.IGNORECASE)
_NOT_TEXT = {"notemark", "popup", "chapterlabel", "psalmlabel", "tnav", "footnote", "copyright"}
_NOT_TEXT |= {"navButtons", "navChapters", "pageFooter", "figure"}


def recognises(file: InputFile) -> bool:
    return bool(_VERSE_MARK.search(file.head) and _MAIN.search(file.head))


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    page: Any = parse_html(file.read_text().encode())
    book, chapter = _book_and_chapter(file, page)
    verses = Verses(file)
    verses.begin_book(book)
    verses.begin_chapter(chapter)
    verses.stated_languages.append(page.get("lang", ""))
    verses.stated_languages += re.findall(
        r", ([a-z]{3}), Holy Bible,", page.xpath("string(//meta[@name='keywords']/@content)")
    )
    for main in page.xpath("(//div[@class='main'])[1]"):
        gather(_tags(main), _enter, verses)
    return verses.tables()


def _book_and_chapter(file: InputFile, page: Any) -> tuple[str, str]:
    """From the file's name, the page's link to its book, or a title such as `... John 3`."""
    name = file.plain_name.stem
    links = page.xpath("//ul[@class='tnav']//a[@href]")
    title = page.xpath("string(//title)").split()
    clues = [
        (name[:3], name[3:]),
        *((link.get("href").rpartition("/")[2].partition(".")[0], link.text) for link in links),
        *((" ".join(title[-words - 1 : -1]), title[-1]) for words in (3, 2, 1) if title),
    ]
    for book, chapter in clues:
        if find_book(book) and chapter and chapter.strip().isdecimal():
            return book, chapter.strip()
    raise file.error("the page does not say which chapter it is. Name the file as in JHN03.htm.")


def _tags(root: Any) -> Iterator[tuple[str | None, bool, Any]]:
    text = None
    for event, element in etree.iterwalk(root, ("start", "end")):
        yield text, event == "start", element
        text = element.text if event == "start" else element.tail


def _enter(verses: Verses, element: Any) -> Role:
    kind = element.get("class", "").partition(" ")[0]
    if kind == "verse":
        # The label shows a range, but may be in other numerals or follow another numbering.
        number = element.xpath("string(@id | a/@name)").lstrip("Vv")
        label = "".join(element.itertext()).strip()
        matches = re.fullmatch(r"(\d{1,3})[a-z]?(\W{1,2}\d+[a-z]?)*", label)
        verses.begin_verse(label if matches and str(int(matches[1])) == number else number)
        return Role.NOTE
    if kind in _NOT_TEXT or element.tag in ("script", "style", "form", "figure"):
        return Role.NOTE
    is_block = element.tag in ("div", "p", "br", "tr", "td", "th", "li")
    return marker_role(kind, Role.BLOCK if is_block else Role.INLINE)
