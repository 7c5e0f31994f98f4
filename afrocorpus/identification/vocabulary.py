"""Counted words: all that the identifier needs to know of a language's text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.identification.letters import MARK_KINDS
from afrocorpus.identification.words import (
    END,
    KEY,
    MARKS,
    START,
    WORD_COLUMNS,
    Integers,
    read_tokens,
)
from afrocorpus.text.buffers import Texts, text_buffers

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Vocabulary:
    """Distinct folded words. `symbols` spells them in turn, with a boundary on each side."""

    keys: Integers
    counts: Floats
    lengths: Integers
    symbols: Integers
    mark_counts: Floats

    @property
    def size(self) -> float:
        """Letters and spaces of running text."""
        return float(self.counts @ (self.lengths + 1))

    @property
    def novelty(self) -> float:
        """The chance that the next word of the same kind of text is new (Good-Turing)."""
        return float((np.sum(self.counts <= 1) + 1) / (self.counts.sum() + 2))

    def where(self, chosen: NDArray[np.bool_], counts: Floats) -> "Vocabulary":
        """The chosen words, with other counts."""
        symbols = self.symbols[np.repeat(chosen, self.lengths + 2)]
        marks = self.mark_counts * counts[chosen].sum() / self.counts.sum()
        return Vocabulary(self.keys[chosen], counts[chosen], self.lengths[chosen], symbols, marks)

    def positions(self) -> tuple[Integers, Integers]:
        """For each symbol, the number of its word and its place there: 0 is the first boundary."""
        spans = self.lengths + 2
        word = np.repeat(np.arange(len(spans)), spans)
        return word, np.arange(len(word)) - (spans.cumsum() - spans)[word]


def count_tokens(texts: Texts) -> tuple[pa.Array, Integers]:
    """The distinct runs of characters between white space, and how often each occurs."""
    tokens = pc.list_flatten(pc.utf8_split_whitespace(texts))
    distinct, counts = pc.value_counts(tokens).flatten()
    return distinct, counts.to_numpy()


def vocabulary_of(tokens: pa.Array, counts: Integers, letters: Integers) -> Vocabulary:
    offsets, data = text_buffers(tokens)
    symbols = np.empty(2 * len(data) + 2, np.int64)
    words = np.empty((len(data) // 2 + len(tokens) + 1, WORD_COLUMNS), np.int64)
    weights = np.repeat(counts, read_tokens(offsets, data, letters, symbols, words)).astype(float)
    words = words[: len(weights)]
    marked = np.flatnonzero(words[:, MARKS])
    mark_counts = weights[marked] @ (words[marked, MARKS, None] >> np.arange(MARK_KINDS) & 1)
    lengths = words[:, END] - words[:, START]
    return _distinct(words[:, KEY], weights, words[:, START] - 1, lengths, symbols, mark_counts)


def merge(parts: Sequence[Vocabulary], weights: Sequence[float]) -> Vocabulary:
    lengths = np.concatenate([part.lengths for part in parts])
    weighted = list(zip(parts, weights, strict=True))
    return _distinct(
        np.concatenate([part.keys for part in parts]),
        np.concatenate([part.counts * weight for part, weight in weighted]),
        np.cumsum(lengths + 2) - lengths - 2,
        lengths,
        np.concatenate([part.symbols for part in parts]),
        np.sum([part.mark_counts * weight for part, weight in weighted], axis=0),
    )


def group(keys: Integers) -> tuple[Integers, Integers]:
    """Each key's group, numbered in order of appearance, and one position for each group."""
    encoded = pa.array(keys).dictionary_encode()
    groups = encoded.indices.to_numpy().astype(np.int64)
    examples = np.empty(len(encoded.dictionary), np.int64)
    examples[groups] = np.arange(len(keys))
    return groups, examples


def _distinct(
    keys: Integers,
    counts: Floats,
    starts: Integers,
    lengths: Integers,
    symbols: Integers,
    mark_counts: Floats,
) -> Vocabulary:
    groups, examples = group(keys)
    spans = lengths[examples] + 2
    positions = np.arange(spans.sum()) + np.repeat(starts[examples] - spans.cumsum() + spans, spans)
    totals = np.bincount(groups, counts).astype(float)
    return Vocabulary(keys[examples], totals, spans - 2, symbols[positions], mark_counts)
