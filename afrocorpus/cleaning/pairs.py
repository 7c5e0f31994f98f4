"""Filters that compare the two sides of a pair."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.counting import count
from afrocorpus.cleaning.phones import ascii_digits
from afrocorpus.cleaning.rewriting import matching
from afrocorpus.cleaning.rules import PAIRS, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample
from afrocorpus.text.keys import key_hashes

_SHORT_TEXT = 100  # tenths of a letter
_FEWEST_COPIED_WORDS = 3
# A digit after a small letter and before another spells a sound, as in Wolaytta `sa7aa`.
_NUMBER = re.compile(r"(?<=[a-zA-Z])\d\d?(?=[a-z])|(\d++(?:[ ,.]\d{3}(?!\d))*+(?:[.,:፡h]\d++)*+)")
_UNITS = (
    r"(?i)\b(?:miles?|mph|feet|foot|ft|inch(?:es)?|yards?|pounds?|lbs?|acres?|gallons?|cubits?)\b|°"
)


@rule(Limits(high=2.5), applies_to=PAIRS)
def length_ratio(src: Sample, tgt: Sample) -> Scores:
    """The longer side over the shorter, allowing for their scripts and for short texts."""
    a, b = (count(side.texts, "tenths of a letter") + _SHORT_TEXT for side in (src, tgt))
    return np.maximum(a, b) / np.minimum(a, b)


@rule(Limits(high=0), applies_to=PAIRS)
def untranslated(src: Sample, tgt: Sample) -> Scores:
    """1 if both sides have the same words, and more of them than a name has."""
    rows = np.flatnonzero((src.words == tgt.words) & (src.words >= _FEWEST_COPIED_WORDS))
    a, b = (
        key_hashes(side.texts.take(rows), src.profile, punctuation=False) for side in (src, tgt)
    )
    copies = np.zeros(len(src.texts))
    copies[rows] = a == b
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
    shares[rows[np.asarray(differ)]] = list(map(_contradicted, *pairs))
    return shares


def _digits_alone(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"\P{Nd}+", "")


def _contradicted(src: str, tgt: str) -> float:
    a, b = ({_forms(number) for number in _NUMBER.findall(text) if number} for text in (src, tgt))
    unmatched = min(_unmatched(a, b), _unmatched(b, a))
    if not unmatched or re.search(_UNITS, f"{src} {tgt}"):
        return 0
    return unmatched / min(len(a), len(b))


def _unmatched(ours: set[frozenset[str]], theirs: set[frozenset[str]]) -> int:
    known = frozenset().union(*theirs)
    return sum(known.isdisjoint(forms) for forms in ours)


def _forms(number: str) -> frozenset[str]:
    """Ways in which a translation may rightly write this number."""
    parts = [ascii_digits(part) for part in re.findall(r"\d+", number)]
    whole = "".join(parts)
    forms = {whole.strip("0"), *(part.strip("0") for part in parts if len(parts) > 1)}
    return frozenset(forms - {""} or {"0"})
