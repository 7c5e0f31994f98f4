"""What each character is to a language, and its folded form, as tables that kernels read.

The tables are built on first use, by whole-string operations on one string of all characters.
"""

import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.languages.profile import ANY_LETTER, Replacements
from afrocorpus.text.buffers import Bytes
from afrocorpus.text.compiling import kernel

# The low bits of a class are its kind. The three from APOSTROPHE may be part of a word.
SPACE, INVISIBLE, PUNCTUATION, SYMBOL, APOSTROPHE, DECIMAL_SIGN, CLICK_SIGN = range(7)
MARK, DIGIT, LETTER = range(7, 10)
KIND = 15
UPPER, LOWER, TAKES_APOSTROPHE_BEFORE, TAKES_APOSTROPHE_AFTER = 16, 32, 64, 128

# The tables cover planes 0 and 1. Beyond are Han and private-use letters, and invisible tags.
TABLE_SIZE = 0x20000
BEYOND_THE_TABLE, _AN_INVISIBLE = 0x4E00, 0x200B  # These stand for them.

# Private-use code points are letters in Ethiopic Dawro and Gofa, and unassigned ones may belong
# to a script that is newer than this Python, such as Garay.
_KINDS_BY_CATEGORY = {
    "Z": SPACE, "C": INVISIBLE, "P": PUNCTUATION, "S": SYMBOL, "M": MARK, "N": DIGIT,
    "L": LETTER, "Co": LETTER, "Cn": LETTER,
}  # fmt: skip
_KIND_EXCEPTIONS = {
    SPACE: "\t\n\v\f\r\x1c\x1d\x1e\x1f\x85፡",
    INVISIBLE: "\u034f\u0640\u07fa" + "".join(map(chr, range(0xFE00, 0xFE10))),
    APOSTROPHE: "'",
    DECIMAL_SIGN: ".,",
    LETTER: "˗꞉꞊",  # Tone letters of West African orthographies.
}
APOSTROPHES = "'’‘ʼʻ`´′ʹꞌ‛"
_COMMON_FOLDS = {"'": APOSTROPHES, '"': "“”„‟«»″", "-": "‐‑‒–—―−", ". . .": "…"}


class Characters(NamedTuple):
    """Character `c` has class `classes[c]`, and folds to `folded[starts[c]:starts[c + 1] - 1]`."""

    classes: Bytes
    starts: NDArray[np.uint32]
    folded: Bytes


def characters(profile: Profile) -> Characters:
    return _characters(
        profile.repairs + profile.key_folds,
        profile.apostrophe_before,
        profile.apostrophe_after,
        profile.click_signs,
    )


@lru_cache(maxsize=64)
def _characters(
    folds: Replacements, before: tuple[str, ...], after: tuple[str, ...], clicks: tuple[str, ...]
) -> Characters:
    first, starts, folded = _folded_forms(folds)
    # A character is of the kind of its folded form, so NFC and NFD cannot disagree.
    kinds = _kinds().copy()
    kinds[[ord(fold_case(sign)[0]) for sign in clicks]] = CLICK_SIGN
    is_letter = kinds == LETTER
    for flag, letters in ((TAKES_APOSTROPHE_BEFORE, before), (TAKES_APOSTROPHE_AFTER, after)):
        listed = [ord(fold_case(letter)[0]) for letter in letters if ord(letter[0]) < TABLE_SIZE]
        kinds[is_letter if ANY_LETTER in letters else listed] |= flag
    classes = kinds[first] | _cases()
    classes[ord("…")] = PUNCTUATION
    return Characters(classes, starts, folded)


def fold_case(text: str) -> str:
    """Decomposed and without case. The Greek iota subscript stays a mark, to keep its order."""
    parts = unicodedata.normalize("NFD", text).split("\u0345")
    return "\u0345".join(part.casefold() for part in parts)


@cache
def all_characters() -> str:
    """Each character and then a NUL. Those that cannot take part stand as an invisible one."""
    points = np.zeros((TABLE_SIZE, 2), "<u4")
    points[:, 0] = np.arange(TABLE_SIZE)
    points[0, 0] = points[0xD800:0xE000, 0] = _AN_INVISIBLE
    return points.tobytes().decode("utf-32-le")


@cache
def _commonly_folded() -> str:
    text = fold_case(all_characters())
    for form, variants in _COMMON_FOLDS.items():
        for variant in variants:
            text = text.replace(variant, form)
    return text


@lru_cache(maxsize=32)
def _folded_forms(folds: Replacements) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Bytes]:
    """The first code point of each folded form, where the forms start, and their UTF-8."""
    text = _commonly_folded()
    for variant, form in folds:
        text = text.replace(fold_case(variant), fold_case(form))
    points = np.frombuffer(f"\0{text}".encode("utf-32-le"), "<u4")
    firsts = np.flatnonzero(points == 0)[:-1] + 1
    # A letter that folds to an apostrophe and more, as Hausa ƴ does to 'y, is still a letter.
    firsts += (points[firsts] == ord("'")) & (points.take(firsts + 1, mode="clip") != 0)
    first = points[firsts]
    folded = np.frombuffer(text.encode(), np.uint8)
    starts = np.append(0, np.flatnonzero(folded == 0) + 1).astype(np.uint32)
    return np.where(first < TABLE_SIZE, first, BEYOND_THE_TABLE), starts, folded


@cache
def _categories() -> NDArray[np.bytes_]:
    names = "".join(map(unicodedata.category, all_characters()[::2]))
    return np.frombuffer(names.encode(), "S2")


def in_category(prefix: str) -> NDArray[np.bool_]:
    """Which characters are of a Unicode general category, such as `Pe`, or of a group, as `P`."""
    letters = _categories().view(np.uint8).reshape(-1, 2)
    return (letters[:, 0] == ord(prefix[0])) & (len(prefix) == 1 or letters[:, 1] == ord(prefix[1]))


@cache
def _kinds() -> Bytes:
    kinds = np.empty(TABLE_SIZE, np.uint8)
    for category, kind in _KINDS_BY_CATEGORY.items():
        kinds[in_category(category)] = kind
    kinds[0x1F000:][in_category("Cn")[0x1F000:]] = SYMBOL  # Emoji newer than this Python.
    for kind, listed in _KIND_EXCEPTIONS.items():
        kinds[list(map(ord, listed))] = kind
    return kinds


@cache
def _cases() -> Bytes:
    upper = in_category("Lu") | in_category("Lt")
    return (upper * UPPER + in_category("Ll") * LOWER).astype(np.uint8)


@kernel
def byte_at(data: NDArray[np.unsignedinteger], position: int) -> int:
    # An unsigned index spares numba's test for a negative one, in the hottest loops.
    return np.int64(data[np.uint64(position)])  # type: ignore[return-value]


@kernel
def read_character(data: Bytes, position: int) -> tuple[int, int]:
    """The table index of the character at `position` in valid UTF-8, and where the next starts."""
    first = byte_at(data, position)
    if first < 0x80:
        return first, position + 1
    point = first << 6 | byte_at(data, position + 1) & 0x3F
    if first < 0xE0:
        return point & 0x7FF, position + 2
    point = point << 6 | byte_at(data, position + 2) & 0x3F
    if first < 0xF0:
        return point & 0xFFFF, position + 3
    point = (point << 6 | byte_at(data, position + 3) & 0x3F) & 0x1FFFFF
    if point >= TABLE_SIZE:
        point = _AN_INVISIBLE if point >> 12 == 0xE0 else BEYOND_THE_TABLE
    return point, position + 4


@kernel
def previous_start(data: Bytes, position: int) -> int:
    """Where the character before `position` starts."""
    position -= 1
    while byte_at(data, position) & 0xC0 == 0x80:
        position -= 1
    return position
