"""One-against-the-rest linear SVMs with squared hinge loss, for all classes in one pass.

The solver is the dual coordinate descent of Hsieh et al. (2008), as in LIBLINEAR.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from afrocorpus.classification.ngrams import Sparse
from afrocorpus.text.compiling import float_kernel

Floats = NDArray[np.float32]

TOLERANCE = 0.1
MOST_PASSES = 100
LANES = 8


class Solver:
    """Each `solve` starts from the last one's answer. `labels` below 0 are passed over."""

    def __init__(self, rows: Sparse, labels: np.ndarray, features: int, classes: int) -> None:
        self._rows, self._labels = rows, np.ascontiguousarray(labels)
        self._duals = np.zeros((len(labels), classes), np.float32)
        # A vector reaches past its feature's last class, where it adds zero.
        self._padded = np.zeros(features * classes + LANES, np.float32)
        self.weights = self._padded[:-LANES].reshape(features, classes)

    def solve(self, costs: Floats, seed: int) -> None:
        """`costs` are those of an error on each row."""
        random, known = np.random.default_rng(seed), np.flatnonzero(self._labels >= 0)
        state = (self._labels, costs, self._duals, self._padded)
        rows, visits = known, 0
        while visits < MOST_PASSES * len(known):
            order = random.permutation(rows)
            unsettled = order[_descend(*self._rows, order, *state) >= TOLERANCE]
            if len(rows) == len(known) and not len(unsettled):
                return
            # A few rows, such as near copies with different labels, need most of the passes.
            rows = unsettled if len(unsettled) else known
            visits += max(len(order), len(known) // 100)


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
) -> Floats:
    """One pass. It gives each row's largest projected gradient."""
    largest, classes = np.zeros(len(order), np.float32), duals.shape[1]
    scores, steps = np.zeros(classes + LANES, np.float32), np.zeros(classes + LANES, np.float32)
    for place, row in enumerate(order):
        begin, end = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        softness = 0.5 / costs[row]
        scores[:], curvature = 0, softness
        for entry in range(begin, end):
            curvature += values[entry] ** 2
            for label in range(0, classes, LANES):
                _add_scaled(scores, label, weights, columns[entry] * classes + label, values[entry])
        for label in range(classes):
            sign, dual = 1.0 if label == labels[row] else -1.0, duals[row, label]
            slope = sign * scores[label] - 1 + softness * dual
            if dual != 0 or slope < 0:
                largest[place] = max(largest[place], abs(slope))
                duals[row, label] = max(dual - slope / curvature, 0.0)
            steps[label] = sign * (duals[row, label] - dual)
        for label in range(0, classes, LANES):
            if steps[label : label + LANES].any():
                for entry in range(begin, end):
                    at = columns[entry] * classes + label
                    _add_scaled(weights, at, steps, label, values[entry])
    return largest


@intrinsic
def _add_scaled(_: Any, target: Any, to: Any, source: Any, start: Any, factor: Any) -> Any:
    """`target[to:][:LANES] += factor * source[start:][:LANES]` in float32, with no bounds check.

    It is one vector instruction. LLVM leaves a loop over a handful of classes scalar.
    """
    floats = types.float32[::1]
    signature = types.void(floats, types.intp, floats, types.intp, types.float32)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def place(array: Any, index: Any) -> Any:
            data = context.make_array(floats)(context, builder, array).data
            return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())

        sums, terms = place(*arguments[:2]), place(*arguments[2:4])
        factors = vector(ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        scaled = builder.fmul(factors, builder.load(terms, align=4))
        builder.store(builder.fadd(builder.load(sums, align=4), scaled), sums, align=4)

    return signature, emit
