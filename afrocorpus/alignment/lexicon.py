"""A bilingual lexicon over word pieces, learned from links.

Each piece of one side is explained either by a cue, which is a piece of the other side, or by
nothing. That is IBM Model 1 (Brown et al., 1993) turned round by Bayes' rule, which makes each
piece a small problem of its own: no table of all pairs is ever held.
"""

from typing import NamedTuple

import numpy as np

from afrocorpus.alignment.bitext import Bitext, Spans, offsets_of, ranges
from afrocorpus.alignment.lattice import Floats, Singles
from afrocorpus.alignment.pieces import GRAM
from afrocorpus.alignment.postings import distinct_pieces, inverted
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel

_MOST_LINKS = 32  # That one piece is learned from.
_ITERATIONS = 2
_LEAST_LIFT = 1.5  # A cue must meet a piece this many times as often as by chance.
_LEAST_CHANCE = 0.03
_LEAST_TELLING = 0.2
_UNEXPLAINED_PRIOR = 5.0
_CAUTION = 2.0  # Occurrences added to a piece's own, as if nothing had explained them.
_MOST_COVERAGE = 0.98


class Entries(NamedTuple):
    """`chances[k]` is how often `cues[k]` is what explains `pieces[k]`."""

    pieces: Ids
    cues: Ids
    chances: Floats


class Lexicon(NamedTuple):
    """The entries for one side's pieces, laid out by word for scoring."""

    entries: Entries
    entry_offsets: Offsets  # For each word of the other side, the entries of its cues:
    explained: Ids  # the piece,
    ratios: Singles  # and its chance over the cue's frequency.
    piece_offsets: Offsets  # For each word of this side,
    pieces: Ids  # those of its pieces that have entries,
    weights: Singles  # and their say in the word.
    most_pieces: int
    coverage: Singles  # How often each word is explained.


def learn_lexicon(bitext: Bitext, links: Spans, copied: Floats, side: int) -> Lexicon:
    """`copied` is the chance that each piece is explained by itself."""
    learned = _learn_entries(bitext, links, side)
    same = np.flatnonzero(copied > _LEAST_CHANCE).astype(np.int32)
    entries = Entries(
        np.concatenate([learned.pieces, same]),
        np.concatenate([learned.cues, same]),
        np.concatenate([learned.chances * (1 - copied[learned.pieces]), copied[same]]),
    )
    return _lay_out(bitext, entries, side)


def _learn_entries(bitext: Bitext, links: Spans, side: int) -> Entries:
    spelled = bitext.pieces.kinds <= GRAM
    size, other = len(spelled), 1 - side
    cue_offsets, cues = distinct_pieces(bitext, links.starts[other], links.stops[other], spelled)
    wanted = spelled & (bitext.side_pieces[side] > 0)
    own = distinct_pieces(bitext, links.starts[side], links.stops[side], wanted)
    link_offsets, links_with = inverted(*own, size, _MOST_LINKS)

    words = bitext.tokens.offsets[links.stops[other]] - bitext.tokens.offsets[links.starts[other]]
    frequencies = np.bincount(cues, minlength=size) / max(words.sum(), 1)
    most = int((np.diff(link_offsets) > 1).sum() / _LEAST_CHANCE)
    entries = Entries(np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most))
    meetings = int(np.sort(np.diff(cue_offsets))[-_MOST_LINKS:].sum()) + 1
    found = _explain(
        link_offsets, links_with, cue_offsets, cues, words.clip(1.0), frequencies, *entries,
        np.zeros(size, np.int32), np.zeros(size), np.empty((2, meetings), np.int32),
        np.empty((2, meetings)),
    )  # fmt: skip
    return Entries(entries.pieces[:found], entries.cues[:found], entries.chances[:found])


def _lay_out(bitext: Bitext, entries: Entries, side: int) -> Lexicon:
    pieces, words = bitext.pieces, len(bitext.tokens.vocabulary)
    frequencies = bitext.frequencies[1 - side][entries.cues]
    # An entry whose cue is in most sentences anyway costs much and tells little.
    telling = entries.chances > _LEAST_TELLING * frequencies * bitext.words_a_sentence[1 - side]
    coverage = np.bincount(entries.pieces, entries.chances * telling, len(pieces.kinds))
    order = np.flatnonzero(telling & (frequencies > 0))
    order = order[np.argsort(entries.cues[order], kind="stable")]
    cue_offsets = offsets_of(entries.cues[order], len(pieces.kinds))
    cue_words, cues = pieces.select(np.diff(cue_offsets) > 0, bitext.side_words[1 - side] > 0)
    uses, members = ranges(cue_offsets[cues], cue_offsets[cues + 1])

    owners, own = pieces.select(coverage > 0, bitext.side_words[side] > 0)
    piece_offsets = offsets_of(owners, words)
    weights = coverage[own] ** 2  # A word is best known by its best known pieces.
    weights = _MOST_COVERAGE * weights / np.bincount(owners, weights)[owners]
    return Lexicon(
        entries,
        offsets_of(cue_words[uses], words),
        entries.pieces[order][members],
        (entries.chances[order] / frequencies[order]).astype(np.float32)[members],
        piece_offsets,
        own,
        weights.astype(np.float32),
        int(np.diff(piece_offsets).max(initial=0)),
        np.bincount(owners, weights * coverage[own], words).astype(np.float32),
    )


@kernel
def _explain(
    link_offsets: Offsets,
    links: Ids,
    cue_offsets: Offsets,
    cues: Ids,
    sizes: Floats,
    frequencies: Floats,
    out_pieces: Ids,
    out_cues: Ids,
    out_chances: Floats,
    meetings: Ids,
    counts: Floats,
    met: Ids,
    weights: Floats,
) -> int:
    """Share out each piece's occurrences among the cues that it meets more than once.

    An occurrence is judged by the counts of the others only (CVB0; Asuncion et al., 2009), and
    the result leaves one meeting out, so that a wrong link cannot confirm itself.
    """
    met_cue, met_link, surprise, share = met[0], met[1], weights[0], weights[1]
    found = first_found = zero = 0
    before = links[:0]
    for piece in range(len(link_offsets) - 1):
        own = links[link_offsets[piece] : link_offsets[piece + 1]]
        if len(own) < 2:
            continue
        # The pieces of one word are neighbours, and often have the very same links.
        same = len(own) == len(before)
        for k in range(len(own)):
            same = same and own[k] == before[k]
        earlier, first_found, before = first_found, found, own
        if same:
            for k in range(earlier, first_found):
                out_pieces[found], out_cues[found] = piece, out_cues[k]
                out_chances[found] = out_chances[k]
                found += 1
            continue
        zero += _MOST_LINKS  # Meetings are counted from here, which spares clearing them.
        size, words, others = 0, 0.0, (len(own) - 1) / len(own)
        for link in own:
            words += sizes[link] * others * _LEAST_LIFT
            for cue in cues[cue_offsets[link] : cue_offsets[link + 1]]:
                meetings[np.uint32(cue)] = max(meetings[np.uint32(cue)], zero) + 1
        for link in own:
            for cue in cues[cue_offsets[link] : cue_offsets[link + 1]]:
                met_cue[np.uint32(size)], met_link[np.uint32(size)] = cue, link
                size += meetings[np.uint32(cue)] - zero > 1 + words * frequencies[np.uint32(cue)]
        for k in range(size):
            share[k] = 1 / sizes[np.uint32(met_link[k])]
            surprise[k] = share[k] / frequencies[np.uint32(met_cue[k])]
            counts[np.uint32(met_cue[k])] += share[k]
        explained = len(own) / 2
        for _ in range(_ITERATIONS):
            nothing = _UNEXPLAINED_PRIOR + (len(own) - explained) * others
            for k in range(size):
                share[k] = max(counts[np.uint32(met_cue[k])] - share[k], 0.0) * surprise[k]
            for k in range(size):
                counts[np.uint32(met_cue[k])] = 0
            first, explained = 0, 0.0
            while first < size:
                stop, total = first, 0.0
                while stop < size and met_link[stop] == met_link[first]:
                    total += share[stop]
                    stop += 1
                for k in range(first, stop):
                    share[k] /= total + nothing
                    counts[np.uint32(met_cue[k])] += share[k]
                first, explained = stop, explained + total / (total + nothing)
        for cue in met_cue[:size]:
            if counts[cue] > _LEAST_CHANCE * len(own):
                chance = counts[cue] * (1 - 1 / (meetings[cue] - zero)) / (len(own) + _CAUTION)
                if chance > _LEAST_CHANCE:
                    out_pieces[found], out_cues[found], out_chances[found] = piece, cue, chance
                    found += 1
            counts[cue] = 0
    return found
