"""A translator's BLEU and chrF in each direction that it knows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from afrocorpus.classification.scores import INTERVAL_NOTE, RESAMPLES
from afrocorpus.errors import InputError
from afrocorpus.evaluation.machine_translation import both_ways
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.evaluation.translating import Translator
from afrocorpus.evaluation.zero_shot_scores import (
    as_scored,
    averages,
    signatures,
    translation_metrics,
)
from afrocorpus.languages import Profiles
from afrocorpus.tokenization.language_tags import Direction

Tests = dict[Direction, tuple[list[str], list[str]]]


def tests_for(model: Translator, data: Iterable[pa.Table], about: str) -> Tests:
    """The sources and references of each direction that the pairs have and the model learnt."""
    tests: Tests = defaultdict(lambda: ([], []))
    for records in data:
        for pair in both_ways(records).to_pylist():
            sources, references = tests[pair["src_lang"], pair["tgt_lang"]]
            sources.append(pair["src"])
            references.append(pair["tgt"])
    if known := {way: tests[way] for way in sorted(tests) if model.learnt(*way)}:
        return known
    names = ", ".join(map("-".join, sorted(tests)))
    raise InputError(f"{about} holds {names}, and {model.name} was trained on none of them.")


def add_scores(
    board: Scoreboard, model: Translator, tests: Tests, about: str, seed: int, **search: Any
) -> None:
    rows = []
    for direction, (sources, references) in tests.items():
        name = "-".join(direction)
        if None in map(model.tag, direction):
            board.note(f"{model.name} does not know {name}.")
            continue
        written = model.translate(sources, direction, Profiles(), **search)
        rows.append(
            {"direction": name, "records": len(written)} | scores(written, references, seed)
        )
        board.note(signatures(references))
    plain = [{k: v for k, v in row.items() if not k.endswith("_ci")} for row in rows]
    means = [row for row in averages(plain, "direction") if row["records"] < _records(rows)]
    overall = averages([row | {"direction": str(n)} for n, row in enumerate(plain)], "direction")
    board.add("Translation", rows + means + overall, model.name, about)
    board.note(INTERVAL_NOTE)


def _records(rows: list[dict[str, Any]]) -> int:
    return sum(row["records"] for row in rows)


def scores(written: Sequence[str], references: Sequence[str], seed: int) -> dict[str, float]:
    """sacreBLEU's own bootstrap takes no seed but from the environment, so we resample here."""
    found, count = {}, len(written)
    written, references = as_scored(written), as_scored(references)
    for name, metric in translation_metrics(references).items():
        statistics = np.array(metric._extract_corpus_statistics(written, [references]))
        random = np.random.default_rng(seed)
        totals = (statistics[random.integers(count, size=count)].sum(0) for _ in range(RESAMPLES))
        samples = [metric._compute_score_from_stats(total.tolist()).score for total in totals]
        low, high = np.percentile(samples, [2.5, 97.5])
        found[name] = round(metric._compute_score_from_stats(statistics.sum(0).tolist()).score, 2)
        found[f"{name}_ci"] = round(float(high - low) / 2, 2)
    return found
