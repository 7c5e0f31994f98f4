"""The identifier's tables: one column for each language, none depending on another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.identification.vocabulary import Floats
from afrocorpus.identification.words import Integers
from afrocorpus.text.buffers import Bytes

BUNDLED = Path(__file__).with_name("model.npz")

SKETCH_ROWS = 1 << 13
# The columns of `traits`. The last two are what an unlisted word costs beyond its spelling.
SIZE, SCARCITY, PRIOR, NEW_WORD, NEW_LETTER = range(5)
# The columns of `spans`, which place a language's two tables in `buckets`.
WORDS_FIRST, WORDS_SIZE, SPELLING_FIRST, SPELLING_SIZE = range(4)

_SKETCH_ALIGNMENT = 64  # Rows of this width are summed by whole vector instructions.


@dataclass(frozen=True)
class Background:
    """Language in general: what known languages are smoothed with and must do better than."""

    letters: Integers
    spelling: Integers
    trigrams: Floats


@dataclass(frozen=True)
class Column:
    code: str
    script: str
    words: Integers
    spelling: Integers
    sketch: Bytes
    marks: Floats
    traits: Floats


class Tables(NamedTuple):
    """A model as kernels take it.

    A byte of `sketch` holds two languages: column `c` in its low half, and `c` plus the width in
    its high half. The last row is zeros.
    """

    letters: Integers
    background: Integers
    sketch: Bytes
    buckets: Integers
    spans: Integers
    marks: Floats
    traits: Floats


@dataclass(frozen=True)
class Model:
    """`calibration` holds the weights that turn `scoring`'s evidence into a chance of `und`."""

    codes: tuple[str, ...]
    scripts: tuple[str, ...]
    tables: Tables
    trigrams: Floats
    calibration: Floats

    @classmethod
    def empty(cls, background: Background, calibration: Floats) -> "Model":
        nothing: NDArray = np.zeros(0, np.int64)
        sketch = np.zeros((SKETCH_ROWS + 1, 0), np.uint8)
        tables = Tables(background.letters, background.spelling, sketch, *[nothing] * 4)
        return cls((), (), tables, background.trigrams, calibration)

    @classmethod
    def load(cls, path: Path = BUNDLED) -> "Model":
        with np.load(path) as arrays:
            tables = Tables(*(arrays[name] for name in Tables._fields))
            return cls(
                tuple(arrays["codes"].tolist()),
                tuple(arrays["scripts"].tolist()),
                tables._replace(sketch=_aligned(tables.sketch)),
                arrays["trigrams"],
                arrays["calibration"],
            )

    def save(self, path: Path) -> None:
        """Uncompressed, to load at once: git and the wheel compress it themselves."""
        np.savez(
            path,
            codes=self.codes,
            scripts=self.scripts,
            trigrams=self.trigrams,
            calibration=self.calibration,
            **self.tables._asdict(),
        )

    @property
    def background(self) -> Background:
        return Background(self.tables.letters, self.tables.background, self.trigrams)

    def with_columns(self, columns: Sequence[Column]) -> "Model":
        if not columns:
            return self
        old, before, after = self.tables, len(self.codes), len(self.codes) + len(columns)
        sketch = np.zeros((SKETCH_ROWS + 1, after + -after % _SKETCH_ALIGNMENT), np.uint8)
        sketch[:, :before] = np.hstack([old.sketch & 15, old.sketch >> 4])[:, :before]
        sketch[:-1, before:after] = np.transpose([column.sketch for column in columns])
        low, high = np.hsplit(sketch, 2)
        added = [table for column in columns for table in (column.words, column.spelling)]
        sizes = np.array([len(table) for table in added])
        spans = np.column_stack([len(old.buckets) + sizes.cumsum() - sizes, sizes]).reshape(-1, 4)
        tables = old._replace(
            sketch=_aligned((low | high << 4).astype(np.uint8)),
            buckets=np.concatenate([old.buckets, *added]),
            spans=np.array([*old.spans, *spans], np.int64),
            marks=np.array([*old.marks, *(column.marks for column in columns)]),
            traits=np.array([*old.traits, *(column.traits for column in columns)]),
        )
        codes = self.codes + tuple(column.code for column in columns)
        scripts = self.scripts + tuple(column.script for column in columns)
        return replace(self, codes=codes, scripts=scripts, tables=tables)


def _aligned(sketch: Bytes) -> Bytes:
    """A copy whose rows start on cache lines, as Arrow's memory does."""
    copy = np.frombuffer(pa.allocate_buffer(sketch.size), np.uint8).reshape(sketch.shape)
    copy[:] = sketch
    return copy
