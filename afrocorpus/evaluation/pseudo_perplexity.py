"""A masked model's pseudo-perplexity, by language and by source."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from afrocorpus.evaluation.encoders import MaskedModel
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.tokenization.texts import modelled_sources, modelled_texts


def add_scores(board: Scoreboard, name: str, model: MaskedModel, data: Iterable[pa.Table]) -> None:
    totals: dict[str, dict[str, np.ndarray]] = {
        column: defaultdict(lambda: np.zeros(3)) for column in ("source", "lang")
    }
    for records in data:
        texts = modelled_texts(records)
        nats, tokens = model.pseudo_nats(texts["text"].to_pylist())
        for column, values in (("source", modelled_sources(records)), ("lang", texts["lang"])):
            for value, *measures in zip(values.to_pylist(), tokens, nats, strict=True):
                totals[column][value or "not stated"] += (1, *measures)
    for column, found in totals.items():
        sums = dict(sorted(found.items()))
        if len(sums) > 1:
            sums["all"] = np.sum(list(found.values()), axis=0)
        elif column == "lang":
            continue
        rows = [
            {column: value, "texts": int(texts), "tokens": int(tokens)}
            | {"pseudo_perplexity": round(math.exp(nats / tokens), 3)}
            for value, (texts, tokens, nats) in sums.items()
            if tokens
        ]
        by = "" if column == "source" else " by language"
        board.add(f"Pseudo-perplexity{by} (lower is better)", rows, name)
