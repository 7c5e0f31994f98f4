"""Cut a page into blocks of text, each in the box (block element) that holds it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from lxml import etree

# lxml's stubs type XPath results as a union of everything, which helps nobody.
Element = Any

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_BOXES = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr li main menu nav ol p pre section summary
    table tbody tfoot thead td th tr ul""".split()  # noqa: SIM905
)
_NO_TEXT = """script style noscript template svg iframe object embed video audio canvas
    button select textarea label title rt""".split()  # noqa: SIM905
_FURNITURE_TAGS = frozenset(["nav", "aside", "footer", "header", "figcaption", "menu", "dialog"])
_FURNITURE_ROLES = frozenset(
    ["navigation", "complementary", "contentinfo", "banner", "dialog", "alertdialog", "search"]
)
_FURNITURE = re.compile(
    r"(?<![a-z0-9])(?:ads?|adv|dfp|nav|menu|meta|tags?|date|time|timestamp|bio|cta|rail|share|"
    r"print|more|next|prev|previous|credits?|tools|login|signup|rating|poll|promo|likes?|"
    r"author|authors|header|footer|toc|reply|respond|search|follow|gdpr|attribution)(?!\d*[a-z])|"
    r"comment(?!ary)|disqus|sidebar|navbar|navigation|breadcrumb|byline|dateline|caption|"
    r"related|recommend|popular|trending|sharing|sharedaddy|social|newsletter|subscri|advert|"
    r"sponsor|cookie|consent|popup|modal|masthead|pagination|pager|copyright|colophon|"
    r"disclaimer|disclosure|outbrain|taboola|teaser|readmore|toolbar|gallery|slideshow|carousel"
)
# Classes such as `tag-politics` and `has-sidebar` describe the post or the layout, not the box.
_NOT_A_NAME = re.compile(r"(?:tag|category|has|with|no|is|format|type|status|topic|term)[-_]")
_PICTURE = re.compile(r"(?<![a-z])(?:image|img|photo|picture|pic|figure|video)s?(?![a-z])")
_EMBED = re.compile(r"embed|tweet|twitter-|instagram-media")
_BODY = re.compile(
    r"(?:article|entry|post|story|news|blog)[-_]*(?:body|content|text)(?![a-z])|"
    r"(?:body|content)[-_]+(?:text|body|copy)|field-+name-body|mw-parser-output"
)
_HIDDEN_CLASSES = frozenset(
    ["hidden", "sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden", "noprint"]
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Generated ids spell short words by chance: `ad6ed79d`.
_HASH = re.compile(r"(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{4,}(?![a-z0-9])")
_LINE_BREAK = "\x00"


@dataclass(slots=True, eq=False)
class Box:
    """A block element. Its text is `blocks[start:end]`."""

    tag: str
    classes: str
    parent: "Box | None"
    start: int
    end: int = 0
    furniture: bool = False
    named_body: bool = False
    # How many of this box and those around it are furniture; set once the page is weighed.
    furniture_depth: int = 0

    @property
    def is_picture(self) -> bool:
        return self.tag == "figure" or _names_picture(self.classes)


@dataclass(slots=True)
class Block:
    """A run of text. Sizes are in UTF-8 bytes, which weighs a syllable above a letter."""

    text: str
    size: int
    link_size: int
    box: Box

    @property
    def is_link(self) -> bool:
        return self.link_size > 0.7 * self.size


def _words(names: str) -> list[str]:
    words = _HASH.sub("", _CAMEL.sub("-", names).lower()).split()
    return [word for word in words if not _NOT_A_NAME.match(word)]


@lru_cache(maxsize=20_000)
def _names_picture(classes: str) -> bool:
    return any(map(_PICTURE.search, _words(classes)))


@lru_cache(maxsize=20_000)
def _judge_names(names: str) -> tuple[bool, bool]:
    """Whether these classes and id name page furniture, and whether they name an article body."""
    words = _words(names)
    furniture = [w for w in words if w in _HIDDEN_CLASSES or _FURNITURE.search(w)]
    body = any(_BODY.search(word) for word in words if word not in furniture)
    return bool(furniture) and not body and not _EMBED.search(names), body


def _judge(element: Element, tag: str) -> tuple[str, bool, bool]:
    get = element.get
    classes = get("class", "")
    furniture, body = _judge_names(f"{classes} {get('id', '')} {get('itemprop', '')}")
    if tag in _FURNITURE_TAGS or get("role") in _FURNITURE_ROLES or get("hidden") is not None:
        furniture = True
    elif style := get("style"):
        furniture = furniture or bool(_HIDDEN_STYLE.search(style))
    return (classes, False, False) if tag == "body" else (classes, furniture, body)


@dataclass
class _Cutter:
    blocks: list[Block] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)

    def cut(self, box: Box) -> None:
        raw = "".join(self.parts)
        self.parts.clear()
        if not raw.isspace():
            lines = raw.splitlines() if box.tag == "pre" else [raw]
            lines = [" ".join(piece.split()) for line in lines for piece in line.split(_LINE_BREAK)]
            links = {" ".join(link.split()) for link in self.linked}
            for line in filter(None, lines):
                size = len(line.encode())
                link_size = sum(len(link.encode()) for link in links if link in line)
                self.blocks.append(Block(line, size, min(size, link_size), box))
        self.linked.clear()


def cut_blocks(root: Element) -> tuple[list[Block], list[Box]]:
    """The page's text and its boxes, outermost first. Takes scripts and controls out of `root`."""
    etree.strip_elements(root, *_NO_TEXT, with_tail=False)
    cutter = _Cutter()
    blocks, parts, linked = cutter.blocks, cutter.parts, cutter.linked
    box = top = Box("html", "", None, 0)
    boxes: list[Box] = []
    opened: list[Element] = [None]
    link_depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag = element.tag
        if event == "start":
            if tag in _BOXES and not _is_data_cell(element, tag):
                if parts:
                    cutter.cut(box)
                box = _open(element, tag, box, len(blocks))
                opened.append(element)
            elif tag == "a":
                link_depth += element.get("href") is not None
            elif tag == "br":
                parts.append(_LINE_BREAK)
            elif tag == "td" or tag == "th":
                parts.append(" ")
            elif _stands_apart(element, tag, parts):
                cutter.cut(box)
                box = _open(element, tag, box, len(blocks))
                opened.append(element)
            text = element.text
        else:
            if element is opened[-1]:
                if parts:
                    cutter.cut(box)
                opened.pop()
                box.end = len(blocks)
                if box.end > box.start:
                    boxes.append(box)
                box = box.parent or top
            elif tag == "a":
                link_depth -= element.get("href") is not None
            text = element.tail
        if text:
            parts.append(text)
            if link_depth:
                linked.append(text)
    cutter.cut(top)
    top.end = len(blocks)
    return blocks, boxes[::-1]


def _open(element: Element, tag: str, parent: Box, start: int) -> Box:
    classes, furniture, body = _judge(element, tag)
    return Box(tag, classes, parent, start, start, furniture, body)


def _is_data_cell(element: Element, tag: str) -> bool:
    """Cells of plain text share their row's line; cells that lay out a page are boxes."""
    if tag != "td" and tag != "th":
        return False
    return next(element.iter("p", "div", "br", "table", "ul"), None) is None and (
        len("".join(element.itertext())) < 200
    )


def _stands_apart(element: Element, tag: str, before: list[str]) -> bool:
    """A named inline element that is all of its line, such as a caption, counts as a box."""
    classes = element.get("class")
    if not classes or not any(_judge_names(classes)):
        return False
    return not "".join(before[-8:]).strip() and not (element.tail or "").strip()
