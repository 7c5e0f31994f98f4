"""Giving each group of records a split, in a ratio, evenly over languages and labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import scrambled
from afrocorpus.corpus.records import SPLITS, with_columns
from afrocorpus.duplicates.grouping import Relations, Ties
from afrocorpus.duplicates.tables import NOBODY, Rows, first_equal
from afrocorpus.text.compiling import kernel

Ranks = NDArray[np.int8]
UNASSIGNED = -1
_MOST_IN_SMALL_STRATA = 0.1


@dataclass(frozen=True)
class Assignment:
    """For each record of the whole input: its split, and whose text it would leak, if anyone's."""

    ranks: Ranks
    leaks: Rows
    ids: pa.Array
    groups: Rows
    documents_were_cut: bool
    kept_splits: int  # how many records had one already

    def applied(self, batch: Batch, first_row: int) -> Batch:
        span = slice(first_row, first_row + len(batch.records))
        splits = pa.array(SPLITS).take(self.ranks[span])
        batch = batch.with_records(with_columns(batch.records, split=splits))
        leaking = self.leaks[span] != NOBODY
        leaked = self.ids.take(pa.array(self.leaks[span], mask=~leaking)).cast(pa.string())
        return batch.reject(leaking, "leak", duplicate_of=leaked)


def assignment(
    relations: Relations, shares: Sequence[float], seed: int, pooling: bool = True
) -> Assignment:
    """`shares` are those of train, dev and test. A record that has a split keeps it."""
    size, quota = len(relations.ranks), np.array(shares, np.float64) / sum(shares)
    # A group over half of the smallest split could not be placed without bending the ratio.
    groups, cut = _groups(relations, largest=max(size * quota[quota > 0].min() / 2, 4))
    ranks = np.where(relations.ranks == UNASSIGNED, _inherited(relations, groups), relations.ranks)

    # The order comes from the texts, so that the order of the input does not matter.
    lots = np.zeros(size, np.uint64)
    np.maximum.at(
        lots, groups[relations.firm.rows], scrambled(relations.firm.keys + np.uint64(seed))
    )
    free = np.flatnonzero(ranks == UNASSIGNED)
    sizes = np.bincount(groups)[groups[free]]
    order = [groups[free], lots[groups[free]], -sizes]
    firsts = first_equal(relations.strata)
    # Alone, a stratum that is too small for a share in each split goes to train whole.
    # `pooling` keeps many such from emptying dev and test.
    small = (np.bincount(firsts) * quota[quota > 0].min() < 1)[firsts]
    if pooling and small.mean() > _MOST_IN_SMALL_STRATA:
        firsts[small] = small.argmax()
        # They count as one, and are dealt out in turn, so that each is still spread.
        turns = np.zeros(size, np.uint64)
        np.maximum.at(turns, groups[small], scrambled(relations.strata[small] + np.uint64(seed)))
        order.insert(2, turns[groups[free]])
    free = free[np.lexsort(order)]
    del order
    strata = (np.cumsum(firsts == np.arange(size)) - 1)[firsts]
    placed = np.zeros((strata.max() + 1, len(SPLITS)))
    np.add.at(placed, (strata[ranks != UNASSIGNED], ranks[ranks != UNASSIGNED]), 1)
    ranks[free] = _apportion(groups[free], strata[free], placed, quota)
    kept_splits = int(np.count_nonzero(relations.ranks != UNASSIGNED))
    return Assignment(ranks, _leaks(relations.firm, ranks), relations.ids, groups, cut, kept_splits)


def _groups(relations: Relations, largest: float) -> tuple[Rows, bool]:
    """Whole documents if they fit; else runs of their sentences; else the firm ties alone."""
    size, documents = len(relations.ranks), relations.documents
    cut = False
    for run in (max(int(largest / 8), 1), 1, 0):
        groups = Ties.joined([relations.firm, documents]).groups(size)
        oversize = (np.bincount(groups) > largest)[groups[documents.rows]]
        if not run or not oversize.any():
            break
        runs = (documents.rows // run).astype(np.uint64)
        keys = np.where(oversize, scrambled(documents.keys + runs), documents.keys)
        documents, cut = Ties(documents.rows, keys), True
    return groups, cut


def _inherited(relations: Relations, groups: Rows) -> Ranks:
    """The most precious split already among each record's firm ties, or else in its group."""
    ranks = np.full(len(groups), UNASSIGNED, np.int8)
    if (relations.ranks == UNASSIGNED).all() or (relations.ranks != UNASSIGNED).all():
        return ranks
    for grouping in (relations.firm.groups(len(groups)), groups):
        best = np.full(len(groups), UNASSIGNED, np.int8)
        np.maximum.at(best, grouping, relations.ranks)
        ranks = np.where(ranks == UNASSIGNED, best[grouping], ranks)
    return ranks


@kernel
def _apportion(
    groups: Rows, strata: Rows, placed: NDArray[np.float64], quota: NDArray[np.float64]
) -> Ranks:
    """Sainte-Laguë's method: each group goes where its strata are furthest below their share."""
    ranks = np.empty(len(groups), np.int8)
    adding = np.zeros(len(placed))
    start = 0
    while start < len(groups):
        end = start
        while end < len(groups) and groups[end] == groups[start]:
            adding[strata[end]] += 1
            end += 1
        best, least = 0, np.inf
        for split in range(len(quota)):
            load = 0.0
            for row in range(start, end):
                load += 2 * placed[strata[row], split] + adding[strata[row]]
            if quota[split] > 0 and load / quota[split] < least:
                best, least = split, load / quota[split]
        for row in range(start, end):
            ranks[row], adding[strata[row]] = best, 0
            placed[strata[row], best] += 1
        start = end
    return ranks


def _leaks(firm: Ties, ranks: Ranks) -> Rows:
    """For each record, one of a more precious split with which it is firmly tied."""
    order = np.argsort(-ranks[firm.rows], kind="stable")
    rows = firm.rows[order]
    holders = rows[first_equal(firm.keys[order])]
    leaking = ranks[holders] > ranks[rows]
    leaks = np.full(len(ranks), NOBODY)
    leaks[rows[leaking]] = holders[leaking]
    return leaks
