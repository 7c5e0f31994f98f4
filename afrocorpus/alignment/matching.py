"""Which document translates which: by name if the user says, else by aligning candidates."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from afrocorpus.alignment.aligner import Aligner, Alignment
from afrocorpus.alignment.bitext import SOURCE, TARGET, Spans
from afrocorpus.alignment.copies import are_copies
from afrocorpus.alignment.lattice import Floats
from afrocorpus.alignment.links import Links
from afrocorpus.alignment.model import Model
from afrocorpus.alignment.naming import Match, hinted_matches, named_matches
from afrocorpus.alignment.retrieval import candidates
from afrocorpus.text.buffers import Offsets

Bounds = tuple[Offsets, Offsets]  # For each side, where each document's sentences begin.

_ROUNDS = 4
_SENTENCES_A_ROUND = 60_000  # A small collection can afford more candidates for each document.
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 2, 60
_MOST_TEACHERS = 20_000  # Sentences of matched documents that the next round learns from.
_CERTAIN = 5.0  # The lead in log odds over any rival at which two documents leave the search,
_OVERWHELMING = 100.0  # and the log odds at which a rival can only be a duplicate.
_HINT_LOG_ODDS = 3.0
_SIZE_RANGE = 3  # A stranger has any number of sentences, up to this many times the right one.
_LEAST_LINKED = 0.25  # Two reports of one event share a quotation or two.


def match_documents(aligner: Aligner, src: pa.Table, tgt: pa.Table, bounds: Bounds) -> Offsets:
    """The row in `src` and the row in `tgt` of each match. No document is in two."""
    settled = _as_array(named_matches(src, tgt))
    likely = settled[:, :0]
    if settled.shape[1] < min(len(src), len(tgt)):
        hints = _as_array(hinted_matches(src, tgt))
        whole = Spans(*(np.array([[ends[k]] for ends in bounds]) for k in (0, -1)))
        model = aligner.first_model(whole)
        model = replace(model, lengths=model.lengths.unpaired(aligner.bitext, bounds))
        for number in range(_ROUNDS):
            # A lexicon would confirm whatever taught it, so doubtful matches teach only lengths.
            lengths = _taught(aligner, model, Spans.of(bounds, likely)).lengths
            teachers = Spans.of(bounds, settled if number else np.hstack([settled, hints]))
            model = _taught(aligner, replace(model, lengths=lengths), teachers)
            certain, found = _search(aligner, model, bounds, settled, hints)
            settled, unchanged = np.hstack([settled, certain]), np.array_equal(found, likely)
            likely = found
            if settled.shape[1] == min(len(src), len(tgt)) or (unchanged and not certain.size):
                break
    matches = np.hstack([settled, likely])
    return matches[:, np.argsort(matches[0])]


def _as_array(matches: list[Match]) -> Offsets:
    return np.array(matches, np.int64).reshape(-1, 2).T


def _aligned(aligner: Aligner, model: Model, documents: Spans) -> Alignment:
    return aligner.decode(model, aligner.plan(model, documents, Links.none()), documents.size)


def _taught(aligner: Aligner, model: Model, documents: Spans) -> Model:
    if not documents.size:
        return model
    every = (documents.stops - documents.starts).sum() // _MOST_TEACHERS + 1
    documents = documents.take(slice(None, None, every))
    return aligner.learn(
        aligner.judged(_aligned(aligner, model, documents), documents), model.lengths
    )


def _search(
    aligner: Aligner, model: Model, bounds: Bounds, settled: Offsets, hints: Offsets
) -> tuple[Offsets, Offsets]:
    """The certain and the likely matches among the documents that are not settled."""
    free = [np.setdiff1d(np.arange(len(bounds[side]) - 1), settled[side]) for side in (0, 1)]
    src, tgt = ((ends[rows], ends[rows + 1]) for ends, rows in zip(bounds, free, strict=True))
    sentences = 2 * max(int((tgt[1] - tgt[0]).sum()), 1)
    count = min(max(_SENTENCES_A_ROUND // sentences, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    found = candidates(aligner.bitext, model.lexicons[TARGET].entries, src, tgt, count)
    hints = hints[:, np.isin(hints[0], free[0]) & np.isin(hints[1], free[1])]
    width = len(bounds[TARGET])
    hinted = hints[0] * width + hints[1]
    codes = np.union1d(free[0][found[0]] * width + free[1][found[1]], hinted)
    pairs = np.array(np.divmod(codes, width))
    if not len(codes):
        return pairs, pairs

    documents = Spans.of(bounds, pairs)
    result = _aligned(aligner, model, documents)
    links, is_hinted = result.links, np.isin(codes, hinted)
    # A page in the wrong language is most like the page that it copies.
    translated = links.scores * ~are_copies(aligner.bitext, links.spans)
    linked = np.bincount(links.documents, translated, documents.size)
    enough = linked >= _LEAST_LINKED * (documents.stops - documents.starts).min(axis=0)
    log_odds = result.log_ratios + np.where(is_hinted, _HINT_LOG_ODDS, -np.log(max(map(len, free))))
    # The ratio pays for guessing the number of sentences, and so must the stranger.
    log_odds += np.log(_SIZE_RANGE * (documents.stops - documents.starts)[TARGET].clip(1))
    chosen = _best_first(pairs, np.where(enough | is_hinted, log_odds, -1))
    others = log_odds.copy()
    others[chosen] = 0
    rivals = np.zeros((2, max(map(len, bounds))))
    for side in (SOURCE, TARGET):
        np.maximum.at(rivals[side], pairs[side], others)
    lead = log_odds[chosen] - np.take_along_axis(rivals, pairs[:, chosen], axis=1).max(axis=0)
    certain = (lead > _CERTAIN) | (log_odds[chosen] > _OVERWHELMING)
    return pairs[:, chosen[certain]], pairs[:, chosen[~certain]]


def _best_first(pairs: Offsets, log_odds: Floats) -> Offsets:
    """Competitive linking (Melamed, 2000), among the pairs that are likelier than not."""
    order = np.argsort(-log_odds, kind="stable")[: (log_odds > 0).sum()]
    chosen, sources, targets = [], set(), set()
    for candidate, (source, target) in zip(order, pairs[:, order].T.tolist(), strict=True):
        if source not in sources and target not in targets:
            chosen.append(candidate)
            sources.add(source)
            targets.add(target)
    return np.sort(np.array(chosen, np.int64))
