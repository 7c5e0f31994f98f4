"""The lines of a PDF page, with the faults mended that drawing leaves in the stored text."""

import re
from contextlib import closing
from ctypes import c_double
from dataclasses import dataclass, replace
from itertools import pairwise
from math import hypot
from typing import Any
from unicodedata import combining

import pypdfium2.raw as api
import regex

from afrocorpus.formats.printed.layout import Line

_LINE = re.compile("[^\\s\ufffe](?:[^\r\n\ufffe]*\ufffe|[^\r\n]*)")  # U+FFFE: a hyphen ends it
_NO_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_SPELT_OUT = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-"})
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_DOUBTFUL_SPACE = regex.compile(r"(?<=[ሀ-፼]) (?=[!-~])|(?<=[!-~]) (?=[ሀ-፼])|(?<=\p{M}) | (?=\p{M})")
_MIRRORED = re.compile(r"(?<!\S)\)(?=\w)|(?<=\w)\((?!\w)")
_VOWEL_NAMES = str.maketrans("AUIEO", "አኡኢእኦ")
_NAMED_VOWELS = re.compile("(?<![A-Za-z])[AUIEO]{1,2}(?=[ሀ-ፚ])|(?<=[ሀ-ፚ])[AUIEO]{1,2}(?![A-Za-z])")


def page_lines(page: Any) -> list[Line] | None:
    """The lines in reading order, or None if the fonts do not say which letters they draw."""
    with closing(page.get_textpage()) as glyphs:
        count = glyphs.count_chars()
        sample = range(0, count, max(count // 40, 1))
        if 3 * sum(api.FPDFText_HasUnicodeMapError(glyphs, at) == 1 for at in sample) > len(sample):
            return None
        text = glyphs.get_text_range(errors="surrogatepass")
        lines, units, end = [], 0, 0
        for found in _LINE.finditer(text):
            start = units + _units(text[end : found.start()])
            units, end = start + _units(found[0]), found.end()
            lines.append(_Run(glyphs, found[0].rstrip(), start).line(page.get_height()))
    return _with_ethiopic_vowels([line for line in lines if line.text])


def _units(text: str) -> int:
    """PDFium counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@dataclass(frozen=True)
class _Run:
    """One line's text, and where it starts in the page's."""

    glyphs: Any
    text: str
    start: int

    def _index(self, at: int) -> int:
        unit = self.start + _units(self.text[:at])
        return max(int(api.FPDFText_GetCharIndexFromTextIndex(self.glyphs, unit)), 0)

    def _box(self, at: int, loose: bool = True) -> tuple[float, ...]:
        return self.glyphs.get_charbox(self._index(at), loose)

    def _is_guessed(self, at: int) -> bool:
        """PDFium adds a space wherever it sees a gap."""
        return bool(api.FPDFText_IsGenerated(self.glyphs, self._index(at)) == 1)

    def line(self, page_height: float) -> Line:
        first, x, y, matrix = self._index(0), c_double(), c_double(), api.FS_MATRIX()
        api.FPDFText_GetCharOrigin(self.glyphs, first, x, y)
        api.FPDFText_GetMatrix(self.glyphs, first, matrix)
        size = max(api.FPDFText_GetFontSize(self.glyphs, first) * hypot(matrix.c, matrix.d), 1.0)
        count = self.glyphs.count_rects(first, max(self._index(len(self.text) - 1) - first, 0) + 1)
        boxes = [self.glyphs.get_rect(number) for number in range(count)] or [self._box(0)]
        left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
        is_level = matrix.a > 0 and not matrix.b and len(self.text) < 1000
        if not is_level:
            text = self.text
        elif _RIGHT_TO_LEFT.search(self.text):
            text, left, right = re.sub("[اأإآ]ل", self._lam_alef, self.text), -right, -left
            text = _MIRRORED.sub(lambda found: "(" if found[0] == ")" else ")", text)
        elif any(later[0] < box[2] - size / 2 for box, later in pairwise(boxes)):
            text = self._from_left_to_right(size)
        else:
            text = _DOUBTFUL_SPACE.sub(lambda found: self._space(found.start(), size), self.text)
        text = _NO_TEXT.sub("\ufffd", " ".join(text.split()).translate(_SPELT_OUT))
        return Line(text, left, right, page_height - y.value, size)

    def _lam_alef(self, found: re.Match[str]) -> str:
        """The two letters of the ligature لا come out in the wrong order."""
        is_ligature = self._box(found.start()) == self._box(found.start() + 1)
        return found[0][::-1] if is_ligature else found[0]

    def _space(self, at: int, size: float) -> str:
        """A gap is no space beside a tone mark, which is placed on its own, nor where word
        processors leave a thin one between Ethiopic letters and digits, as in በ1930."""
        if not self._is_guessed(at):
            return " "
        if combining(self.text[at + 1]):
            return ""
        base = next((n for n in range(at - 1, 0, -1) if not combining(self.text[n])), 0)
        thin = size * (0.23 if base == at - 1 else 0.15)
        return "" if self._box(at + 1)[0] - self._box(base)[2] < thin else " "

    def _from_left_to_right(self, size: float) -> str:
        """Letters that a font lacks, such as ɛ or ƙ, are drawn after the rest of their line."""
        placed = []
        for at, character in enumerate(self.text):
            if not self._is_guessed(at):
                left, _, right, _ = self._box(at, loose=not combining(character))
                middle = (left + right) / 2
                placed.append((middle, middle, at) if combining(character) else (left, right, at))
        pieces, reached = [], float("inf")
        for left, right, at in sorted(placed):
            is_apart = left - reached > size * 0.15 and not combining(self.text[at])
            pieces.append(" " * is_apart + self.text[at])
            reached = reached if combining(self.text[at]) else right
        return "".join(pieces)


def _with_ethiopic_vowels(lines: list[Line]) -> list[Line]:
    """Some Ethiopic fonts name the glyphs of አ ኡ ኢ እ ኦ after Latin letters, and Acrobat then stores
    those, as in "Iትዮጵያ". Only a page that lacks the real letters is mended: የAU may be meant."""
    text = "\n".join(line.text for line in lines)
    if len(_NAMED_VOWELS.findall(text)) < 3 or "አ" in text or "እ" in text:
        return lines

    def vowels(found: re.Match[str]) -> str:
        return found[0].translate(_VOWEL_NAMES)

    return [replace(line, text=_NAMED_VOWELS.sub(vowels, line.text)) for line in lines]
