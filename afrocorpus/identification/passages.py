"""A long text is judged in passages, so that a mixed one can report its shares."""

from typing import NamedTuple

import numpy as np

from afrocorpus.identification.words import Integers, extend_hash
from afrocorpus.text.buffers import Bytes, Offsets
from afrocorpus.text.characters import byte_at
from afrocorpus.text.compiling import inlined, kernel

LONGEST_PASSAGE = 512  # Bytes, like the next three.
_SHORTEST_LINE = 40
_SHORTEST_SENTENCE = 72
_LONGEST_SENTENCE = 320
_ETHIOPIC_STOP = 0xA2  # Its last byte.


class Passages(NamedTuple):
    """Text `t` has passages firsts[t] up to firsts[t + 1], out of `totals[t]` in all."""

    starts: Integers
    ends: Integers
    firsts: Integers
    totals: Integers


def passages_of(offsets: Offsets, data: Bytes, most: int) -> Passages:
    """Up to `most` passages of each text, spread over its length."""
    room, texts = len(offsets) + len(data) // _SHORTEST_LINE, len(offsets) - 1
    found = Passages(*(np.empty(size, np.int64) for size in (room, room, texts + 1, texts)))
    count = _cut(offsets, data, most, found)
    return found._replace(starts=found.starts[:count], ends=found.ends[:count])


@inlined
def _next_cut(data: Bytes, start: int, end: int) -> int:
    """After a line, or else a sentence, or else a word, leaving enough for another passage."""
    limit = start + LONGEST_PASSAGE - _SHORTEST_LINE - 4
    for at in range(start + _SHORTEST_LINE, min(end - _SHORTEST_LINE, limit)):
        byte, before = byte_at(data, at), byte_at(data, at - 1)
        ended = (before == 46) | (before == 63) | (before == 33) | (before == _ETHIOPIC_STOP)
        ended &= (at - start >= _SHORTEST_SENTENCE) & (end - at >= _SHORTEST_SENTENCE)
        if (byte == 10) | (byte <= 32) & (ended | (at - start >= _LONGEST_SENTENCE)):
            return at
    if end - start <= LONGEST_PASSAGE:
        return end
    while byte_at(data, limit) & 0xC0 == 0x80:
        limit -= 1
    return limit


@kernel
def _cut(offsets: Offsets, data: Bytes, most: int, out: Passages) -> int:
    starts, ends, count = out.starts, out.ends, 0
    for text in range(len(offsets) - 1):
        first, at, end = count, offsets[text], offsets[text + 1]
        while at < end:
            starts[count] = at
            ends[count] = at = _next_cut(data, at, end)
            count += 1
        total = count - first
        out.firsts[text], out.totals[text] = first, total
        if total > most:
            for part in range(most):
                # Regular steps would see one language only where two take turns by the line.
                low, high = part * total // most, (part + 1) * total // most
                chosen = first + low + (extend_hash(part, total) >> 40) % (high - low)
                starts[first + part], ends[first + part] = starts[chosen], ends[chosen]
            count = first + most
    out.firsts[-1] = count
    return count
