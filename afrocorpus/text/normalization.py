"""NFC for each record that is read: prove that most texts are in it already, and fix the rest.

This module is on the path of each command, so it uses NumPy and does without numba.
"""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.text.buffers import Bytes, text_buffers

Integers = NDArray[np.int64]

_BLOCK = 1 << 18  # Bytes screened at a time, so that the masks stay in the processor's cache.
# Hangul jamo and Kirat Rai vowels compose with what precedes them, though they are no marks.
_JOINING_LETTERS = {*range(0x1161, 0x11C3), 0x16D67, 0x16D68}
_UNSEEN, _STABLE, _UNSTABLE = range(3)
_stability = np.zeros(0x110000, np.uint8)  # Filled in as characters are met.


def to_nfc[AnyTexts: (pa.Array, pa.ChunkedArray)](texts: AnyTexts) -> AnyTexts:
    """The texts in NFC, with their type and nulls. Texts already in NFC are not copied."""
    if isinstance(texts, pa.ChunkedArray):
        return pa.chunked_array([to_nfc(chunk) for chunk in texts.chunks], texts.type)
    offsets, data = text_buffers(texts)
    doubtful = np.zeros(len(texts), bool)
    for start in range(0, len(data), _BLOCK):
        positions = _doubtful_positions(data, start)
        doubtful[np.searchsorted(offsets, positions, side="right") - 1] = True
    if not doubtful.any():
        return texts
    # Cluster nodes may have an older Arrow, whose `utf8_normalize` never recomposes.
    fixed = [unicodedata.normalize("NFC", text) for text in texts.filter(doubtful).to_pylist()]
    return pc.replace_with_mask(texts, pa.array(doubtful), pa.array(fixed, texts.type))


def _doubtful_positions(data: Bytes, start: int) -> Integers:
    """Where, in one block, a character may change under NFC (Unicode Annex 15's quick check)."""
    positions = _candidates(data[start : start + _BLOCK + 1]) + start
    if not len(positions):
        return positions
    characters = _decode(data, positions)
    unstable = _are_unstable(characters)
    if not unstable.any():
        return positions[:0]
    positions, characters = positions[unstable], characters[unstable]
    # A tone mark that has no composed form with its letter, as in Yoruba ẹ́, is in NFC.
    before = np.maximum(positions - 1, 0)
    for _ in range(3):
        before -= (data[before] & 0xC0) == 0x80
    previous = _decode(data, before)
    pairs, inverse = np.unique(previous << 21 | characters, return_inverse=True)
    settled = [
        unicodedata.is_normalized("NFC", chr(pair >> 21) + chr(pair & 0x1FFFFF))
        for pair in pairs.tolist()
    ]
    return positions[~np.array(settled, bool)[inverse] | _are_unstable(previous)]


def _candidates(block: Bytes) -> Integers:
    """Where characters from U+0300 start, but for the commonest ranges that NFC never touches."""
    first, second = block[:-1], block[1:]
    candidate = first >= 0xCC
    if np.count_nonzero(candidate) > len(block) // 32:
        candidate &= (first != 0xE1) | (second - np.uint8(0x88) > 4)  # Ethiopic to U+133F
    if np.count_nonzero(candidate) > len(block) // 32:
        candidate &= (first != 0xD8) | (second < 0xA0)  # Arabic letters
        candidate &= (first != 0xD9) | (second > 0x8A)
    found = np.flatnonzero(candidate)
    # Curly quotes and dashes are all that most Latin text has here, and Ethiopic its last rows.
    lead = first[found].astype(np.int32) << 16 | second[found].astype(np.int32) << 8
    lead |= block.take(found + 2, mode="clip") * (found + 2 < len(block))
    is_ethiopic = (lead >= 0xE18D80) & (lead <= 0xE18DBC) & ((lead < 0xE18D9B) | (lead > 0xE18D9F))
    return found[((lead < 0xE28082) | (lead > 0xE280BF)) & ~is_ethiopic]


def _decode(data: Bytes, positions: Integers) -> Integers:
    """The code points that start at `positions`."""
    first = data[positions].astype(np.int64)
    extra_bytes = (first >= 0xC0).astype(np.int64) + (first >= 0xE0) + (first >= 0xF0)
    points = np.where(extra_bytes, first & (0x3F >> extra_bytes), first)
    for step in range(1, extra_bytes.max(initial=0) + 1):
        following = data.take(positions + step, mode="clip") & 0x3F
        points = np.where(extra_bytes >= step, points << 6 | following, points)
    return points


def _are_unstable(points: Integers) -> NDArray[np.bool_]:
    for point in np.unique(points[_stability[points] == _UNSEEN]).tolist():
        character = chr(point)
        joins_previous = unicodedata.category(character)[0] == "M" or point in _JOINING_LETTERS
        stable = not joins_previous and unicodedata.is_normalized("NFC", character)
        _stability[point] = _STABLE if stable else _UNSTABLE
    return _stability[points] == _UNSTABLE
