"""Streaming XML that is safe on strangers' files: no entities, no DTD, no network."""

import codecs
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, Literal

from lxml import etree

from afrocorpus.formats.files import InputFile

type Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
MOST_ELEMENT_BYTES = 16 << 20  # a tree takes up to 30 times the size of its markup
_FEED_BYTES = 64 << 10
_DECLARATION = re.compile(rb"\A(\s*)<\?xml\s[^>]*>")
_ENCODING = re.compile(r"\s*<\?xml\s[^>]*?encoding\s*=\s*[\"']([\w.-]+)")
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([^\W\d][\w.-]*)", re.DOTALL)
_ENTITIES = "it defines entities, which can be used to exhaust memory. Write them out as text."


def root_name(file: InputFile) -> str:
    """The name of the outermost element in lower case, to tell formats apart; "" if none."""
    return next((found[1].lower() for found in _ROOT.finditer(file.head) if found[1]), "")


def local_name(element: Element) -> str:
    """The element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def elements(file: InputFile, names: Collection[str]) -> Iterator[Element]:
    """Each element with one of these names, in any namespace, once it is whole.

    It is emptied when the next is asked for. Its ancestors keep their attributes.
    """
    for _, element in _events(file, ("end",), [f"{{*}}{name}" for name in names]):
        yield element
        element.clear(keep_tail=True)  # type: ignore[call-arg]
        for node in (element, *element.iterancestors()):
            while node.getprevious() is not None:
                del node.getparent()[0]  # type: ignore[union-attr]


def walk(file: InputFile) -> Iterator[tuple[str | None, bool, Element]]:
    """For each tag in order: the text before it, whether it opens, and its element.

    This is for text that runs across elements. Only an element's name and attributes are sure.
    """
    previous: Any = None
    previous_opened = False
    for event, element in _events(file, ("start", "end")):
        if previous is None:
            text = None
        elif previous_opened:
            text = previous.text
        else:
            text = previous.tail
            previous.getparent().remove(previous)
        previous, previous_opened = element, event == "start"
        yield text, previous_opened, element


def _events(
    file: InputFile, events: tuple[Literal["start", "end"], ...], tags: list[str] | None = None
) -> Iterator[tuple[str, Element]]:
    # Leave collect_ids on: turning it off makes libxml2 load the DTD after all.
    parser: Any = etree.XMLPullParser(
        events,
        tag=tags,
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    unfinished, started = 0, False
    try:
        for piece in _pieces(file):
            root = parser.feed(piece) if piece else parser.close()
            found = list(parser.read_events())
            if not started and (found or root is not None):
                _refuse_entities(file, found[0][1] if found else root)
                started = True
            # Where a DTD is named, libxml2 only warns of an unknown entity, and drops its text.
            for entry in parser.feed_error_log:
                if "UNDECLARED_ENTITY" in entry.type_name:
                    raise _explained(file, entry.message, entry.line)
            unfinished = 0 if found else unfinished + len(piece)
            if unfinished > MOST_ELEMENT_BYTES:
                raise file.too_large(limit=MOST_ELEMENT_BYTES)
            yield from found
    except etree.XMLSyntaxError as error:
        raise _explained(file, error.msg, error.lineno) from None


def _pieces(file: InputFile) -> Iterator[bytes]:
    """The file as UTF-8 in small pieces, and then an empty one."""
    for number, chunk in enumerate(_with_declared_encoding(file).chunks()):
        # The declaration has done its job, and is an error after a blank line.
        content = chunk if number else _DECLARATION.sub(rb"\1", chunk)
        for start in range(0, len(content), _FEED_BYTES):
            yield content[start : start + _FEED_BYTES]
    yield b""


def _with_declared_encoding(file: InputFile) -> InputFile:
    """A BOM and --encoding come before the declaration, which editors do not update."""
    declared = _ENCODING.match(file.head)
    if not declared or file.encoding != "utf-8" or declared[1].lower().startswith("utf"):
        return file
    try:
        b" ".decode(declared[1], "replace")
    except (LookupError, UnicodeError):
        problem = f"its encoding, {declared[1]}, is unknown. Name another with --encoding."
        raise file.error(problem, 1) from None
    return replace(file, encoding=codecs.lookup(declared[1]).name)


def _refuse_entities(file: InputFile, element: Any) -> None:
    dtd = element.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise file.error(_ENTITIES)


def _explained(file: InputFile, message: str, line: int | None) -> Exception:
    problem = re.sub(r",? (use|try|see) (XML_PARSE|xmlCtxt).*|, line \d+, column \d+$", "", message)
    if "<!ENTITY" in file.head:
        return file.error(_ENTITIES)
    if re.search("Invalid bytes|not proper UTF-8", problem):
        return file.undecodable(line or 1)
    problem = " ".join(problem.split())
    return file.error(f"the XML cannot be read ({problem}). Correct it there.", line)
