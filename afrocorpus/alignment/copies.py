"""Links whose two sides are the same text, left untranslated."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import Bitext, Spans
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

_FEWEST_WORDS = 8  # For a partial copy. Names and numbers are not counted, as all sides copy them.
_LEAST_SHARE = 0.85


def are_copies(bitext: Bitext, spans: Spans) -> NDArray[np.bool_]:
    """Whether the sides have the same words or nearly, in one script, whatever the marks."""
    tokens = bitext.tokens
    counts = np.zeros((2, 2, 2, spans.size), np.int64)
    starts, stops = (tokens.offsets[bounds].copy() for bounds in spans)
    last_link = np.full((2, len(tokens.vocabulary)), -1, np.int64)
    _count(starts, stops, tokens.words, tokens.folded, tokens.ordinary, last_link, counts)
    (shared, words), (shared_at_all, every) = counts[1], counts.sum(axis=0)
    nearly = (words >= _FEWEST_WORDS) & (shared >= _LEAST_SHARE * words)
    src_latin, tgt_latin = tokens.latin[spans.starts]
    return (nearly | (shared_at_all == every)).all(axis=0) & (src_latin == tgt_latin)


@kernel
def _count(
    starts: Offsets,
    stops: Offsets,
    words: Ids,
    folded: Ids,
    ordinary: NDArray[np.bool_],
    last_link: Offsets,
    counts: Offsets,
) -> None:
    """Fill `counts[ordinary or not, shared or all, side, link]`."""
    for link in range(starts.shape[1]):
        for side in range(2):
            for word in words[starts[side, link] : stops[side, link]]:
                if folded[word] >= 0:
                    last_link[side, folded[word]] = link
        for side in range(2):
            for word in words[starts[side, link] : stops[side, link]]:
                if folded[word] >= 0:
                    kind = int(ordinary[word])
                    counts[kind, 0, side, link] += last_link[1 - side, folded[word]] == link
                    counts[kind, 1, side, link] += 1
