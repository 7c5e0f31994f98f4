"""A dev set for data that has none, grouped as `split` groups it."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.records import SPLITS, with_columns
from afrocorpus.duplicates.grouping import Relations, of_whole_input, relations
from afrocorpus.duplicates.holding_out import assignment
from afrocorpus.engine import map_ordered
from afrocorpus.errors import InputError
from afrocorpus.evaluation.held_out import marks

SHARE = 0.1
ENOUGH_RECORDS = 2000


def hold_out(train: Iterable[pa.Table], seed: int, workers: int, scratch: Path) -> pa.Array:
    """The marks of the records to use as dev."""

    def related(records: pa.Table) -> Relations:
        return relations(with_columns(records, id=marks(records), split=None))

    found = of_whole_input(map_ordered(related, train, workers), scratch)
    share = min(SHARE, ENOUGH_RECORDS / len(found.ids))
    assigned = assignment(found, (1 - share, share, 0), seed)
    dev = assigned.ranks == SPLITS.index("dev")
    if not dev.any():
        groups, sizes = np.unique(assigned.groups, return_counts=True)
        dev = assigned.groups == groups[sizes.argmin()]
    if dev.all():
        raise InputError(
            "There are too few different records to hold some out as dev.\n"
            "Give more text, or cut long documents up with convert --sentences."
        )
    return found.ids.filter(dev).cast(pa.string())
