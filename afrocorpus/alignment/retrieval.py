"""A few likely translations for each document, found without comparing all with all."""

import numpy as np

from afrocorpus.alignment.bitext import SOURCE, TARGET, Bitext
from afrocorpus.alignment.lattice import Floats
from afrocorpus.alignment.lexicon import Entries
from afrocorpus.alignment.postings import distinct_pieces, inverted
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

Runs = tuple[Offsets, Offsets]  # The first sentence of each document, and one past its last.

_MOST_POSTINGS = 20_000  # Read for one document, its rarest pieces first.
_LEAST_CHANCE = 0.05
_SIZE_SPREAD = 0.5


def candidates(bitext: Bitext, entries: Entries, src: Runs, tgt: Runs, count: int) -> Offsets:
    """Pairs of positions in `src` and `tgt`: about `count` for each target document.

    Most share rare pieces, or ones that `entries` say translate each other. The rest are of like
    size, since two stories may have no name or number in common.
    """
    sizes = [_log_sizes(bitext, runs, side) for side, runs in ((SOURCE, src), (TARGET, tgt))]
    by_size = count // 2 if count > 4 else 0
    near = np.sort(sizes[SOURCE]).searchsorted(sizes[TARGET])[:, None] + np.arange(by_size)
    near = np.argsort(sizes[SOURCE], kind="stable")[(near - by_size // 2).clip(0, len(src[0]) - 1)]
    found = np.hstack([_by_content(bitext, entries, src, tgt, sizes, count - by_size), near])
    targets, ranks = np.nonzero(found >= 0)
    return np.array([found[targets, ranks], targets])


def _log_sizes(bitext: Bitext, runs: Runs, side: int) -> Floats:
    """Against the side's usual sentence, which allows for a script's taking fewer letters."""
    characters, own = bitext.characters, bitext.sides[side]
    usual = (characters[own.stop] - characters[own.start]) / (own.stop - own.start)
    return np.log((characters[runs[1]] - characters[runs[0]] + 1) / usual)


def _by_content(
    bitext: Bitext, entries: Entries, src: Runs, tgt: Runs, sizes: list[Floats], count: int
) -> Offsets:
    size = len(bitext.pieces.kinds)
    order = np.argsort(entries.chances, kind="stable")
    order = order[entries.chances[order] > _LEAST_CHANCE]
    cue_of, chance = np.zeros(size, np.int32), np.zeros(size)
    cue_of[entries.pieces[order]] = entries.cues[order]
    chance[entries.pieces[order]] = entries.chances[order]

    offsets, cues = distinct_pieces(bitext, *src, np.bincount(cue_of, chance, size) > 0)
    starts, postings = inverted(offsets, cues, size, len(src[0]))
    share = np.diff(starts)[cue_of] / (len(src[0]) + 1)
    weights = np.log1p(chance / share.clip(1e-9) * (1 - share)) * (share > 0)
    best = np.full((len(tgt[0]), count), -1, np.int64)
    _search(
        *distinct_pieces(bitext, *tgt, weights > 0), cue_of, weights, starts, postings,
        (np.diff(offsets) + 10.0) ** -0.5, sizes[SOURCE], sizes[TARGET], np.zeros(len(src[0])),
        np.zeros(len(src[0]) + 1, np.int32), np.zeros(best.shape), best,
    )  # fmt: skip
    return best


@kernel
def _search(
    offsets: Offsets,
    pieces: Ids,
    cue_of: Ids,
    weights: Floats,
    starts: Offsets,
    postings: Ids,
    norms: Floats,
    src_sizes: Floats,
    tgt_sizes: Floats,
    sums: Floats,
    touched: Ids,
    scores: Floats,
    best: Offsets,
) -> None:
    for query in range(len(best)):
        own = pieces[offsets[query] : offsets[query + 1]]
        longest, work = len(sums) * 2, _MOST_POSTINGS + 1
        while work > _MOST_POSTINGS:
            longest, work = longest * 2 // 3, 0
            for piece in own:
                length = starts[cue_of[piece] + 1] - starts[cue_of[piece]]
                work += length * (length <= longest)
        count = 0
        for piece in own:
            first, stop = starts[cue_of[piece]], starts[cue_of[piece] + 1]
            for document in postings[first : stop if stop - first <= longest else first]:
                touched[count] = document
                count += sums[document] == 0
                sums[document] += weights[piece]
        for document in touched[:count]:
            unlike = (src_sizes[document] - tgt_sizes[query]) / _SIZE_SPREAD
            score, sums[document] = sums[document] * norms[document] / (1 + unlike * unlike), 0
            rank = best.shape[1] - 1
            if score > scores[query, rank]:
                while rank > 0 and score > scores[query, rank - 1]:
                    scores[query, rank] = scores[query, rank - 1]
                    best[query, rank] = best[query, rank - 1]
                    rank -= 1
                scores[query, rank], best[query, rank] = score, document
