"""Cut a page into blocks of text, each in the box (block element) that holds it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from lxml import etree

# lxml's stubs type XPath results as a union of everything, which helps nobody.
Element = Any

# Text this short is as likely a label as a sentence.
LABEL_SIZE = 25
_SENTENCE_ENDS = '.!?…"”’»)።፧፨፡؟۔。'
HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_BOXES = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr li main menu nav ol p pre section summary
    table tbody tfoot thead td th tr ul""".split()  # noqa: SIM905
)
_CELLS = ("td", "th")
_NO_TEXT = """script style noscript template svg iframe object embed video audio canvas
    button select textarea label title rt""".split()  # noqa: SIM905
_FURNITURE_TAGS = frozenset(["nav", "aside", "footer", "header", "figcaption", "menu", "dialog"])
_FURNITURE_ROLES = frozenset(
    ["navigation", "complementary", "contentinfo", "banner", "dialog", "alertdialog", "search"]
)
_FURNITURE = re.compile(
    r"(?<![a-z0-9])(?:ads?|adv|dfp|nav|menu|meta|tags?|date|timestamp|bio|cta|share|"
    r"prev|previous|credits?|tools|login|signup|promo|"
    r"author|authors|header|footer|toc|gdpr|attribution)(?!\d*[a-z])|"
    r"sidebar|navbar|navigation|breadcrumb|byline|dateline|caption|"
    r"related|recommend|popular|trending|sharing|sharedaddy|social|newsletter|subscri|advert|"
    r"sponsor|cookie|consent|popup|modal|masthead|pagination|pager|copyright|colophon|"
    r"disclaimer|disclosure|outbrain|taboola|teaser|toolbar|gallery|slideshow|carousel"
)
# Furniture, except on a paragraph of sentences: an interview has replies.
_AMBIGUOUS = re.compile(
    r"(?<![a-z0-9])(?:reply|respond|time|rail|print|next|rating|poll|likes?|search|follow)"
    r"(?!\d*[a-z])"
)
# A button, more stories, or the rest of the text.
_MORE = re.compile(r"(?<![a-z0-9])(?:read|show|see)?more(?:text|content)?(?!\d*[a-z])")
_FOLDED = re.compile(r"collaps|expand|spoiler")
# The words are model-written.
COMMENTS = re.compile(
    r"comment(?!ary)|disqus|comentario|kommenta|(?<![a-z])(?:maoni|sharhi|tsokaci|amazwana|"
    r"izimvo|imibono|ukuphawula|faall\w+|yaada|ibitekerezo|maikutlo|ndemanga|asoye|oroiwoye|"
    r"nkwuputa|hevitra|endowooza|asteyayet|አስተያየ\w+|ርእይቶ|(?:ال)?تعليقات)(?![a-z])"
)
# Classes such as `tag-politics` and `has-sidebar` describe the post or the layout, not the box.
_NOT_A_NAME = re.compile(r"(?:tag|category|has|with|no|is|format|type|status|topic|term)[-_]")
_PICTURE = re.compile(r"(?<![a-z])(?:image|img|photo|picture|pic|figure|video)s?(?![a-z])")
# A picture that text flows around.
_BESIDE = re.compile(r"(?<![a-z])(?:left|right|float|wrap|text)(?![a-z])")
_EMBED = re.compile(r"embed|tweet|twitter-|instagram-media")
_BODY = re.compile(
    r"(?:article|entry|post|story|news|blog)[-_]*(?:body|content|text)(?![a-z])|"
    r"(?:body|content)[-_]+(?:text|body|copy)|field-+name-body|mw-parser-output"
)
_LEAD = re.compile(r"(?<![a-z])(?:chapo|chapeau|intro|introtext|lead|lede|standfirst)(?![a-z])")
_NOT_FOR_READERS = frozenset(
    ["sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden", "noprint"]
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Generated ids spell short words by chance: `ad6ed79d`.
_HASH = re.compile(r"(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{4,}(?![a-z0-9])")


class Names(NamedTuple):
    """What a box's classes and id say that it is."""

    furniture: bool = False
    comments: bool = False
    ambiguous: bool = False
    hidden: bool = False
    folded: bool = False
    body: bool = False


@dataclass(slots=True, eq=False)
class Box:
    """A block element. Its text is `blocks[start:end]`."""

    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    classes: str = ""
    furniture: bool = False
    named_body: bool = False
    named_comments: bool = False
    # Hidden, folded or ambiguously named, and nothing else marks it as furniture.
    may_continue: bool = False
    # The box whose text this one carries on.
    continues: "Box | None" = None
    # How many of this box and those around it are furniture, comments counting twice.
    furniture_depth: int = 0

    @property
    def is_picture(self) -> bool:
        return self.tag == "figure" or _names_picture(self.classes)

    @property
    def is_beside_picture(self) -> bool:
        return self.tag != "figure" and any(map(_BESIDE.search, _words(self.classes)))

    @property
    def is_named_more(self) -> bool:
        return any(_MORE.search(word) or word == "reply" for word in _words(self.classes))

    @property
    def is_lead(self) -> bool:
        return any(map(_LEAD.search, _words(self.classes)))

    def holds(self, number: int | None) -> bool:
        return number is not None and self.start <= number < self.end


class Block:
    """A line of text. Sizes are in UTF-8 bytes, which weighs a syllable above a letter."""

    __slots__ = ("box", "is_link", "is_sentence", "link_size", "prose", "size", "text")

    def __init__(self, text: str, size: int, link_size: int, box: Box) -> None:
        self.text, self.size, self.link_size, self.box = text, size, link_size, box
        self.is_link = link_size > 0.7 * size
        self.is_sentence = text[-1] in _SENTENCE_ENDS
        # How much of it looks like running text.
        self.prose: float = 0 if self.is_link else size - link_size
        if not self.is_sentence:
            self.prose = max(self.prose - LABEL_SIZE, self.prose / 10)


def _words(names: str) -> list[str]:
    words = _HASH.sub("", _CAMEL.sub("-", names).lower()).split()
    # Tailwind's `print:text-black` is a style, and its `hidden md:block` is shown.
    if any(word.endswith((":block", ":flex", ":grid")) for word in words):
        words = [word for word in words if word != "hidden"]
    return [word for word in words if not _NOT_A_NAME.match(word) and ":" not in word]


@lru_cache(maxsize=20_000)
def _names_picture(classes: str) -> bool:
    return any(map(_PICTURE.search, _words(classes)))


@lru_cache(maxsize=20_000)
def _judge_names(names: str) -> Names:
    words = _words(names)
    comments = [*filter(COMMENTS.search, words)]
    furniture = [w for w in words if w in _NOT_FOR_READERS or _FURNITURE.search(w)] + comments
    ambiguous, more = ([*filter(pattern.search, words)] for pattern in (_AMBIGUOUS, _MORE))
    if any(_BODY.search(word) for word in words if word not in furniture + ambiguous + more):
        return Names(body=True)
    if _EMBED.search(names):
        return Names()
    hidden = bool(more) or "hidden" in words
    folded = any(map(_FOLDED.search, words))
    return Names(bool(furniture), bool(comments), bool(ambiguous), hidden, folded)


def _judge(box: Box, element: Element, last: Block) -> None:
    box.furniture, box.may_continue = box.tag in _FURNITURE_TAGS, box.tag == "details"
    if box.tag == "body" or not (attributes := dict(element.items())):
        return
    get = attributes.get
    box.classes = names = get("class", "")
    if "id" in attributes or "itemprop" in attributes:
        names = f"{names} {get('id', '')} {get('itemprop', '')}"
    named = _judge_names(names)
    box.named_body, box.named_comments = named.body, named.comments
    box.furniture |= named.furniture or get("role") in _FURNITURE_ROLES
    is_text = box.tag == "p" and last.prose > (0 if last.is_sentence else LABEL_SIZE)
    hidden = named.hidden or "hidden" in attributes or bool(_HIDDEN_STYLE.search(get("style", "")))
    doubtful = hidden or (named.ambiguous and not is_text)
    box.may_continue = (box.may_continue or named.folded or doubtful) and not box.furniture
    box.furniture |= doubtful


def cut_blocks(root: Element) -> tuple[list[Block], list[Box]]:
    """The page's text and its boxes, outermost first. Takes scripts and controls out of `root`."""
    for menu in list(root.iter("nav")):
        # Most of a page's elements are its menus. One left unclosed holds the article too.
        if next(menu.iter("p", "h1", "article", "main", "br"), None) is None:
            menu.clear(keep_tail=True)
    etree.strip_elements(root, *_NO_TEXT, with_tail=False)
    blocks: list[Block] = []
    boxes: list[Box] = []
    parts: list[str] = []
    linked: list[str] = []

    def cut(box: Box) -> None:
        text = "".join(parts)
        for line in text.splitlines() if box.tag == "pre" else (text,):
            if line := " ".join(line.split()):
                size = len(line.encode())
                link_size = len(" ".join("".join(linked).split()).encode()) if linked else 0
                blocks.append(Block(line, size, min(size, link_size), box))
            linked.clear()
        parts.clear()

    box = top = Box("html", None, 0)
    opened: list[Element] = [None]
    links: list[Element] = [None]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            tag = element.tag
            if tag == "a":
                if element.get("href") is not None:
                    links.append(element)
            elif tag in _CELLS and _is_plain_cell(element):
                parts.append(" ")
            elif tag in _BOXES or tag == "br" or (not parts and _stands_apart(element)):
                if parts:
                    cut(box)
                box = Box(tag, box, len(blocks))
                opened.append(element)
            text = element.text
        else:
            if element is opened[-1]:
                if parts:
                    cut(box)
                opened.pop()
                box.end = len(blocks)
                if box.end > box.start:
                    _judge(box, element, blocks[-1])
                    boxes.append(box)
                box = box.parent or top
            elif element is links[-1]:
                links.pop()
            text = element.tail
        if text and (parts or not text.isspace()):
            parts.append(text)
            if len(links) > 1:
                linked.append(text)
    cut(top)
    top.end = len(blocks)
    return blocks, boxes[::-1]


def _is_plain_cell(element: Element) -> bool:
    """Cells of plain text share their row's line; cells that lay out a page are boxes."""
    has_layout = next(element.iter("p", "div", "br", "table", "ul"), None) is not None
    return not has_layout and len("".join(element.itertext())) < 200


def _stands_apart(element: Element) -> bool:
    """A named inline element that is all of its line, such as a caption, counts as a box."""
    classes = element.get("class")
    return bool(classes) and any(_judge_names(classes)) and not (element.tail or "").strip()
