"""Documents to sentence pairs."""

import numpy as np
import pyarrow as pa

from afrocorpus.alignment.bitext import SOURCE, TARGET, Spans
from afrocorpus.alignment.copies import are_copies
from afrocorpus.alignment.documents import Documents
from afrocorpus.alignment.links import Links
from afrocorpus.alignment.matching import match_documents
from afrocorpus.alignment.model import TRANSLATED
from afrocorpus.alignment.pairs import COPY, LOW_SCORE, NO_PARTNER, pair_records
from afrocorpus.alignment.paragraphs import Paragraphs
from afrocorpus.alignment.settings import Settings
from afrocorpus.corpus.batch import Batch, rejections

UNMATCHED = "unmatched_document"
REPETITIVE = "repetitive_document"
_FATES = (None, COPY, LOW_SCORE, NO_PARTNER, UNMATCHED, REPETITIVE)
_MOST_REPEATS = 20  # Of the average sentence.


def align_documents(src: Documents, tgt: Documents, settings: Settings) -> tuple[Batch, int]:
    """The pairs, with each other sentence rejected, and how many documents were matched."""
    paragraphs = Paragraphs.of(
        np.append(src.ends_paragraph, tgt.ends_paragraph),
        np.append(np.diff(src.offsets), np.diff(tgt.offsets)),
    )
    aligner = settings.aligner(src.sentences, tgt.sentences, TRANSLATED, paragraphs)
    bitext = aligner.bitext
    bounds = src.offsets, tgt.offsets + len(src.sentences)
    matches = match_documents(aligner, src.records, tgt.records, bounds)
    matched = Spans.of(bounds, matches)
    links = aligner.align(matched) if matched.size else Links.none()

    fates = np.concatenate([
        np.repeat(np.where(np.isin(np.arange(len(ends) - 1), rows), 3, 4), np.diff(ends))
        for ends, rows in zip(bounds, matches, strict=True)
    ])  # fmt: skip
    scores = links.best_scores(len(fates))
    links = links.take(links.scores >= min(settings.min_score, 0.1)).without_rivals()
    verdicts = np.where(links.scores < settings.min_score, 2, are_copies(bitext, links.spans))
    owners, members = links.members()
    fates[members] = verdicts[owners]
    links = links.take(verdicts == 0)
    for match in np.setdiff1d(np.arange(matched.size), links.documents):
        both = list(map(slice, matched.starts[:, match], matched.stops[:, match]))
        if any(_is_repetitive(bitext.sentences[own]) for own in both):
            for own in both:
                fates[own][fates[own] != _FATES.index(COPY)] = _FATES.index(REPETITIVE)

    runs, rejected = [], []
    for side, documents in ((SOURCE, src), (TARGET, tgt)):
        own = bitext.sides[side]
        runs.append(documents.runs(*(ends[side] - own.start for ends in links.spans)))
        left = np.flatnonzero(fates[own])
        reasons = pa.array(_FATES).take(fates[own][left])
        rejected.append(rejections(documents.sentence_records(left), reasons, scores[own][left]))
    (sources, src_index), (targets, tgt_index) = runs
    pairs = pair_records(
        sources,
        targets,
        links.scores,
        doc_id=sources["id"],
        tgt_doc_id=targets["id"],
        src_index=src_index,
        tgt_index=tgt_index,
        parent_id=sources["id"],
    )
    return Batch(pairs, tuple(rejected), read=len(fates)), matched.size


def _is_repetitive(sentences: pa.ChunkedArray) -> bool:
    """Where most sentences are the same, one link is as likely as another, and none is proved."""
    return len(sentences) > _MOST_REPEATS * len(sentences.unique())
