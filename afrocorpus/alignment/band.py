"""The part of the grid of sentences that is searched, which keeps time and memory linear."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

Points = NDArray[np.int64]  # Rows of (source, target) positions, neither of them decreasing.

WIDEST = 40  # How far from the diagonal of a stretch without landmarks the search goes.


@dataclass(frozen=True)
class Band:
    """Node (row, column) stands after `row` source and `column` target sentences.

    Row `r` has the columns from `low[r]` up to but not including `high[r]`, and they are numbered
    from `starts[r]`. Neither `low` nor `high` decreases.
    """

    low: Offsets
    high: Offsets
    starts: Offsets

    @classmethod
    def between(cls, low: Offsets, high: Offsets) -> "Band":
        starts = np.zeros(len(low) + 1, np.int64)
        np.cumsum(high - low, out=starts[1:])
        return cls(low, high, starts)

    @property
    def nodes(self) -> int:
        return int(self.starts[-1])

    def transposed(self) -> "Band":
        columns = np.arange(self.high[-1])
        return Band.between(
            self.high.searchsorted(columns, "right"), self.low.searchsorted(columns, "right")
        )


def band_through(points: Points, margin: int) -> Band:
    """Every path from (0, 0) to the last point that misses no two points in a row, and a margin."""
    rows, columns = points[-1]
    low, high = np.full(rows + 1, columns, np.int64), np.zeros(rows + 1, np.int64)
    _cover(points, margin, low, high)
    return Band.between(low, high)


@kernel
def _cover(chain: Points, margin: int, low: Offsets, high: Offsets) -> None:
    last = len(chain) - 1
    rows, columns = chain[last, 0], chain[last, 1]
    for point in range(last):
        for reach in (1, 2):
            other = min(point + reach, last)
            top, left = chain[point, 0], chain[point, 1]
            bottom, right = chain[other, 0], chain[other, 1]
            if reach == 2 and min(bottom - top, right - left) > WIDEST:
                continue  # Cutting so large a corner would take in all that lies behind it.
            slope = (right - left) / max(bottom - top, 1)
            half_width = WIDEST * max(slope, 1.0)
            for row in range(top, bottom + 1):
                middle = left + (row - top) * slope
                low[row] = min(low[row], max(left, int(middle - half_width)))
                high[row] = max(high[row], min(right, int(middle + half_width)))
    for row in range(rows):
        high[row + 1] = max(high[row + 1], high[row])
        low[rows - row - 1] = min(low[rows - row - 1], low[rows - row])
    for row in range(rows + 1):
        # A wide row is copied to its neighbours, so that a long gap can move up and down too.
        high[row] = min(max(high[row] + margin, high[min(row + margin, rows)]), columns) + 1
        back = rows - row
        low[back] = max(min(low[back] - margin, low[max(back - margin, 0)]), 0)


def heaviest_chain(points: Points, weights: NDArray[np.float64]) -> Points:
    """The heaviest subset of the points in which both positions increase."""
    order = np.lexsort((-points[:, 1], points[:, 0]))
    columns = points[order, 1]
    size = int(columns.max(initial=0)) + 2
    chosen = np.zeros(len(order), np.bool_)
    tree, before = np.full(size, -1, np.int64), np.empty(len(order), np.int64)
    _chain(columns, weights[order], tree, before, chosen)
    return points[order[chosen]]


@kernel
def _chain(
    columns: Offsets,
    totals: NDArray[np.float64],
    tree: Offsets,
    before: Offsets,
    chosen: NDArray[np.bool_],
) -> None:
    """Heaviest increasing subsequence with a Fenwick tree (Jacobson and Vo, 1992)."""
    end = -1
    for point in range(len(columns)):
        best, node = -1, columns[point]
        while node > 0:
            if tree[node] >= 0 and (best < 0 or totals[tree[node]] > totals[best]):
                best = tree[node]
            node -= node & -node
        before[point] = best
        if best >= 0:
            totals[point] += totals[best]
        node = columns[point] + 1
        while node < len(tree):
            if tree[node] < 0 or totals[point] > totals[tree[node]]:
                tree[node] = point
            node += node & -node
        if end < 0 or totals[point] > totals[end]:
            end = point
    while end >= 0:
        chosen[end] = True
        end = before[end]
