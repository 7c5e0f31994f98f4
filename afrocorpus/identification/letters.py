"""What the identifier makes of each character: a plain lower-case letter, and its marks.

Words are compared without tones and hooks, so that text typed without them is still recognised.
Marks that are present count as evidence of their own; their absence never does.
"""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from afrocorpus.text.characters import APOSTROPHES, TABLE_SIZE

SYMBOL = (1 << 21) - 1
CAPITAL = 1 << 21
WHOLE_WORD = 1 << 22
APOSTROPHE = 1 << 23
MARK_SHIFT = 32
MARK_KINDS = 31

_ACCENTS = [
    *"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u032d\u0331",
    "\u0323\u0329",
    "\u0327\u0328\u0326",
    "\u0309\u031b",
    "\u0653\u0654\u0655",
]
# Each special letter, with its look-alikes, and what people type when the keyboard lacks it.
_HOOKED = {
    "ɛԑ": "e",
    "ɔↄͻ": "o",
    "əǝ": "e",
    "ɓ": "b",
    "ɗ": "d",
    "ƙ": "k",
    "ƴ": "y",
    "ŋɲ": "n",
    "ɖðđ": "d",
    "ƒ": "f",
    "ʋʊ": "v",
    "ɩɨı": "i",
    "ʉ": "u",
}
_ANY_OTHER_MARK = MARK_KINDS - 1
_OPTIONAL_MARKS = [(0x300, 0x36F), (0x483, 0x7FF), (0x135D, 0x135F), (0x1AB0, 0x1DFF)]
_UNSPACED = [(0x3040, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF)]
_INVISIBLE = "\u00ad\u200c\u200d\u2060\u0640\u07fa"


def letter_table() -> NDArray[np.int64]:
    """For each code point: symbol, flags and marks; 0 for what separates words."""
    return np.array([_entry(chr(code)) for code in range(TABLE_SIZE)], np.int64)


def _entry(character: str) -> int:
    category = unicodedata.category(character)
    if character.lower() in APOSTROPHES:
        return APOSTROPHE
    if character in _INVISIBLE or _is_optional_mark(character):
        return _mark(character)
    # Ethiopic Dawro and Gofa use private-use code points as letters.
    if category[0] not in "LM" and not 0xE000 <= ord(character) <= 0xEFFF:
        return 0
    if 0xFE00 <= ord(character) <= 0xFE0F:  # These choose the style of an emoji.
        return 0
    lower = character.lower()
    base, *marks = list(unicodedata.normalize("NFKD", lower))
    base = base.lower()[0]
    if not (base.isalpha() and all(map(_is_optional_mark, marks))):
        base, marks = lower[0], []
    entry = CAPITAL if lower != character else 0
    for kind, (letters, plain) in enumerate(_HOOKED.items(), len(_ACCENTS)):
        if base in letters:
            base, entry = plain, entry | 1 << (MARK_SHIFT + kind)
    for mark in marks:
        entry |= _mark(mark)
    if _within(character, _UNSPACED):
        entry |= WHOLE_WORD
    return entry | ord("σ" if base == "ς" else base)


def _is_optional_mark(character: str) -> bool:
    """Tones and vowel points, unlike the vowel signs of Indic scripts, are often left out."""
    return unicodedata.category(character) == "Mn" and _within(character, _OPTIONAL_MARKS)


def _mark(character: str) -> int:
    kinds = (kind for kind, accents in enumerate(_ACCENTS) if character in accents)
    return 1 << (MARK_SHIFT + next(kinds, _ANY_OTHER_MARK))


def _within(character: str, ranges: list[tuple[int, int]]) -> bool:
    return any(first <= ord(character) <= last for first, last in ranges)
