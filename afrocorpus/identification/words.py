"""UTF-8 to folded words and their hashes, the same for training and for scoring."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.identification.letters import (
    APOSTROPHE,
    CAPITAL,
    MARK_SHIFT,
    SYMBOL,
    WHOLE_WORD,
)
from afrocorpus.text.buffers import Bytes, Offsets
from afrocorpus.text.characters import read_character
from afrocorpus.text.compiling import bare_kernel, inlined, kernel

Integers = NDArray[np.int64]

BOUNDARY = 32
LONGEST_WORD = 32
# The columns of a table of words. A word's symbols are symbols[START:END], and the boundary
# symbol stands at START - 1 and at END. A word that seems to be a name is marked as SKIPPED.
START, END, KEY, MARKS, SKIPPED = range(5)
WORD_COLUMNS = 5

_MULTIPLIER = -0x61C8864680B583EB


@inlined
def extend_hash(key: int, symbol: int) -> int:
    """The hash of a run of symbols with one more at its end. It takes arrays too."""
    return (key + symbol) * _MULTIPLIER


@inlined
def _is_in_address(data: Bytes, code: int, at: int, end: int) -> bool:
    """Whether the separator `code`, just before `at`, belongs to a URL, an email or a handle."""
    if at + 1 >= end:
        return False
    if code == 46:  # A full stop with two small letters after it.
        return 97 <= data[at] <= 122 and 97 <= data[at + 1] <= 122
    return code == 64 or (code == 58 and data[at] == 47 and data[at + 1] == 47)


@bare_kernel
def read_words(
    data: Bytes, at: int, end: int, letters: Integers, symbols: Integers, words: Integers
) -> int:
    """Fill `symbols` and `words` from data[at:end], leaving out addresses; return the count.

    Both need room for two entries a byte, and two more.
    """
    count = token_start = 0
    symbols[0] = BOUNDARY
    size = start = 1
    key = seen = 0
    while at <= end:
        code, at = read_character(data, at) if at < end else (0, at + 1)
        entry = letters[np.uint64(code)]
        symbol = entry & SYMBOL
        if entry == APOSTROPHE and size > start and at < end:
            following = letters[read_character(data, at)[0]]
            if following == APOSTROPHE:
                continue
            symbol = 39 if following & SYMBOL else 0
        if symbol:
            symbols[np.uint64(size)] = symbol
            size += 1
            key = extend_hash(key, symbol)
            seen |= entry
            if size - start < LONGEST_WORD and not entry & WHOLE_WORD:
                continue
        elif entry >> MARK_SHIFT:
            seen |= entry
            continue
        if size > start:
            words[count, START], words[count, END] = start, size
            words[count, KEY] = extend_hash(key ^ key >> 32, BOUNDARY)
            words[count, MARKS] = seen >> MARK_SHIFT
            words[count, SKIPPED] = count > 0 and seen & CAPITAL != 0
            count += 1
            symbols[np.uint64(size)] = BOUNDARY
            size = start = size + 1
        key = seen = 0
        if code <= 32 or code >= 128:
            token_start = count
        elif _is_in_address(data, code, at, end):
            if token_start < count:
                count = token_start
                size = start = words[count, START]
            while at < end and 32 < data[at] < 127:
                at += 1
    return count


@kernel
def read_tokens(
    offsets: Offsets, data: Bytes, letters: Integers, symbols: Integers, words: Integers
) -> Integers:
    """`read_words` for many texts into one pair of tables; returns each text's number of words."""
    counts = np.empty(len(offsets) - 1, np.int64)
    count = size = 0
    for text in range(len(counts)):
        found = read_words(
            data, offsets[text], offsets[text + 1], letters, symbols[size:], words[count:]
        )
        for word in range(count, count + found):
            words[word, START] += size
            words[word, END] += size
        counts[text] = found
        count += found
        size = words[count - 1, END] if count else 0
    return counts
