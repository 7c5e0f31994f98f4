"""The second step: the candidates for a passage are compared word by word.

Costs are negative log probabilities, in whole multiples of `spelling.STEP`.
"""

from typing import NamedTuple

import numpy as np

from afrocorpus.identification.model import (
    NEW_LETTER,
    NEW_WORD,
    SPELLING_FIRST,
    SPELLING_SIZE,
    WORDS_FIRST,
    WORDS_SIZE,
    Tables,
)
from afrocorpus.identification.passages import LONGEST_PASSAGE, Passages
from afrocorpus.identification.shortlist import (
    CANDIDATES,
    MOST_TRIGRAMS,
    Sums,
    leaders,
    sum_trigrams,
)
from afrocorpus.identification.spelling import (
    BACKGROUND_ORDER,
    ORDER,
    STEP,
    list_ngrams,
    new_ngrams,
    spelling_cost,
)
from afrocorpus.identification.tables import look_up
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import (
    END,
    KEY,
    LONGEST_WORD,
    MARKS,
    SKIPPED,
    START,
    WORD_COLUMNS,
    Integers,
    read_words,
)
from afrocorpus.text.buffers import Bytes
from afrocorpus.text.compiling import bare_kernel, inlined, kernel

# The columns of `Scores.evidence`. All but the first two are about the winner.
LETTERS, RIVALS, JUDGED, GAIN, FAMILIAR, SWITCHED = range(6)

UNLISTED = 1024
_DROPPED = 1 << 30
_SYLLABARIES = 0x1200  # From here on, a letter says about as much as two Latin ones.

# Chosen on sources that were held out of training.
_SHORTLIST_MARGIN = 36
_BORROWING_COST = 44
_LOAN_COST = 12
_MARK_WEIGHT = 0.6
_USUAL_MARK_COST = 4.0
_WORD_WEIGHT, _NAME_WEIGHT = 3, 1
_HOPELESS = 100 * _WORD_WEIGHT
_TRIGRAM_WEIGHT = 2
_FEW_WORDS = 8  # With more, names are not compared at all.
SWITCH_MARGIN = 8
_COMMON_WORD_COST = 44
_WORST_GAIN, _BEST_GAIN = -24, 32
_MOST_JUDGED = 120


class Scores(NamedTuple):
    """For each passage: its candidates (-1 for none) and their log odds against the winner."""

    candidates: Integers
    log_odds: Floats
    winners: Integers
    evidence: Floats
    switched_to: Integers


def empty_scores(passages: int) -> Scores:
    return Scores(
        np.full((passages, CANDIDATES), -1, np.int64),
        np.full((passages, CANDIDATES), -np.inf),
        np.zeros(passages, np.int64),
        np.zeros((passages, SWITCHED + 1)),
        np.full(passages, -1, np.int64),
    )


@inlined
def _word_cost(buckets: Integers, first: int, size: int, key: int) -> int:
    return ((look_up(buckets, first, size, key) - 1) & (UNLISTED - 1)) + 1


@inlined
def _mark_cost(marks: Floats, language: int, present: int) -> int:
    """Below 0 if the language uses these marks more than languages in general do."""
    kind, cost = 0, 0.0
    while present:
        cost += (present & 1) * (marks[language, kind] - _USUAL_MARK_COST)
        kind, present = kind + 1, present >> 1
    return int(cost * (_MARK_WEIGHT / STEP))


@inlined
def _letter_worth(symbol: int) -> int:
    return 2 if symbol >= _SYLLABARIES else 1


@bare_kernel
def list_costs(
    words: Integers, buckets: Integers, spans: Integers, language: int, costs: Integers
) -> None:
    first, size = spans[language, WORDS_FIRST], spans[language, WORDS_SIZE]
    for word in range(len(words)):
        costs[word] = _word_cost(buckets, first, size, words[word, KEY])


@bare_kernel
def _race(
    symbols: Integers,
    words: Integers,
    loans: Integers,
    tables: Tables,
    candidates: Integers,
    totals: Integers,
    own: Integers,
    ngrams: Integers,
) -> None:
    """Add up each candidate's costs, dropping those that fall far behind.

    No one word decides: it may be borrowed from another candidate, or from English or French.
    """
    buckets, spans, marks, traits = tables.buckets, tables.spans, tables.marks, tables.traits
    running = len(candidates)
    for word in range(len(words)):
        if running == 1:
            break
        if words[word, SKIPPED] and len(words) > _FEW_WORDS:
            continue
        start, end, least = words[word, START], words[word, END], _DROPPED
        listed = 0
        for rank in range(len(candidates)):
            if totals[rank] == _DROPPED:
                continue
            language = candidates[rank]
            first, size = spans[language, WORDS_FIRST], spans[language, WORDS_SIZE]
            cost = _word_cost(buckets, first, size, words[word, KEY])
            if cost == UNLISTED:
                first, size = spans[language, SPELLING_FIRST], spans[language, SPELLING_SIZE]
                novelty = traits[language, NEW_WORD] + traits[language, NEW_LETTER] * (end - start)
                if listed == 0:
                    listed = list_ngrams(symbols, start, end, ORDER, ngrams)
                cost = spelling_cost(ngrams, listed, end - start, buckets, first, size)
                cost += int(novelty / STEP)
            cost += _mark_cost(marks, language, words[word, MARKS])
            own[rank], least = cost, min(least, cost)
        most = min(least + _BORROWING_COST, loans[word] + _LOAN_COST)
        weight, lead = _NAME_WEIGHT if words[word, SKIPPED] else _WORD_WEIGHT, _DROPPED
        for rank in range(len(candidates)):
            totals[rank] = min(totals[rank] + weight * min(own[rank], most), _DROPPED)
            lead = min(lead, totals[rank])
        for rank in range(len(candidates)):
            if lead + _HOPELESS < totals[rank] < _DROPPED:
                totals[rank], running = _DROPPED, running - 1


@bare_kernel
def _judge_fit(
    symbols: Integers,
    words: Integers,
    costs: Integers,
    loans: Integers,
    tables: Tables,
    language: int,
    ngrams: Integers,
) -> tuple[float, float, float]:
    """Letters judged, how much better `language` predicts them than language in general does,
    and how many are in words that it lists. Names and loans say nothing either way."""
    buckets, spans, background = tables.buckets, tables.spans, tables.background
    marks, first, size = (
        tables.marks,
        spans[language, SPELLING_FIRST],
        spans[language, SPELLING_SIZE],
    )
    judged = gain = familiar = 0
    for word in range(len(words)):
        if judged >= _MOST_JUDGED or gain > 40 + 1.5 * judged:
            break
        start, end, cost = words[word, START], words[word, END], costs[word]
        if words[word, SKIPPED] or (end - start > 3 and loans[word] + SWITCH_MARGIN < cost):
            continue
        letters = (end - start) * _letter_worth(symbols[start]) + 1
        if cost == UNLISTED:
            listed = list_ngrams(symbols, start, end, ORDER, ngrams)
            cost = spelling_cost(ngrams, listed, end - start, buckets, first, size) + 4
        elif letters > 4:
            familiar += letters
        cost += _mark_cost(marks, language, words[word, MARKS])
        listed = list_ngrams(symbols, start, end, BACKGROUND_ORDER, ngrams)
        usual = spelling_cost(ngrams, listed, end - start, background, 0, len(background))
        gain += min(max(usual - cost, _WORST_GAIN), _BEST_GAIN)
        judged += letters
    return float(judged), gain * STEP, float(familiar)


@bare_kernel
def _switched_letters(words: Integers, costs: Integers, other_costs: Integers) -> int:
    """The letters of the words that are much more usual in another language."""
    letters = 0
    for word in range(len(words)):
        length = words[word, END] - words[word, START]
        other = other_costs[word] + SWITCH_MARGIN < costs[word]
        letters += (length + 1) * (other & (length > 2) & (words[word, SKIPPED] == 0))
    return letters


@bare_kernel
def _read_passage(
    data: Bytes, start: int, end: int, letters: Integers, symbols: Integers, words: Integers
) -> int:
    count = read_words(data, start, end, letters, symbols, words)
    names = 0
    for word in range(count):
        names += words[word, SKIPPED]
    if names > 0.75 * (count - 1):  # A heading, or all in capitals.
        for word in range(count):
            words[word, SKIPPED] = False
    return count


@kernel
def score_passages(
    passages: Passages,
    data: Bytes,
    tables: Tables,
    priors: Floats,
    head_starts: Sums,
    lenders: tuple[int, int],
    out: Scores,
) -> None:
    """`priors` are log odds, and `head_starts` begin the shortlist's sums.

    `lenders` are the columns of English and French.
    """
    buckets, spans, sketch = tables.buckets, tables.spans, tables.sketch
    symbols = np.empty(2 * LONGEST_PASSAGE + 2, np.int64)
    all_words = np.empty((LONGEST_PASSAGE, WORD_COLUMNS), np.int64)
    scratch = np.empty((6, LONGEST_PASSAGE), np.int64)
    english, french, loans, costs = scratch[0], scratch[1], scratch[2], scratch[3]
    totals, own, ngrams = scratch[4], scratch[5], new_ngrams()
    rows, sums = np.empty(MOST_TRIGRAMS + LONGEST_WORD + 8, np.int64), head_starts.copy()
    for passage in range(len(passages.starts)):
        start, end = passages.starts[passage], passages.ends[passage]
        words = all_words[: _read_passage(data, start, end, tables.letters, symbols, all_words)]
        if len(words) == 0:
            continue
        length = words[-1, END]
        list_costs(words, buckets, spans, lenders[0], english)
        list_costs(words, buckets, spans, lenders[1], french)
        for word in range(len(words)):
            loans[word] = min(english[word], french[word])

        trigrams = sum_trigrams(symbols, words, sketch, head_starts, rows, sums)
        candidates = out.candidates[passage]
        candidates = candidates[: leaders(sums, _SHORTLIST_MARGIN + trigrams // 4, candidates)]
        for rank in range(len(candidates)):
            language = candidates[rank]
            totals[rank] = _TRIGRAM_WEIGHT * (head_starts[language] - sums[language])
        _race(symbols, words, loans, tables, candidates, totals, own, ngrams)
        # Words are far from independent, so the sum overstates the odds: more so, the longer it is.
        scale = STEP / _WORD_WEIGHT / (0.56 * np.sqrt(length + 2.0))
        best, odds = 0, out.log_odds[passage]
        for rank in range(len(candidates)):
            odds[rank] = priors[candidates[rank]] - totals[rank] * scale
            best = rank if odds[rank] > odds[best] else best
        winner, top = candidates[best], odds[best]
        out.winners[passage] = winner
        for rank in range(len(candidates)):
            odds[rank] -= top

        evidence = out.evidence[passage]
        evidence[LETTERS] = (length - len(words)) * _letter_worth(symbols[1])
        evidence[RIVALS] = len(candidates) - 1
        list_costs(words, buckets, spans, winner, costs)
        fit = _judge_fit(symbols, words, costs, loans, tables, winner, ngrams)
        evidence[JUDGED], evidence[GAIN], evidence[FAMILIAR] = fit

        if winner == lenders[0] or winner == lenders[1]:
            # Look for the language that the remaining words are in.
            for word in range(len(words)):
                words[word, SKIPPED] |= costs[word] < _COMMON_WORD_COST
            sum_trigrams(symbols, words, sketch, head_starts, rows, sums)
            leaders(sums, 1, own[:1])
            other = own[0]
            list_costs(words, buckets, spans, other, loans)
            switched = _switched_letters(words, costs, loans)
        else:
            switched, other = _switched_letters(words, costs, english), lenders[0]
            in_french = _switched_letters(words, costs, french)
            if in_french > switched:
                switched, other = in_french, lenders[1]
        out.switched_to[passage], evidence[SWITCHED] = other, switched / length
