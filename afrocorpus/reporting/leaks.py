"""How much of dev and test a model would have seen already.

Two records share text as `split` sees it: the same words on either side, or the same verse.
Only the keys of a bounded sample of held-out records are kept, and the corpus streams past them.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import SPLITS, split_ranks
from afrocorpus.duplicates.grouping import relations
from afrocorpus.reporting.sampling import Example, examples, first, lowest
from afrocorpus.text.hashing import Hashes, text_hashes

MOST_CHECKED = 100_000  # records of each split
_EXAMPLES = 4
_TIE = np.dtype([("lot", np.uint64), ("key", np.uint64), ("copies", np.int64)])

# For a held-out split's rank and a lower one's, which of the held-out ties were met.
Met = dict[tuple[int, int], np.ndarray]


@dataclass
class HeldOut:
    """By the rank of a split, a row for each key of each sampled record."""

    ties: dict[int, np.ndarray] = field(default_factory=dict)
    records: Counter[int] = field(default_factory=Counter)

    @classmethod
    def of(cls, records: pa.Table, lots: Hashes) -> "HeldOut":
        ranks, held_out = _ranks(records), cls()
        for rank in np.unique(ranks).tolist():
            rows = np.flatnonzero(ranks == rank)
            held_out.records[rank] = len(rows)
            if rank:
                firm = relations(records.take(rows)).firm
                ties = held_out.ties[rank] = np.zeros(len(firm.rows), _TIE)
                ties["lot"], ties["key"] = lots[rows][firm.rows], firm.keys
                # One row stands for each record, since equal records draw equal lots.
                ties["copies"][np.unique(firm.rows, return_index=True)[1]] = 1
        return held_out

    def add(self, other: "HeldOut") -> None:
        self.records.update(other.records)
        for rank, new in other.ties.items():
            ties = np.concatenate([self.ties.get(rank, new[:0]), new])
            if len(lots := ties["lot"][ties["copies"] > 0]) > MOST_CHECKED:
                ties = ties[ties["lot"] <= np.partition(lots, MOST_CHECKED - 1)[MOST_CHECKED - 1]]
            self.ties[rank] = ties


class LeakCheck:
    def __init__(self, held_out: HeldOut) -> None:
        self._records = held_out.records
        self._ties = {rank: ties[np.argsort(ties["key"])] for rank, ties in held_out.ties.items()}
        self._keys = {rank: np.unique(ties["key"]) for rank, ties in self._ties.items()}

    def met(self, batch: Batch) -> tuple[Met, list[Example]]:
        """The held-out keys that a batch has in a lower split, and some records that have them."""
        records = batch.records
        if not len(records):
            return {}, []
        firm, met = relations(records).firm, Met()
        ranks, leaking = _ranks(records)[firm.rows], np.zeros(len(records), bool)
        for held, keys in self._keys.items():
            places = np.minimum(np.searchsorted(keys, firm.keys), len(keys) - 1)
            shared = (keys[places] == firm.keys) & (ranks < held)
            leaking[firm.rows[shared]] = True
            met |= {(held, lower): places[shared & (ranks == lower)] for lower in range(held)}
        drawn = text_hashes(records["id"])
        rows = lowest(drawn, _EXAMPLES, np.flatnonzero(leaking))
        return met, examples(records, drawn, rows, ("split", "source", "ref"))

    def leaks(
        self, found: Iterable[tuple[Met, list[Example]]]
    ) -> tuple[list[dict[str, Any]], list[Example]]:
        """A row for each two splits, from what `met` gave for each batch."""
        seen = {
            (held, lower): np.zeros(len(self._keys[held]), bool)
            for held in sorted(self._keys, reverse=True)
            for lower in range(held)
            if self._records[lower]
        }
        shown: list[Example] = []
        for met, some in found:
            shown = first(_EXAMPLES, shown, some)
            for splits, flags in seen.items():
                flags[met.get(splits, [])] = True
        return [self._row(*splits, flags) for splits, flags in seen.items()], shown

    def _row(self, held: int, lower: int, seen: np.ndarray) -> dict[str, Any]:
        ties = self._ties[held]
        leaked_lots = ties["lot"][np.isin(ties["key"], self._keys[held][seen])]
        checked = int(ties["copies"].sum())
        leaked = int(ties["copies"][np.isin(ties["lot"], leaked_lots)].sum())
        return {
            "split": SPLITS[held],
            "also in": SPLITS[lower],
            "records": self._records[held],
            "checked": checked,
            "leaked": leaked,
            "share": leaked / checked,
        }


def _ranks(records: pa.Table) -> np.ndarray:
    """A record with no split is trained on."""
    return np.maximum(split_ranks(records["split"]), 0)
