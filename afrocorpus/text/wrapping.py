"""Telling a line break that only wraps a paragraph from one that ends a heading or an item."""

import numpy as np

from afrocorpus.text.buffers import Bytes, Offsets
from afrocorpus.text.characters import (
    DIGIT,
    KIND,
    LOWER,
    SPACE,
    UPPER,
    byte_at,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.sentence_rules import (
    BULLET,
    CLOSER,
    HALF_MARK,
    QUOTE,
    SENTENCE_MARK,
    SOFT_LINE_BREAK,
    SentenceRules,
)

# In characters. Longer lines are whole paragraphs, and shorter ones are lists or verse.
_MAX_WIDTH, _MIN_WIDTH = 160, 36
# A line is full if the next word would have taken it past this share of the longest line.
_FULL, _NEARLY_FULL = 0.85, 0.6
_LF, _CR, _BLANK, _HYPHEN, _STOP, _BRACKET = map(ord, "\n\r -.)")
# What `_describe_line` notes of each line.
_START, _END, _WIDTH, _FIRST_WORD, _OPENS_LOWER, _OPENS_UPPER = range(6)
_IS_ITEM, _HAS_MARK, _ENDS_IN_MARK = range(6, 9)


def unwrap(offsets: Offsets, data: Bytes, rules: SentenceRules) -> tuple[Offsets, Bytes]:
    """The texts with one paragraph a line, so that each line break left ends a sentence."""
    breaks = np.count_nonzero(data <= _CR)
    if not breaks:
        return offsets, data
    ends, unwrapped = np.zeros_like(offsets), np.empty(len(data) + len(offsets), np.uint8)
    lines = np.empty((breaks + 1, _ENDS_IN_MARK + 1), np.int64)
    _unwrap(offsets, data, rules.table.classes, rules.roles, lines, ends, unwrapped)
    unwrapped.flags.writeable = False
    return ends, unwrapped[: ends[-1]]


@kernel
def _unwrap(
    offsets: Offsets,
    data: Bytes,
    classes: Bytes,
    roles: Bytes,
    lines: Offsets,
    ends: Offsets,
    unwrapped: Bytes,
) -> None:
    size = ends[0]
    for row in range(len(offsets) - 1):
        position, end, count = offsets[row], offsets[row + 1], 0
        while position < end:
            position = _describe_line(data, position, end, classes, roles, lines[count])
            blank = lines[count, _WIDTH] == 0
            count += not blank
            if count and (blank or position >= end):
                size = _write_block(data, lines[:count], unwrapped, size)
                count = 0
        ends[row + 1] = size


@kernel
def _describe_line(
    data: Bytes, position: int, end: int, classes: Bytes, roles: Bytes, line: Offsets
) -> int:
    """Fill in `line`, leaving out the white space at its ends. Returns where the next starts."""
    for field in range(len(line)):
        line[field] = 0
    width, number, previous_role = 0, True, 0
    while position < end:
        point, following = read_character(data, position)
        kind, role = classes[point] & KIND, roles[point]
        if role == SOFT_LINE_BREAK:
            return following + (point == _CR and following < end and data[following] == _LF)
        if kind != SPACE or role == HALF_MARK:
            if width == 0:
                line[_START] = position
                line[_OPENS_LOWER] = classes[point] & LOWER
                line[_OPENS_UPPER] = classes[point] & UPPER
                line[_IS_ITEM] = role == BULLET
            if line[_FIRST_WORD] == width:
                line[_FIRST_WORD] += 1
                if classes[point] & UPPER:  # As in uRamaphosa.
                    line[_OPENS_LOWER] = 0
                if number and 0 < width < 3 and point in (_STOP, _BRACKET):
                    line[_IS_ITEM] = following == end or data[following] == _BLANK
                number &= kind == DIGIT
            if role != CLOSER and role != QUOTE:
                is_mark = role == SENTENCE_MARK or role == previous_role == HALF_MARK
                line[_ENDS_IN_MARK] = is_mark
                line[_HAS_MARK] |= is_mark
            line[_END], line[_WIDTH] = following, width + 1
        width += width > 0 or line[_WIDTH] > 0
        position, previous_role = following, role
        if width > _MAX_WIDTH:
            while position < end and byte_at(data, position) not in (_LF, _CR):
                position += 1
            line[_END], line[_WIDTH] = position, width
    return position


@kernel
def _write_block(data: Bytes, lines: Offsets, unwrapped: Bytes, size: int) -> int:
    """Copy the lines between two blank ones, joining those that were wrapped."""
    width = marked = cut_short = capitals = 0
    for index in range(len(lines)):
        width = max(width, lines[index, _WIDTH])
        marked |= lines[index, _HAS_MARK]
    for index in range(1, len(lines)):
        full = lines[index - 1, _WIDTH] + 1 + lines[index, _FIRST_WORD] >= _FULL * width
        if full and not lines[index - 1, _ENDS_IN_MARK]:
            cut_short += 1
            capitals += lines[index, _OPENS_UPPER] > 0 and not lines[index - 1, _HAS_MARK]
    prose = marked > 0 and width <= _MAX_WIDTH
    wrapped = prose and width >= _MIN_WIDTH and 2 * cut_short >= len(lines) - 1
    # Lines of like length that each open with a capital are a poem or a picture book.
    wrapped &= cut_short < 3 or capitals < cut_short
    for index in range(len(lines)):
        for position in range(lines[index, _START], lines[index, _END]):
            unwrapped[np.uint64(size)] = byte_at(data, position)
            size += 1
        joined = False
        if index + 1 < len(lines) and not lines[index + 1, _IS_ITEM]:
            reach = lines[index, _WIDTH] + 1 + lines[index + 1, _FIRST_WORD]
            runs_on = lines[index + 1, _OPENS_LOWER] > 0 and not lines[index, _ENDS_IN_MARK]
            joined = wrapped and reach >= _FULL * width
            joined |= prose and runs_on and reach >= _NEARLY_FULL * width
        unwrapped[size] = _BLANK if joined else _LF
        hyphenated = size > 1 and unwrapped[size - 1] == _HYPHEN and unwrapped[size - 2] > _BLANK
        size += not (joined and hyphenated)
    return size
