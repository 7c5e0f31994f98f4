"""A second look, for a language that is wanted, at texts that mix it with English, French or slang.

As a whole such a text fits no language, or English. Its common words still tell.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.identification.identifier import Identifier
from afrocorpus.identification.model import Model
from afrocorpus.identification.ranking import UNKNOWN
from afrocorpus.identification.scoring import GAIN, SWITCH_MARGIN, UNLISTED, list_costs
from afrocorpus.identification.verdicts import Verdicts, matching, sister_groups
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import END, SKIPPED, START, WORD_COLUMNS, Integers, read_tokens
from afrocorpus.text.buffers import text_buffers

# Pidgin shares tweets with Hausa and Yoruba, whose word lists therefore have its words.
LENDERS = ("eng", "fra", "pcm")
_LETTERS_READ, _PASSAGES_READ = 1000, 6
_FEWEST_WORDS = 2
_LEAST_SHARE, _LEAST_SHARE_WITHOUT_LOANS = 0.25, 0.3
_LEAST_GAIN = -4  # Slang is spelt a little unlike its language, and another language more so.


def kept_with_switching(
    identifier: Identifier, texts: pa.Array, verdicts: Verdicts, codes: Sequence[str]
) -> tuple[Integers, Floats]:
    """As `Verdicts.kept_as`. A text that only its words keep scores their share of it."""
    labels, scores = verdicts.kept_as(codes)
    model, sisters = identifier.model, sister_groups(identifier.languages)
    lends = np.isin(sisters, sisters[matching(identifier.languages, LENDERS)])
    rows = np.flatnonzero((labels < 0) & (lends[verdicts.labels] | (verdicts.labels == UNKNOWN)))
    if not len(rows):
        return labels, scores
    scores, doubted = scores.copy(), texts.take(rows)
    owners, words = _words(model, doubted)
    best = np.zeros(len(rows))
    for column in np.flatnonzero(matching(model.codes, tuple(codes))).tolist():
        label = identifier.languages.index(code := model.codes[column])
        if lends[label]:
            continue
        shares = _own_shares(model, column, words, owners, len(rows))
        if len(likely := np.flatnonzero(shares > best)):
            won = likely[_gains(identifier, doubted.take(likely), code) >= _LEAST_GAIN]
            labels[rows[won]] = label
            scores[rows[won]] = best[won] = shares[won]
    return labels, scores


def _words(model: Model, texts: pa.Array) -> tuple[Integers, Integers]:
    """Which text each word is of, and the words."""
    offsets, data = text_buffers(pc.utf8_slice_codeunits(texts, 0, _LETTERS_READ))
    symbols = np.empty(2 * len(data) + 2, np.int64)
    words = np.empty((len(data) // 2 + len(offsets), WORD_COLUMNS), np.int64)
    counts = read_tokens(offsets, data, model.tables.letters, symbols, words)
    return np.repeat(np.arange(len(counts)), counts), words[: counts.sum()]


def _own_shares(model: Model, column: int, words: Integers, owners: Integers, texts: int) -> Floats:
    """The share of each text's words that the language lists, or 0 if that is too little."""
    costs = np.empty((1 + len(LENDERS), len(words)), np.int64)
    for language, row in zip((column, *map(model.codes.index, LENDERS)), costs, strict=True):
        list_costs(words, model.tables.buckets, model.tables.spans, language, row)
    lengths, lent = words[:, END] - words[:, START], costs[1:].min(axis=0)
    is_loan = (lent + SWITCH_MARGIN < costs[0]) & (lengths > 2)
    is_own = (costs[0] < UNLISTED) & ~is_loan & (lengths > 1) & (words[:, SKIPPED] == 0)
    is_telling = is_own & (costs[0] + SWITCH_MARGIN < lent)
    own, telling, loans, every = (
        np.bincount(owners, flags, texts) for flags in (is_own, is_telling, is_loan, None)
    )
    shares = own / np.maximum(every, 1)
    enough = own >= np.maximum(_FEWEST_WORDS, _LEAST_SHARE_WITHOUT_LOANS * (every - loans))
    return np.where(enough & (shares >= _LEAST_SHARE) & (2 * telling >= own), shares, 0)


def _gains(identifier: Identifier, texts: pa.Array, code: str) -> Floats:
    """How much better the language predicts each text, loans aside, than language in general."""
    passages, scores = identifier.score(texts, [code], _PASSAGES_READ)
    return np.add.reduceat(scores.evidence[:, GAIN], passages.firsts[:-1])
