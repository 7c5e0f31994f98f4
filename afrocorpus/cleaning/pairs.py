"""Filters that compare the two sides of a pair."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.counting import count
from afrocorpus.cleaning.facts import FACTS
from afrocorpus.cleaning.numerals import contradicted_share
from afrocorpus.cleaning.rewriting import matching
from afrocorpus.cleaning.rules import PAIRS, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample
from afrocorpus.languages import main_code
from afrocorpus.text.keys import key_hashes

_SHORT_TEXT = 100  # tenths of a letter
_FEWEST_COPIED_WORDS = 3
_MOST_WORDS_OF_A_NAME = 4


@rule(Limits(high=2.5), applies_to=PAIRS)
def length_ratio(src: Sample, tgt: Sample) -> Scores:
    """The longer side over the shorter, allowing for their scripts and for short texts."""
    a, b = (count(side.texts, "tenths of a letter") + _SHORT_TEXT for side in (src, tgt))
    return np.maximum(a, b) / np.minimum(a, b)


@rule(Limits(high=0), applies_to=PAIRS)
def untranslated(src: Sample, tgt: Sample) -> Scores:
    """1 if both sides have the same words, three or more, and these are no name."""
    rows = np.flatnonzero((src.words == tgt.words) & (src.words >= _FEWEST_COPIED_WORDS))
    a, b = (
        key_hashes(side.texts.take(rows), src.profile, punctuation=False) for side in (src, tgt)
    )
    copies = np.zeros(len(src.texts))
    is_name = src.words[rows] <= _MOST_WORDS_OF_A_NAME
    is_name &= ~matching(src.texts.take(rows), r"(?:^| )[\p{Ll}\p{Lo}]")
    copies[rows] = (a == b) & ~is_name
    return copies


@rule(Limits(high=0.3), applies_to=PAIRS)
def numbers(src: Sample, tgt: Sample) -> Scores:
    """The share of numbers that the other side contradicts. One spelt out contradicts nothing."""
    rows = np.flatnonzero(matching(src.texts, r"\p{Nd}"))
    rows = rows[matching(tgt.texts.take(rows), r"\p{Nd}")]
    a, b = src.texts.take(rows), tgt.texts.take(rows)
    differ = pc.not_equal(_digits_alone(a), _digits_alone(b))
    shares = np.zeros(len(src.texts))
    pairs = a.filter(differ).to_pylist(), b.filter(differ).to_pylist()
    ethiopian = any(
        "Ethi" in side.profile.scripts or main_code(side.language) in FACTS["ethiopian_calendar"]
        for side in (src, tgt)
    )
    contradicted = partial(contradicted_share, may_be_ethiopian=ethiopian)
    shares[rows[np.asarray(differ)]] = list(map(contradicted, *pairs))
    return shares


def _digits_alone(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"\P{Nd}+", "")
