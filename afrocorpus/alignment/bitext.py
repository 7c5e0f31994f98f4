"""All the sentences of two languages, numbered once, with what each signal reads of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.alignment.lattice import Floats
from afrocorpus.alignment.pieces import Pieces, cut_pieces
from afrocorpus.alignment.tokens import Tokens, tokenize
from afrocorpus.corpus.records import flat
from afrocorpus.text.buffers import Offsets, Texts

SOURCE, TARGET = 0, 1


class Spans(NamedTuple):
    """Pairs of runs of sentences: `starts[side, k]` up to `stops[side, k]`."""

    starts: Offsets
    stops: Offsets

    @classmethod
    def of(cls, bounds: tuple[Offsets, Offsets], rows: Offsets) -> "Spans":
        """Run `rows[side, k]` of each side, whose runs lie between its `bounds`."""
        ends = [[bounds[side][rows[side] + end] for side in (SOURCE, TARGET)] for end in (0, 1)]
        return cls(np.array(ends[0], np.int64), np.array(ends[1], np.int64))

    @property
    def size(self) -> int:
        return self.starts.shape[1]

    def take(self, chosen: NDArray[np.bool_] | Offsets | slice) -> "Spans":
        return Spans(self.starts[:, chosen], self.stops[:, chosen])

    def joined(self, other: "Spans") -> "Spans":
        return Spans(np.hstack([self.starts, other.starts]), np.hstack([self.stops, other.stops]))


@dataclass(frozen=True)
class Bitext:
    """The source sentences come first, then the target's, then the two sides of any seed pairs."""

    sentences: pa.ChunkedArray
    sides: tuple[slice, slice]
    seeds: Spans
    tokens: Tokens
    pieces: Pieces
    characters: Offsets  # How many come before each sentence.

    @classmethod
    def of(
        cls, src: Texts, tgt: Texts, seeds: tuple[Texts, Texts] | None = None, workers: int = 1
    ) -> "Bitext":
        parts = [src, tgt, *(seeds or (src[:0], tgt[:0]))]
        bounds = np.cumsum([0, *map(len, parts)])
        chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part])]
        sentences = pa.chunked_array(chunks, pa.string())
        tokens = tokenize(sentences, workers)
        seed_starts = bounds[2:4, None] + np.arange(len(parts[2]))
        return cls(
            sentences,
            (slice(0, bounds[1]), slice(bounds[1], bounds[2])),
            Spans(seed_starts, seed_starts + 1),
            tokens,
            cut_pieces(tokens.vocabulary),
            np.append(0, pc.utf8_length(sentences).to_numpy()).cumsum(dtype=np.int64),
        )

    @cached_property
    def side_words(self) -> Floats:
        """How often each side has each word, seed pairs apart."""
        return np.array([self.word_counts(side.start, side.stop) for side in self.sides])

    @cached_property
    def side_pieces(self) -> Floats:
        return np.array([self.piece_counts(counts) for counts in self.side_words])

    @cached_property
    def frequencies(self) -> Floats:
        """How often each side has each piece, for each of its words."""
        return self.side_pieces / self.side_words.sum(axis=1, keepdims=True).clip(1)

    @cached_property
    def words_a_sentence(self) -> Floats:
        return self.side_words.sum(axis=1) / [side.stop - side.start for side in self.sides]

    def word_counts(self, start: int, stop: int) -> Floats:
        """How often each word of the vocabulary comes in a run of sentences."""
        words = self.tokens.words[self.tokens.offsets[start] : self.tokens.offsets[stop]]
        return np.bincount(words, minlength=len(self.tokens.vocabulary)).astype(np.float64)

    def piece_counts(self, word_counts: Floats) -> Floats:
        pieces = self.pieces
        return sums(pieces.ids, word_counts[pieces.owners], len(pieces.kinds))

    def occurrences(
        self, start: int, stop: int, wanted: NDArray[np.bool_]
    ) -> tuple[Offsets, Offsets]:
        """The sentence and the piece, for each time that a wanted piece comes in the run."""
        owners, ids = self.pieces.select(wanted)
        offsets = offsets_of(owners, len(self.tokens.vocabulary))
        bounds = self.tokens.offsets[start : stop + 1]
        words = self.tokens.words[bounds[0] : bounds[-1]]
        sentences = np.repeat(np.arange(start, stop), np.diff(bounds))
        owners, entries = ranges(offsets[words], offsets[words + 1])
        return sentences[owners], ids[entries].astype(np.int64)


def text_numbers(texts: Texts) -> Offsets:
    """A number for each text, which only its exact repeats share."""
    return np.array(flat(texts).dictionary_encode().indices, np.int64)


def ranges(starts: Offsets, stops: Offsets) -> tuple[Offsets, Offsets]:
    """Every number in each range, after the number of the range that it is in."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - (np.cumsum(sizes) - sizes))[owners]


def offsets_of(owners: NDArray[np.integer], count: int) -> Offsets:
    """Where each of `count` owners' items begin, once the items are in order of owner."""
    return np.append(0, np.bincount(owners, minlength=count).cumsum())


def sums(
    owners: NDArray[np.integer], weights: NDArray[np.integer | np.floating], count: int
) -> Floats:
    """The total weight of each of `count` owners."""
    return np.bincount(owners, weights, count).astype(np.float64, copy=False)
