"""Texts that are said to be paired already, checked by aligning them afresh."""

import numpy as np
import pyarrow as pa

from afrocorpus.alignment.bitext import Spans, text_numbers
from afrocorpus.alignment.copies import are_copies
from afrocorpus.alignment.lattice import Floats
from afrocorpus.alignment.links import Links
from afrocorpus.alignment.model import ALREADY_PAIRED
from afrocorpus.alignment.pairs import COPY, LOW_SCORE
from afrocorpus.alignment.settings import Settings
from afrocorpus.text.buffers import Offsets, Texts


def check_pairs(
    src: Texts, tgt: Texts, sections: Offsets, shifted: str, settings: Settings
) -> tuple[Floats, pa.Array]:
    """Each pair's score, and null or the reason to reject it.

    `sections` are the bounds of runs that nothing drifts out of. The reason is `shifted` where a
    side belongs with a neighbour of the other.
    """
    if not len(src):
        return np.zeros(0), pa.array([], pa.string())
    # Each pair is checked where it first comes. Its repeats prove nothing, and would vouch for it.
    keys = text_numbers(src) * len(tgt) + text_numbers(tgt)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.sort(firsts)
    own_sections = np.unique(rows.searchsorted(sections))
    scores, verdicts = _checked(src.take(rows), tgt.take(rows), own_sections, settings)
    places = rows.searchsorted(firsts)[numbers]
    return scores[places], pa.array([None, COPY, LOW_SCORE, shifted]).take(verdicts[places])


def _checked(
    src: Texts, tgt: Texts, sections: Offsets, settings: Settings
) -> tuple[Floats, Offsets]:
    size = len(src)
    aligner = settings.aligner(src, tgt, ALREADY_PAIRED)
    rows = np.arange(size)
    given = Spans(np.array([rows, rows + size]), np.array([rows + 1, rows + size + 1]))
    owners = sections.searchsorted(rows, "right") - 1
    each = np.arange(len(sections) - 1)
    documents = Spans.of((sections, sections + size), np.array([each, each]))
    links = aligner.align(documents, guide=Links(given, owners, 0 * rows, np.ones(size)))

    starts = links.spans.starts
    as_given = (links.shapes == 0) & (starts[0] + size == starts[1])
    scores = np.zeros(size)
    scores[starts[0, as_given]] = links.scores[as_given]
    elsewhere = links.take(~as_given).best_scores(2 * size).reshape(2, size).max(axis=0) > 0.5
    verdicts = np.where(scores < settings.min_score, 2 + elsewhere, 0)
    verdicts[are_copies(aligner.bitext, given)] = 1
    return scores, verdicts
