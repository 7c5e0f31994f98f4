"""Holding out, and finding leaks, in memory that grows with what is held out and not with train.

Records that are sure to be train are streamed past the keys of the others. Only those that share
a key go on to be grouped.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import scrambled
from afrocorpus.duplicates.grouping import Relations, of_whole_input, relations
from afrocorpus.duplicates.holding_out import Ranks, assignment
from afrocorpus.duplicates.tables import NOBODY, Rows, slot_of, table_size
from afrocorpus.engine import map_ordered
from afrocorpus.text.compiling import kernel
from afrocorpus.text.hashing import Hashes, text_hashes

TRAIN = 0
IGNORED = -2
_TAKEN = np.uint64(1 << 63)  # 0 marks an empty slot

# The ranks of a table's records, given the number of its first: as `split_ranks`, or IGNORED.
Ranking = Callable[[pa.Table, int], Ranks]


@dataclass(frozen=True)
class Settled:
    """The records that were grouped, in order, and those of them that leak another's text."""

    rows: Rows
    ranks: Ranks
    leaking: Rows
    leaked_ids: pa.Array

    def without_leaks(self, batch: Batch, first_row: int) -> Batch:
        start, end = np.searchsorted(self.leaking, [first_row, first_row + len(batch.records)])
        if start == end:
            return batch
        places = np.full(len(batch.records), NOBODY)
        places[self.leaking[start:end] - first_row] = np.arange(start, end)
        leaked = self.leaked_ids.take(pa.array(places, mask=places == NOBODY))
        return batch.reject(places != NOBODY, "leak", duplicate_of=leaked)


def numbered(batches: Iterable[Batch]) -> Iterator[tuple[Batch, int]]:
    """Each batch with the number of its first record."""
    first_row = 0
    for batch in batches:
        yield batch, first_row
        first_row += len(batch.records)


def settled(
    batches: Iterable[Batch],
    ranking: Ranking,
    scratch: Path,
    workers: int,
    shares: Sequence[float] = (1, 0, 0),
    seed: int = 0,
) -> Settled:
    """Give each unassigned record a split, evenly over sources, and find the leaks."""
    rows: list[Rows] = []
    keys: list[Hashes] = []
    has_train = False

    def chosen(part: tuple[Batch, int], table: Hashes | None) -> tuple[Rows, Relations] | None:
        """With no `table`, the records that may be held out; else the train that it knows."""
        nonlocal has_train
        records, first_row = part[0].records, part[1]
        if not len(records):
            return None
        ranks = ranking(records, first_row)
        if table is None:
            has_train = has_train or bool((ranks == TRAIN).any())
            wanted = np.flatnonzero((ranks != TRAIN) & (ranks != IGNORED))
        elif len(wanted := np.flatnonzero(ranks == TRAIN)):
            owners, found = _keys(relations(records))
            suspects = np.unique(owners[_contained(table, found)])
            wanted = suspects[ranks[suspects] == TRAIN]
        if not len(wanted):
            return None
        records = records.take(wanted)
        related = relations(records)
        strata = scrambled(related.strata + text_hashes(records["source"]))
        return wanted + first_row, replace(related, ranks=ranks[wanted], strata=strata)

    def one_pass(table: Hashes | None) -> Iterator[Relations]:
        parts = map_ordered(partial(chosen, table=table), numbered(batches), workers)
        for numbers, related in filter(None, parts):
            rows.append(numbers)
            if table is None:
                keys.append(_keys(related)[1])
            yield related

    def both_passes(first: Relations, others: Iterator[Relations]) -> Iterator[Relations]:
        yield first
        yield from others
        if has_train:
            yield from one_pass(_table(np.concatenate(keys)))

    candidates = one_pass(None)
    if (first := next(candidates, None)) is None:
        none = np.empty(0, np.int64)
        return Settled(none, np.empty(0, np.int8), none, pa.array([], pa.string()))
    related = of_whole_input(both_passes(first, candidates), scratch)
    result = assignment(related, shares, seed, pooling=False)  # A tiny source keeps all its text.
    numbers = np.concatenate(rows)
    order = np.argsort(numbers)
    leaking = order[result.leaks[order] != NOBODY]
    leaked_ids = result.ids.take(result.leaks[leaking]).cast(pa.string())
    return Settled(numbers[order], result.ranks[order], numbers[leaking], leaked_ids)


def _keys(related: Relations) -> tuple[Rows, Hashes]:
    """Each key by which a record could be firmly tied, with that record's row."""
    sketches = related.long_texts
    rows = [related.firm.rows, *(np.tile(found.rows, len(found.bands)) for found in sketches)]
    keys = [related.firm.keys, *(found.bands.ravel().astype(np.uint64) for found in sketches)]
    return np.concatenate(rows), np.concatenate(keys) | _TAKEN


@kernel
def _table(keys: Hashes) -> Hashes:
    table = np.zeros(table_size(len(keys)), np.uint64)
    for key in keys:
        table[slot_of(table, key)] = key
    return table


@kernel
def _contained(table: Hashes, keys: Hashes) -> NDArray[np.bool_]:
    found = np.empty(len(keys), np.bool_)
    for index in range(len(keys)):
        found[index] = table[slot_of(table, keys[index])] != 0
    return found
