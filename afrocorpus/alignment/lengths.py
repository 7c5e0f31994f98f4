"""Long sentences translate into long ones (Gale and Church, 1993), here on a log scale."""

import math
from dataclasses import dataclass, replace

import numpy as np

from afrocorpus.alignment.bitext import SOURCE, TARGET, Bitext, Spans
from afrocorpus.alignment.lattice import LONGEST, Floats, Singles
from afrocorpus.text.buffers import Offsets, text_buffers

FREEDOM = 5  # Of Student's t, whose tails forgive a free translation. Its density falls as a cube.
PEAK = math.gamma(3) / math.gamma(FREEDOM / 2) / math.sqrt(FREEDOM * math.pi)

_USUAL_VARIANCE = 0.015
_LANGUAGES_VARIANCE = 0.005  # Of the log ratio of romanised lengths, between languages.
_WORTH_OF_GUESS = 6  # In links.
_SHORT = 20  # A sentence of this many characters varies twice as much as a long one.
_STEP = 0.05
_BINS = np.arange(-4, 6, _STEP)


@dataclass(frozen=True)
class Lengths:
    """`[k, i]` of each array is for the `k + 1` sentences that end before sentence `i`.

    The target's log length is the source's plus `shift`, with `variance` times their two spreads.
    """

    logs: Singles
    spread: Singles
    rarity: Singles  # One over the root of that length's density, among the spans of its side.
    shift: float
    variance: float

    @classmethod
    def guess(cls, bitext: Bitext, documents: Spans) -> "Lengths":
        characters = bitext.characters[: bitext.sides[TARGET].stop + 1]
        starts = np.maximum(np.arange(len(characters)) - np.arange(1, LONGEST + 1)[:, None], 0)
        sizes = (characters - characters[starts]).astype(np.float32)
        sides = [slice(side.start + 1, side.stop + 1) for side in bitext.sides]
        means = [max(float(sizes[0, side].mean()), 1.0) for side in sides]
        for side, mean in zip(sides, means, strict=True):
            sizes[:, side] /= mean
        logs, rarity = np.log(sizes + 0.05), np.ones_like(sizes)
        for side in sides:
            for size in range(LONGEST):
                rarity[size, side] = _density(logs[size, side], size + 1) ** -0.5
        spread = (1 + _SHORT / (sizes * math.sqrt(means[0] * means[1]) + 5)) / 2

        # One side's being a little longer may mean that its sentences are cut more finely, so the
        # means are in doubt. If it is much longer, the other side is only a part.
        totals = np.maximum(characters[documents.stops] - characters[documents.starts], 1)
        excess = np.median(np.log(totals[TARGET] / totals[SOURCE] * means[0] / means[1]))
        doubt = float(excess / 2 * np.exp(-((excess / 0.4) ** 2)))
        return cls(logs, spread, rarity, doubt, 1.5 * _USUAL_VARIANCE + doubt**2)

    def unpaired(self, bitext: Bitext, bounds: tuple[Offsets, Offsets]) -> "Lengths":
        """A guess for two collections that may differ in style, so that their means mislead.

        Once romanised, a text is about as long as its translation.
        """
        letters = bitext.side_words @ (np.diff(text_buffers(bitext.tokens.vocabulary)[0]) + 1)
        src, tgt = np.log(letters.clip(1) / [side.stop - side.start for side in bitext.sides])
        means = [np.diff(bitext.characters[ends]) / np.diff(ends).clip(1) for ends in bounds]
        error = sum((np.log(own + 1).var() + 0.02) / len(own) for own in means)
        weight = error / (error + _LANGUAGES_VARIANCE)
        shift, doubt = weight * (src - tgt), weight * _LANGUAGES_VARIANCE
        return replace(self, shift=float(shift), variance=float(1.5 * _USUAL_VARIANCE + doubt))

    def fitted(self, links: Spans, weights: Floats) -> "Lengths":
        places = links.stops - links.starts - 1, links.stops
        ratios = np.diff(self.logs[places], axis=0)[0]
        spread = self.spread[places].sum(axis=0)
        shift, variance = self.shift, self.variance
        for _ in range(5):
            misfit = (ratios - shift) ** 2 / spread
            trust = weights * (FREEDOM + 1) / (FREEDOM + misfit / variance)
            shift = float((trust / spread * ratios).sum() / ((trust / spread).sum() + 0.1))
            squares = (trust * misfit).sum() + _WORTH_OF_GUESS * _USUAL_VARIANCE
            variance = float(squares / (weights.sum() + _WORTH_OF_GUESS))
        return replace(self, shift=shift, variance=variance)


def _density(logs: Singles, sentences: int) -> Floats:
    """A smoothed histogram, with a broad bell mixed in for when there are few sentences."""
    bins = np.rint((logs - _BINS[0]) / _STEP).astype(np.int64).clip(0, len(_BINS) - 1)
    width = max(0.7 * len(logs) ** -0.2 / math.sqrt(sentences), 0.08)
    counts = np.bincount(bins, minlength=len(_BINS)).astype(np.float64)
    smooth = np.convolve(counts, _bell(np.arange(-60, 61) * _STEP, width), "same")
    broad = _bell(_BINS - math.log(sentences), 0.7 / sentences**0.3) + 0.01
    worth = 10 + 0.002 * len(logs)
    return ((smooth + worth * broad) / (len(logs) + worth))[bins]


def _bell(distances: np.ndarray, width: float) -> Floats:
    return np.exp(-0.5 * (distances / width) ** 2) / (width * math.sqrt(2 * math.pi))
