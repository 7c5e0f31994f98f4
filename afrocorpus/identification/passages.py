"""A long text is judged in passages, so that a mixed one can report its shares."""

from typing import NamedTuple

import numpy as np

from afrocorpus.identification.scoring import LETTERS, LONGEST_READING, SWITCHED, Scores
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import Integers
from afrocorpus.text.buffers import Bytes, Offsets
from afrocorpus.text.characters import byte_at
from afrocorpus.text.compiling import inlined, kernel

PLACES = 6
UNKNOWN = 0  # The label of `und`.

_SHORTEST_LINE = 48
_SHORTEST_SENTENCE = 96
_SAMPLES = 16  # A long text has about this many passages, and the start of each is read.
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


@inlined
def _next_cut(data: Bytes, start: int, end: int, least: int) -> int:
    """After a line, or else a sentence, or else a word, leaving enough for another passage."""
    sentence, word = start + max(least, _SHORTEST_SENTENCE), start + least + LONGEST_READING // 2
    for at in range(start + max(least, _SHORTEST_LINE), end - _SHORTEST_LINE):
        byte = byte_at(data, at)
        if byte <= 32:
            before = byte_at(data, at - 1)
            # 0xA2 is the last byte of the Ethiopic full stop.
            ended = before == 46 or before == 63 or before == 33 or before == 0xA2
            if byte == 10 or (ended and at >= sentence) or at >= word + LONGEST_READING // 2:
                return at
        elif at >= word + LONGEST_READING and byte & 0xC0 != 0x80:
            return at
    return end


@kernel
def cut_passages(offsets: Offsets, data: Bytes, cuts: Offsets, firsts: Integers) -> int:
    """Passage `p` is data[cuts[p]:cuts[p + 1]], and text `t` begins with passage firsts[t]."""
    count = 0
    for text in range(len(offsets) - 1):
        firsts[text], at, end = count, offsets[text], offsets[text + 1]
        least = (end - at) // _SAMPLES
        while at < end:
            cuts[count], at = at, _next_cut(data, at, end, least)
            count += 1
    firsts[-1], cuts[count] = count, offsets[-1]
    return count


def passages_of(offsets: Offsets, data: Bytes) -> tuple[Offsets, Integers]:
    cuts = np.empty(len(offsets) + len(data) // _SHORTEST_LINE, np.int64)
    firsts = np.empty(len(offsets), np.int64)
    return cuts[: cut_passages(offsets, data, cuts, firsts) + 1], firsts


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
    cuts: Offsets, firsts: Integers, scores: Scores, known: Floats, label_of: Integers, out: Ranking
) -> None:
    """Combine each text's passages. `known` is each one's chance of being in a known language.

    A passage leans toward the languages of the others, so that a doubtful sentence does not make
    an isiZulu article partly isiXhosa.
    """
    candidates, odds, evidence = scores.candidates, scores.log_odds, scores.evidence
    width = candidates.shape[1]
    votes, totals = np.zeros(len(label_of) + 1), np.zeros((2, len(label_of) + 1))
    labels = np.zeros((4 * _SAMPLES, width + 1), np.int64)
    chances, weights = np.zeros((4 * _SAMPLES, width + 1)), np.zeros(4 * _SAMPLES)
    sizes = np.zeros(4 * _SAMPLES, np.int64)
    for text in range(len(firsts) - 1):
        first, count, letters = firsts[text], firsts[text + 1] - firsts[text], 0.0
        for at in range(count):
            passage = first + at
            unread = max((cuts[passage + 1] - cuts[passage]) / LONGEST_READING, 1.0)
            weights[at] = evidence[passage, LETTERS] * unread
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
