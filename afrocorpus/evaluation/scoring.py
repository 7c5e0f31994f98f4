"""Bits per character and per byte, which compare across tokenizers as perplexity does not."""

import math
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.evaluation.likelihood import example_losses
from afrocorpus.evaluation.models import TrainedModel
from afrocorpus.evaluation.windows import cut_windows
from afrocorpus.progress import bar
from afrocorpus.tokenization.examples import encode_examples
from afrocorpus.tokenization.texts import modelled_texts

_MEASURES = ("texts", "characters", "bytes", "bits")
RECORDS_AT_ONCE = 512


def bits_by_language(model: TrainedModel, corpus: Iterable[pa.Table]) -> list[dict[str, Any]]:
    """A row for each language, and one for all of them if there are several."""
    scored = []
    with bar("Scoring") as shown:
        for records in corpus:
            for start in range(0, len(records), RECORDS_AT_ONCE):
                part = records.slice(start, RECORDS_AT_ONCE)
                scored.append(_by_language(_scored(model, part)))
                shown.update(len(part))
    if not scored:
        return []
    totals = _by_language(pa.concat_tables(scored)).sort_by("lang").to_pylist()
    if len(totals) > 1:
        totals.append({"lang": "all"} | {m: sum(row[m] for row in totals) for m in _MEASURES})
    return [
        {
            "lang": row["lang"],
            "texts": row["texts"],
            "characters": row["characters"],
            "bits_per_character": round(row["bits"] / row["characters"], 4),
            "bits_per_byte": round(row["bits"] / row["bytes"], 4),
        }
        for row in totals
        if row["characters"]
    ]


def _scored(model: TrainedModel, records: pa.Table) -> pa.Table:
    texts = modelled_texts(records)
    shown = records if model.follows_instructions else texts
    examples = encode_examples(model.tokenizer, shown, model.hardware.threads)
    windows = cut_windows(examples, model.context)
    nats = example_losses(model.network, windows, len(texts), model.hardware)
    return pa.table(
        {
            "lang": texts["lang"],
            "texts": pa.repeat(1, len(texts)),
            "characters": pc.utf8_length(texts["text"]),
            "bytes": pc.binary_length(texts["text"]),
            "bits": nats / math.log(2),
        }
    )


def _by_language(scores: pa.Table) -> pa.Table:
    sums = scores.group_by("lang", use_threads=False).aggregate([(m, "sum") for m in _MEASURES])
    return pa.table({"lang": sums["lang"]} | {m: sums[f"{m}_sum"] for m in _MEASURES})
