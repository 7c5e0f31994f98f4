"""Texts as rows of word hashes, which shingles and overlaps are made of."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.corpus.records import by_language
from afrocorpus.languages import UNDETERMINED, Profile, Profiles
from afrocorpus.text.buffers import Bytes, Offsets, Texts, text_buffers
from afrocorpus.text.compiling import inlined, kernel
from afrocorpus.text.keys import comparison_keys
from afrocorpus.text.look_alikes import known_look_alikes

WordHashes = NDArray[np.uint32]


class Words(NamedTuple):
    """Text `i` is `hashes[offsets[i]:offsets[i + 1]]`."""

    offsets: Offsets
    hashes: WordHashes

    @classmethod
    def of(cls, keys: pa.Array) -> "Words":
        return cls(*_hash_words(*text_buffers(keys)))

    def salted(self, salts: NDArray[np.uint64]) -> "Words":
        """Texts whose salts differ then share no word."""
        each_word = np.repeat(salts.astype(np.uint32), np.diff(self.offsets))
        return Words(self.offsets, self.hashes ^ each_word)


def word_keys(records: pa.Table, column: str, profiles: Profiles) -> pa.Array:
    """Each text's words and numbers, folded by its own language's profile."""
    return by_language(
        records,
        column,
        lambda texts, lang: comparison_keys(texts, profiles.get(lang), punctuation=False),
    )


def leak_keys(texts: Texts) -> pa.Array:
    """Keys that ignore the stated language: a test file often states none, and must still match."""
    return comparison_keys(texts, _any_language(), punctuation=False)


@cache
def _any_language() -> Profile:
    bundled = Profiles()
    folds = bundled.get("amh").key_folds
    return replace(bundled.get(UNDETERMINED), key_folds=folds, repairs=known_look_alikes())


@kernel
def _hash_words(offsets: Offsets, data: Bytes) -> tuple[Offsets, WordHashes]:
    """FNV-1a of what lies between spaces, with no branch for the processor to mispredict."""
    ends = np.zeros(len(offsets), np.int64)
    hashes = np.empty(len(data) // 2 + len(offsets), np.uint32)
    count = np.uint64(0)
    for row in range(len(offsets) - 1):
        state = np.uint64(0)
        for position in range(offsets[row], offsets[row + 1]):
            byte = np.uint64(data[np.uint64(position)])
            hashes[count] = state ^ state >> np.uint64(32)
            is_space = np.uint64(byte == 32)
            count += is_space
            state = (state ^ byte) * (np.uint64(0x9E3779B97F4A7C15) & is_space - np.uint64(1))
        hashes[count] = state ^ state >> np.uint64(32)
        count += np.uint64(offsets[row + 1] > offsets[row])
        ends[row + 1] = count
    return ends, hashes[: ends[-1]]


@inlined
def run_hash(words: WordHashes, start: int, length: int) -> np.uint64:
    """The hash of `length` words from `start`. It is never 0, which marks an empty slot."""
    state = np.uint64(length)
    for position in range(start, start + length):
        state = (state + np.uint64(words[np.uint64(position)])) * np.uint64(0x9E3779B97F4A7C15)
    return (state ^ state >> np.uint64(32)) | np.uint64(1 << 63)
