"""One-against-the-rest linear SVMs with squared hinge loss, for all classes in one pass.

The solver is the dual coordinate descent of Hsieh et al. (2008), as in LIBLINEAR.
"""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.classification.ngrams import Sparse
from afrocorpus.text.compiling import float_kernel

Floats = NDArray[np.float32]

TOLERANCE = 0.1
MOST_PASSES = 100


class Solver:
    """Each `solve` starts from the last one's answer. `labels` below 0 are passed over."""

    def __init__(self, rows: Sparse, labels: np.ndarray, features: int, classes: int) -> None:
        self._rows, self._labels = rows, np.ascontiguousarray(labels)
        self._duals = np.zeros((len(labels), classes), np.float32)
        self.weights = np.zeros((features, classes), np.float32)

    def solve(self, costs: Floats, seed: int) -> None:
        """`costs` are those of an error on each row."""
        random, known = np.random.default_rng(seed), np.flatnonzero(self._labels >= 0)
        state = (self._labels, costs, self._duals, self.weights)
        for _ in range(MOST_PASSES):
            if _descend(*self._rows, random.permutation(known), *state) < TOLERANCE:
                break


@float_kernel
def margins(offsets: np.ndarray, columns: np.ndarray, values: Floats, weights: Floats) -> Floats:
    found = np.zeros((len(offsets) - 1, weights.shape[1]), np.float32)
    for row in range(len(found)):
        for entry in range(offsets[row], offsets[row + 1]):
            column, value = np.uint32(columns[entry]), values[entry]
            for label in range(weights.shape[1]):
                found[row, label] += value * weights[column, label]
    return found


@float_kernel
def _descend(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: Floats,
    order: np.ndarray,
    labels: np.ndarray,
    costs: Floats,
    duals: Floats,
    weights: Floats,
) -> float:
    """One pass. It gives the largest projected gradient that it met."""
    largest = 0.0
    for row in order:
        begin, end = offsets[row], offsets[row + 1]
        scores = margins(offsets[row : row + 2], columns, values, weights)[0]
        softness = 0.5 / costs[row]
        curvature = softness + np.sum(values[begin:end] ** 2)
        for label in range(len(scores)):
            sign, dual = 1.0 if label == labels[row] else -1.0, duals[row, label]
            slope = sign * scores[label] - 1 + softness * dual
            if dual == 0 and slope >= 0:
                continue
            largest = max(largest, abs(slope))
            duals[row, label] = max(dual - slope / curvature, 0.0)
            step = np.float32(sign * (duals[row, label] - dual))
            for entry in range(begin, end):
                weights[np.uint32(columns[entry]), label] += step * values[entry]
    return largest
