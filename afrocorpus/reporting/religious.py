"""Which records are religious. For many languages that is most of what exists."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import text_columns

# The surest first. A record counts under the first that it shows.
SIGNS = ("verses", "religious sources", "religious names")
_MOST_CHARACTERS_A_NAME = 1000


def religious_signs(records: pa.Table) -> np.ndarray:
    """For each record, its place in `SIGNS`, or -1."""
    is_verse = np.zeros(len(records), bool)
    if "ref" in records.column_names and pa.types.is_string(records["ref"].type):
        is_verse = _matching(records["ref"], r"^[1-4A-Z][A-Z0-9]{2} \d+:\d")
    sources = f"(?i){_pattern('sources')}"
    by_source = _matching(records["source"], sources) | _matching(records["url"], sources)
    by_names = np.zeros(len(records), bool)
    for column in text_columns(records.column_names):
        rows = np.flatnonzero(_matching(records[column], _pattern("names")))
        texts = records[column].take(rows)
        names = pc.count_substring_regex(texts, _pattern("names")).to_numpy()
        by_names[rows] |= names * _MOST_CHARACTERS_A_NAME >= pc.utf8_length(texts).to_numpy()
    return np.select([is_verse, by_source, by_names], range(len(SIGNS)), -1)


def _matching(texts: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy()


@cache
def _pattern(name: str) -> str:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return "|".join(listed[name])
