"""From the scores of passages to the languages of whole texts."""

from typing import NamedTuple

import numpy as np

from afrocorpus.identification.scoring import LETTERS, SWITCHED, Scores
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import Integers
from afrocorpus.text.compiling import kernel

PLACES = 6
MOST_PASSAGES = 256
UNKNOWN = 0  # The label that stands for `und`.

_SWITCH_CHANCE = 0.04
_LEAST_SWITCHED = 0.15


class Ranking(NamedTuple):
    """For each text, its likeliest labels, best first.

    A chance is the probability that a letter picked at random is in a passage of that language.
    A share is the part of the text that was given to it, foreign words included.
    """

    labels: Integers
    chances: Floats
    shares: Floats
    letters: Floats


def empty_ranking(texts: int) -> Ranking:
    shape = (texts, PLACES)
    return Ranking(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape), np.zeros(texts))


@kernel
def _insert(out: Ranking, text: int, label: int, chance: float, share: float) -> None:
    labels, chances, shares = out.labels, out.chances, out.shares
    place = PLACES
    while place > 0 and chances[text, place - 1] + shares[text, place - 1] < chance + share:
        place -= 1
        if place + 1 < PLACES:
            labels[text, place + 1] = labels[text, place]
            chances[text, place + 1] = chances[text, place]
            shares[text, place + 1] = shares[text, place]
    if place < PLACES:
        labels[text, place], chances[text, place], shares[text, place] = label, chance, share


@kernel
def rank_languages(
    firsts: Integers, scores: Scores, known: Floats, label_of: Integers, out: Ranking
) -> None:
    """Combine each text's passages. `known` is each one's chance of being in a known language.

    A passage leans toward the languages of the others, so that a doubtful sentence does not make
    an isiZulu article partly isiXhosa.
    """
    candidates, odds, evidence = scores.candidates, scores.log_odds, scores.evidence
    width = candidates.shape[1]
    votes, totals = np.zeros(len(label_of) + 1), np.zeros((2, len(label_of) + 1))
    labels = np.zeros((MOST_PASSAGES, width + 1), np.int64)
    chances, weights = np.zeros((MOST_PASSAGES, width + 1)), np.zeros(MOST_PASSAGES)
    sizes = np.zeros(MOST_PASSAGES, np.int64)
    for text in range(len(firsts) - 1):
        first, count, letters = firsts[text], firsts[text + 1] - firsts[text], 0.0
        for at in range(count):
            passage = first + at
            weights[at] = evidence[passage, LETTERS]
            letters += weights[at]
            size, total = 1, 0.0
            while size <= width and candidates[passage, size - 1] >= 0:
                labels[at, size] = label_of[candidates[passage, size - 1]]
                chances[at, size] = np.exp(odds[passage, size - 1])
                total += chances[at, size]
                size += 1
            sizes[at] = size
            for place in range(1, size):
                chances[at, place] *= known[passage] / total
            chances[at, 0] = 1 - known[passage]
            for place in range(size):
                votes[labels[at, place]] += weights[at] * chances[at, place]
        out.letters[text] = letters
        if letters == 0:
            continue
        for at in range(count):
            best, total, others = 0, 0.0, letters - weights[at] + 1
            for place in range(sizes[at]):
                support = votes[labels[at, place]] - weights[at] * chances[at, place]
                if count > 1:
                    chances[at, place] *= _SWITCH_CHANCE + support / others
                total += chances[at, place]
                best = place if chances[at, place] > chances[at, best] else best
            part, switched = weights[at] / letters, evidence[first + at, SWITCHED]
            for place in range(sizes[at]):
                totals[0, labels[at, place]] += part * chances[at, place] / total
            if switched >= _LEAST_SWITCHED and best > 0:
                totals[1, label_of[scores.switched_to[first + at]]] += part * min(switched, 0.5)
                part *= 1 - min(switched, 0.5)
            totals[1, labels[at, best]] += part
        for at in range(count):
            for place in range(sizes[at] + 1):
                other = label_of[scores.switched_to[first + at]]
                label = labels[at, place] if place < sizes[at] else other
                if totals[0, label] + totals[1, label] > 1e-3:
                    _insert(out, text, label, totals[0, label], totals[1, label])
                votes[label] = totals[0, label] = totals[1, label] = 0
