"""Splitting text into sentences. Only white space is lost or changed."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.boundaries import sentence_end
from afrocorpus.text.buffers import Bytes, Offsets, Texts, string_array, text_buffers
from afrocorpus.text.characters import KIND, SPACE, byte_at, previous_start, read_character
from afrocorpus.text.compiling import kernel
from afrocorpus.text.sentence_rules import (
    HALF_MARK,
    LINE_BREAK,
    SentenceRules,
    sentence_rules,
)
from afrocorpus.text.wrapping import unwrap

Ends = NDArray[np.int32]


def split_sentences(texts: Texts, profile: Profile) -> pa.ListArray:
    """The sentences of each text, each on one line; none for a null or blank text.

    A line break ends a sentence unless it only wraps a paragraph.
    """
    rules = sentence_rules(profile)
    offsets, data = unwrap(*text_buffers(texts), rules)
    # Room for the worst case, a sentence a byte, costs nothing until it is written to.
    ends, sentences = np.empty(len(data) + 1, np.int32), np.empty(len(data), np.uint8)
    rows = np.empty(len(offsets), np.int32)
    _split(offsets, data, rules, rows, ends, sentences)
    ends = ends[: rows[-1] + 1]
    return pa.ListArray.from_arrays(rows, string_array(ends, sentences[: ends[-1]]))


@kernel
def _split(
    offsets: Offsets, data: Bytes, rules: SentenceRules, rows: Ends, ends: Ends, sentences: Bytes
) -> None:
    """Copy out the sentences, and note in `rows` their running count at each text."""
    classes, roles, stops_scan = rules.table.classes, rules.roles, rules.stops_scan
    rows[0] = ends[0] = count = 0
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        while start < end:
            point, following = read_character(data, start)
            if classes[point] & KIND == SPACE and roles[point] != HALF_MARK:
                start = following
                continue
            position, complete = start, False
            while not complete:
                while position < end and not byte_at(stops_scan, byte_at(data, position)):
                    position += 1
                if position == end:
                    break
                mark = previous_start(data, position + 1)
                point, position = read_character(data, mark)
                if HALF_MARK < roles[point] <= LINE_BREAK:
                    break
                if 0 < roles[point] <= HALF_MARK:
                    position, complete = sentence_end(data, start, mark, end, rules)
            stop = position
            while True:
                last = previous_start(data, stop)
                point = read_character(data, last)[0]
                if classes[point] & KIND != SPACE or roles[point] == HALF_MARK:
                    break
                stop = last
            size = np.uint64(ends[count])
            for index in range(stop - start):
                sentences[size + np.uint64(index)] = data[np.uint64(start) + np.uint64(index)]
            ends[count + 1] = ends[count] + stop - start
            start, count = position, count + 1
        rows[row + 1] = count
