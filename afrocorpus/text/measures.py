"""What a text measures, on the scales of a profile's limits."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import Bytes, Offsets, Texts, text_buffers
from afrocorpus.text.characters import (
    APOSTROPHE,
    CLICK_SIGN,
    DIGIT,
    INVISIBLE,
    KIND,
    LETTER,
    MARK,
    SPACE,
    TABLE_SIZE,
    all_characters,
    byte_at,
    characters,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.keys import comparison_keys
from afrocorpus.text.words import word_counts

Values = NDArray[np.float64]

_IGNORED, _SYMBOL, _DIGIT, _MARK, _FOREIGN, _MARKED, _PLAIN, _BUCKETS = range(8)
# ISO 15924 codes that stand for several of Unicode's scripts.
_UNICODE_SCRIPTS = {
    "Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani", "Aran": "Arab",
}  # fmt: skip


def measure(texts: Texts, profile: Profile) -> dict[str, Values]:
    """Each measure of each text, by name, but for the dearer `stop_word_share`; 0 if empty."""
    counts = _count_buckets(*text_buffers(texts), _buckets(profile)).T
    letters = counts[_FOREIGN] + counts[_MARKED] + counts[_PLAIN]
    visible = letters + counts[_DIGIT] + counts[_SYMBOL]
    return {
        "mean_word_length": _ratio(letters + counts[_DIGIT], word_counts(texts, profile)),
        "symbol_share": _ratio(counts[_SYMBOL], visible),
        "digit_share": _ratio(counts[_DIGIT], visible),
        "foreign_script_share": _ratio(counts[_FOREIGN], letters),
        "mark_share": _ratio(counts[_MARKED] + counts[_MARK], letters),
    }


def stop_word_share(texts: Texts, profile: Profile) -> Values:
    """The share of each text's words that are stop words, whether or not marks are typed."""
    listed = pa.array(profile.stop_words, pa.string())
    keys = comparison_keys(listed, profile, punctuation=False)
    stop_words = pa.concat_arrays([keys, pc.replace_substring_regex(keys, r"\p{Mn}", "")])
    words = pc.ascii_split_whitespace(comparison_keys(texts, profile, punctuation=False))
    hits = pc.is_in(words.values, stop_words).to_numpy(zero_copy_only=False)
    offsets = words.offsets.to_numpy()
    return _ratio(np.diff(np.append(0, np.cumsum(hits))[offsets]), np.diff(offsets))


def _ratio(part: NDArray[np.int64], whole: NDArray[np.int64]) -> Values:
    return part / np.maximum(whole, 1)


def script_class(script: str) -> str:
    """The inside of a `regex` character class for a script; empty if Unicode lacks it."""
    inside = "".join(rf"\p{{sc={name}}}" for name in _UNICODE_SCRIPTS.get(script, script).split())
    try:
        regex.compile(inside)
    except regex.error:
        return ""
    return inside


@lru_cache(maxsize=256)
def _buckets(profile: Profile) -> Bytes:
    classes, starts, folded = characters(profile)
    kinds = classes & KIND
    buckets = np.full(TABLE_SIZE, _SYMBOL, np.uint8)
    buckets[np.isin(kinds, (SPACE, INVISIBLE, APOSTROPHE, CLICK_SIGN))] = _IGNORED
    buckets[kinds == DIGIT], buckets[kinds == MARK] = _DIGIT, _MARK
    buckets[kinds == LETTER] = _PLAIN
    # Marks from U+0300 to U+036F are the two bytes that end a decomposed letter.
    buckets[(kinds == LETTER) & np.isin(folded[starts[1:] - 3], (0xCC, 0xCD))] = _MARKED
    if native := "".join(map(script_class, profile.scripts)):
        foreign = _outside(native).copy()
        foreign[[ord(look_alike) % TABLE_SIZE for look_alike, _ in profile.repairs]] = False
        buckets[(kinds == LETTER) & foreign] = _FOREIGN
    return buckets


@lru_cache(maxsize=16)
def _outside(scripts: str) -> NDArray[np.bool_]:
    outside = np.ones(TABLE_SIZE, bool)
    for run in regex.finditer(rf"[{scripts}\p{{sc=Zyyy}}\p{{sc=Zzzz}}]+", all_characters()[::2]):
        outside[run.start() : run.end()] = False
    return outside


@kernel
def _count_buckets(offsets: Offsets, data: Bytes, buckets: Bytes) -> NDArray[np.int64]:
    counts = np.zeros((len(offsets) - 1, _BUCKETS), np.int64)
    for row in range(len(counts)):
        position = offsets[row]
        while position < offsets[row + 1]:
            point, position = read_character(data, position)
            counts[row, np.uint64(byte_at(buckets, point))] += 1
    return counts
