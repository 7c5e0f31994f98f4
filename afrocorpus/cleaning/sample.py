"""Texts of one language, and what filters measure of them. Each measure is taken once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.languages import Profile
from afrocorpus.text.words import word_counts

DOCUMENT_WORDS = 80


@dataclass(frozen=True)
class Sample:
    texts: pa.Array
    profile: Profile

    @cached_property
    def words(self) -> NDArray[np.int64]:
        return word_counts(self.texts, self.profile)

    @cached_property
    def is_document(self) -> NDArray[np.bool_]:
        return self.words >= DOCUMENT_WORDS
