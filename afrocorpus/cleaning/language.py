"""Filters on the language that a text is in."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.facts import FACTS
from afrocorpus.cleaning.rewriting import flags, matching, scored_where
from afrocorpus.cleaning.rules import PAIRS, Flags, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample
from afrocorpus.corpus.records import constant, groups
from afrocorpus.languages import main_code, same_language


def with_scripts(texts: pa.Array, languages: pa.Array) -> pa.Array:
    """`ful_Adlm` for Fula in Adlam, so that limits learnt in one script do not judge another."""
    for code, _ in groups(languages):
        for script in FACTS["other_scripts"].get(main_code(code), ()) if "_" not in code else ():
            letter = rf"\p{{{FACTS['script_names'][script]}}}"
            chosen = flags(pc.equal(languages, code)) & matching(texts, letter)
            chosen = scored_where(texts, chosen, partial(_share_of_words, letter=letter)) > 0.5
            if chosen.any():
                languages = pc.if_else(chosen, constant(f"{code}_{script}", len(texts)), languages)
    return languages


def _share_of_words(texts: pa.Array, letter: str) -> Scores:
    starts = (letter, r"\pL")
    some, every = (pc.count_substring_regex(texts, rf"{start}[^\s፡]*") for start in starts)
    return np.asarray(some) / np.maximum(every, 1)


def _found(sample: Sample) -> pa.Array:
    assert sample.other_languages
    return sample.other_languages.codes


@rule(Limits(high=0), spares_chat=True, detail=_found)
def language(sample: Sample) -> Scores:
    """How surely a text is in another language than its own; 0 unless that is beyond doubt."""
    others = sample.other_languages
    return others.scores.astype(float) if others else np.zeros(len(sample.texts))


@rule(Limits(high=0), applies_to=PAIRS)
def swapped(src: Sample, tgt: Sample) -> Scores:
    """1 if one side is in the other's language, and the other is not."""
    return (_has_moved(src, tgt) | _has_moved(tgt, src)).astype(float)


def _has_moved(side: Sample, other: Sample) -> Flags:
    if side.other_languages is None:
        return np.zeros(len(side.texts), bool)
    moved = _are(side.other_languages.codes, other.language)
    if moved.any():
        moved[moved] = ~_are(
            other.identifier.identify(other.prose.filter(moved)).codes, other.language
        )
    return moved


def _are(codes: pa.Array, language: str) -> Flags:
    same = [
        code for code in codes.drop_null().unique().to_pylist() if same_language(code, language)
    ]
    return flags(pc.is_in(codes, pa.array(same, pa.string()))).copy()


RULES = (swapped, language)
