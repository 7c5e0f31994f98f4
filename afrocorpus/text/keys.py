"""Comparison keys: equal for two ways of typing one text, and never stored.

A key is the text's words and signs with one space between them, decomposed and without case.
Apostrophes, quotes and dashes have one form each, invisible characters are gone, and the
profile's look-alikes and homophones are folded. Tone marks stay.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import Bytes, Offsets, Texts, string_array, text_buffers
from afrocorpus.text.characters import (
    APOSTROPHE,
    BEYOND_THE_TABLE,
    DIGIT,
    INVISIBLE,
    KIND,
    MARK,
    PUNCTUATION,
    SPACE,
    TABLE_SIZE,
    Characters,
    byte_at,
    characters,
    in_category,
    previous_start,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.hashing import Hashes, hash_spans
from afrocorpus.text.words import sign_is_in_word

_BLOCK = 1 << 17  # Bytes of text keyed at a time, so that the keys are hashed while in cache.
_MAX_MARK_BYTES = 128  # Marks are ordered this far back, which keeps a flood of them linear.
_BLANK, _COLON, _WORD_SPACE, _ETHIOPIC_STOP = map(ord, " :፡።")


def comparison_keys(texts: Texts, profile: Profile, punctuation: bool = True) -> pa.StringArray:
    """The key of each text; a null has the empty key.

    Punctuation counts by default, since `?` alone makes a question in many languages. Without
    it only words and numbers count, unless the text has none.
    """
    blocks = [string_array(ends, keys.copy()) for ends, keys in _keys(texts, profile, punctuation)]
    return pa.concat_arrays([pa.array([], pa.string()), *blocks])


def key_hashes(texts: Texts, profile: Profile, punctuation: bool = True) -> Hashes:
    """`text_hashes` of `comparison_keys`, without holding the keys."""
    blocks = [hash_spans(*block) for block in _keys(texts, profile, punctuation)]
    return np.concatenate([np.empty(0, np.uint64), *blocks])


def _keys(texts: Texts, profile: Profile, punctuation: bool) -> Iterator[tuple[Offsets, Bytes]]:
    """The keys of a block of texts at a time, each block overwriting the last."""
    offsets, data = text_buffers(texts)
    table = characters(profile)
    plain, growth = _plain_bytes_and_growth(profile)
    cuts = np.searchsorted(offsets, np.arange(_BLOCK, len(data), _BLOCK))
    bounds = np.unique(np.concatenate([[0], cuts, [len(texts)]]))
    keys = np.empty(np.diff(offsets[bounds]).max(initial=0) * growth + 8, np.uint8)
    for first, last in pairwise(bounds):
        block = offsets[first : last + 1]
        ends = _write_keys(block, data, table, plain, _combining_classes(), punctuation, keys)
        written = keys[: ends[-1]]
        written.flags.writeable = False
        yield ends, written


@lru_cache(maxsize=256)
def _plain_bytes_and_growth(profile: Profile) -> tuple[Bytes, int]:
    """The key byte of each ASCII letter, digit and space, and the most key bytes a byte gives."""
    classes, starts, folded = characters(profile)
    kinds, sizes = classes[:128] & KIND, np.diff(starts) - 1
    plain = np.zeros(256, np.uint8)
    plain[:128] = np.where((kinds >= DIGIT) & (sizes[:128] == 1), folded[starts[:128]], 0)
    plain[:128][kinds == SPACE] = _BLANK
    return plain, int(max(sizes[:128].max(), sizes.max() // 2 + 1)) + 2


@cache
def _combining_classes() -> Bytes:
    classes = np.zeros(TABLE_SIZE, np.uint8)
    marks = np.flatnonzero(in_category("M"))
    classes[marks] = [unicodedata.combining(chr(point)) for point in marks]
    return classes


@kernel
def _write_keys(
    offsets: Offsets,
    data: Bytes,
    table: Characters,
    plain: Bytes,
    combining: Bytes,
    punctuation: bool,
    keys: Bytes,
) -> Offsets:
    classes, starts, folded = table
    ends = np.empty(len(offsets), np.int64)
    ends[0] = row = 0
    with_signs = punctuation
    while row < len(offsets) - 1:
        start, end = offsets[row], offsets[row + 1]
        position, size, after_sign = start, ends[row], -1
        spaced = True  # Whether the key so far is empty or ends in a space.
        while position < end:
            # Letters and spaces share one path, so that the end of a word is not a branch.
            byte = byte_at(plain, byte_at(data, position))
            if byte:
                keys[np.uint64(size)] = byte
                size += 1 - (spaced & (byte == _BLANK))
                spaced = byte == _BLANK
                position += 1
                continue
            point, following = read_character(data, position)
            kind, source = byte_at(classes, point) & KIND, byte_at(starts, point)
            length = byte_at(starts, point + 1) - source - 1
            if kind >= DIGIT and length == 3 and point != BEYOND_THE_TABLE:  # As in Ethiopic.
                for index in range(3):
                    keys[np.uint64(size + index)] = byte_at(folded, source + index)
                position, size, spaced = following, size + 3, False
                continue
            in_word = kind >= DIGIT or (kind == MARK and not spaced)
            if not in_word:
                if kind == INVISIBLE:
                    position = following
                    continue
                if APOSTROPHE <= kind < MARK:
                    # Most stops and commas have a space after them, and need no closer look.
                    is_last = following == end or byte_at(data, following) == _BLANK
                    if kind == APOSTROPHE or not is_last:
                        in_word = sign_is_in_word(data, start, end, position, classes)
                elif point in (_WORD_SPACE, _COLON) and following < end:
                    second, after_pair = read_character(data, following)
                    if second in (_WORD_SPACE, _COLON):
                        point, following, kind = _ETHIOPIC_STOP, after_pair, PUNCTUATION
            position, origin = following, position
            if not in_word:
                keys[size] = _BLANK
                size += not spaced
                spaced = True
                if kind == SPACE or not with_signs:
                    continue
                size -= kind == MARK and size == after_sign  # As in ≠, decomposed.
            source = byte_at(starts, point)
            length = byte_at(starts, point + 1) - source - 1
            # Most forms are short, and a copy of fixed size is much the faster.
            for index in range(4):
                keys[np.uint64(size + index)] = byte_at(folded, source + index)
            for index in range(4, length):
                keys[np.uint64(size + index)] = byte_at(folded, source + index)
            if point == BEYOND_THE_TABLE:
                length = following - origin
                for index in range(length):
                    keys[size + index] = data[origin + index]
            if kind == MARK:
                _order_marks(keys, ends[row], size, size + length, combining)
            size += length
            spaced = not in_word
            if spaced:
                keys[size] = _BLANK
                size = after_sign = size + 1
        if size == ends[row] and not with_signs:
            with_signs = True
            continue
        ends[row + 1] = size - (spaced and size > ends[row])
        row, with_signs = row + 1, punctuation
    return ends


@kernel
def _order_marks(keys: Bytes, start: int, position: int, end: int, combining: Bytes) -> None:
    """Move the marks from `position` back into Unicode's canonical order, by insertion."""
    while position < end:
        point, following = read_character(keys, position)
        place = position
        while place > max(start, position - _MAX_MARK_BYTES):
            before = previous_start(keys, place)
            if not 0 < combining[point] < combining[read_character(keys, before)[0]]:
                break
            place = before
        for _ in range(following - position if place < position else 0):
            last = keys[following - 1]
            for index in range(following - 1, place, -1):
                keys[index] = keys[index - 1]
            keys[place] = last
        position = following
