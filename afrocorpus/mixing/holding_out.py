"""A dev set from each source that has none, taken before anything is repeated."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import scrambled
from afrocorpus.corpus.records import SPLITS, text_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.duplicates.crossing import IGNORED, TRAIN, Settled, settled
from afrocorpus.duplicates.holding_out import UNASSIGNED, Ranks
from afrocorpus.duplicates.tables import Rows
from afrocorpus.languages import Profiles
from afrocorpus.mixing.census import Census
from afrocorpus.mixing.containment import with_contained
from afrocorpus.text.hashing import Hashes, text_hashes

# Dev is drawn from about this many records of a larger source, which bounds memory.
CANDIDATES = 100_000
_LONGEST_RUN = 10_000  # of one document's sentences that are candidates together
_DEV = SPLITS.index("dev")


@dataclass(frozen=True)
class Held:
    """`in_train` are the records that were drawn for dev, but whose text train has."""

    leaks: Settled
    in_train: Rows

    def rejecting(self, batch: Batch, first_row: int) -> tuple[pa.Table, ...]:
        seen = np.isin(np.arange(len(batch.records)) + first_row, self.in_train)
        leaks = self.leaks.without_leaks(batch, first_row).rejected
        return leaks + Batch(batch.records).reject(seen, "in_train").rejected


def hold_out(
    batches: Iterable[Batch],
    found: Census,
    selected: np.ndarray,
    share: float,
    seed: int,
    workers: int,
    scratch: Path,
    profiles: Profiles,
) -> Held:
    """Change `found.ranks` to each record's split, or IGNORED if it leaks or is not `selected`."""
    sources: dict[tuple[int, str], int] = {}
    source = np.array([sources.setdefault(cell[:2], len(sources)) for cell in found.cells], int)
    sizes = np.bincount(source, np.bincount(found.cell) * selected)
    chances = np.where(sizes > 0, CANDIDATES / np.maximum(sizes, 1), 0) * (share > 0)
    chances[source[found.cell[found.ranks == _DEV]]] = 0
    np.maximum(found.ranks, TRAIN, out=found.ranks)
    found.ranks[~selected[found.cell]] = IGNORED

    def ranking(records: pa.Table, first_row: int) -> Ranks:
        span = slice(first_row, first_row + len(records))
        ranks, chance = found.ranks[span].copy(), chances[source[found.cell[span]]]
        if chance.any():
            lots = scrambled(_lots(records, first_row) + np.uint64(seed)) / 2.0**64
            ranks[(lots < chance) & (ranks == TRAIN)] = UNASSIGNED
        return ranks

    holds_any = chances.any() or (found.ranks > TRAIN).any()
    shares = (1 - share, share, 0)
    result = settled(batches if holds_any else (), ranking, scratch, workers, shares, seed)
    drawn = result.rows[(found.ranks[result.rows] == TRAIN) & (result.ranks == _DEV)]
    found.ranks[result.rows] = result.ranks

    def final(records: pa.Table, first_row: int) -> Ranks:
        return found.ranks[first_row : first_row + len(records)]

    result, in_train = with_contained(result, batches, final, profiles, workers, drawn)
    found.ranks[result.leaking] = found.ranks[in_train] = IGNORED
    return Held(result, in_train)


def _lots(records: pa.Table, first_row: int) -> Hashes:
    """A number that a verse's languages, a document's sentences or a text's copies share."""
    lots = text_hashes(records[text_columns(records.column_names)[0]])
    runs = np.arange(first_row, first_row + len(records), dtype=np.uint64) // _LONGEST_RUN
    for name in ("context", "doc_id", "parent_id", "ref"):
        if name in records.column_names:
            values = as_strings(records[name])
            shared = text_hashes(values) if name == "ref" else text_hashes(values) + runs
            lots = np.where(pc.binary_length(values).fill_null(0).to_numpy(), shared, lots)
    return lots
