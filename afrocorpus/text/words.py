"""Words: runs of letters, their marks and digits, with the apostrophes that belong to them.

`ng'ombe`, `lo''o`, `ọkọ́`, `ǃGãi` and `2.5` are one word each. A hyphen and `፡` separate words.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import Bytes, Offsets, Texts, string_array, text_buffers
from afrocorpus.text.characters import (
    APOSTROPHE,
    CLICK_SIGN,
    DECIMAL_SIGN,
    DIGIT,
    INVISIBLE,
    KIND,
    LETTER,
    MARK,
    SPACE,
    TAKES_APOSTROPHE_AFTER,
    TAKES_APOSTROPHE_BEFORE,
    byte_at,
    characters,
    previous_start,
    read_character,
)
from afrocorpus.text.compiling import kernel


def word_counts(texts: Texts, profile: Profile) -> NDArray[np.int64]:
    """The number of words in each text; 0 for a null."""
    offsets, data = text_buffers(texts)
    no_words = np.empty(0, np.int64), np.empty(0, np.uint8)
    return np.diff(_find_words(offsets, data, characters(profile).classes, *no_words))


def split_words(texts: Texts, profile: Profile) -> pa.ListArray:
    """The words of each text, as written but for invisible characters; none for a null."""
    offsets, data = text_buffers(texts)
    word_offsets = np.empty(len(data) // 2 + len(offsets) + 1, np.int64)
    words = np.empty(len(data), np.uint8)
    rows = _find_words(offsets, data, characters(profile).classes, word_offsets, words)
    word_offsets = word_offsets[: rows[-1] + 1]
    values = string_array(word_offsets, words[: word_offsets[-1]])
    return pa.ListArray.from_arrays(rows.astype(np.int32), values)


@kernel
def sign_is_in_word(data: Bytes, start: int, end: int, position: int, classes: Bytes) -> bool:
    """Whether the apostrophe, decimal sign or click sign at `position` is part of a word."""
    point, right = read_character(data, position)
    kind = classes[point] & KIND
    # Signs may be doubled, as in lo''o and //Hui.
    repeats = 0 if kind == DECIMAL_SIGN else 2
    before = after = SPACE
    while right < end:
        point, right = read_character(data, right)
        after = byte_at(classes, point)
        if after & KIND == kind and repeats:
            repeats -= 1
        elif after & KIND != INVISIBLE and after & KIND != MARK:
            break
    if kind == CLICK_SIGN:
        return after & KIND == LETTER
    left = position
    while left > start:
        left = previous_start(data, left)
        before = byte_at(classes, read_character(data, left)[0])
        if before & KIND == kind and repeats:
            repeats -= 1
        elif before & KIND != INVISIBLE and before & KIND != MARK:
            break
    if kind == DECIMAL_SIGN:
        return before & KIND == DIGIT and after & KIND == DIGIT
    if before & KIND >= DIGIT and after & KIND >= DIGIT:
        return True
    return bool(after & TAKES_APOSTROPHE_BEFORE or before & TAKES_APOSTROPHE_AFTER)


@kernel
def _find_words(
    offsets: Offsets, data: Bytes, classes: Bytes, word_offsets: Offsets, words: Bytes
) -> Offsets:
    """The running count of words at each text. The words are copied out if there is room."""
    rows = np.empty(len(offsets), np.int64)
    copying = len(word_offsets) > 0
    rows[0] = count = size = 0
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        position, was_in_word = start, False
        while position < end:
            point, following = read_character(data, position)
            kind = byte_at(classes, point) & KIND
            in_word = kind >= DIGIT
            if (1 << kind) & (1 << INVISIBLE | 7 << APOSTROPHE | 1 << MARK):
                if kind == INVISIBLE:
                    position = following
                    continue
                if kind == MARK:
                    in_word = was_in_word
                else:
                    in_word = sign_is_in_word(data, start, end, position, classes)
            if copying and in_word:
                if not was_in_word:
                    word_offsets[count] = size
                for source in range(position, following):
                    words[np.uint64(size)] = byte_at(data, source)
                    size += 1
            count += in_word > was_in_word
            position, was_in_word = following, in_word
        rows[row + 1] = count
    if copying:
        word_offsets[count] = size
    return rows
