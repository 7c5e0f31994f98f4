"""Opening and scoring a classifier, whether linear or an encoder."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa

from afrocorpus.classification.classes import Classes
from afrocorpus.classification.linear import LinearClassifier
from afrocorpus.classification.scores import INTERVAL_NOTE, Confusions
from afrocorpus.evaluation.purposes import linear_settings
from afrocorpus.evaluation.scoreboard import Scoreboard

BASELINE_FOLDER = "baseline"


class Classifier(Protocol):
    @property
    def classes(self) -> Classes: ...

    def chances(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each label column, the probability of each text's being of each class."""


def load_classifier(name: str | Path, workers: int, changed: Counter[str]) -> Classifier:
    """An encoder counts in `changed` the texts that it cuts."""
    if settings := linear_settings(name):
        return LinearClassifier.load(
            Path(name).expanduser(), Classes.from_stored(settings["classes"])
        )
    from afrocorpus.evaluation.encoders import EncoderClassifier
    from afrocorpus.evaluation.hardware import detect_hardware

    return EncoderClassifier.load(name, detect_hardware(workers, "float32"), changed)


def baseline_of(model: str | Path) -> Path | None:
    """The linear model that was trained beside an encoder, on the same records."""
    folder = Path(model).expanduser() / BASELINE_FOLDER
    return folder if linear_settings(folder) else None


def predictions(model: Classifier, texts: Sequence[str]) -> dict[str, tuple[list[str], np.ndarray]]:
    """For each label column, the likeliest class of each text and its probability."""
    heads = zip(model.classes.names.items(), model.chances(texts), strict=True)
    return {
        column: ([names[number] for number in chances.argmax(1)], chances.max(1))
        for (column, names), chances in heads
    }


def add_scores(
    board: Scoreboard,
    name: str,
    model: Classifier,
    data: Iterable[pa.Table],
    about: str,
    seed: int,
    classes: Classes | None = None,
) -> None:
    """`about` names the data, and `classes` reads its labels if the model's own should not.

    The first model to be scored on it also gets the tables by class.
    """
    for column, by_language in _confusions(model, data, classes or model.classes):
        of_column = f" of {column}" * (len(model.classes.names) > 1)
        rows = [{"lang": code} | found.with_intervals(seed) for code, found in by_language.items()]
        board.add(f"Classification{of_column}", rows, name, about)
        *_, whole = by_language.values()
        board.add_once(f"By class{of_column}, {about}", whole.by_class())
        board.add_once(f"Confusion matrix{of_column}, {about}", whole.matrix())
    board.note(INTERVAL_NOTE)


def _confusions(
    model: Classifier, data: Iterable[pa.Table], classes: Classes
) -> Iterator[tuple[str, dict[str, Confusions]]]:
    """By label column and language, and for all languages together if there are several."""
    pairs: dict[str, dict[str, list[tuple[str, str]]]] = {name: {} for name in model.classes.names}
    for records in data:
        found = predictions(model, records["text"].to_pylist())
        codes = records["lang"].to_pylist()
        for (column, (answers, _)), right in zip(
            found.items(), classes.labels(records), strict=True
        ):
            for code, answer, label in zip(codes, answers, right, strict=True):
                if label:
                    pairs[column].setdefault(code, []).append((answer, label))
    for column, by_language in pairs.items():
        parts = dict(sorted(by_language.items()))
        if len(parts) > 1:
            parts["all"] = [pair for own in by_language.values() for pair in own]
        if parts:
            yield column, {c: Confusions.of(*zip(*own, strict=True)) for c, own in parts.items()}
