"""Long documents cut at points that are already known, so that memory does not grow with them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from afrocorpus.alignment.band import WIDEST, Band, Points, band_through

_SENTENCES = 1000  # Of both sides together.
_MOST_NODES = 700_000
_MARGIN = 2


class Segment(NamedTuple):
    document: int
    points: Points  # Its start, what is known of its path, and its end.

    @property
    def sentences(self) -> int:
        return int((self.points[-1] - self.points[0]).sum())

    def band(self) -> Band:
        return band_through(self.points - self.points[0], _MARGIN)


def cut_segments(document: int, points: Points) -> Iterator[Segment]:
    if (points[-1] - points[0]).sum() <= _SENTENCES:
        yield Segment(document, points)
        return
    steps = np.diff(points, axis=0)
    nodes = steps.max(axis=1) * np.minimum(steps.min(axis=1) + 2 * _MARGIN, 2 * WIDEST)
    parts = [points]
    for stretch in np.flatnonzero(nodes > _MOST_NODES):
        count = nodes[stretch] // _MOST_NODES + 2
        parts.append(np.linspace(points[stretch], points[stretch + 1], count, dtype=np.int64)[1:-1])
    points = np.sort(np.concatenate(parts), axis=0)
    places = (points - points[0]).sum(axis=1) // _SENTENCES
    cuts = np.flatnonzero(np.diff(places[:-1])) + 1
    for first, last in pairwise([0, *cuts, len(points) - 1]):
        yield Segment(document, points[first : last + 1])
