"""One pass over the inputs, which keeps a few bytes about each record."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, language_column, only_value, split_ranks, text_columns
from afrocorpus.engine import map_ordered, prefetched

TokenCounter = Callable[[pa.Table], NDArray[np.integer]]


class Cell(NamedTuple):
    """The records of one input that have one source and one language, or pair of languages."""

    input: int
    source: str
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Census:
    """The arrays have an item for each record. `cell` is a place in `cells`."""

    cells: list[Cell]
    cell: NDArray[np.int32]
    tokens: NDArray[np.int32]
    ranks: NDArray[np.int8]
    bytes_in: list[int]  # each cell


def census(inputs: Iterable[Iterable[Batch]], count: TokenCounter, workers: int) -> Census:
    def measured(part: tuple[int, pa.Table]) -> tuple[list[Cell], float, list[np.ndarray]]:
        number, records = part
        names, cell = _cells(records)
        arrays = [cell, count(records).astype(np.int32), split_ranks(records["split"])]
        cells = [Cell(number, source, tuple(languages)) for source, *languages in names]
        return cells, records.nbytes / len(records), arrays

    tables = (
        (number, batch.records)
        for number, batches in enumerate(inputs)
        for batch in batches
        if len(batch.records)
    )
    places: dict[Cell, int] = {}
    sizes: list[int] = []
    columns: list[list[np.ndarray]] = [
        [np.empty(0, kind)] for kind in (np.int32, np.int32, np.int8)
    ]
    for cells, size, (cell, *rest) in map_ordered(measured, prefetched(tables, workers), workers):
        known = np.array([places.setdefault(found, len(places)) for found in cells], np.int32)
        sizes += [0] * (len(places) - len(sizes))
        for place, records in zip(known, np.bincount(cell), strict=True):
            sizes[place] += int(size * records)
        for column, values in zip(columns, (known[cell], *rest), strict=True):
            column.append(values)
    cell, tokens, ranks = map(np.concatenate, columns)
    return Census(list(places), cell, tokens, ranks, sizes)


def _cells(records: pa.Table) -> tuple[list[list[str]], np.ndarray]:
    """Each distinct source with its languages, and which of them each record has."""
    sides = dict.fromkeys(map(language_column, text_columns(records.column_names)))
    columns = [records[name] for name in ("source", *sides)]
    uniform, values = zip(*map(only_value, columns), strict=True)
    if all(uniform):
        return [list(values)], np.zeros(len(records), np.int32)
    encoded = flat(pc.binary_join_element_wise(*columns, " ")).dictionary_encode()
    names = [name.rsplit(" ", len(sides)) for name in encoded.dictionary.to_pylist()]
    return names, encoded.indices.to_numpy()
