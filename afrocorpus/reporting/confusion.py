"""Confusion matrices as tables: a row for each true class, which its first cell names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_TITLE = re.compile(r"(^|: )Confusion matrix")
_MOST_CONFUSIONS = 15


@dataclass(frozen=True)
class Confusion:
    """`counts[true][predicted]`. Each row has every class of `predicted`."""

    predicted: list[str]
    counts: dict[str, dict[str, int]]

    @classmethod
    def of(cls, title: str, rows: Sequence[dict[str, Any]]) -> "Confusion | None":
        """None for any other table."""
        if not (_TITLE.search(title) and rows and all(rows)):
            return None
        given = {str(next(iter(row.values()))): dict(list(row.items())[1:]) for row in rows}
        if not all(type(n) is int and n >= 0 for row in given.values() for n in row.values()):
            return None
        names = list(dict.fromkeys(name for row in given.values() for name in row))
        return cls(names, {true: dict.fromkeys(names, 0) | row for true, row in given.items()})

    def commonest(self) -> list[dict[str, Any]]:
        mistakes = [
            {"true": true, "taken for": name, "records": count, "out of": sum(row.values())}
            for true, row in self.counts.items()
            for name, count in row.items()
            if count and name != true
        ]
        return sorted(mistakes, key=lambda row: -row["records"])[:_MOST_CONFUSIONS]  # type: ignore[operator]
