"""The groups that are sampled apart: each language's main sources, and the rest of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import groups
from afrocorpus.reporting.sampling import language_keys

MOST_SOURCES = 8
OTHERS = "other sources"


class Stratum(NamedTuple):
    lang: str
    source: str


def census(records: pa.Table) -> Counter[Stratum]:
    keys = pa.table({"lang": language_keys(records), "source": records["source"]})
    counted = keys.group_by(["lang", "source"]).aggregate([([], "count_all")]).to_pylist()
    return Counter({Stratum(row["lang"], row["source"]): row["count_all"] for row in counted})


@dataclass(frozen=True)
class Strata:
    """They depend on the corpus alone, so that reading a sheet back finds the same ones."""

    sizes: dict[Stratum, int]

    @classmethod
    def of(cls, counts: Counter[Stratum]) -> "Strata":
        sizes: Counter[Stratum] = Counter()
        for language, own in by_language(dict(counts)).items():
            ranked = sorted(own, key=lambda stratum: (-own[stratum], stratum))
            for place, stratum in enumerate(ranked, 1):
                is_pooled = place >= MOST_SOURCES and len(ranked) > MOST_SOURCES
                sizes[Stratum(language, OTHERS) if is_pooled else stratum] += own[stratum]
        return cls(dict(sizes))

    def rows(self, records: pa.Table) -> Iterator[tuple[Stratum, np.ndarray]]:
        for language, rows in groups(language_keys(records)):
            rows = np.arange(len(records)) if rows is None else rows
            sources = records["source"].take(rows)
            apart = pa.array([stratum.source for stratum in self.sizes if stratum.lang == language])
            for source, own in groups(pc.if_else(pc.is_in(sources, apart), sources, OTHERS)):
                yield Stratum(language, source), rows if own is None else rows[own]

    def quotas(self, size: int) -> Counter[Stratum]:
        """`size` for each language, by the root of each source's size: small ones are heard too."""
        quotas: Counter[Stratum] = Counter()
        for own in by_language(self.sizes).values():
            for _ in range(min(size, sum(own.values()))):
                unfilled = (stratum for stratum in own if quotas[stratum] < own[stratum])
                _, neediest = min((quotas[s] / sqrt(own[s]), s) for s in unfilled)
                quotas[neediest] += 1
        return quotas


def by_language(sizes: dict[Stratum, int]) -> dict[str, dict[Stratum, int]]:
    found: dict[str, dict[Stratum, int]] = defaultdict(dict)
    for stratum, size in sizes.items():
        found[stratum.lang][stratum] = size
    return dict(sorted(found.items()))
