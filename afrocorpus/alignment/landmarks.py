"""Points that a long alignment must pass: seed and extend, as in BLAST (Altschul et al., 1990)."""

import math

import numpy as np

from afrocorpus.alignment.band import WIDEST, Points, heaviest_chain
from afrocorpus.alignment.bitext import TARGET, Bitext, ranges
from afrocorpus.alignment.lattice import Floats, Singles
from afrocorpus.alignment.lengths import FREEDOM, PEAK
from afrocorpus.alignment.model import Model
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

_SEEDS_A_SENTENCE = 8
_STEPS = 10  # Links followed from a seed, each way.
_LEAST_LOG_ODDS = 4.0
_LOPSIDED = 1.5  # Times as many sentences on one side as on the other.


def with_landmarks(bitext: Bitext, model: Model, known: Points) -> Points:
    """Add landmarks wherever the `known` points are far apart on both sides."""
    if (known[-1] - known[0]).min() <= WIDEST:
        return known
    found = [_landmarks(bitext, model, known[k], known[k + 1]) for k in _stretches(known)]
    return _around_gaps(np.sort(np.concatenate([known, *found]), axis=0))


def _stretches(points: Points) -> Offsets:
    return np.flatnonzero(np.diff(points, axis=0).min(axis=1) > WIDEST)


def _around_gaps(points: Points) -> Points:
    """In a lopsided stretch, the shorter side may translate the start of the longer or its end.

    So the search goes a third of the way in step from each end. Between those it goes straight,
    and crosses a translation that lies anywhere else.
    """
    stretches = _stretches(points)
    starts, stops = points[stretches], points[stretches + 1]
    shorter, longer = np.sort(stops - starts, axis=1).T
    lopsided, third = longer > _LOPSIDED * shorter, shorter[:, None] // 3
    corners = (starts + third)[lopsided], (stops - third)[lopsided]
    return np.sort(np.concatenate([points, *corners]), axis=0)


def _landmarks(bitext: Bitext, model: Model, start: Offsets, stop: Offsets) -> Points:
    points, log_odds = _seeds(bitext, model, start, stop)
    lengths = model.lengths
    _extend(
        points, start, stop, lengths.logs, lengths.spread, lengths.rarity, lengths.shift,
        lengths.variance, log_odds,
    )  # fmt: skip
    likely = log_odds > _LEAST_LOG_ODDS
    return heaviest_chain(points[likely], log_odds[likely])


def _seeds(bitext: Bitext, model: Model, start: Offsets, stop: Offsets) -> tuple[Points, Floats]:
    """Pairs of sentences that have the rarest of the pieces which translate each other."""
    entries = model.lexicons[TARGET].entries
    runs = list(zip(start, stop, strict=True))
    cue_counts, piece_counts = (bitext.piece_counts(bitext.word_counts(*run)) for run in runs)
    seeds = cue_counts[entries.cues] * piece_counts[entries.pieces]
    chosen = np.flatnonzero(seeds)
    chances = entries.chances[chosen] / cue_counts[entries.cues[chosen]]
    order = np.argsort(-chances, kind="stable")
    order = order[seeds[chosen[order]].cumsum() <= _SEEDS_A_SENTENCE * (stop - start).sum()]
    chosen, chances = chosen[order], chances[order]

    places: list[Offsets] = []
    for run, column in zip(runs, (entries.cues, entries.pieces), strict=True):
        wanted = np.zeros(len(cue_counts), np.bool_)
        wanted[column[chosen]] = True
        sentences, found = bitext.occurrences(*run, wanted)
        order = np.argsort(found)
        found, keys = found[order], column[chosen]
        matches, members = ranges(found.searchsorted(keys), found.searchsorted(keys, "right"))
        chosen, chances = chosen[matches], chances[matches]
        places = [*(place[matches] for place in places), sentences[order[members]]]
    cells, cell_of = np.unique(places[0] * stop[1] + places[1], return_inverse=True)
    odds = np.bincount(cell_of, chances, len(cells)).clip(0, 0.5)
    return np.column_stack(np.divmod(cells, stop[1])), np.log(odds)


@kernel
def _extend(
    points: Points,
    start: Offsets,
    stop: Offsets,
    logs: Singles,
    spread: Singles,
    rarity: Singles,
    shift: float,
    variance: float,
    log_odds: Floats,
) -> None:
    """Add the evidence of length on the greedy path of 1-1, 2-1 and 1-2 links from each point."""
    for seed in range(len(points)):
        ratio = 1.0
        for way in range(-1, 2, 2):
            i, j, path = points[seed, 0], points[seed, 1], 1.0
            for _ in range(_STEPS):
                if path < 1e-3 or min(i - start[0], j - start[1]) < -2 * way:
                    break
                if min(stop[0] - i, stop[1] - j) < 2 * way:
                    break
                best, chosen = 0.0, 0
                for shape in range(3):
                    r, c = shape & 1, shape >> 1
                    src, tgt = (i + r + 1, j + c + 1) if way > 0 else (i, j)
                    width = variance * (spread[r, src] + spread[c, tgt])
                    misfit = 1 + (logs[c, tgt] - logs[r, src] - shift) ** 2 / (FREEDOM * width)
                    fit = rarity[r, src] * rarity[c, tgt] * (0.07 if shape else 0.8)
                    fit *= PEAK / (math.sqrt(width) * misfit * misfit * misfit)
                    if fit > best:
                        best, chosen = fit, shape
                path *= best
                i, j = i + way * (1 + (chosen & 1)), j + way * (1 + (chosen >> 1))
            ratio *= path
        log_odds[seed] += math.log(ratio)
