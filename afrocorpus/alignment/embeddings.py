"""Sentence embeddings as one more signal, trusted only as far as the sure links bear them out."""

from dataclasses import dataclass, replace

import numpy as np

from afrocorpus.alignment.band import Band
from afrocorpus.alignment.bitext import SOURCE, TARGET, Spans
from afrocorpus.alignment.lattice import LONGEST, SHAPES, Floats, Singles

_SAY = 0.5  # Of each sentence of a link, since the two sides tell much the same.
_CLEAR_SEPARATION = 16  # Four standard deviations, squared.
_MOST_EVIDENCE = 12.0
_WORTH_OF_GUESS = 3


@dataclass(frozen=True)
class Embeddings:
    """A unit vector for each sentence, and the usual cosines of linked and of nearby sentences."""

    vectors: Singles
    sizes: Singles  # Of the sentences, in characters.
    linked: float = 0.0
    nearby: float = 0.0
    variance: float = 1.0

    def fitted(self, links: Spans) -> "Embeddings":
        """An encoder that has not seen the language gets like cosines for both, and so no say."""
        src, tgt = links.starts[:, (links.stops - links.starts == 1).all(axis=0)][:, :5000]
        order = np.argsort(src)
        src, tgt = self.vectors[src[order]], self.vectors[tgt[order]]
        if len(src) < _WORTH_OF_GUESS:
            return self
        linked, nearby = (src * tgt).sum(axis=1), (src[1:] * tgt[:-1]).sum(axis=1)
        variance = (linked.var() + nearby.var()) / 2 + 0.01 * _WORTH_OF_GUESS / len(src)
        usual = float(nearby.mean())
        return replace(self, linked=max(linked.mean(), usual), nearby=usual, variance=variance)

    def weigh(self, links: Floats, band: Band, src: int, tgt: int) -> None:
        """Multiply in, for each sentence of each link, how near it is to the link's other side."""
        rows = np.repeat(np.arange(len(band.low)), band.high - band.low)
        columns = np.arange(band.nodes) - (band.starts[:-1] - band.low)[rows]
        own, other = self._spans(src, len(band.low)), self._spans(tgt, int(band.high[-1]))
        cosines = np.empty((2, LONGEST, band.nodes), np.float32)
        for row, (low, high) in enumerate(zip(band.low, band.high, strict=True)):
            part = slice(band.starts[row], band.starts[row + 1])
            cosines[SOURCE, :, part] = other[:, low:high] @ own[0, row]
            cosines[TARGET, :, part] = own[:, row] @ other[0, low:high].T
        for weights, (height, width) in zip(links, SHAPES, strict=False):
            ends = np.flatnonzero(weights)
            evidence = np.zeros(len(ends))
            for back in range(height):
                above = rows[ends] - back
                nodes = band.starts[above] + columns[ends] - band.low[above]
                evidence += self._evidence(cosines[SOURCE, width - 1, nodes], height)
            for back in range(width):
                evidence += self._evidence(cosines[TARGET, height - 1, ends - back], width)
            weights[ends] *= np.exp(self._say * evidence)

    @property
    def _say(self) -> float:
        """A weak encoder mostly sees the names, which the words have counted already."""
        separation = (self.linked - self.nearby) ** 2 / self.variance
        return _SAY * min(separation / _CLEAR_SEPARATION, 1)

    def _evidence(self, cosines: Singles, parts: int) -> Floats:
        """The log ratio of two bells, for a sentence that is one of several on its side."""
        gain = (self.linked - self.nearby) / np.sqrt(parts)
        evidence = gain * (cosines - self.nearby - gain / 2) / self.variance
        return evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)

    def _spans(self, first: int, nodes: int) -> Singles:
        """`[k, i]` is the direction of the `k + 1` sentences before node `i`."""
        sentences = slice(first, first + nodes - 1)
        weighted = self.vectors[sentences] * np.sqrt(self.sizes[sentences, None])
        spans = np.zeros((LONGEST, nodes, weighted.shape[1]), np.float32)
        for back in range(min(LONGEST, nodes - 1)):
            spans[back:, back + 1 :] += weighted[: nodes - 1 - back]
        return spans / np.linalg.norm(spans, axis=2, keepdims=True).clip(1e-9)
