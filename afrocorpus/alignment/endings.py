"""What the end of a sentence says: a caption is often left out, and a colon often runs on."""

import numpy as np
import pyarrow.compute as pc

from afrocorpus.alignment.bitext import TARGET, Bitext, Spans, ranges
from afrocorpus.alignment.lattice import LONGEST, Floats, Singles

_PAUSES = ",;:፣፤፥፦،؛"
_CLASSES = 6
_CAUTION = 20  # Sentences.


class Endings:
    """Sentences are classed by their last character, and by whether the next is in lower case."""

    def __init__(self, bitext: Bitext) -> None:
        self.sides = bitext.sides
        sentences = bitext.sentences[: bitext.sides[TARGET].stop]
        last = pc.utf8_slice_codeunits(sentences, -1)
        paused = pc.match_substring_regex(last, f"[{_PAUSES}]").to_numpy()
        unmarked = pc.utf8_is_alnum(last).to_numpy()
        lower = pc.utf8_is_lower(pc.utf8_slice_codeunits(sentences, 0, 1)).to_numpy()
        self.classes = paused + 2 * unmarked + 3 * np.roll(lower, -1)

    def ratios(self, links: Spans, weights: Floats) -> Singles:
        """`[k, i]` is for the `k + 1` sentences before `i`: linked together, against skipped."""
        ratios = np.ones((LONGEST, len(self.classes) + 1), np.float32)
        for side, starts, stops in zip(self.sides, *links, strict=True):
            classes = self.classes[side]
            everyone = np.bincount(classes, minlength=_CLASSES) + 0.01
            owners, members = ranges(starts, stops - 1)
            inner = np.bincount(self.classes[members], weights[owners], _CLASSES)
            last = np.bincount(self.classes[stops - 1], weights, _CLASSES)
            roles = np.array([inner, last, (everyone - inner - last).clip(0)])
            # Each class is taken to be like the others until it has been seen often enough.
            roles += 0.01 * everyone
            roles = roles / roles.sum(axis=1, keepdims=True) * everyone.sum() + _CAUTION
            running_on, closing = (roles[:2] / roles[2])[:, classes]
            spans = ratios[:, side.start + 1 : side.stop + 1]
            spans[0] = closing
            for size in range(1, LONGEST):
                spans[size, size:] = spans[size - 1, size:] * running_on[:-size]
        return ratios
