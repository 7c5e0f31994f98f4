"""The tables that `evaluate`, `train` or a recipe's step left."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from afrocorpus.corpus.summary import RESULTS_FILE
from afrocorpus.errors import InputError
from afrocorpus.reporting.sizes import Row


@dataclass(frozen=True)
class Results:
    name: str
    tables: dict[str, list[Row]]
    notes: list[str]

    @classmethod
    def load(cls, name: str, folder: Path) -> "Results":
        path = folder / RESULTS_FILE
        try:
            stored: Any = json.loads(path.read_bytes())
            tables = {title: list(map(dict, rows)) for title, rows in stored["tables"].items()}
            return cls(name, tables, list(map(str, stored["notes"])))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"{path} is damaged. Copy or make {folder} again.") from None

    def named_tables(self) -> dict[str, list[Row]]:
        return {f"{self.name}: {title}": rows for title, rows in self.tables.items()}

    def named_notes(self) -> list[str]:
        return [f"{self.name}: {note}" for note in self.notes]
