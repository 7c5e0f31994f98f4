"""Evidence for a numbering from the lengths of verses: a long verse is long in every language."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from afrocorpus.scripture.books import table_rows
from afrocorpus.scripture.references import Keys, original_verses

Floats = NDArray[np.float64]

# In verse_lengths.tsv a verse is one letter: `a` is this many characters, and each fourth doubles.
SHORTEST = 10
LETTERS_TO_DOUBLE = 4
UNKNOWN = "-"

# Translations seldom agree more closely, so closer agreement of a few verses is luck.
_LEAST_VARIANCE = 0.01


def usual_lengths(first: Keys, last: Keys, shift: int = 0) -> Floats:
    """The usual length of each span, or of the span `shift` verses on; NaN where it is unknown."""
    verses, totals = original_verses(), _running_totals()
    starts = np.searchsorted(verses, first, "left") + shift
    stops = np.searchsorted(verses, last, "right") + shift
    lengths = totals.take(stops, mode="clip") - totals.take(starts, mode="clip")
    return np.where(lengths > 0, lengths, np.nan)


def agreement(lengths: Floats, usual: Floats) -> Floats:
    """How much likelier the lengths are given `usual` than given nothing, as a log, at least 0.

    The model is that the log of their ratio is normal. Each row of `usual` gets one figure.
    """
    observed = np.broadcast_to(np.log(lengths), usual.shape)
    known = ~np.isnan(usual)
    count = known.sum(axis=-1)

    def variance(values: Floats) -> Floats:
        values, size = np.where(known, values, 0), np.maximum(count, 1)
        spread = (values**2).sum(axis=-1) / size - (values.sum(axis=-1) / size) ** 2
        return np.maximum(spread, _LEAST_VARIANCE)

    gain = np.log(variance(observed) / variance(observed - np.log(usual)))
    return np.maximum((count - 1) / 2 * gain, 0)


@cache
def _running_totals() -> Floats:
    written = "".join(chapters for _, chapters in table_rows("verse_lengths.tsv"))
    letters = np.frombuffer(written.replace(" ", "").encode(), np.uint8)
    lengths = SHORTEST * 2 ** ((letters.astype(np.float64) - ord("a")) / LETTERS_TO_DOUBLE)
    return np.append(0, np.cumsum(np.where(letters == ord(UNKNOWN), 0, lengths)))
