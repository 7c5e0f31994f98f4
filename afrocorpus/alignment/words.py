"""How well the words of each sentence are explained by the sentences that it might link to."""

import math

import numpy as np

from afrocorpus.alignment.band import Band
from afrocorpus.alignment.lattice import LONGEST, Floats, Singles, at
from afrocorpus.alignment.lexicon import Lexicon
from afrocorpus.alignment.tokens import Ids, Tokens
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import float_kernel

_BLOCK = 64  # Sentences scored together,
_MOST_CELLS = 1 << 15  # or fewer where the band is very wide.
_CONTEXT = 6  # Sentences either side of the band that help to say what is common just here.
_TOPICALITY = 0.4  # How far that, and not the whole corpus, sets a word's chance of coming anyway.
_LANES = 8  # Loops run a whole number of vectors, into padding.


def word_evidence(
    tokens: Tokens, lexicon: Lexicon, band: Band, first: int, first_other: int, slots: Ids
) -> Singles:
    """Square roots of likelihood ratios against unrelated text: each direction is half the case.

    `[k, node]` is for sentence `row - 1`, given the `k + 1` other ones that end at `column`.
    `slots` is scratch space: a zero for each piece.
    """
    evidence = np.ones((LONGEST, band.nodes), np.float32)
    rows, columns = len(band.low), int(band.high[-1]) - 1
    offsets = tokens.offsets[first : first + rows]
    other_offsets = tokens.offsets[first_other : first_other + columns + 1]
    row = 1
    while row < rows:
        stop = min(row + _BLOCK, rows)
        while stop > row + 1 and (stop - row) * (band.high[stop - 1] - band.low[row]) > _MOST_CELLS:
            stop = (row + stop) // 2
        left = max(int(band.low[row]) - LONGEST - _CONTEXT, 0)
        right = min(int(band.high[stop - 1]) + _CONTEXT, columns)
        words = tokens.words[offsets[row - 1] : offsets[stop - 1]]
        claimed = np.empty(min(len(words) * lexicon.most_pieces, len(slots)) + 1, np.int32)
        used = _claim_slots(words, lexicon.piece_offsets, lexicon.pieces, slots, claimed)
        support = np.zeros((used + 1, LONGEST + right - left + 2 * _LANES), np.float32)
        nearby = other_offsets[left : right + 1]
        _spread(
            nearby, tokens.words, lexicon.entry_offsets, lexicon.explained, lexicon.ratios, slots,
            support,
        )  # fmt: skip
        _weigh(
            offsets, nearby, tokens.words, lexicon.piece_offsets, lexicon.pieces, lexicon.weights,
            lexicon.coverage, slots, support, band.low, band.starts, row, stop, left, evidence,
            np.zeros((LONGEST + 1, support.shape[1]), np.float32),
            np.ones((LONGEST, support.shape[1])),
        )  # fmt: skip
        slots[claimed[:used]] = 0
        row = stop
    return evidence


@float_kernel
def _claim_slots(words: Ids, offsets: Offsets, pieces: Ids, slots: Ids, claimed: Ids) -> int:
    """Number the pieces of these words from 1."""
    used = 0
    for word in words:
        for entry in range(offsets[word], offsets[word + 1]):
            piece = at(pieces[at(entry, 0)], 0)
            new = slots[piece] == 0
            claimed[at(used, 0)] = piece
            used += new
            slots[piece] += used * new
    return used


@float_kernel
def _spread(
    offsets: Offsets,
    words: Ids,
    entry_offsets: Offsets,
    explained: Ids,
    ratios: Singles,
    slots: Ids,
    support: Singles,
) -> None:
    """Add up what each sentence says for each piece. The last column gets the sum of the row.

    Sentences begin at column `LONGEST`, so that a span may begin before the first.
    """
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            first = entry_offsets[words[token]]
            for k in range(entry_offsets[words[token] + 1] - first):
                slot = slots[at(explained[at(first, k)], 0)]
                if slot:
                    support[at(slot, 0), at(LONGEST, sentence)] += ratios[at(first, k)]
                    support[at(slot, 0), -1] += ratios[at(first, k)]


@float_kernel
def _weigh(
    offsets: Offsets,
    nearby: Offsets,
    words: Ids,
    piece_offsets: Offsets,
    pieces: Ids,
    weights: Singles,
    coverage: Singles,
    slots: Ids,
    support: Singles,
    low: Offsets,
    starts: Offsets,
    first_row: int,
    stop_row: int,
    left: int,
    evidence: Singles,
    scratch: Singles,
    products: Floats,
) -> None:
    """A word's support counts for less where the whole neighbourhood gives it too."""
    topical = _TOPICALITY / max(nearby[-1] - nearby[0], 1)
    given, per_word = scratch[LONGEST], scratch[:LONGEST]
    for row in range(first_row, stop_row):
        width, shift = starts[row + 1] - starts[row], low[row] - left
        for size in range(LONGEST):
            for k in range(width):
                span = nearby[shift + k] - nearby[max(shift + k - size - 1, 0)]
                per_word[size, k], products[size, k] = 1 / max(span, 1), 1.0
        padded = (width + LONGEST + _LANES - 2) // _LANES * _LANES
        unsupported = 1.0
        for token in range(offsets[row - 1], offsets[row]):
            word, total = words[token], np.float32(0)
            for entry in range(piece_offsets[word], piece_offsets[word + 1]):
                slot, weight = at(slots[pieces[entry]], 0), weights[entry]
                if support[slot, -1] > 0:
                    total += weight * support[slot, -1]
                    for k in range(padded):
                        given[k] += weight * support[slot, at(shift, k)]
            rest = np.float32(1) - coverage[word]
            if total == 0:
                unsupported = max(unsupported * rest, 1e-100)
                continue
            scale = np.float32(1 / (1 - _TOPICALITY + topical * total / coverage[word]))
            for k in range(width):
                one = scale * given[k + 3]
                two = one + scale * given[k + 2]
                three = two + scale * given[k + 1]
                four = three + scale * given[k]
                products[0, k] *= rest + one * per_word[0, k]
                products[1, k] *= rest + two * per_word[1, k]
                products[2, k] *= rest + three * per_word[2, k]
                products[3, k] *= rest + four * per_word[3, k]
            for k in range(padded):
                given[k] = 0
        for size in range(LONGEST):
            for k in range(width):
                ratio = min(max(products[size, k] * unsupported, 1e-20), 1e50)
                evidence[size, at(starts[row], k)] = math.sqrt(ratio)
