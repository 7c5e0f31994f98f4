"""Near duplicates: MinHash bands (Broder 1997) propose, and exact Jaccard similarity decides."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from afrocorpus.corpus.ids import scrambled
from afrocorpus.duplicates.tables import NOBODY, Rows, earlier_equal, root, slot_of, table_size
from afrocorpus.duplicates.words import WordHashes, Words, run_hash
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

SHINGLE = 5
# Below this many words one word can be the whole point, so only equal words are a duplicate.
SHORT = 30
_PERMUTATIONS = 96
_RECALL_AT_THRESHOLD = 0.99
# Pages of one template fill a bucket without being duplicates. This keeps the work linear.
_MOST_TRIES_A_BAND = 12
# Pages of a mapped file count as memory, so a large one is mapped anew after so many comparisons.
_MOST_MAPPED_BYTES = 512 << 20
_COMPARISONS_A_MAPPING = 1024
_MULTIPLIERS = (scrambled(np.arange(1, _PERMUTATIONS + 1, dtype=np.uint64)) | 1).astype(np.uint32)

Bands = NDArray[np.uint32]


@dataclass(frozen=True)
class Sketch:
    """The records of one batch that are long enough to have near duplicates."""

    sides: int
    rows: Rows
    lengths: NDArray[np.int64]  # in words, for each side of each record
    words: WordHashes
    bands: Bands


def sketch(sides: list[Words], threshold: float) -> Sketch:
    lengths = np.stack([np.diff(side.offsets) for side in sides], axis=1)
    rows = np.flatnonzero(lengths.max(axis=1, initial=0) >= SHORT)
    bases = np.cumsum([0, *(len(side.hashes) for side in sides[:-1])])
    starts = np.stack([side.offsets[:-1] for side in sides], axis=1)[rows] + bases
    hashes = sides[0].hashes if len(sides) == 1 else np.concatenate([s.hashes for s in sides])
    # A kernel that calls `sum` makes numba import SciPy as it loads, a fifth of a second.
    words = np.empty(lengths[rows].sum(), np.uint32)
    bands = _sketch(hashes, starts, lengths[rows], _MULTIPLIERS, _band_size(threshold), words)
    return Sketch(len(sides), rows, lengths[rows].ravel(), words, bands)


def _band_size(threshold: float) -> int:
    def recall(size: int) -> float:
        return 1 - (1 - threshold**size) ** (_PERMUTATIONS // size)

    return max((size for size in range(1, 17) if recall(size) >= _RECALL_AT_THRESHOLD), default=1)


@kernel
def _sketch(
    hashes: WordHashes,
    starts: Rows,
    lengths: Rows,
    multipliers: Bands,
    band_size: int,
    words: WordHashes,
) -> Bands:
    bands = np.empty((_PERMUTATIONS // band_size, len(starts)), np.uint32)
    shingles = np.empty(len(words), np.uint32)
    least = np.empty(_PERMUTATIONS, np.uint32)
    end = 0
    for record in range(len(starts)):
        count = 0
        for side in range(starts.shape[1]):
            start, length = starts[record, side], lengths[record, side]
            for at in range(length):
                words[np.uint64(end + at)] = hashes[np.uint64(start + at)]
            for at in range(length - SHINGLE + 1):
                shingles[np.uint64(count + at)] = run_hash(hashes, start + at, SHINGLE)
            end, count = end + length, count + max(length - SHINGLE + 1, 0)
        # Four at a time, since a text is so short that starting each loop costs as much as it.
        for index in range(0, _PERMUTATIONS, 4):
            first = second = third = fourth = np.uint32(0xFFFFFFFF)
            for at in range(count):
                shingle = shingles[np.uint64(at)]
                first = min(first, np.uint32(shingle * multipliers[index]))
                second = min(second, np.uint32(shingle * multipliers[index + 1]))
                third = min(third, np.uint32(shingle * multipliers[index + 2]))
                fourth = min(fourth, np.uint32(shingle * multipliers[index + 3]))
            least[index], least[index + 1] = first, second
            least[index + 2], least[index + 3] = third, fourth
        for band in range(len(bands)):
            bands[band, record] = run_hash(least, band * band_size, band_size)
    return bands


class NearDuplicates:
    """Collects sketches. The words go to a file, so memory holds only the bands."""

    def __init__(self, path: Path, threshold: float, sides: int) -> None:
        self._path, self._threshold, self._sides = path, threshold, sides
        self._rows: list[Rows] = []
        self._lengths: list[NDArray[np.int64]] = []
        self._bands: list[Bands] = []
        path.touch()

    def add(self, found: Sketch, first_row: int) -> None:
        self._rows.append(found.rows + first_row)
        self._lengths.append(found.lengths)
        self._bands.append(found.bands)
        with self._path.open("ab") as file:
            file.write(found.words.data)

    def matches(
        self, places: Rows, chained: bool = False
    ) -> tuple[Rows, Rows, NDArray[np.float32]]:
        """Rows, the row that each repeats, and their similarity.

        Rows are taken in the order of their `places`; NOBODY leaves one out. A row is compared
        only with survivors, so that if A is like B and B like C, but A unlike C, C stays. With
        `chained` all three are matched to the first.
        """
        rows = np.concatenate(self._rows)
        order = np.flatnonzero(places[rows] != NOBODY)
        order = order[np.argsort(places[rows[order]], kind="stable")]
        if not len(order):
            return order, order, np.empty(0, np.float32)
        earlier = np.empty((len(order), len(self._bands[0])), np.int32)
        for band in range(earlier.shape[1]):
            keys = np.concatenate([bands[band] for bands in self._bands])[order]
            earlier[:, band] = earlier_equal(keys.astype(np.uint64), True)
        offsets = np.cumsum(np.concatenate([[0], *self._lengths]))
        repeated, similarity = self._compared(offsets, order * self._sides, earlier, chained)
        found = np.flatnonzero(repeated != np.arange(len(order)))
        return rows[order[found]], rows[order[repeated[found]]], similarity[found]

    def _compared(
        self, offsets: Offsets, texts: Rows, earlier: NDArray[np.int32], chained: bool
    ) -> tuple[Rows, NDArray[np.float32]]:
        repeated, similarities = np.arange(len(texts)), np.zeros(len(texts), np.float32)
        state = repeated, similarities, np.full(len(texts), NOBODY)
        is_large = self._path.stat().st_size > _MOST_MAPPED_BYTES
        most, done = _COMPARISONS_A_MAPPING if is_large else np.iinfo(np.int64).max, 0
        rules = self._sides, self._threshold, chained
        while done < len(texts):
            words = np.asarray(np.memmap(self._path, np.uint32, "r"))
            done = _verified(words, offsets, texts, earlier, rules, state, done, most)
        return repeated, similarities


@kernel
def _verified(
    words: WordHashes,
    offsets: Offsets,
    texts: Rows,
    earlier: NDArray[np.int32],
    rules: tuple[int, float, bool],
    state: tuple[Rows, NDArray[np.float32], Rows],
    first: int,
    comparisons_left: int,
) -> int:
    """Judge the records from `first` on, and give the first one that is still to do."""
    sides, threshold, chained = rules
    repeated, similarities, last_tried_by = state
    for record in range(first, len(texts)):
        if comparisons_left <= 0:
            return record
        for band in range(earlier.shape[1]):
            other = earlier[record, band]
            # Dropped records are unlinked as they are met, so a bucket holds only survivors.
            if other != NOBODY and not chained and repeated[other] != other:
                other = earlier[record, band] = earlier[other, band]
            for _ in range(_MOST_TRIES_A_BAND):
                if other == NOBODY or not (chained or repeated[record] == record):
                    break
                ours, theirs = root(repeated, record), root(repeated, other)
                if last_tried_by[other] != record and ours != theirs:
                    last_tried_by[other], similarity = record, 1.0
                    comparisons_left -= 1
                    for side in range(sides):
                        one, two = texts[record] + side, texts[other] + side
                        similarity = min(similarity, _jaccard(words, offsets, one, two))
                    if similarity >= threshold:
                        repeated[max(ours, theirs)] = min(ours, theirs)
                        similarities[record] = similarity
                other = earlier[other, band]
    for record in range(len(texts)):
        repeated[record] = repeated[repeated[record]]
    return len(texts)


@kernel
def _jaccard(words: WordHashes, offsets: Offsets, one: int, two: int) -> float:
    first, second = offsets[one + 1] - offsets[one], offsets[two + 1] - offsets[two]
    if min(first, second) < SHORT:
        same = run_hash(words, offsets[one], first) == run_hash(words, offsets[two], second)
        return 1.0 if same else 0.0
    shingles = np.zeros(table_size(2 * (first + second)), np.uint64)
    seen_in = np.zeros(len(shingles), np.uint8)
    shared = distinct = 0
    for text, flag in ((one, 1), (two, 2)):
        for start in range(offsets[text], offsets[text + 1] - SHINGLE + 1):
            shingle = run_hash(words, start, SHINGLE)
            slot = slot_of(shingles, shingle)
            shingles[slot] = shingle
            distinct += seen_in[slot] == 0
            shared += seen_in[slot] == 3 - flag
            seen_in[slot] |= flag
    return shared / distinct
