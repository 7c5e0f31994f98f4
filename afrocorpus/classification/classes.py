"""The classes of each label column, and the number of each record's class."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, require_text_column
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.errors import InputError, suggestion
from afrocorpus.formats.text import is_blank

_SYNONYMS = ("label", "labels", "class", "category")
USUAL_COLUMNS = (*_SYNONYMS, "intent", "topic", "sentiment")
MOST_CLASSES = 2000
UNLABELLED, UNKNOWN = -1, -2

Numbers = NDArray[np.int64]


def label_columns(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The wanted columns as the records spell them, or else the one that has a usual name."""
    by_key = {_key(name): name for name in columns}
    require_text_column(columns)
    for name in wanted:
        if _key(name) not in by_key:
            raise InputError(f"The records have no column {name}. {suggestion(name, columns)}")
    usual = [name for name in USUAL_COLUMNS if name in by_key]
    if not wanted and len(usual) != 1 and "label" not in usual:
        raise InputError(f"Say which column holds the labels, with --label: {', '.join(columns)}.")
    return list(dict.fromkeys(by_key[_key(name)] for name in wanted or usual[:1]))


@dataclass(frozen=True)
class Classes:
    """`names` are by column. `renamed` is the label map, and `top` says that rarer classes were
    left out on purpose. Labels that differ only in case or spacing are one class.
    """

    names: dict[str, list[str]]
    renamed: dict[str, str] = field(default_factory=dict)
    top: int = 0

    @classmethod
    def of(
        cls, train: Iterable[pa.Table], columns: list[str], renamed: Mapping[str, str], top: int
    ) -> "Classes":
        unnamed = cls({column: [] for column in columns}, {_key(k): v for k, v in renamed.items()})
        spellings: dict[str, dict[str, Counter[str]]] = {c: defaultdict(Counter) for c in columns}
        given = set[str]()
        for records in train:
            for column, cells in unnamed.cells(records).items():
                for row in cells.value_counts().to_pylist():
                    given.add(_key(row["values"]))
                    if label := unnamed._label(row["values"]):
                        spellings[column][_key(label)][label] += row["counts"]
        for label in renamed:
            if _key(label) not in given:
                advice = suggestion(label, sorted(given - {""}))
                raise InputError(f"--label-map names {label}, which train does not have. {advice}")
        names = {column: _names(column, found.values(), top) for column, found in spellings.items()}
        return cls(names, unnamed.renamed, top)

    def stored(self) -> dict[str, Any]:
        """For a config, where the order of a mapping's keys is lost."""
        return {"columns": list(self.names.items()), "renamed": self.renamed, "top": self.top}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Classes":
        return cls(dict(stored["columns"]), stored["renamed"], stored["top"])

    @property
    def slices(self) -> list[slice]:
        """Where each column's classes lie, when all are end to end."""
        ends = np.cumsum([len(names) for names in self.names.values()]).tolist()
        return [slice(*pair) for pair in zip([0, *ends], ends, strict=False)]

    def labels(self, records: pa.Table) -> list[list[str]]:
        """For each column, each record's label as its class is spelt; empty if it has none."""
        found = []
        for column, cells in self.cells(records).items():
            names = self.names[column]
            spelt, encoded = {_key(name): name for name in names}, cells.dictionary_encode()
            given = map(self._label, encoded.dictionary.to_pylist())
            distinct = [spelt.setdefault(_key(label), label) for label in given]
            distinct = [label if label in names or not self.top else "" for label in distinct]
            found.append(pa.array(distinct, pa.string()).take(encoded.indices).to_pylist())
        return found

    def numbers(self, records: pa.Table) -> Numbers:
        """A row for each record and a column for each head."""
        found = []
        for names, labels in zip(self.names.values(), self.labels(records), strict=True):
            numbers = {"": UNLABELLED} | {name: number for number, name in enumerate(names)}
            found.append([numbers.get(label, UNKNOWN) for label in labels])
        return np.array(found, np.int64).T

    def usable(self, batch: Batch, scoring: bool = False) -> Batch:
        """A class that train lacks is nothing to learn from, but is scored, as an error."""
        numbers = self.numbers(batch.records)
        useless = numbers == UNLABELLED if scoring else numbers < 0
        blank = [is_blank(cells).to_numpy(False) for cells in self.cells(batch.records).values()]
        return batch.reject(useless.all(1), np.where(np.all(blank, 0), "no_label", "other_class"))

    def _label(self, cell: str) -> str:
        return self.renamed.get(_key(cell), _tidy(cell))

    def require_columns(self, columns: Sequence[str], about: str) -> None:
        for name, found in {"text": "text" in columns, **self._columns(columns)}.items():
            if not found:
                raise InputError(
                    f"{about} has no column {name}, only {', '.join(columns)}.\n"
                    f"Name it with --column {name}=NAME."
                )

    def _columns(self, columns: Sequence[str]) -> dict[str, str | None]:
        """Files differ in what they call a lone label column."""
        by_key, found = {_key(name): name for name in columns}, {}
        for name in self.names:
            is_plain = len(self.names) == 1 and _key(name) in _SYNONYMS
            choices = [_key(name), *(_SYNONYMS if is_plain else ())]
            found[name] = next((by_key[key] for key in choices if key in by_key), None)
        return found

    def cells(self, records: pa.Table) -> dict[str, pa.Array]:
        found = {}
        for name, column in self._columns(records.column_names).items():
            cells = records[column] if column else pa.nulls(len(records), pa.string())
            if pa.types.is_floating(cells.type):
                cells = pc.if_else(pc.is_nan(cells), None, cells)
            if pa.types.is_nested(cells.type):
                raise InputError(f"{column} holds lists, and a record has one class in a column.")
            found[name] = flat(as_strings(cells)).fill_null("")
        return found


def _names(column: str, classes: Iterable[Counter[str]], top: int) -> list[str]:
    """The commonest spelling of each class."""
    sizes = {min(ways, key=lambda way: (-ways[way], way)): ways.total() for ways in classes}
    names = sorted(sorted(sizes, key=lambda name: (-sizes[name], name))[: top or None])
    if not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(
            f"A classifier takes 2 to {MOST_CLASSES:,} classes, and {column} has {len(names):,} "
            "in train. Name the right column with --label."
        )
    return names


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).split())


def _key(label: str) -> str:
    return _tidy(label).casefold()
