"""Of records that say the same, which one stays: test before dev before train, then the first."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import name_hash, scrambled
from afrocorpus.corpus.records import (
    Kind,
    by_language,
    flat,
    groups,
    kind_of,
    language_column,
    split_ranks,
    text_columns,
)
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.duplicates.minhash import NearDuplicates, Sketch, sketch
from afrocorpus.duplicates.tables import NOBODY, Rows, first_equal
from afrocorpus.duplicates.words import Words, word_keys
from afrocorpus.languages import Profiles, main_code
from afrocorpus.text.hashing import Hashes, text_hashes
from afrocorpus.text.keys import key_hashes

# The same text with another of these is another record.
_CONTEXT = ("instruction", "context")
_LABELS = ("label", "tags", "answers")


@dataclass(frozen=True)
class Fingerprints:
    """All that the verdict needs to know of one batch."""

    ids: pa.Array
    keys: Hashes
    ranks: NDArray[np.int8]
    labels: NDArray[np.uint32] | None
    near: Sketch | None


def fingerprints(records: pa.Table, profiles: Profiles, threshold: float | None) -> Fingerprints:
    """With no `threshold`, only case, spacing and variant letters are overlooked."""
    keys, sides = np.zeros(len(records), np.uint64), []
    is_pair = kind_of(records.column_names) is Kind.PAIR
    for column in text_columns(records.column_names):
        if threshold is None:
            hashes = by_language(records, column, lambda t, lang: key_hashes(t, profiles.get(lang)))
            hashes = hashes.to_numpy()
        else:
            words = word_keys(records, column, profiles)
            sides.append(Words.of(words))
            hashes = text_hashes(words) + _asks(flat(records[column]))
        side = scrambled(hashes + _language_hashes(records[language_column(column)]))
        # A pair is the same pair when its sides are swapped.
        keys = keys + side if is_pair else scrambled(keys + side)
    context = _hashes_of(records, _CONTEXT)
    labels = _hashes_of(records, _LABELS)
    if context is not None:
        keys, sides = keys + context, [side.salted(context) for side in sides]
    return Fingerprints(
        flat(records["id"]),
        keys,
        split_ranks(records["split"]),
        None if labels is None else labels.astype(np.uint32),
        None if threshold is None else sketch(sides, threshold),
    )


def _asks(texts: pa.Array) -> Hashes:
    """In many languages a closing question mark is all that makes a question of a statement."""
    asks = pc.match_substring_regex(texts, r"""[?؟፧？][\s!.…'"’”»)]*$""").fill_null(False)
    return asks.to_numpy(zero_copy_only=False).astype(np.uint64)


def _language_hashes(languages: pa.ChunkedArray) -> Hashes:
    """A sentence that is the same in isiZulu and isiXhosa belongs in both corpora."""
    hashes = np.empty(len(languages), np.uint64)
    for language, rows in groups(languages) if len(languages) else ():
        hashes[slice(None) if rows is None else rows] = name_hash(main_code(language))
    return hashes


def _hashes_of(records: pa.Table, names: Iterable[str]) -> Hashes | None:
    """An empty cell adds nothing, so it equals a column that another file lacks."""
    hashes = None
    for name in names:
        if name in records.column_names:
            values = as_strings(records[name]).fill_null("")
            own = scrambled(text_hashes(values) + name_hash(name))
            own *= pc.binary_length(values).to_numpy() > 0
            hashes = own if hashes is None else hashes + own
    return hashes


@dataclass(frozen=True)
class Verdicts:
    """For each record of the whole input: its survivor's row, which is its own if it stays."""

    ids: pa.Array
    survivors: Rows
    similarities: NDArray[np.float32]
    is_near: NDArray[np.bool_]
    label_differs: NDArray[np.bool_]

    def applied(self, batch: Batch, first_row: int) -> Batch:
        rows = np.arange(first_row, first_row + len(batch.records))
        span = slice(first_row, first_row + len(rows))
        dropped = self.survivors[span] != rows
        if not dropped.any():
            return batch
        differs = self.label_differs[span]
        return batch.reject(
            dropped,
            pc.if_else(self.is_near[span], "near_duplicate", "duplicate"),
            value=self.similarities[span].astype(np.float64).round(4),
            duplicate_of=self.ids.take(self.survivors[span]).cast(pa.string()),
            detail=pc.if_else(differs, "its label differs", None) if differs.any() else None,
        )


def verdicts(batches: Iterable[Fingerprints], threshold: float | None, scratch: Path) -> Verdicts:
    ids, keys, ranks, labels = [], [], [], []
    near, count = None, 0
    for batch in batches:
        ids.append(batch.ids.cast(pa.large_string()))
        keys.append(batch.keys)
        ranks.append(batch.ranks)
        labels.append(
            np.zeros(len(batch.keys), np.uint32) if batch.labels is None else batch.labels
        )
        if batch.near is not None and threshold is not None:
            near = near or NearDuplicates(scratch / "words", threshold, batch.near.sides)
            near.add(batch.near, count)
        count += len(batch.keys)
    order = np.argsort(-np.concatenate(ranks), kind="stable")
    survivors = np.empty(count, np.int64)
    survivors[order] = order[first_equal(np.concatenate(keys)[order])]
    del keys
    similarities, is_near = np.ones(count, np.float32), np.zeros(count, bool)
    if near:
        places = np.empty(count, np.int64)
        places[order] = np.arange(count)
        places[survivors != np.arange(count)] = NOBODY
        rows, repeated, similarity = near.matches(places)
        similarities[rows], is_near[rows] = similarity, True
        # The copies of a near duplicate follow it.
        similarities, is_near = similarities[survivors], is_near[survivors]
        onward = np.arange(count)
        onward[rows] = repeated
        survivors = onward[survivors]
    label = np.concatenate(labels)
    return Verdicts(
        pa.concat_arrays(ids), survivors, similarities, is_near, label != label[survivors]
    )
