"""Examples cut to a model's context and dealt into batches, with no token lost or repeated."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from afrocorpus.tokenization.examples import Examples

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Windows:
    """Window `i` reads `lengths[i]` tokens from `starts[i]`, and predicts the token after each.

    Its first `unlabelled[i]` predictions are of a prompt, and do not count.
    """

    tokens: NDArray[np.int32]
    example: Indices
    starts: Indices
    lengths: Indices
    unlabelled: Indices
    languages: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    @property
    def labels(self) -> int:
        return self.size - int(self.unlabelled.sum())

    def take(self, chosen: Indices) -> "Windows":
        columns = (self.example, self.starts, self.lengths, self.unlabelled, self.languages)
        taken: list[np.ndarray] = [column[chosen] for column in columns]
        return Windows(self.tokens, *taken)

    def idle(self) -> "Windows":
        """One short window with no label, for a process whose share of a step is empty."""
        first = self.take(np.zeros(1, np.int64))
        lengths = np.minimum(first.lengths, 2)
        return replace(first, lengths=lengths, unlabelled=lengths)


def cut_windows(examples: Examples, context: int) -> Windows:
    """Cut an example longer than `context` into equal parts, and drop those with no label."""
    lengths = examples.lengths.astype(np.int64)
    predictions = lengths - 1
    pieces = -(-predictions // context)
    example, part = np.repeat(np.arange(len(lengths)), pieces), ranges(pieces)
    begin = predictions[example] * part // pieces[example]
    end = predictions[example] * (part + 1) // pieces[example]
    windows = Windows(
        tokens=examples.tokens,
        example=example,
        starts=(np.cumsum(lengths) - lengths)[example] + begin,
        lengths=end - begin,
        unlabelled=np.maximum(examples.given[example] - 1 - begin, 0),
        languages=examples.languages[example],
    )
    return windows.take(np.flatnonzero(windows.unlabelled < windows.lengths))


def batch_count(windows: Windows, batch_tokens: int) -> int:
    return max(1, windows.size // batch_tokens)


def deal(lengths: Indices, count: int) -> Indices:
    """The bounds of `count` runs of about the same total length.

    No run is empty if the mean total is at least the longest length.
    """
    ends = np.cumsum(lengths)
    limits = ends[-1] * np.arange(count + 1) // count
    return np.searchsorted(ends, limits, "right")


def parts(windows: Windows, count: int) -> list[Windows]:
    bounds = deal(windows.lengths, count)
    return [windows.take(np.arange(*pair)) for pair in pairwise(bounds)]


def ranges(lengths: Indices) -> Indices:
    """`range(n)` for each length, end to end."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
