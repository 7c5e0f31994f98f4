"""Links between runs of sentences, with how likely each is."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import Spans, ranges
from afrocorpus.alignment.lattice import Floats
from afrocorpus.text.buffers import Offsets


@dataclass(frozen=True)
class Links:
    """In order of document and place. Links that score under a half may overlap."""

    spans: Spans
    documents: Offsets
    shapes: Offsets
    scores: Floats

    @classmethod
    def none(cls) -> "Links":
        nothing = np.zeros((2, 0), np.int64)
        return cls(Spans(nothing, nothing), nothing[0], nothing[0], np.zeros(0))

    def take(self, chosen: NDArray[np.bool_] | Offsets) -> "Links":
        spans = self.spans.take(chosen)
        return Links(spans, self.documents[chosen], self.shapes[chosen], self.scores[chosen])

    def members(self) -> tuple[Offsets, Offsets]:
        """Each link's number and each of its sentences, of both sides."""
        owners, sentences = ranges(self.spans.starts.ravel(), self.spans.stops.ravel())
        return owners % max(len(self.scores), 1), sentences

    def best_scores(self, sentences: int) -> Floats:
        """For each sentence, the score of its best link."""
        owners, members = self.members()
        best = np.zeros(sentences)
        np.maximum.at(best, members, self.scores[owners])
        return best

    def without_rivals(self) -> "Links":
        """The links that are the best for each of their sentences, so that none overlap."""
        ranks = np.argsort(np.argsort(self.scores, kind="stable"))
        owners, members = self.members()
        best = np.zeros(members.max(initial=0) + 1, np.int64)
        np.maximum.at(best, members, ranks[owners])
        return self.take(np.bincount(owners, best[members] != ranks[owners], len(ranks)) == 0)

    def tempered(self, factor: float) -> "Links":
        """With the log odds of each score multiplied by `factor`."""
        right, wrong = self.scores**factor, (1 - self.scores) ** factor
        return replace(self, scores=right / (right + wrong))

    def doubt(self) -> float:
        """Roughly, the share of the links that are wrong."""
        return float(np.minimum(self.scores, 1 - self.scores).sum() / max(self.scores.sum(), 1))
