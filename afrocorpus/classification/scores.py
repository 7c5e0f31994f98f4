"""Accuracy and F1, from 0 to 100, and the confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

RESAMPLES = 1000
INTERVAL_NOTE = "Each _ci is half the width of a 95% bootstrap interval, over 1,000 resamples."
Row = dict[str, Any]


@dataclass(frozen=True)
class Confusions:
    """`counts[i, j]` records of class `i` were taken for class `j`."""

    classes: list[str]
    counts: np.ndarray

    @classmethod
    def of(cls, answers: Sequence[str], right: Sequence[str]) -> "Confusions":
        classes = sorted({*answers, *right})
        numbers = {name: number for number, name in enumerate(classes)}
        counts = np.zeros((len(classes), len(classes)), np.int64)
        np.add.at(counts, ([numbers[c] for c in right], [numbers[c] for c in answers]), 1)
        return cls(classes, counts)

    def figures(self) -> dict[str, float]:
        return {name: _percent(value) for name, value in _figures(self.counts).items()}

    def with_intervals(self, seed: int) -> Row:
        """Resampling the records is drawing the matrix's cells anew."""
        random, total = np.random.default_rng(seed), self.counts.sum()
        cells, drawn, samples = self.counts.nonzero(), np.zeros_like(self.counts), []
        for sample in random.multinomial(total, self.counts[cells] / total, RESAMPLES):
            drawn[cells] = sample
            samples.append(_figures(drawn))
        row: Row = {"records": int(total)}
        for name, value in self.figures().items():
            low, high = np.percentile([sample[name] for sample in samples], [2.5, 97.5])
            row |= {name: value, f"{name}_ci": _percent((high - low) / 2)}
        return row

    def by_class(self) -> list[Row]:
        hits, wanted, given = self.counts.diagonal(), self.counts.sum(1), self.counts.sum(0)
        return [
            {
                "class": name,
                "records": int(wanted[n]),
                "precision": _percent(hits[n] / max(given[n], 1)),
                "recall": _percent(hits[n] / max(wanted[n], 1)),
                "f1": _percent(2 * hits[n] / (given[n] + wanted[n])),
            }
            for n, name in enumerate(self.classes)
        ]

    def matrix(self) -> list[Row]:
        return [
            {"true \\ predicted": name} | dict(zip(self.classes, row.tolist(), strict=True))
            for name, row in zip(self.classes, self.counts, strict=True)
        ]


def _figures(counts: np.ndarray) -> dict[str, float]:
    """The macro mean is over the classes that were right or predicted, as in scikit-learn."""
    wanted, both = counts.sum(1), counts.sum(1) + counts.sum(0)
    f1 = 2 * counts.diagonal() / np.maximum(both, 1)
    return {
        "accuracy": counts.trace() / wanted.sum(),
        "weighted_f1": f1 @ wanted / wanted.sum(),
        "macro_f1": f1[both > 0].mean(),
    }


def _percent(share: float) -> float:
    return round(100 * float(share), 2)
