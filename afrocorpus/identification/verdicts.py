"""What an identifier says of some texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.identification.ranking import UNKNOWN, Ranking
from afrocorpus.identification.relatives import sisterhood
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import Integers
from afrocorpus.languages import same_language

Mask = NDArray[np.bool_]

SHARES = pa.list_(pa.struct({"lang": pa.string(), "share": pa.float64()}))

_FEWEST_LETTERS = 5
_LEAST_CHANCE = 0.2
_LEAST_REPORTED_SHARE = 0.1
_LEAST_KEPT_SHARE = 0.3
_LEAST_SISTER_CHANCE = 0.08


@dataclass(frozen=True)
class Verdicts:
    """`ranking` numbers languages by their place in `languages`, which starts with `und`."""

    languages: tuple[str, ...]
    ranking: Ranking

    @cached_property
    def labels(self) -> Integers:
        best = self.ranking.labels[:, 0]
        return np.where(self._too_short | (self.ranking.chances[:, 0] < _LEAST_CHANCE), 0, best)

    @property
    def codes(self) -> pa.Array:
        """Each text's main language, or `und`."""
        return pa.array(self.languages).take(self.labels)

    @property
    def scores(self) -> Floats:
        """The probability that the code is right, times its part of a mixed text; 0 for `und`."""
        return np.where(self.labels == UNKNOWN, 0, self.ranking.chances[:, 0].clip(max=1))

    @property
    def shares(self) -> pa.Array:
        """The languages of each mixed text with their shares; null for the other texts."""
        reported = self.ranking.shares >= _LEAST_REPORTED_SHARE
        mixed = (reported.sum(axis=1) > 1) & ~self._too_short
        reported &= mixed[:, None]
        names = pa.array(self.languages).take(self.ranking.labels[reported])
        parts = pa.StructArray.from_arrays(
            [names, pa.array(self.ranking.shares[reported].round(2))], ["lang", "share"]
        )
        offsets = np.append(0, reported.sum(axis=1).cumsum()).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, parts, SHARES, mask=pa.array(~mixed))

    def share_of(self, codes: Sequence[str]) -> Floats:
        return (self.ranking.shares * self._matching(codes)[self.ranking.labels]).sum(axis=1)

    def kept_as(self, codes: Sequence[str]) -> tuple[Integers, Floats]:
        """The label and score under which each text is one of `codes`; the label is -1 if none.

        A text counts if it won, if a sister beat it narrowly, or if it has a good share of a mix.
        """
        labels, chances, shares, _ = self.ranking
        wanted, won = self._matching(codes), self.labels
        sisters = sister_groups(self.languages)
        narrowly = (sisters[labels] == sisters[labels[:, :1]]) & (chances >= _LEAST_SISTER_CHANCE)
        eligible = wanted[labels] & (labels != UNKNOWN) & (narrowly | (shares >= _LEAST_KEPT_SHARE))
        eligible &= ~self._too_short[:, None]
        rows, place = np.arange(len(labels)), eligible.argmax(axis=1)
        rescued = np.where(eligible[rows, place], labels[rows, place], -1)
        return (
            np.where(wanted[won], won, rescued),
            np.where(wanted[won], self.scores, np.maximum(chances, shares)[rows, place]),
        )

    @property
    def _too_short(self) -> Mask:
        return self.ranking.letters < _FEWEST_LETTERS

    def _matching(self, codes: Sequence[str]) -> Mask:
        return matching(self.languages, tuple(codes))


@lru_cache(maxsize=256)
def matching(languages: tuple[str, ...], codes: tuple[str, ...]) -> Mask:
    """Which of `languages` are one of `codes`."""
    return np.array([any(same_language(known, code) for code in codes) for known in languages])


@lru_cache(maxsize=16)
def sister_groups(languages: tuple[str, ...]) -> Integers:
    """A number for each language, the same for sisters."""
    return np.unique([sisterhood(code) for code in languages], return_inverse=True)[1]
