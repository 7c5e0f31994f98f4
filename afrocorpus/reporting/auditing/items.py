"""The records of an audit: drawing them, and finding them again.

An item's name is a hash of its record, so a sheet needs no key file, may be sorted or cut, and
fits only the corpus that it came from.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import scrambled
from afrocorpus.corpus.records import text_columns
from afrocorpus.reporting.auditing.strata import Strata, Stratum
from afrocorpus.reporting.sampling import lots, lowest, scores_of
from afrocorpus.text.hashing import Hashes

MOST_CHARACTERS = 1000  # Enough to judge by, and about what a row of a sheet can show.


class Drawn(NamedTuple):
    lot: int
    key: int
    stratum: Stratum
    texts: dict[str, str]


class Found(NamedTuple):
    stratum: Stratum
    score: float  # NaN for none


def drawn(
    batch: Batch, strata: Strata, quotas: Counter[Stratum], split: str, seed: int
) -> list[Drawn]:
    """Those of a batch that would be in the sample if there were no other."""
    records, found = batch.records, []
    if not len(records):
        return []
    keys, columns = lots(records, split), text_columns(records.column_names)
    if "targets" in columns:
        columns = ("instruction", *columns)
    ranks = scrambled(keys + np.uint64(seed))
    for stratum, rows in strata.rows(records):
        rows = lowest(ranks, quotas[stratum], rows)
        for row, texts in zip(rows, records.select(columns).take(rows).to_pylist(), strict=True):
            shown = {name: _shortened(str(text or "")) for name, text in texts.items()}
            found.append(Drawn(int(ranks[row]), int(keys[row]), stratum, shown))
    return found


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]} […]"


def sample(batches: Iterable[list[Drawn]], quotas: Counter[Stratum]) -> list[Drawn]:
    """A language at a time, for its speaker, and with its sources shuffled together."""
    kept: dict[Stratum, dict[int, Drawn]] = defaultdict(dict)
    for found in batches:
        for item in found:
            kept[item.stratum][item.lot] = item
        for stratum in {item.stratum for item in found}:
            kept[stratum] = dict(sorted(kept[stratum].items())[: quotas[stratum]])
    items = (item for own in kept.values() for item in own.values())
    # A small source's lots run higher, so their order would give it away.
    return sorted(items, key=lambda item: (item.stratum.lang, item.key))


def located(batch: Batch, strata: Strata, wanted: Hashes, split: str) -> dict[int, Found]:
    """By key, the records of a batch that a sheet names."""
    if not len(batch.records):
        return {}
    keys = lots(batch.records, split)
    rows = np.flatnonzero(np.isin(keys, wanted))
    records: pa.Table = batch.records.take(rows)
    _, scores = scores_of(records) or ("", np.full(len(rows), np.nan))
    return {
        int(keys[rows[row]]): Found(stratum, float(scores[row]))
        for stratum, own in (strata.rows(records) if len(rows) else ())
        for row in own
    }
