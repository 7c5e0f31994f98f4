"""The figures of the zero-shot tables, each from 0 to 100."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sacrebleu.metrics import BLEU, CHRF

from afrocorpus.classification.scores import Confusions

Row = dict[str, Any]


def of_choices(answers: Sequence[str], right: Sequence[str]) -> Row:
    """Accuracy and F1, and those of always giving the commonest right answer."""
    [(commonest, _)] = Counter(sorted(right)).most_common(1)
    baseline = _accuracy_and_f1([commonest] * len(right), right)
    return _accuracy_and_f1(answers, right) | {f"majority_{k}": v for k, v in baseline.items()}


def _accuracy_and_f1(answers: Sequence[str], right: Sequence[str]) -> Row:
    """Each class's F1 is weighted by its size, as in AfriSenti and IrokoBench."""
    figures = Confusions.of(answers, right).figures()
    return {"accuracy": figures["accuracy"], "f1": figures["weighted_f1"]}


def of_translations(answers: Sequence[str], right: Sequence[str]) -> Row:
    return {
        name: round(metric.corpus_score(answers, [right]).score, 2)
        for name, metric in translation_metrics().items()
    }


def signatures() -> str:
    found = []
    for name, metric in translation_metrics().items():
        metric.corpus_score([""], [[""]])  # A signature needs the number of references.
        found.append(f"{name} is {metric.get_signature()}")
    return f"In sacreBLEU's terms, {' and '.join(found)}."


def translation_metrics() -> dict[str, Any]:
    # `force` only silences advice about text that looks tokenized.
    return {"bleu": BLEU(force=True), "chrf": CHRF()}


def averages(rows: list[Row], column: str) -> list[Row]:
    """The mean over languages, or over the directions from and into one language."""
    members: dict[str, list[Row]] = {}
    for row in rows:
        source, is_direction, target = row[column].partition("-")
        for name in (f"{source}-*", f"*-{target}") if is_direction else ("",):
            members.setdefault(f"average {name}".strip(), []).append(row)
    return [
        {column: name, "records": sum(row["records"] for row in found)}
        | {
            key: round(fmean(row[key] for row in found), 2)
            for key, value in found[0].items()
            if isinstance(value, float)
        }
        for name, found in members.items()
        if len({row[column] for row in found}) > 1
    ]
