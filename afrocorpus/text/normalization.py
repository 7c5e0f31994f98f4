"""NFC for each record that is read: prove that most texts are in it already, and fix the rest.

This module is on the path of each command, so it uses NumPy and does without numba.
"""

import unicodedata

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.text.buffers import Bytes, character_sizes, spans, spliced, text_buffers

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_BLOCK = 1 << 20  # Bytes screened at a time, so that the masks stay in the processor's cache.
_SAMPLED = 1 << 15  # Bytes at a block's start, which say what ranges are common in it.
# Hangul jamo and Kirat Rai vowels compose with what precedes them, though they are no marks.
_JOINING_LETTERS = {*range(0x1161, 0x11C3), 0x16D67, 0x16D68}
_UNSEEN, _STABLE, _UNSTABLE = range(3)
_stability = np.zeros(0x110000, np.uint8)  # Filled in as characters are met.


def to_nfc[AnyTexts: (pa.Array, pa.ChunkedArray)](texts: AnyTexts) -> AnyTexts:
    """The texts in NFC, with their type and nulls. Texts already in NFC are not copied."""
    if isinstance(texts, pa.ChunkedArray):
        return pa.chunked_array([to_nfc(chunk) for chunk in texts.chunks], texts.type)
    offsets, data = text_buffers(texts)
    found = [_unstable_positions(data, start) for start in range(0, len(data), _BLOCK)]
    if not any(map(len, found)):
        return texts
    starts, ends = _clusters(np.concatenate(found), offsets, data)
    # Even in Yoruba, where most words have one, only some hundreds of clusters differ.
    clusters = spans(data, starts, ends).dictionary_encode()
    given = clusters.dictionary.to_pylist()
    fixed = [unicodedata.normalize("NFC", cluster) for cluster in given]
    if fixed == given:
        return texts
    return spliced(texts, starts, ends, pa.array(fixed).take(clusters.indices))


def _unstable_positions(data: Bytes, start: int) -> Integers:
    """Where, in one block, a character may change under NFC (Unicode Annex 15's quick check)."""
    block = data[start : start + _BLOCK + 2]
    if block.max() < 0xCC:
        return np.empty(0, np.int64)
    if len(block) < _BLOCK + 2:
        block = np.append(block, np.zeros(2, np.uint8))[: _BLOCK + 2]
    positions = _candidates(block[:-2], block[1:-1], block[2:]) + start
    return positions[_are_unstable(_decode(data, positions))] if len(positions) else positions


def _clusters(positions: Integers, offsets: Integers, data: Bytes) -> tuple[Integers, Integers]:
    """Each run of unstable characters, with the one before it. NFC treats each on its own."""
    ends = positions + character_sizes(data[positions])
    opens_text = np.zeros(len(data) + 1, bool)
    opens_text[offsets] = True
    is_first = opens_text[positions] | (positions != np.append(-1, ends[:-1]))
    starts = positions[is_first]
    starts -= ~opens_text[starts]
    for _ in range(3):
        starts -= (data[starts] & 0xC0) == 0x80
    return starts, ends[np.append(is_first[1:], True)]


def _candidates(first: Bytes, second: Bytes, third: Bytes) -> Integers:
    """Where characters from U+0300 start, but for the commonest ranges that NFC never touches."""
    candidate = first >= 0xCC
    sample = np.flatnonzero(candidate[:_SAMPLED])
    sampled = first[sample], second[sample], third[sample]
    for is_in_range in (_is_ethiopic, _is_dotted, _is_arabic, _is_punctuation):
        # Masking a rare range costs more than looking its characters up.
        if np.count_nonzero(is_in_range(*sampled)) > _SAMPLED // 1024:
            candidate &= ~is_in_range(first, second, third)
    return np.flatnonzero(candidate)


def _is_ethiopic(first: Bytes, second: Bytes, third: Bytes) -> Flags:
    """U+1200 to U+137F, but for the three marks."""
    is_no_mark = (second != 0x8D) | (third - np.uint8(0x9D) > 2)
    return (first == 0xE1) & (second - np.uint8(0x88) < 6) & is_no_mark


def _is_dotted(first: Bytes, second: Bytes, _: Bytes) -> Flags:
    """U+1E00 to U+1EFF, as in Igbo."""
    return (first == 0xE1) & (second - np.uint8(0xB8) < 4)


def _is_arabic(first: Bytes, second: Bytes, _: Bytes) -> Flags:
    """The letters from U+0620 to U+064A."""
    return ((first == 0xD8) & (second >= 0xA0)) | ((first == 0xD9) & (second <= 0x8A))


def _is_punctuation(first: Bytes, second: Bytes, third: Bytes) -> Flags:
    """U+2002 to U+203F: curly quotes and dashes are all that most Latin text has here."""
    return (first == 0xE2) & (second == 0x80) & (third > 0x81)


def _decode(data: Bytes, positions: Integers) -> Integers:
    """The code points that start at `positions`."""
    first = data[positions].astype(np.int64)
    extra_bytes = character_sizes(first) - 1
    points = np.where(extra_bytes, first & (0x3F >> extra_bytes), first)
    for step in range(1, extra_bytes.max(initial=0) + 1):
        following = data.take(positions + step, mode="clip") & 0x3F
        points = np.where(extra_bytes >= step, points << 6 | following, points)
    return points


def _are_unstable(points: Integers) -> Flags:
    for point in np.unique(points[_stability[points] == _UNSEEN]).tolist():
        character = chr(point)
        joins_previous = unicodedata.category(character)[0] == "M" or point in _JOINING_LETTERS
        stable = not joins_previous and unicodedata.is_normalized("NFC", character)
        _stability[point] = _STABLE if stable else _UNSTABLE
    return _stability[points] == _UNSTABLE
