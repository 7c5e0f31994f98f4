"""From counted words to a language's column. Training and `learn` both come through here."""

from collections.abc import Sequence

import numpy as np

from afrocorpus.identification.model import SKETCH_ROWS, Background, Column
from afrocorpus.identification.shortlist import SKETCH_STEP, sketch_row
from afrocorpus.identification.spelling import (
    BACKGROUND_ORDER,
    ORDER,
    STEP,
    estimate_spelling,
    ngram_keys,
)
from afrocorpus.identification.tables import LARGEST_VALUE, pack
from afrocorpus.identification.vocabulary import Floats, Vocabulary, merge
from afrocorpus.identification.words import Integers
from afrocorpus.text.buffers import Bytes

_AMPLE_SIZE = 2e6
_BACKGROUND_WORDS = 1000  # From each language.
_WORD_DISCOUNT = 0.9
_OTHER_TOPICS = 0.1  # The share of words that are new only because the topic is.
_LEAST_WORD_GAIN = 0.7  # A word that its spelling predicts about as well is not stored.


def estimate_background(languages: Sequence[Vocabulary], letters: Integers) -> Background:
    samples = [_sample(vocabulary) for vocabulary in languages]
    pooled = merge(samples, [1.0] * len(samples))
    trigrams = _trigram_counts(pooled) + 0.5
    spelling, _ = estimate_spelling(pooled, BACKGROUND_ORDER)
    return Background(letters, spelling, trigrams / trigrams.sum())


def estimate_column(
    code: str,
    script: str,
    sources: Sequence[Vocabulary],
    background: Background,
    prior: float | None = None,
) -> Column:
    """`prior` is in log odds. Without one, a language with little text is presumed rare."""
    sizes = np.array([source.size for source in sources])
    vocabulary = merge(sources, [1.0] * len(sources))
    # A long source must not drown the words of a short one on another subject.
    balanced = merge(sources, np.sqrt(sizes.max() / sizes).clip(max=8).tolist()).counts
    balanced *= 1 - _WORD_DISCOUNT / vocabulary.counts
    spelling, spelt = estimate_spelling(vocabulary, ORDER)
    new_word = vocabulary.novelty + (1 - vocabulary.novelty) * _OTHER_TOPICS
    log_chances = np.log((1 - new_word) * balanced / balanced.sum() + new_word * np.exp(spelt))
    stored = log_chances - spelt - np.log(new_word) > _LEAST_WORD_GAIN
    costs = np.rint(-log_chances / STEP).clip(1, LARGEST_VALUE).astype(np.int64)
    words = pack(vocabulary.keys[stored], costs[stored], balanced[stored])

    # A small model is vague, so it suits new words of any language too well. A model of one
    # source is narrow, so it suits new words of its own language too badly.
    scarcity = np.log(_AMPLE_SIZE / min(vocabulary.size, _AMPLE_SIZE))
    narrowness = 1 / (1 + (sizes.sum() - sizes.max()) / 1e5)
    traits = [
        vocabulary.size,
        scarcity,
        -0.5 * scarcity if prior is None else prior,
        0.22 * scarcity - 1.75 * narrowness - np.log(new_word),
        0.02 * scarcity - 0.05 * narrowness,
    ]
    marks = -np.log((vocabulary.mark_counts + 0.02) / (vocabulary.counts.sum() + 100) + 1e-4)
    sketch = _sketch(vocabulary, background)
    return Column(code, script, words, spelling, sketch, marks, np.array(traits))


def _sample(vocabulary: Vocabulary) -> Vocabulary:
    chosen = np.zeros(len(vocabulary.keys), bool)
    chosen[:: max(1, len(chosen) // _BACKGROUND_WORDS)] = True
    return vocabulary.where(chosen, np.ones(len(chosen)))


def _trigram_counts(vocabulary: Vocabulary) -> Floats:
    word, place = vocabulary.positions()
    rows = sketch_row.py_func(ngram_keys(vocabulary, 3)[-1][place >= 2])  # type: ignore[attr-defined]
    return np.bincount(rows, vocabulary.counts[word[place >= 2]], SKETCH_ROWS).astype(float)


def _sketch(vocabulary: Vocabulary, background: Background) -> Bytes:
    """Each trigram's log odds against the background, in four bits (Witten-Bell smoothing)."""
    counts = _trigram_counts(vocabulary)
    smoothing = 2 * np.count_nonzero(counts)
    odds = (counts / background.trigrams + smoothing) / (counts.sum() + smoothing)
    return (np.rint(np.log(odds) / SKETCH_STEP) + 5).clip(0, 15).astype(np.uint8)
