"""Forward-backward over all the ways to cut two documents into links and skipped sentences."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.band import Band
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import float_kernel, inlined

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

LONGEST = 4
SHAPES = np.array(
    [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1), (3, 3)]
)

# What the last step was. A gap is a skip that tends to go on for very long.
LINK, SOURCE_SKIP, TARGET_SKIP, SOURCE_GAP, TARGET_GAP = range(5)
STATES = 5
START = STATES  # The row of the transitions for the first step.

_FLOOR = 1e-120  # No node is quite ruled out, however far behind the best of its row.
_NEGLIGIBLE = 1e-5
_LEAST_POSTERIOR = 0.05


class Posteriors(NamedTuple):
    """The likely links of one pair of documents, in order, each by the node at which it ends."""

    ends: Offsets  # Rows of (row, column, shape).
    probabilities: Floats
    steps: Floats  # The expected number of each transition.
    log_ratio: float  # How much likelier the documents are as translations than as strangers.
    passage: float  # The same for the run of source sentences that makes it highest.


def forward_backward(band: Band, links: Floats, transitions: Floats) -> Posteriors:
    """`links[shape, node]` is the prior times the likelihood ratio of the link that ends there."""
    grid = band.low, band.high, band.starts, SHAPES[: len(links)], links, transitions
    arriving, leaving = np.zeros((2, STATES, band.nodes))
    scales = np.ones(len(band.low))
    log_ratio = _forward(*grid, arriving, leaving, scales)
    most = int(min(len(band.low), band.high[-1]) / _LEAST_POSTERIOR) + 1
    ends, chances = np.empty((most, 3), np.int64), np.empty(most)
    mass, steps = np.zeros((band.nodes, STATES + 1)), np.zeros((STATES + 1, STATES))
    found = _backward(*grid, arriving, leaving, scales, mass, steps, ends, chances)
    so_far = np.log(scales).cumsum()
    passage = (so_far - np.minimum.accumulate(so_far)).max()
    ends, chances = ends[:found][::-1].copy(), chances[:found][::-1].copy()
    return Posteriors(ends, chances, steps, log_ratio, passage)


@inlined
def at(start: int, offset: int) -> int:
    """An index that the compiler knows is not negative, without which no loop vectorises."""
    return np.uint64(start + offset)  # type: ignore[return-value]


@float_kernel
def _forward(
    low: Offsets,
    high: Offsets,
    starts: Offsets,
    shapes: Offsets,
    links: Floats,
    transitions: Floats,
    arriving: Floats,
    leaving: Floats,
    scales: Floats,
) -> float:
    """Sum the paths that arrive at each node in each state, and that leave it for each.

    Each row is divided by its largest node (Rabiner, 1989), so that no logarithm is needed.
    """
    log_ratio = total = 0.0
    for row in range(len(low)):
        zero = starts[row] - low[row]
        for shape in range(len(shapes)):
            top = row - shapes[shape, 0]
            if top >= 0:
                rescale = 1.0
                for between in range(top + 1, row):
                    rescale /= scales[between]
                first = max(low[row], low[top] + shapes[shape, 1])
                origin = starts[top] - low[top] + first - shapes[shape, 1]
                for k in range(min(high[row], high[top] + shapes[shape, 1]) - first):
                    node = at(zero + first, k)
                    arriving[LINK, node] += links[shape, node] * (
                        rescale * leaving[LINK, at(origin, k)]
                    )
        if row > 0:
            origin = starts[row - 1] - low[row - 1] + low[row]
            for k in range(high[row - 1] - low[row]):
                arriving[SOURCE_SKIP, at(starts[row], k)] = leaving[SOURCE_SKIP, at(origin, k)]
                arriving[SOURCE_GAP, at(starts[row], k)] = leaving[SOURCE_GAP, at(origin, k)]
        else:
            arriving[LINK, 0] = 1.0
        largest = skip = gap = 0.0
        for k in range(high[row] - low[row]):
            node = at(starts[row], k)
            arriving[TARGET_SKIP, node], arriving[TARGET_GAP, node] = skip, gap
            linked, skipped = arriving[LINK, node], arriving[SOURCE_SKIP, node]
            gapped, last = arriving[SOURCE_GAP, node], LINK if row + k else START
            for step in range(STATES):
                leaving[step, node] = (
                    linked * transitions[last, step]
                    + skipped * transitions[SOURCE_SKIP, step]
                    + gapped * transitions[SOURCE_GAP, step]
                    + skip * transitions[TARGET_SKIP, step]
                    + gap * transitions[TARGET_GAP, step]
                )
            total = linked + skipped + gapped + skip + gap
            largest = max(largest, total)
            skip, gap = leaving[TARGET_SKIP, node], leaving[TARGET_GAP, node]
        scales[row] = largest
        log_ratio += math.log(largest)
        for step in range(STATES):
            for k in range(high[row] - low[row]):
                node = at(starts[row], k)
                leaving[step, node] = max(leaving[step, node] / largest, _FLOOR)
    return log_ratio + math.log(total / scales[-1])


@float_kernel
def _backward(
    low: Offsets,
    high: Offsets,
    starts: Offsets,
    shapes: Offsets,
    links: Floats,
    transitions: Floats,
    arriving: Floats,
    leaving: Floats,
    scales: Floats,
    mass: Floats,
    steps: Floats,
    ends: Offsets,
    chances: Floats,
) -> int:
    """Let the probability flow back from the last node, passing by the nodes that get none.

    `mass[node, state]` is the chance that the path leaves the node by a step into that state,
    and the last column is their sum.
    """
    found = 0
    mass[-1, STATES] = 1.0
    for row in range(len(low) - 1, -1, -1):
        for column in range(high[row] - 1, low[row] - 1, -1):
            node = starts[row] + column - low[row]
            if mass[node, STATES] < _NEGLIGIBLE:
                continue
            total = 0.0
            for step in range(STATES):
                total += arriving[step, node]
                onward = 0.0
                for state in range(STATES):
                    onward += arriving[state, node] * transitions[state if node else START, step]
                mass[node, step] /= onward
            for state in range(STATES):
                last = state if node else START
                arrived = arriving[state, node] / total if node == len(mass) - 1 else 0.0
                for step in range(STATES):
                    share = mass[node, step] * arriving[state, node] * transitions[last, step]
                    steps[last, step] += share
                    arrived += share
                if arrived < _NEGLIGIBLE / 100 or node == 0:
                    continue
                if state != LINK:
                    origin = node - 1
                    if state in (SOURCE_SKIP, SOURCE_GAP):
                        origin = starts[row - 1] + column - low[row - 1]
                    mass[origin, state] += arrived
                    mass[origin, STATES] += arrived
                    continue
                for shape in range(len(shapes)):
                    if links[shape, node] > 0:
                        top = row - shapes[shape, 0]
                        origin = starts[top] + column - shapes[shape, 1] - low[top]
                        share = links[shape, node] * leaving[LINK, origin]
                        for between in range(top + 1, row):
                            share /= scales[between]
                        share = arrived * min(share / arriving[LINK, node], 1.0)
                        mass[origin, LINK] += share
                        mass[origin, STATES] += share
                        if share >= _LEAST_POSTERIOR and found < len(ends):
                            ends[found, 0], ends[found, 1], ends[found, 2] = row, column, shape
                            chances[found] = min(share, 1.0)
                            found += 1
    return found
