"""Limits for filters, from what trusted text measures (after FineWeb2, Penedo et al. 2025).

Trusted text is often of one kind, such as a Bible, which has no prices, scores or Latin names.
So each limit lies well outside what was seen, and none is tighter than the generic one for
symbols, digits and foreign letters.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.languages import Profile
from afrocorpus.languages.profile import Range
from afrocorpus.languages.store import generic_profile
from afrocorpus.text.measures import Values, measure, stop_word_share
from afrocorpus.text.sentences import split_sentences
from afrocorpus.text.words import word_counts

MIN_WORDS = 2000
_MIN_SENTENCE_WORDS = 3
_DOCUMENT_WORDS = 80
_WORD_LENGTH_MARGIN = 1.4
_SHARE_MARGIN = 1.25
_STOP_WORD_MARGIN = 0.2


def calibrate(profile: Profile, texts: pa.Array) -> Profile:
    """The profile with its typical values and limits; unchanged if there is too little text."""
    sentences = split_sentences(texts, profile).flatten()
    counts = word_counts(sentences, profile)
    if counts.sum() < MIN_WORDS:
        return profile
    cuts = np.searchsorted(np.cumsum(counts), np.arange(0, counts.sum(), _DOCUMENT_WORDS))
    runs = pa.ListArray.from_arrays(np.unique(cuts).astype(np.int32), sentences)
    documents = pc.binary_join(runs, " ")
    by_document = measure(documents, profile)
    by_document["stop_word_share"] = stop_word_share(documents, profile)
    by_sentence = measure(sentences.filter(counts >= _MIN_SENTENCE_WORDS), profile)
    generic = generic_profile(profile.code)
    return replace(
        profile,
        typical=tuple((name, round(float(v.mean()), 4)) for name, v in by_document.items()),
        sentence_limits=_limits(by_sentence, generic.sentence_limits, tail=0.002),
        document_limits=_limits(by_document, generic.document_limits, tail=0.02),
    )


def _limits(
    measured: dict[str, Values], generic: tuple[tuple[str, Range], ...], tail: float
) -> tuple[tuple[str, Range], ...]:
    limits = []
    for name, (lowest, highest) in generic:
        # A word list has no sentences to measure.
        if len(measured[name]):
            low, high = np.quantile(measured[name], [tail, 1 - tail]).tolist()
            if name == "mean_word_length":
                lowest, highest = low / _WORD_LENGTH_MARGIN, high * _WORD_LENGTH_MARGIN
            elif name == "stop_word_share":
                lowest = low * _STOP_WORD_MARGIN
            else:
                highest = min(max(highest, high * _SHARE_MARGIN), (1 + highest) / 2)
        limits.append((name, (round(lowest, 3), round(highest, 3))))
    return tuple(limits)
