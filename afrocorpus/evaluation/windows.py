"""Examples cut to a model's context and dealt into batches, with no token lost or repeated."""

from dataclasses import dataclass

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

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    def take(self, chosen: Indices) -> "Windows":
        columns = (self.example, self.starts, self.lengths, self.unlabelled)
        return Windows(self.tokens, *(column[chosen] for column in columns))


def cut_windows(examples: Examples, context: int) -> Windows:
    """Cut an example longer than `context` into equal parts, and drop those with no label."""
    lengths = examples.lengths.astype(np.int64)
    predictions = lengths - 1
    parts = -(-predictions // context)
    example, part = np.repeat(np.arange(len(lengths)), parts), ranges(parts)
    begin = predictions[example] * part // parts[example]
    end = predictions[example] * (part + 1) // parts[example]
    windows = Windows(
        tokens=examples.tokens,
        example=example,
        starts=(np.cumsum(lengths) - lengths)[example] + begin,
        lengths=end - begin,
        unlabelled=np.maximum(examples.given[example] - 1 - begin, 0),
    )
    return windows.take(np.flatnonzero(windows.unlabelled < windows.lengths))


def batch_count(windows: Windows, batch_tokens: int) -> int:
    return max(1, windows.size // batch_tokens)


def deal(windows: Windows, order: Indices, batch_tokens: int) -> list[Indices]:
    """Split `order` into runs of about `batch_tokens`, which is at least the longest window."""
    count = batch_count(windows, batch_tokens)
    limits = windows.size * np.arange(1, count) // count
    return np.split(order, np.searchsorted(np.cumsum(windows.lengths[order]), limits, "right"))


def ranges(lengths: Indices) -> Indices:
    """`range(n)` for each length, end to end."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
