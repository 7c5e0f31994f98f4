"""Filters that judge one text. A pair fails if either side does."""

from functools import partial

import numpy as np
import pyarrow.compute as pc

from afrocorpus.cleaning.counting import count, repeats
from afrocorpus.cleaning.facts import any_of
from afrocorpus.cleaning.rewriting import matching, scored_where
from afrocorpus.cleaning.rules import EVERY_KIND, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample

_WORD, _SHORT_WORDS = r"\pL[\pL\pM]*", 4
_UNSPACED_SCRIPTS = {"Hani", "Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"}
_FEWEST_WORDS_TO_REPEAT = 8


def _given_the_doubt(shares: Scores, sample: Sample, characters: int) -> Scores:
    """A share of a few characters says little, so count some plain ones in with them."""
    lengths = np.asarray(pc.utf8_length(sample.prose))
    return shares * lengths / (lengths + characters)


@rule(Limits(low=1), applies_to=EVERY_KIND, by_profile=False)
def empty(sample: Sample) -> Scores:
    """The bytes that are left after repairs."""
    return np.asarray(pc.binary_length(sample.texts), float)


@rule(Limits(high=0), by_profile=False)
def attachments(sample: Sample) -> Scores:
    """1 for what a chat shows in place of a picture, a file or a deleted message."""
    return matching(sample.texts, f"(?i)^\u200e?{any_of('chat', 'attachments')}$").astype(float)


@rule(Limits(low=1), by_profile=False)
def no_letters(sample: Sample) -> Scores:
    """Letters, other than those of links, mentions and masks."""
    return sample.letters.astype(float)


@rule(Limits(low=5), applies_to=EVERY_KIND, by_default=False)
def min_words(sample: Sample) -> Scores:
    """Words."""
    return sample.words.astype(float)


@rule(Limits(high=100_000), applies_to=EVERY_KIND, by_default=False)
def max_words(sample: Sample) -> Scores:
    """Words."""
    return sample.words.astype(float)


@rule(Limits(low=20), applies_to=EVERY_KIND, by_default=False, by_profile=False)
def min_chars(sample: Sample) -> Scores:
    """Characters."""
    return np.asarray(pc.utf8_length(sample.texts), float)


@rule(Limits(high=0.1), by_profile=False)
def undecodable(sample: Sample) -> Scores:
    """The share of letters that an earlier program lost, and wrote as U+FFFD."""
    lost = scored_where(
        sample.texts,
        matching(sample.texts, "\ufffd"),
        lambda some: pc.count_substring(some, "\ufffd"),
    )
    return lost / (lost + sample.letters + 20)


@rule(Limits(high=0.75, measure="foreign_script_share"), spares_chat=True)
def script(sample: Sample) -> Scores:
    """The share of letters in a script that the language is not written in."""
    return sample.measures["foreign_script_share"]


@rule(Limits(high=0.4, measure="symbol_share"))
def symbols(sample: Sample) -> Scores:
    """The share of punctuation and symbols. Those that prose seldom has count double."""
    odd = count(sample.prose, "odd signs") / np.maximum(pc.utf8_length(sample.prose), 1)
    return _given_the_doubt(np.minimum(sample.measures["symbol_share"] + odd, 1), sample, 10)


@rule(Limits(high=0.5, measure="digit_share"), spares_chat=True)
def digits(sample: Sample) -> Scores:
    """The share of digits."""
    return _given_the_doubt(sample.measures["digit_share"], sample, 10)


@rule(Limits(1.2, 22, measure="mean_word_length"), spares_chat=True)
def word_length(sample: Sample) -> Scores:
    """The mean length of words. It is far off where spaces were lost, or put between letters."""
    lengths = sample.measures["mean_word_length"]
    # The numbers of a sum or a score are no spaced-out letters.
    short = lengths < _SHORT_WORDS
    words = scored_where(sample.prose, short, partial(pc.count_substring_regex, pattern=_WORD))
    lengths = np.maximum(lengths, short * sample.letters / np.maximum(words, 1))
    is_spaced = not _UNSPACED_SCRIPTS.intersection(sample.profile.scripts)
    return np.where(is_spaced & ((sample.words >= 8) | (lengths > 35)), lengths, np.nan)


# Songs have refrains, and laws and genealogies their formulas.
@rule(Limits(high=0.6, high_for_documents=0.73))
def repetition(sample: Sample) -> Scores:
    """The share of words that repeat a phrase, or that come from a tiny vocabulary."""
    words, old_words, old_trigrams = repeats(sample.prose, sample.profile)
    phrases = old_trigrams / np.maximum(words - 2, 1)
    vocabulary = 1 - 2 * (words - old_words) / np.clip(words, 1, 60)
    return np.where(words >= _FEWEST_WORDS_TO_REPEAT, np.maximum(phrases, vocabulary), 0)


FIRST = (empty, attachments, no_letters, min_words, max_words, min_chars, undecodable)
SHAPE = (symbols, digits, repetition)
LAST = (script, word_length)
