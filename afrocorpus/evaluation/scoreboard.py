"""The tables of `evaluate`: a row for each language and model, side by side."""

from collections import defaultdict
from typing import Any

Row = dict[str, Any]
# These tell rows apart, and are shown only where they do.
_CONTEXT = ("data", "model")


class Scoreboard:
    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)

    def add(self, title: str, rows: list[Row], model: str, data: str = "") -> None:
        """Each row's first column says what it measures, such as a language."""
        for row in rows:
            first = next(iter(row))
            self._rows[title].append({"data": data, first: row[first], "model": model} | row)

    def tables(self) -> dict[str, list[Row]]:
        return {title: _side_by_side(rows) for title, rows in self._rows.items()}


def _side_by_side(rows: list[Row]) -> list[Row]:
    subjects: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row in rows:
        subjects[tuple(row.values())[:2]].append(row)
    alike = [name for name in _CONTEXT if len({row[name] for row in rows}) == 1]
    return [
        {name: value for name, value in row.items() if name not in alike}
        for found in subjects.values()
        for row in found
    ]
