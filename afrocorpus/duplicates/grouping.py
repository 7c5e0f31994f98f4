"""Groups of records that must share a split, lest a model be tested on what it has seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.ids import name_hash, scrambled
from afrocorpus.corpus.records import flat, split_ranks
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.duplicates.minhash import NearDuplicates, Sketch, sketch
from afrocorpus.duplicates.overlap import compared_columns, compared_texts
from afrocorpus.duplicates.tables import Rows, components, first_equal
from afrocorpus.duplicates.words import Words, leak_keys
from afrocorpus.scripture.references import CHAPTER, parse_refs
from afrocorpus.text.hashing import Hashes, text_hashes

NEAR = 0.8
# Records with the same value in one of these come from one document.
_DOCUMENT_COLUMNS = ("parent_id", "doc_id", "context")
_STRATA = ("lang", "src_lang", "tgt_lang", "label", "task")
# For each side of an aligned pair: its sentences' numbers, and what tells their document.
_SENTENCE_PLACES = {
    "src_index": ("doc_id", "src_lang", "source"),
    "tgt_index": ("tgt_doc_id", "tgt_lang", "tgt_source"),
}


@dataclass(frozen=True)
class Ties:
    """Rows with their keys. Rows that share a key are tied."""

    rows: Rows
    keys: Hashes

    @classmethod
    def joined(cls, parts: Iterable["Ties"]) -> "Ties":
        parts = [cls(np.empty(0, np.int64), np.empty(0, np.uint64)), *parts]
        return cls(np.concatenate([p.rows for p in parts]), np.concatenate([p.keys for p in parts]))

    def moved(self, by: int) -> "Ties":
        return Ties(self.rows + by, self.keys)

    def groups(self, size: int) -> Rows:
        return components(size, self.rows, self.rows[first_equal(self.keys)])


@dataclass(frozen=True)
class Relations:
    """`firm` ties are never broken; a document's may be, where it is too long to stay whole."""

    firm: Ties
    documents: Ties
    strata: Hashes
    ranks: NDArray[np.int8]
    ids: pa.Array
    long_texts: tuple[Sketch, ...] = ()


def relations(records: pa.Table, group: str | None = None) -> Relations:
    names, firm, long_texts = records.column_names, [], []
    for column in compared_columns(records):
        texts = compared_texts(records, column)
        keys, rows = leak_keys(texts), np.arange(len(records))
        if column == "targets":
            rows = rows[texts.is_valid().to_numpy(zero_copy_only=False)]
        firm.append(Ties(rows, text_hashes(keys)[rows]))
        long_texts.append(sketch([Words.of(keys)], NEAR))
    if "ref" in names:
        firm.append(_verses(as_strings(records["ref"])))
    for index, document in _SENTENCE_PLACES.items():
        if {index, *document} <= set(names) and pa.types.is_list(records[index].type):
            firm.append(_sentences(records, index, document))
    if group and group in names:
        firm.append(_stated(records, group))
    strata = np.zeros(len(records), np.uint64)
    for name in _STRATA:
        if name in names:
            strata = scrambled(strata + text_hashes(as_strings(records[name])))
    return Relations(
        Ties.joined(firm),
        Ties.joined(_stated(records, name) for name in _DOCUMENT_COLUMNS if name in names),
        strata,
        split_ranks(records["split"]),
        flat(records["id"]),
        tuple(long_texts),
    )


def _stated(records: pa.Table, column: str) -> Ties:
    values = as_strings(records[column])
    rows = np.flatnonzero(pc.binary_length(values).fill_null(0).to_numpy())
    return Ties(rows, scrambled(text_hashes(values)[rows] + name_hash(column)))


def _sentences(records: pa.Table, index: str, document: tuple[str, ...]) -> Ties:
    """A key for each sentence, since one translation may join two that another keeps apart."""
    numbers = flat(records[index])
    rows = pc.list_parent_indices(numbers).to_numpy()
    keys = text_hashes(as_strings(numbers.flatten()))
    for name in document:
        keys = scrambled(keys + text_hashes(as_strings(records[name]))[rows])
    stated = records[document[0]].is_valid().to_numpy()[rows]
    return Ties(rows[stated], keys[stated])


def _verses(refs: pa.ChunkedArray) -> Ties:
    """A key for each verse of each span, so that `1:21-22` is tied to `1:22` in any language."""
    spans = parse_refs(refs)
    rows = np.flatnonzero(spans.valid)
    counts = np.minimum(spans.last - spans.first, CHAPTER)[rows] + 1
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    rows = np.repeat(rows, counts)
    return Ties(rows, scrambled((spans.first[rows] + steps).astype(np.uint64)))


def of_whole_input(batches: Iterable[Relations], scratch: Path) -> Relations:
    """The relations of all batches as one, with near duplicates among the firm ties."""
    firm, documents, strata, ranks, ids = [], [], [], [], []
    near, count = NearDuplicates(scratch / "long-texts", NEAR, sides=1), 0
    for batch in batches:
        firm.append(batch.firm.moved(count))
        documents.append(batch.documents.moved(count))
        strata.append(batch.strata)
        ranks.append(batch.ranks)
        ids.append(batch.ids.cast(pa.large_string()))
        for found in batch.long_texts:
            near.add(found, count)
        count += len(batch.ranks)
    rows, firsts, _ = near.matches(np.arange(count), chained=True)
    keys = scrambled(firsts.astype(np.uint64) + name_hash("near"))
    return Relations(
        Ties.joined([*firm, Ties(rows, keys), Ties(firsts, keys)]),
        Ties.joined(documents),
        np.concatenate(strata),
        np.concatenate(ranks),
        pa.concat_arrays(ids),
    )
