"""The passes over characters that the filters need."""

import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import Bytes, Offsets, text_buffers
from afrocorpus.text.characters import (
    KIND,
    MARK,
    TABLE_SIZE,
    byte_at,
    characters,
    in_category,
    read_character,
)
from afrocorpus.text.compiling import kernel

Counts = NDArray[np.int64]

_HOOKED = "ɓɗƙƴɖɠɦɲŋʋƁƊƘƳƉƓƝŊƲ"
_ORDINARY_SIGNS = ".,;:!?'\"()[]-/%‘’“”„«»‹›‐‑–—…።፡፣፤፥፦፧፨،؛؟۔߸߹"
_SLOTS = 1 << 13
_MEMORY = 1000  # Words. A whole book repeats itself more than any page of it does.


def count(texts: pa.Array, what: str) -> Counts:
    """The sum over each text of one of `_weights`."""
    return _sum_weights(*text_buffers(texts), _weights(what))


@cache
def _weights(what: str) -> Bytes:
    weights = np.zeros(TABLE_SIZE, np.uint8)
    letters = in_category("L") | in_category("Co") | in_category("Cn")
    letters[0x1F000:] = False
    if what == "letters":
        weights[letters] = 1
    elif what == "marks":
        weights[0x300:0x370] = weights[0x1DC0:0x1E00] = weights[0x7EB:0x7F4] = 1
        weights[[p for p in (*range(0xC0, 0x250), *range(0x1E00, 0x1F00)) if _is_marked(p)]] = 1
    elif what == "stops":
        weights[list(map(ord, ".?!።؟"))] = 1
    elif what == "hooks":
        weights[list(map(ord, _HOOKED))] = 1
    elif what == "odd signs":
        weights[in_category("P") | in_category("S")] = 1
        weights[list(map(ord, _ORDINARY_SIGNS))] = 0
    elif what == "tenths of a letter":
        # A syllable or a digit says more than a letter, and a space or a tone mark says nothing.
        weights[letters], weights[in_category("N")] = 10, 25
        weights[0x600:0x780] = letters[0x600:0x780] * 12
        weights[0x1200:0x13A0] = weights[0x2D80:0x2DE0] = weights[0xE000:0xF900] = 17
        weights[0x1360:0x1369] = 0
        weights[0x3040:0xA000] = weights[0xAC00:0xD7A4] = 25
    return weights


def _is_marked(point: int) -> bool:
    return len(unicodedata.normalize("NFD", chr(point))) > 1


@kernel
def _sum_weights(offsets: Offsets, data: Bytes, weights: Bytes) -> Counts:
    sums = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(sums)):
        position, total = offsets[row], 0
        while position < offsets[row + 1]:
            point, position = read_character(data, position)
            total += byte_at(weights, point)
        sums[row] = total
    return sums


def repeats(texts: pa.Array, profile: Profile) -> tuple[Counts, Counts, Counts]:
    """Each text's words, those that it has used before, and those that end a repeated trigram."""
    words, old_words, old_trigrams = _count_repeats(
        *text_buffers(texts), characters(profile).classes
    ).T
    return words, old_words, old_trigrams


@kernel
def _count_repeats(offsets: Offsets, data: Bytes, classes: Bytes) -> Counts:
    counts = np.zeros((len(offsets) - 1, 3), np.int64)
    # Each slot holds a hash and when it was last seen, so no slot is cleared between texts.
    seen = np.zeros((2, _SLOTS, 2), np.int64)
    clock = 0
    for row in range(len(counts)):
        clock += _MEMORY
        position, end = offsets[row], offsets[row + 1]
        word = last = second_last = 0
        while position < end:
            point, position = read_character(data, position)
            in_word = byte_at(classes, point) & KIND >= MARK
            if in_word:
                word = (word + (point | 32 if point < 128 else point)) * 0x2545F4914F6CDD1D
                word ^= word >> 29
            if word and (not in_word or position == end):
                clock += 1
                counts[row, 0] += 1
                for order in range(2):
                    key = word + order * (last * 31 + second_last * 1009)
                    slot = key >> 20 & _SLOTS - 1
                    is_old = seen[order, slot, 0] == key and clock - seen[order, slot, 1] < _MEMORY
                    counts[row, 1 + order] += is_old
                    seen[order, slot, 0], seen[order, slot, 1] = key, clock
                word, last, second_last = 0, word, last
    return counts
