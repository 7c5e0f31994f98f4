"""Filters that judge one text. A pair fails if either side does."""

import numpy as np
import pyarrow.compute as pc

from afrocorpus.cleaning.rules import EVERY_KIND, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample


@rule(Limits(low=1), applies_to=EVERY_KIND)
def empty(sample: Sample) -> Scores:
    """The bytes that are left after repairs."""
    return pc.binary_length(sample.texts).to_numpy().astype(float)


@rule(Limits(low=5), applies_to=EVERY_KIND, by_default=False)
def min_words(sample: Sample) -> Scores:
    """Words."""
    return sample.words.astype(float)


@rule(Limits(low=20), applies_to=EVERY_KIND, by_default=False)
def min_chars(sample: Sample) -> Scores:
    """Characters."""
    return np.asarray(pc.utf8_length(sample.texts), float)


RULES = (empty, min_words, min_chars)
