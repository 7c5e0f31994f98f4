"""A profile's sentence marks and word lists, as tables that the splitter's kernels read."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import Bytes, Offsets, text_buffers
from afrocorpus.text.characters import (
    INVISIBLE,
    KIND,
    TABLE_SIZE,
    Characters,
    byte_at,
    characters,
    in_category,
    read_character,
)
from afrocorpus.text.compiling import kernel

# The role of a character. HALF_MARK ends a sentence when doubled, and QUOTE may open or close.
SENTENCE_MARK, HALF_MARK, SOFT_LINE_BREAK, LINE_BREAK, OPENER, CLOSER, QUOTE, BULLET = range(1, 9)
_ROLES = {
    HALF_MARK: ":፡",
    SOFT_LINE_BREAK: "\n\r",
    LINE_BREAK: "\v\f\x85\u2028\u2029",
    OPENER: "¿¡",
    QUOTE: "\"'",
    BULLET: "•◦▪●■‣*-–—",
}
# The lists that a word is on. TITLE and FINAL are abbreviations, and the next bit up from each
# says that it is one only with a capital, as Swahili `Bi.` is.
TITLE, CAPITAL_TITLE, FINAL, CAPITAL_FINAL, STOP_WORD, QUOTATIVE = 1, 2, 4, 8, 16, 32


class SentenceRules(NamedTuple):
    table: Characters
    roles: Bytes
    stops_scan: Bytes  # By byte: whether it is the last of a character that may end a sentence.
    word_hashes: NDArray[np.uint64]  # Open addressing, with 0 for a free slot.
    word_lists: Bytes


@cache
def _common_roles() -> Bytes:
    roles = np.zeros(TABLE_SIZE, np.uint8)
    roles[in_category("Ps") | in_category("Pi")] = OPENER
    roles[in_category("Pe") | in_category("Pf")] = CLOSER
    for role, listed in _ROLES.items():
        roles[list(map(ord, listed))] = role
    return roles


@lru_cache(maxsize=64)
def sentence_rules(profile: Profile) -> SentenceRules:
    table = characters(profile)
    roles = _common_roles().copy()
    roles[list(map(ord, profile.sentence_marks))] = SENTENCE_MARK
    stops_scan = np.zeros(256, np.uint8)
    for point in np.flatnonzero((roles > 0) & (roles <= LINE_BREAK)):
        stops_scan[chr(point).encode()[-1]] = True
    listed = [
        *((word, TITLE << word[0].isupper()) for word in profile.abbreviations),
        *((word, FINAL << word[0].isupper()) for word in profile.final_abbreviations),
        *((word, STOP_WORD) for word in profile.stop_words),
        *((word, QUOTATIVE) for word in profile.quotatives),
    ]
    words = pa.array([word.removesuffix(".") for word, _ in listed], pa.string())
    lists = np.array([flag for _, flag in listed], np.uint8)
    word_hashes = np.zeros(4 << len(listed).bit_length(), np.uint64)
    rules = SentenceRules(table, roles, stops_scan, word_hashes, np.zeros_like(word_hashes, "u1"))
    _add_words(*text_buffers(words), lists, rules)
    return rules


@kernel
def _add_words(offsets: Offsets, data: Bytes, lists: Bytes, rules: SentenceRules) -> None:
    for row in range(len(lists)):
        slot, word_hash = find_word(data, offsets[row], offsets[row + 1], rules)
        rules.word_hashes[slot] = word_hash
        rules.word_lists[slot] |= lists[row]


@kernel
def find_word(data: Bytes, start: int, end: int, rules: SentenceRules) -> tuple[int, np.uint64]:
    """The slot of a word in `word_lists`, and the FNV-1a hash of its folded form."""
    classes, starts, folded = rules.table
    word_hash = np.uint64(0xCBF29CE484222325)
    while start < end:
        point, start = read_character(data, start)
        if classes[point] & KIND != INVISIBLE:
            for source in range(byte_at(starts, point), byte_at(starts, point + 1) - 1):
                word_hash = (word_hash ^ np.uint64(folded[source])) * np.uint64(0x100000001B3)
    last = len(rules.word_hashes) - 1
    slot = np.int64(word_hash >> np.uint64(32)) & last
    while rules.word_hashes[slot] != 0 and rules.word_hashes[slot] != word_hash:
        slot = (slot + 1) & last
    return slot, word_hash  # type: ignore[return-value]
