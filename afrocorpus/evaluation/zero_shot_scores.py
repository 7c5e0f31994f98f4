"""The figures of the zero-shot tables, each from 0 to 100."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import regex
from sacrebleu.metrics import BLEU, CHRF

from afrocorpus.classification.scores import Confusions

Row = dict[str, Any]

# Two of them are a full stop.
_ETHIOPIC_WORD_SPACE = regex.compile("(?<!፡)፡(?!፡)")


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
    written, references = as_scored(answers), as_scored(right)
    return {
        name: round(metric.corpus_score(written, [references]).score, 2)
        for name, metric in translation_metrics(right).items()
    }


def signatures(references: Sequence[str]) -> str:
    found = []
    for name, metric in translation_metrics(references).items():
        metric.corpus_score([""], [[""]])  # A signature needs the number of references.
        found.append(f"{name} is {metric.get_signature()}")
    which = "" if _is_latin(references) else "into a script other than Latin, "
    return f"In sacreBLEU's terms, {which}{' and '.join(found)}."


def translation_metrics(references: Sequence[str]) -> dict[str, Any]:
    # sacreBLEU's usual tokenizer parts only ASCII punctuation from words, and not ። or ، or ߸.
    tokenizer = "13a" if _is_latin(references) else "intl"
    # `force` only silences advice about text that looks tokenized.
    return {"bleu": BLEU(force=True, tokenize=tokenizer), "chrf": CHRF()}


def as_scored(texts: Sequence[str]) -> list[str]:
    """sacreBLEU compares code points, and knows no space but white space."""
    return [_ETHIOPIC_WORD_SPACE.sub(" ", unicodedata.normalize("NFC", text)) for text in texts]


def _is_latin(texts: Sequence[str]) -> bool:
    letters = regex.sub(r"\P{L}+", "", "".join(texts))
    return 2 * len(regex.sub(r"\p{Latin}+", "", letters)) <= len(letters)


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
