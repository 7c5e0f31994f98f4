"""Bits per character and per byte, which compare across tokenizers as perplexity does not."""

import math
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.evaluation.likelihood import record_nats
from afrocorpus.evaluation.models import TrainedModel
from afrocorpus.progress import bar
from afrocorpus.tokenization.texts import modelled_sources, modelled_texts

_MEASURES = ("texts", "characters", "bytes", "bits")
RECORDS_AT_ONCE = 512


def total_bits(model: TrainedModel, corpus: Iterable[pa.Table]) -> pa.Table:
    """Sums of the measures by `lang` and `source`. The corpus must not be empty."""
    scored = []
    with bar("Scoring") as shown:
        for records in corpus:
            for start in range(0, len(records), RECORDS_AT_ONCE):
                part = records.slice(start, RECORDS_AT_ONCE)
                scored.append(_summed(_scored(model, part), ["lang", "source"]))
                shown.update(len(part))
    return pa.concat_tables(scored)


def bits_by(column: str, totals: pa.Table) -> list[dict[str, Any]]:
    """A row for each value of the column, and one for all of them if there are several."""
    rows = _summed(totals, [column]).sort_by(column).to_pylist()
    if len(rows) > 1:
        rows.append({column: "all"} | {m: sum(row[m] for row in rows) for m in _MEASURES})
    return [
        {
            column: row[column],
            "texts": row["texts"],
            "characters": row["characters"],
            "bits_per_character": round(row["bits"] / row["characters"], 4),
            "bits_per_byte": round(row["bits"] / row["bytes"], 4),
        }
        for row in rows
        if row["characters"]
    ]


def _scored(model: TrainedModel, records: pa.Table) -> pa.Table:
    texts = modelled_texts(records)
    return pa.table(
        {
            "lang": texts["lang"],
            "source": modelled_sources(records),
            "texts": pa.repeat(1, len(texts)),
            "characters": pc.utf8_length(texts["text"]),
            "bytes": pc.binary_length(texts["text"]),
            "bits": record_nats(model, records) / math.log(2),
        }
    )


def _summed(scores: pa.Table, keys: list[str]) -> pa.Table:
    sums = scores.group_by(keys, use_threads=False).aggregate([(m, "sum") for m in _MEASURES])
    return pa.table({key: sums[key] for key in keys} | {m: sums[f"{m}_sum"] for m in _MEASURES})
