"""A batch's share of the mix: its dev and test records once, and the copies of its train."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import child_ids
from afrocorpus.corpus.records import SPLITS, taken, with_columns
from afrocorpus.corpus.shards import BATCH_BYTES
from afrocorpus.duplicates.crossing import TRAIN
from afrocorpus.errors import InputError
from afrocorpus.mixing.census import Census
from afrocorpus.mixing.holding_out import Held
from afrocorpus.mixing.weighing import Copies


@dataclass(frozen=True)
class Mixture:
    found: Census
    selected: np.ndarray
    held: Held
    copies: Copies

    def account(self, batch: Batch, first_row: int) -> Batch:
        """The batch's rejections, and its dev and test records."""
        span = slice(first_row, first_row + len(batch.records))
        ranks, copies = self.found.ranks[span], self.copies[span]
        if len(ranks) != len(batch.records):
            raise InputError("An input changed while it was being read. Run the command again.")
        if not len(ranks):
            return batch
        rejected = self.held.rejecting(batch, first_row)
        plain = Batch(batch.records)
        rejected += plain.reject(~self.selected[self.found.cell[span]], "language").rejected
        rejected += plain.reject((ranks == TRAIN) & (copies == 0), "not_sampled").rejected
        rows = np.flatnonzero(ranks > TRAIN)
        kept = self._derived(batch.records, first_row, rows, np.zeros(len(rows), int))
        splits = pa.array(SPLITS).take(ranks[rows])
        return Batch(with_columns(kept, split=splits), rejected, batch.read)

    def train(self, records: pa.Table, first_row: int) -> Iterator[pa.Table]:
        """A few megabytes at a time, however many the repeats."""
        copies = self.copies[first_row : first_row + len(records)]
        most = int(copies.max(initial=0))
        step = max(BATCH_BYTES // max(records.nbytes, 1), 1)
        for first in range(0, most, step):
            numbers, rows = np.nonzero(copies > np.arange(first, min(first + step, most))[:, None])
            table = self._derived(records, first_row, rows, numbers + first)
            yield with_columns(table, split="train")

    def _derived(
        self, records: pa.Table, first_row: int, rows: np.ndarray, numbers: np.ndarray
    ) -> pa.Table:
        """Ids have the input's number as well as the copy's, since two inputs may share ids."""
        source = self.found.cells[self.found.cell[first_row]].input + 1
        if len(rows) != len(records) or numbers.min() != numbers.max():
            records = taken(records, rows)
        first, last = (int(numbers.min()), int(numbers.max())) if len(rows) else (0, 0)
        suffixes = pa.array([f"{source}.{number + 1}" for number in range(first, last + 1)])
        ids = child_ids(records["id"], suffixes.take(numbers - first))
        return with_columns(records, id=ids, parent_id=records["id"])
