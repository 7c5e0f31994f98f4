"""From lines placed on pages to paragraphs."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import regex

_ENDS_SENTENCE = regex.compile(r"(?:[\p{Sentence_Terminal}:፤]|፡፡)[\p{Pe}\p{Pf}\"' ]*$")
_LIST_ITEM = regex.compile(r"[•◦▪●\uf0b7\uf0a7]|[-–—] |\(?\d{1,2}[.)] ")
_BARE_NUMBER = regex.compile(r"[\s()\[\]–-]*\p{N}{1,3}[\s()\[\]–-]*")
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_BROKEN_WORD = regex.compile(r"(?<![\p{L}\p{M}])([\p{L}\p{M}]++)-\0([\p{L}\p{M}]++)")
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Line:
    """In points, from the page's top left corner."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


def without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """Less the page numbers, headers and footers: lines set apart, at one place on many pages."""
    edges = [_edge_lines(lines) for lines in pages]
    counts = Counter(place for lines in edges for place in set(map(_place, lines)))
    often = 2 if len(pages) == 2 else max(3, len(pages) // 3)

    def is_furniture(line: Line) -> bool:
        return bool(_BARE_NUMBER.fullmatch(line.text)) or counts[_place(line)] >= often

    furniture = [set(filter(is_furniture, lines)) for lines in edges]
    return [
        [line for line in lines if line not in unwanted]
        for lines, unwanted in zip(pages, furniture, strict=True)
    ]


def _edge_lines(lines: list[Line]) -> list[Line]:
    """The highest and the lowest row of a page, each if space sets it apart from the rest."""
    found = []
    ordered = sorted(lines, key=lambda line: line.baseline)
    for inwards in (ordered, ordered[::-1]) if lines else ():
        away = [abs(line.baseline - inwards[0].baseline) / inwards[0].size for line in inwards]
        row = sum(distance < 0.5 for distance in away)
        if row == len(lines) or away[row] > 1.7:
            found += [line for line in inwards[:row] if not _is_prose(line.text)]
    return found


def _is_prose(text: str) -> bool:
    """A picture book's refrain recurs in one place too."""
    return bool(_ENDS_SENTENCE.search(text[-20:])) and not regex.search(r"[\p{N}©]", text)


def _place(line: Line) -> tuple[str, int]:
    return regex.sub(r"\p{N}+", "0", line.text), round(line.baseline / 10)


def paragraphs(pages: list[list[Line]]) -> list[str]:
    """The text, in which a paragraph may run on from one column or page to the next."""
    lines = [line for page in pages for line in page]
    if not lines:
        return []
    steps = [(b.baseline - a.baseline) / a.size for a, b in pairwise(lines)]
    pieces = [lines[0].text]
    for at, (line, following) in enumerate(pairwise(lines)):
        near = slice(max(at - _NEIGHBOURS, 0), at + _NEIGHBOURS)
        spacing = median([step for step in steps[near] if 0.8 < step < 2.6] or [1.2])
        if steps[at] > 1.3 * spacing or _ends_paragraph(line, following, lines[near]):
            pieces.append("\n")
        else:
            pieces.append("\0" if regex.search(r"[\p{L}\p{M}\p{N}]-$", line.text[-2:]) else " ")
        pieces.append(following.text)
    return _mended("".join(pieces)).split("\n")


def _ends_paragraph(line: Line, following: Line, near: list[Line]) -> bool:
    same_row = abs(following.baseline - line.baseline) < line.size / 2
    if following.text[0].islower() or (same_row and following.left > line.left):
        return False
    if not 0.75 < following.size / line.size < 1.33:
        return True
    column = [other for other in near if other.left < line.right and line.left < other.right]
    left = min((other.left for other in column), default=line.left)
    right = max((other.right for other in column), default=line.right)
    # A line that was wrapped had no room for the next word.
    letters = len(re.split("[ ፡]", following.text, maxsplit=1)[0]) + 2
    room = right - line.right - (following.right - following.left) * letters / len(following.text)
    if _ENDS_SENTENCE.search(line.text[-20:]):
        indented = 0.8 * line.size < following.left - left < 6 * line.size
        if room > 0 or (indented and following.left > line.left - 1):
            return True
        # Where no line was wrapped, the longest one does not show the margin.
        return all(_ENDS_SENTENCE.search(other.text[-20:]) for other in column)
    return room > (0 if _LIST_ITEM.match(following.text) else 0.15 * (right - left))


def _mended(text: str) -> str:
    """Join the words that a line's end broke, where the text has a NUL.

    Many spellings have real hyphens (e-Afrika, i-akhawunti), and few of our languages are ever
    hyphenated by machine. So a hyphen stays unless the rest of the text speaks against it.
    """
    if "\0" not in text:
        return text
    words = set(_WORD.findall(text.lower()))

    def evidence(found: regex.Match[str]) -> int:
        start, end = found[1].lower(), found[2].lower()
        return (start + end in words) - (f"{start}-{end}" in words)

    hyphenated = sum(map(evidence, _BROKEN_WORD.finditer(text))) >= 3

    def joined(found: regex.Match[str]) -> str:
        is_soft = evidence(found) + hyphenated > 0 and not found[2][0].isupper()
        return found[1] + ("" if is_soft else "-") + found[2]

    return _BROKEN_WORD.sub(joined, text).replace("\0", "")
