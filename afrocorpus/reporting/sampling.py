"""Samples in fixed memory: each record draws a lot from its content, and the lowest lots win."""

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.ids import name_hash, scrambled
from afrocorpus.corpus.records import language_column, text_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.languages import UNDETERMINED
from afrocorpus.text.hashing import Hashes, text_hashes

_MOST_CHARACTERS = 2000  # Far more than is shown, so that masking sees each shown number whole.
_TEXTS = (
    *("text", "src", "tgt", "instruction", "inputs", "targets"),
    *("question", "premise", "hypothesis"),
)


class Side(NamedTuple):
    text: str
    lang: str


class Example(NamedTuple):
    """A record to show. Those of the lowest `rank` are kept."""

    rank: float
    sides: tuple[Side, ...]
    facts: tuple[tuple[str, str], ...] = ()


def lots(records: pa.Table, salt: str = "") -> Hashes:
    """Ids alone would not do: two sources may both count from one."""
    drawn = np.full(len(records), name_hash(salt))
    texts = text_columns(records.column_names)
    for name in ("id", "source", *texts, *map(language_column, texts)):
        drawn = scrambled(drawn + text_hashes(records[name]))
    return drawn


def lowest(ranks: np.ndarray, count: int, among: np.ndarray | None = None) -> np.ndarray:
    """The rows of the lowest ranks, in order. Of equal ranks, one stands for all."""
    rows = np.arange(len(ranks)) if among is None else among
    return rows[np.unique(ranks[rows], return_index=True)[1][:count]]


def examples(
    records: pa.Table, ranks: np.ndarray, rows: np.ndarray, facts: Iterable[str] = ()
) -> list[Example]:
    names = (*_TEXTS, "lang", "src_lang", "tgt_lang", "url", *facts)
    chosen = records.select([name for name in records.column_names if name in names]).take(rows)
    own = text_columns(records.column_names)
    # Rejections may be of several kinds in one table, as sentences and pairs are after `align`.
    shown = _TEXTS if "reason" in records.column_names or "targets" in own else own
    return [
        Example(float(rank), _sides(row, shown), _facts(row, facts))
        for rank, row in zip(ranks[rows], chosen.to_pylist(), strict=True)
    ]


def _sides(row: dict[str, Any], names: Iterable[str]) -> tuple[Side, ...]:
    sides = tuple(
        Side(str(row[name])[:_MOST_CHARACTERS], row.get(language_column(name)) or UNDETERMINED)
        for name in names
        if row.get(name)
    )
    return sides or (Side(row.get("url") or "", UNDETERMINED),)


def _facts(row: dict[str, Any], names: Iterable[str]) -> tuple[tuple[str, str], ...]:
    values = {name: row[name] for name in names if row.get(name) is not None}
    return tuple(
        (name, f"{value:.3g}" if isinstance(value, float) else str(value)[:_MOST_CHARACTERS])
        for name, value in values.items()
    )


def first(count: int, *found: Iterable[Example]) -> list[Example]:
    return sorted({example for some in found for example in some})[:count]


def language_keys(records: pa.Table) -> pa.ChunkedArray:
    """Each record's language, or a pair's two, as in `eng-swa`."""
    sides = dict.fromkeys(map(language_column, text_columns(records.column_names)))
    codes = (as_strings(records[side]) for side in sides)
    return reduce(lambda src, tgt: pc.binary_join_element_wise(src, tgt, "-"), codes)


def scores_of(records: pa.Table) -> tuple[str, np.ndarray] | None:
    """The aligner's or the identifier's column and its scores, with NaN where there is none."""
    names = records.column_names
    for name in ("score", "lang_score") if "src" in names else ("lang_score",):
        kind = records[name].type if name in names else pa.null()
        if pa.types.is_floating(kind) or pa.types.is_integer(kind):
            scores = records[name].cast(pa.float64(), safe=False).to_numpy()
            return name, np.where(np.isfinite(scores), scores, np.nan)
    return None
