"""The linear classifier: TF-IDF of n-grams under an SVM, with its cost chosen on dev."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.classification.classes import Classes
from afrocorpus.classification.ngrams import BUCKETS, FIRST_OF_WORDS, Sparse, feature_counts
from afrocorpus.classification.svm import Floats, Solver, margins
from afrocorpus.errors import InputError
from afrocorpus.text.compiling import float_kernel

WEIGHTS_FILE = "linear.npz"
COSTS = (0.25, 1.0, 4.0)
MOST_WEIGHTS = 50_000_000
WORD_WEIGHT = 0.5
_SHARPNESS = 2.0 ** np.arange(-1, 4.1, 0.25)


@dataclass(frozen=True)
class LinearClassifier:
    """`weights` has a row for each of `buckets` and one for the bias, and a column a class."""

    classes: Classes
    buckets: np.ndarray
    rarity: Floats
    weights: Floats

    def chances(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each label column, the probability of each text's being of each class."""
        rows = _features(feature_counts(pa.array(texts, pa.string())), self.buckets, self.rarity)
        scores = margins(*rows, self.weights)
        return [_softmax(scores[:, part]) for part in self.classes.slices]

    def save(self, folder: Path) -> None:
        arrays = {"buckets": self.buckets, "rarity": self.rarity, "weights": self.weights}
        np.savez(folder / WEIGHTS_FILE, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, folder: Path, classes: Classes) -> "LinearClassifier":
        try:
            with np.load(folder / WEIGHTS_FILE) as stored:
                found = cls(classes, **stored)
            # The kernels check no bounds.
            shape = (len(found.buckets) + 1, found.classes.slices[-1].stop)
            if found.weights.shape != shape or found.rarity.shape != found.buckets.shape:
                raise ValueError
        except MemoryError:
            raise
        except Exception:  # One changed bit can fail anywhere in zipfile or numpy's parser.
            raise InputError(f"{folder / WEIGHTS_FILE} is missing or damaged.") from None
        return found


def train_linear(train: pa.Table, dev: pa.Table, classes: Classes, seed: int) -> LinearClassifier:
    counts = feature_counts(train["text"])
    uses = np.bincount(counts.columns, minlength=BUCKETS)
    buckets = np.flatnonzero(uses)
    if len(buckets) > (most := MOST_WEIGHTS // classes.slices[-1].stop):
        buckets = np.sort(np.argsort(-uses, kind="stable")[:most])
    rarity = (1 + np.log((1 + len(train)) / (1 + uses[buckets]))).astype(np.float32)
    rows, dev_rows = (_features(c, buckets, rarity) for c in (counts, feature_counts(dev["text"])))
    labels = zip(classes.numbers(train).T, classes.numbers(dev).T, strict=True)
    heads = [
        _head(Solver(rows, own, len(buckets) + 1, len(names)), own, dev_rows, right, seed)
        for names, (own, right) in zip(classes.names.values(), labels, strict=True)
    ]
    return LinearClassifier(classes, buckets.astype(np.int32), rarity, np.hstack(heads))


def _head(solver: Solver, labels: np.ndarray, dev: Sparse, right: np.ndarray, seed: int) -> Floats:
    """The weights under which dev is likeliest, scaled so that their softmax is calibrated.

    A small dev set measures likelihood far more steadily than it does accuracy.
    """
    sizes = np.bincount(labels[labels >= 0])
    # Halfway to giving each class the same weight in all.
    balance = ((sizes.sum() / len(sizes) / np.maximum(sizes, 1)) ** 0.5)[np.maximum(labels, 0)]
    known, best = np.flatnonzero(right >= 0), (-np.inf, solver.weights)
    for cost in COSTS:
        solver.solve((cost * balance).astype(np.float32), seed)
        scores = margins(*dev, solver.weights)[known]
        likelihoods = [
            np.log(_softmax(scale * scores)[np.arange(len(known)), right[known]] + 1e-3).sum()
            for scale in _SHARPNESS
        ]
        if max(likelihoods) > best[0]:
            best = max(likelihoods), solver.weights * np.float32(_SHARPNESS[np.argmax(likelihoods)])
    return best[1]


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def _features(counts: Sparse, buckets: np.ndarray, rarity: Floats) -> Sparse:
    numbers = np.full(BUCKETS, -1, np.int32)
    numbers[buckets] = np.arange(len(buckets))
    first_word = int(np.searchsorted(buckets, FIRST_OF_WORDS))
    return Sparse(*_weighted(*counts, numbers, rarity, first_word))


@float_kernel
def _weighted(
    offsets: np.ndarray,
    buckets: np.ndarray,
    counts: Floats,
    numbers: np.ndarray,
    rarity: Floats,
    first_word: int,
) -> tuple[np.ndarray, np.ndarray, Floats]:
    """Sublinear TF-IDF of the known features, with characters and words each of a fixed length."""
    ends, used = np.zeros_like(offsets), 0
    columns = np.empty(len(buckets) + len(offsets), np.int32)
    values = np.empty(len(columns), np.float32)
    for row in range(len(offsets) - 1):
        squares = np.full(2, 1e-12)
        for entry in range(offsets[row], offsets[row + 1]):
            column = numbers[buckets[entry]]
            if column >= 0:
                value = rarity[column]
                if counts[entry] > 1:
                    value *= np.float32(1 + np.log(counts[entry]))
                columns[used], values[used] = column, value
                squares[int(column >= first_word)] += value * value
                used += 1
        scales = np.array([1.0, WORD_WEIGHT]) / np.sqrt(squares)
        for entry in range(ends[row], used):
            values[entry] *= scales[int(columns[entry] >= first_word)]
        columns[used], values[used] = len(rarity), 1.0
        used += 1
        ends[row + 1] = used
    return ends, columns[:used], values[:used]
