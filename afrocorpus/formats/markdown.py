"""Markdown: the words without the markup, with hard-wrapped lines joined."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import pyarrow as pa
from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from afrocorpus import languages
from afrocorpus.corpus.records import with_columns
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.html import parse_html
from afrocorpus.formats.text import documents

MOST_BYTES = 8 << 20  # the parser's tokens take up to 100 times as much
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n([\w-]+ *[:=].*?)\n(?:\1|\.\.\.) *(?:\n|\Z)", re.S)
_FIELD = re.compile(r"(?m)^(\w[\w -]{0,30}?) *[:=] *(\S.*)$")
_CREDIT = re.compile(r"[*+-] +\w[\w ]{0,30}:.*")
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*)[\s/>]")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,30}\](?::[ \t]*)?")
_BLOCK_TAGS = "p div li tr td th br h1 h2 h3 h4 h5 h6 summary blockquote figcaption"
_DEEPEST = 30


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    text, stated = file.read_text(MOST_BYTES), ""
    if front := _FRONT_MATTER.match(text):
        text, stated = text[front.end() :], front[2]
    text, credits = _without_credits(text)
    fields = {
        name.lower(): value.strip(" \t\"'[]")
        for name, value in _FIELD.findall(f"{stated}\n{credits}")
    }
    tokens = _parser().parse(_FOOTNOTE_MARK.sub("", text))
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise file.error(f"lists or quotations are nested {_DEEPEST} deep, which is the limit.")
    paragraphs = [found for token in tokens for found in map(str.strip, _texts(token)) if found]
    heading = _texts(tokens[1])[0] if tokens and tokens[0].type == "heading_open" else None
    yield with_columns(
        documents(paragraphs, file, options.unit),
        title=fields.get("title") or heading or None,
        license=fields.get("license") or fields.get("licence"),
        lang=languages.find(fields.get("lang") or fields.get("language") or ""),
        credits=credits or None,
    )


@cache
def _parser() -> MarkdownIt:
    # People indent paragraphs and verse, so indentation does not make code here.
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    return parser.enable(["table", "strikethrough"]).disable("code")


def _without_credits(text: str) -> tuple[str, str]:
    """Storybooks end in a list of `Name: value` that gives the licence, and is not the story."""
    lines = text.rstrip().split("\n")
    start = len(lines)
    for number in reversed(range(len(lines))):
        if _CREDIT.match(lines[number].strip()):
            start = number
        # Only the wrapped end of an entry may lie between two.
        elif lines[number].strip() and (start - number > 3 or lines[number].startswith("#")):
            break
    credits = "\n".join(line.lstrip("*+- ").strip() for line in lines[start:] if line.strip())
    if not re.search(r"(?im)^licen[cs]e *:", credits):
        return text, ""
    return "\n".join(lines[:start]), credits


def _texts(token: Token) -> list[str]:
    if token.type == "inline":
        return [_inline(token.children or ())]
    if token.type == "fence":
        return [] if token.info.strip() not in ("", "text", "txt") else [token.content]
    if token.type == "html_block":
        return _html(token.content) if _is_markup(token.content.lstrip()) else [token.content]
    return []


def _inline(tokens: Sequence[Token]) -> str:
    pieces = []
    for token in tokens:
        if token.type in ("text", "code_inline"):
            pieces.append(token.content)
        elif token.type == "softbreak":
            pieces.append(" ")
        elif token.type == "hardbreak" or token.content.lower().startswith("<br"):
            pieces.append("\n")
        elif token.type == "html_inline" and not _is_markup(token.content):
            pieces.append(token.content)
    lines = re.sub("  +", " ", "".join(pieces)).split("\n")
    return "\n".join(line.strip(" ") for line in lines)


def _is_markup(markup: str) -> bool:
    """People put words in angle brackets too."""
    tag = _TAG.match(markup)
    return tag is None or tag[1].lower() in html_tags


def _html(markup: str) -> list[str]:
    root = parse_html(" ".join(markup.split()).encode())
    for element in root.iter("script", "style"):
        element.text = None
    for element in root.iter(*_BLOCK_TAGS.split()):
        element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
    return "".join(map(str, root.itertext())).split("\n")
