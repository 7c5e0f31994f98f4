"""What the user asked for, as each way of aligning needs it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from afrocorpus.alignment.aligner import Aligner
from afrocorpus.alignment.bitext import TARGET, Bitext
from afrocorpus.alignment.embeddings import Embeddings
from afrocorpus.alignment.lattice import Singles
from afrocorpus.alignment.model import Habits
from afrocorpus.alignment.paragraphs import Paragraphs
from afrocorpus.text.buffers import Texts


@dataclass(frozen=True)
class Settings:
    min_score: float = 0.5
    seeds: tuple[Texts, Texts] | None = None
    encode: Callable[[Texts], Singles] | None = None
    workers: int = 1

    def aligner(
        self, src: Texts, tgt: Texts, habits: Habits, paragraphs: Paragraphs | None = None
    ) -> Aligner:
        bitext, embeddings = Bitext.of(src, tgt, self.seeds, self.workers), None
        if self.encode:
            vectors = self.encode(bitext.sentences[: bitext.sides[TARGET].stop])
            embeddings = Embeddings(vectors, np.diff(bitext.characters).astype(np.float32))
        return Aligner(bitext, habits, embeddings, paragraphs, self.workers)
