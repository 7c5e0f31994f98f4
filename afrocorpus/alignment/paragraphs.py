"""A translation tends to end its paragraphs, or its pages, where the original does."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import Spans, sums
from afrocorpus.alignment.lattice import Floats, Singles
from afrocorpus.text.buffers import Offsets

_USUAL_AGREEMENT = 0.7
_WORTH_OF_GUESS = 10


@dataclass(frozen=True)
class Paragraphs:
    """A link's likelihood ratio is 1 + `agreement` times the `breaks` at its two ends.

    `breaks[i]` is whether a paragraph ends before sentence `i`, standardised within its document,
    so that it is 0 throughout a document with no paragraphs.
    """

    breaks: Singles
    agreement: float = _USUAL_AGREEMENT

    @classmethod
    def none(cls, sentences: int) -> "Paragraphs":
        return cls(np.zeros(sentences + 1, np.float32))

    @classmethod
    def of(cls, ends_paragraph: NDArray[np.bool_], sizes: Offsets) -> "Paragraphs":
        """`sizes` are those of the documents, in sentences."""
        owners = np.repeat(np.arange(len(sizes)), sizes)
        inner = np.append(owners[1:] == owners[:-1], False)
        share = (sums(owners, ends_paragraph * inner, len(sizes)) / (sizes - 1).clip(1))[owners]
        breaks = inner * (ends_paragraph - share) / np.sqrt(share * (1 - share) + 0.01)
        return cls(np.append(0, breaks).astype(np.float32))

    def fitted(self, links: Spans, weights: Floats) -> "Paragraphs":
        products = self.breaks[links.stops].prod(axis=0)
        agreeing = (weights * products).sum() + _WORTH_OF_GUESS * _USUAL_AGREEMENT
        agreement = agreeing / ((weights * abs(products)).sum() + _WORTH_OF_GUESS)
        return replace(self, agreement=float(np.clip(agreement, 0, 0.95)))
