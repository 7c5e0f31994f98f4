"""How much text there is, by language, source and split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import SPLITS, by_language, language_column, text_columns
from afrocorpus.corpus.sentences import sentences_of
from afrocorpus.languages import UNDETERMINED, Profiles, language_name, main_code
from afrocorpus.text.words import word_counts

if TYPE_CHECKING:
    from afrocorpus.tokenization.tokenizer import Tokenizer


class Cell(NamedTuple):
    languages: tuple[str, ...]  # one, or a pair's two
    source: str
    split: str | None


Sizes = dict[Cell, dict[str, int]]
Row = dict[str, Any]


def sizes(batch: Batch, profiles: Profiles, tokenizer: "Tokenizer | None") -> Sizes:
    """A pair has each side's words and tokens, and other records their sentences as well."""
    records = batch.records
    if not len(records):
        return {}
    texts = text_columns(records.column_names)
    sides = list(dict.fromkeys(map(language_column, texts)))
    measures: dict[str, Any] = defaultdict(int, records=np.ones(len(records), np.int64))
    for column in texts:
        prefix = f"{column} " if len(sides) > 1 else ""
        if not prefix:
            split = sentences_of(records, column, profiles)
            measures["sentences"] += pc.list_value_length(split).fill_null(0).to_numpy()
        words = by_language(records, column, lambda t, c: word_counts(t, profiles.get(c)))
        measures[f"{prefix}words"] += words.to_numpy()
        if tokenizer:
            encoded = tokenizer.encode(records[column].fill_null("").to_pylist())
            measures[f"{prefix}tokens"] += np.fromiter(map(len, encoded), np.int64)
    keys = [*sides, "source", "split"]
    table = pa.table({key: records[key] for key in keys} | measures)
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in measures])
    return {
        Cell(tuple(row[side] for side in sides), row["source"], row["split"]): {
            name: row[f"{name}_sum"] for name in measures
        }
        for row in sums.to_pylist()
    }


def tables(cells: dict[Cell, Counter[str]], expected: Sequence[str]) -> dict[str, list[Row]]:
    """Each of the `expected` languages gets a row, even if there is nothing in it."""
    splits = [split for split in SPLITS if any(cell.split == split for cell in cells)]

    def totals(chosen: Iterable[Counter[str]]) -> Row:
        total: Counter[str] = Counter()
        for counts in chosen:
            total.update(counts)
        return dict(total)

    def summed(by: str) -> dict[Any, Row]:
        groups = defaultdict(list)
        for cell, counts in cells.items():
            groups[getattr(cell, by)].append(counts)
            if splits and by != "split":
                own = {split: counts["records"] * (cell.split == split) for split in splits}
                groups[getattr(cell, by)].append(Counter(own))
        return {value: totals(group) for value, group in groups.items()}

    languages = summed("languages")
    present = {main_code(code) for codes in languages for code in codes}
    languages |= {(code,): {"records": 0} for code in expected if main_code(code) not in present}
    rows = [named(codes) | counts for codes, counts in sorted(languages.items())]
    total = {"lang": "total"} | totals(map(Counter, languages.values()))
    result = {
        "Languages": [*rows, total],
        "Sources": [{"source": name} | row for name, row in sorted(summed("source").items())],
    }
    if splits:
        found_splits = summed("split")
        order = [split for split in (*SPLITS, None) if split in found_splits]
        result["Splits"] = [{"split": split or "none"} | found_splits[split] for split in order]
    return result


def named(codes: Sequence[str]) -> Row:
    names = ("not stated" if code == UNDETERMINED else language_name(code) for code in codes)
    return {"lang": "-".join(codes), "name": " - ".join(names)}
