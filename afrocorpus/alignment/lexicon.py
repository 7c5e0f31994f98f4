"""A bilingual lexicon over word pieces, learned from links.

Each piece of one side is explained either by a cue, which is a piece of the other side, or by
nothing. That is IBM Model 1 (Brown et al., 1993) turned round by Bayes' rule, which makes each
piece a small problem of its own: no table of all pairs is ever held.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import Bitext, Spans, offsets_of, ranges
from afrocorpus.alignment.lattice import Floats, Singles, at
from afrocorpus.alignment.pieces import GRAM
from afrocorpus.alignment.postings import distinct_pieces, inverted
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import float_kernel, kernel

Unsigned = NDArray[np.uint32]

_MOST_LINKS = 32  # That one piece is learned from. Each is a bit of a mask.
_LANES = 32  # Loops run a whole number of vectors, into padding.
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
    room = int(np.sort(np.diff(cue_offsets))[-_MOST_LINKS:].sum()) // 2 + _LANES
    met, masks = np.empty((2, room), np.uint32)
    rarities, counts, earlier_counts = np.empty((3, room), np.float32)
    found = _explain(
        link_offsets, links_with, cue_offsets, cues, words.clip(1.0), frequencies, *entries,
        np.zeros(size, np.int64), met, masks, rarities, counts, earlier_counts,
        np.empty(_MOST_LINKS * room, np.float32),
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
    meetings: Offsets,
    met: Unsigned,
    masks: Unsigned,
    rarities: Singles,
    counts: Singles,
    earlier_counts: Singles,
    shares: Singles,
) -> int:
    """Share out each piece's occurrences among the cues that it meets more than once.

    The result leaves one meeting out, so that a wrong link cannot confirm itself.
    """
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
        # A cue's number of meetings lies above the mask of their links. Counting from `zero`
        # spares clearing them.
        zero += (2 * _MOST_LINKS) << _MOST_LINKS
        twice, words, others = 0, 0.0, (len(own) - 1) / len(own)
        for place in range(len(own)):
            link, meeting = own[place], 1 << _MOST_LINKS | 1 << place
            words += sizes[link] * others * _LEAST_LIFT
            for k in range(cue_offsets[link], cue_offsets[link + 1]):
                cue = met[at(twice, 0)] = np.uint32(cues[at(k, 0)])
                state = meetings[cue] = max(meetings[cue], zero) + meeting
                twice += (state - zero) >> _MOST_LINKS == 2
        size = 0
        for k in range(twice):
            cue = met[at(size, 0)] = met[k]
            masks[at(size, 0)], rarities[at(size, 0)] = meetings[cue], 1 / frequencies[cue]
            size += (meetings[cue] - zero) >> _MOST_LINKS > 1 + words * frequencies[cue]
        width = (size + _LANES - 1) // _LANES * _LANES
        for k in range(size, width):
            masks[k], rarities[k] = 0, 0
        _share_out(own, sizes, masks[:width], rarities, counts, earlier_counts, shares)
        for k in range(size):
            if counts[k] > _LEAST_CHANCE * (len(own) + _CAUTION):
                times = (meetings[met[k]] - zero) >> _MOST_LINKS
                chance = counts[k] * (1 - 1 / times) / (len(own) + _CAUTION)
                if chance > _LEAST_CHANCE:
                    out_pieces[found], out_cues[found], out_chances[found] = piece, met[k], chance
                    found += 1
    return found


@float_kernel
def _share_out(
    links: Ids,
    sizes: Floats,
    masks: Unsigned,
    rarities: Singles,
    counts: Singles,
    earlier_counts: Singles,
    shares: Singles,
) -> None:
    """Fill `counts` with how many of a piece's occurrences each cue explains.

    An occurrence is judged by the counts of the others only (CVB0; Asuncion et al., 2009).
    `shares` has a row for each link and a column for each cue. It is mostly zeros, but vector
    instructions cross it faster than a loop could pick out the rest.
    """
    width, none = len(masks), np.float32(0)
    for k in range(width):
        counts[k] = 0
    for place in range(len(links)):
        bit, even = np.uint32(1 << place), np.float32(1 / sizes[links[place]])
        for k in range(width):
            share = shares[at(place * width, k)] = even if np.uint32(masks[k] & bit) else none
            counts[k] += share
    explained = len(links) / 2
    for _ in range(_ITERATIONS):
        nothing = _UNEXPLAINED_PRIOR + (len(links) - explained) * (len(links) - 1) / len(links)
        explained = 0.0
        for k in range(width):
            earlier_counts[k], counts[k] = counts[k], 0
        for place in range(len(links)):
            bit, row, total = np.uint32(1 << place), place * width, none
            for k in range(width):
                share = max(earlier_counts[k] - shares[at(row, k)], none) * rarities[k]
                share = shares[at(row, k)] = share if np.uint32(masks[k] & bit) else none
                total += share
            scale = np.float32(1 / (total + nothing * sizes[links[place]]))
            explained += float(total * scale)
            for k in range(width):
                share = shares[at(row, k)] = shares[at(row, k)] * scale
                counts[k] += share
