"""What the aligner believes about two languages, and how it weighs every link in a band."""

import math
from dataclasses import dataclass

import numpy as np

from afrocorpus.alignment.band import Band
from afrocorpus.alignment.bitext import SOURCE, TARGET
from afrocorpus.alignment.embeddings import Embeddings
from afrocorpus.alignment.lattice import LONGEST, SHAPES, Floats, Singles, at
from afrocorpus.alignment.lengths import FREEDOM, PEAK, Lengths
from afrocorpus.alignment.lexicon import Lexicon
from afrocorpus.alignment.paragraphs import Paragraphs
from afrocorpus.alignment.tokens import Ids, Tokens
from afrocorpus.alignment.words import word_evidence
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import float_kernel


@dataclass(frozen=True)
class Habits:
    """What to expect of a kind of text until its own links say otherwise."""

    shapes: Floats  # The chance of each of the first few of `SHAPES`.
    transitions: Floats  # From each state and the start, to each state.
    worth: float  # How many links these guesses count for.
    trust: float  # The log odds that two very short documents are translations.


_GAPS = [[0.002, 0.0001, 0.0001, 0.9958, 0.002], [0.002, 0.0001, 0.0001, 0.002, 0.9958]]
_SKIPS = [[0.5, 0.35, 0.148, 0.001, 0.001], [0.5, 0.148, 0.35, 0.001, 0.001]]
TRANSLATED = Habits(
    np.array([0.85, 0.055, 0.055, 0.01, 0.01, 0.01, 0.002, 0.002, 0.002, 0.002, 0.001]),
    np.array([[0.9, 0.049, 0.049, 0.001, 0.001], *_SKIPS, *_GAPS, [0.8, 0.09, 0.09, 0.01, 0.01]]),
    worth=30,
    trust=5,
)
_STEADY = [0.9598, 0.02, 0.02, 0.0001, 0.0001]
# A wrong pair is a skip on one side, then one on the other.
_WRONG_PAIRS = [[0.45, 0.1, 0.448, 0.001, 0.001], [0.45, 0.448, 0.1, 0.001, 0.001]]
ALREADY_PAIRED = Habits(
    np.array([0.996, 0.002, 0.002]),
    np.array([_STEADY, *_WRONG_PAIRS, *_GAPS, _STEADY]),
    worth=200,
    trust=10,
)


@dataclass(frozen=True)
class Model:
    shapes: Floats  # The chance of each shape of link.
    transitions: Floats
    lengths: Lengths
    endings: Singles  # How much a span's punctuation speaks for its being one side of a link.
    paragraphs: Paragraphs
    lexicons: tuple[Lexicon, Lexicon]  # By the side that they explain.
    embeddings: Embeddings | None

    def weigh_links(self, tokens: Tokens, band: Band, src: int, tgt: int, slots: Ids) -> Floats:
        """For each shape and node, the prior times the likelihood ratio of the link ending there.

        `src` and `tgt` are the first sentences of the two documents.
        """
        across, lengths = band.transposed(), self.lengths
        links = np.zeros((len(self.shapes), band.nodes))
        _combine(
            band.low, band.high, band.starts, across.low, across.starts, SHAPES, self.shapes * PEAK,
            word_evidence(tokens, self.lexicons[SOURCE], band, src, tgt, slots),
            word_evidence(tokens, self.lexicons[TARGET], across, tgt, src, slots),
            lengths.logs, lengths.spread, lengths.rarity, lengths.shift, lengths.variance,
            self.endings, self.paragraphs.breaks, self.paragraphs.agreement, src, tgt,
            np.ones((LONGEST, LONGEST + len(across.low))), links,
        )  # fmt: skip
        if self.embeddings:
            self.embeddings.weigh(links, band, src, tgt)
        return links


@float_kernel
def _combine(
    low: Offsets,
    high: Offsets,
    starts: Offsets,
    across_low: Offsets,
    across_starts: Offsets,
    shapes: Offsets,
    priors: Floats,
    src_words: Singles,
    tgt_words: Singles,
    logs: Singles,
    spread: Singles,
    rarity: Singles,
    shift: float,
    variance: float,
    endings: Singles,
    breaks: Singles,
    agreement: float,
    src: int,
    tgt: int,
    tgt_row: Floats,
    links: Floats,
) -> None:
    for row in range(1, len(low)):
        for column in range(low[row], high[row]):
            for size in range(LONGEST):
                node = across_starts[column] + row - across_low[column]
                tgt_row[size, at(column, 0)] = tgt_words[size, at(node, 0)]
        for shape in range(len(priors)):
            rows, columns = shapes[shape, 0], shapes[shape, 1]
            top, i, r, c = row - rows, src + row, at(rows, -1), at(columns, -1)
            if top < 0:
                continue
            first = max(low[row] + columns - 1, low[top] + columns)
            count = min(high[top + 1], high[top] + columns) - first
            node = starts[row] + first - low[row]
            # The side with fewer sentences is the one whose length the other predicts.
            own = rarity[r, i] if rows < columns else 1.0
            weight = priors[shape] * endings[r, i] * own * (rarity[r, i] if rows <= columns else 1)
            expected, own_spread = np.float32(logs[r, i] + shift), spread[r, i]
            own_break = np.float32(agreement * breaks[i])
            for k in range(count):
                j = at(tgt + first, k)
                width = np.float32(variance) * (own_spread + spread[c, j])
                misfit = np.float32(1) + (logs[c, j] - expected) ** 2 / (
                    np.float32(FREEDOM) * width
                )
                other = rarity[c, j] if rows >= columns else np.float32(1)
                other *= other if rows > columns else np.float32(1)
                other *= max(np.float32(1) + own_break * breaks[j], np.float32(0.15))
                fit = other * endings[c, j] / (math.sqrt(width) * misfit * misfit * misfit)
                links[shape, at(node, k)] = weight * fit
            for inner in range(top + 1, row + 1):
                origin = starts[inner] + first - low[inner]
                for k in range(count):
                    links[shape, at(node, k)] *= src_words[c, at(origin, k)]
            for back in range(columns):
                for k in range(count):
                    links[shape, at(node, k)] *= tgt_row[r, at(first - back, k)]
