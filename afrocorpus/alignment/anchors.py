"""Pieces that a translation copies: numbers, marks, names and loans, in whatever script."""

import numpy as np

from afrocorpus.alignment.bitext import Bitext, Spans
from afrocorpus.alignment.lattice import Floats
from afrocorpus.alignment.pieces import KINDS
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

# The chance of being copied before any link is known: a row for each kind of piece, and a column
# for how many of the two languages write it with a capital.
_FIRST_GUESS = np.array(
    [
        [0.80, 0.80, 0.80],
        [0.40, 0.40, 0.40],
        [0.20, 0.50, 0.80],
        [0.10, 0.30, 0.80],
        [0.10, 0.40, 0.70],
        [0.05, 0.30, 0.60],
    ]
)
_WORTH_OF_GUESS = 30
_FREQUENCY_BANDS = (2.5, 10.5)
_MOST_LINKS = 4_000


class Anchors:
    """Estimates, for classes of like pieces, how often a translation has the very same piece."""

    def __init__(self, bitext: Bitext) -> None:
        self.bitext = bitext
        pieces = bitext.pieces
        counts = bitext.side_pieces
        capitals = [bitext.piece_counts(words * pieces.capitalized) for words in bitext.side_words]
        capitalized = (2 * np.array(capitals) > counts).sum(axis=0)
        fewer, more = counts.min(axis=0), counts.max(axis=0)
        # A piece that one side has far more often cannot be a copy each time.
        self.possible = fewer / np.maximum(counts, 1)
        self.first_guess = _FIRST_GUESS[pieces.kinds, capitalized]
        self.classes = np.ravel_multi_index(
            (pieces.kinds, capitalized, np.digitize(fewer, _FREQUENCY_BANDS), 2 * fewer >= more),
            (KINDS, 3, len(_FREQUENCY_BANDS) + 1, 2),
        )

    def chances(self, links: Spans) -> Floats:
        """For each side and piece, the chance that the other side of a link copies it."""
        tokens, pieces = self.bitext.tokens, self.bitext.pieces
        links = links.take(slice(_MOST_LINKS))
        seen = np.zeros((3, len(pieces.kinds)))
        last_link = np.full((2, len(pieces.kinds)), -1, np.int64)
        starts, stops = (tokens.offsets[bounds].copy() for bounds in links)
        _count_shared(starts, stops, tokens.words, pieces.offsets, pieces.ids, last_link, seen)
        words_a_link = (stops - starts).sum(axis=1) / max(links.size, 1)
        by_chance = -np.expm1(-self.bitext.frequencies * words_a_link[:, None])[::-1]
        copied = np.bincount(self.classes, seen[2] - (seen[:2] * by_chance).mean(axis=0))
        tries = np.bincount(self.classes, (seen[:2] * self.possible * (1 - by_chance)).mean(axis=0))
        rate = copied[self.classes] + _WORTH_OF_GUESS * self.first_guess
        rate /= tries[self.classes] + _WORTH_OF_GUESS
        return rate.clip(0, 1) * self.possible


@kernel
def _count_shared(
    starts: Offsets,
    stops: Offsets,
    words: Ids,
    offsets: Offsets,
    ids: Ids,
    last_link: Offsets,
    seen: Floats,
) -> None:
    """Count the links that have each piece in the source, in the target, and in both."""
    for link in range(starts.shape[1]):
        for side in range(2):
            for token in range(starts[side, link], stops[side, link]):
                for entry in range(offsets[words[token]], offsets[words[token] + 1]):
                    piece = ids[entry]
                    if last_link[side, piece] != link:
                        last_link[side, piece] = link
                        seen[side, piece] += 1
                        seen[2, piece] += last_link[1 - side, piece] == link
