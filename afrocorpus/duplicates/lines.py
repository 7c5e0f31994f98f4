"""Lines that an earlier document already has, such as a site's footer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import by_language, flat, split_ranks, with_columns
from afrocorpus.duplicates.tables import first_equal
from afrocorpus.languages import Profiles
from afrocorpus.text.hashing import Hashes
from afrocorpus.text.keys import key_hashes


@dataclass(frozen=True)
class LineKeys:
    """The lines of one batch that hold any text."""

    keys: Hashes
    counts: NDArray[np.int64]  # for each document
    ranks: NDArray[np.int8]


def _lines(records: pa.Table) -> tuple[pa.ListArray, NDArray[np.int64], NDArray[np.bool_]]:
    """Each document's lines; and for each line, its document and whether it holds any text."""
    lines = pc.split_pattern(flat(records["text"]), "\n")
    filled = pc.match_substring_regex(lines.values, r"\S").to_numpy(zero_copy_only=False)
    return lines, pc.list_parent_indices(lines).to_numpy(), filled


def line_keys(records: pa.Table, profiles: Profiles) -> LineKeys:
    lines, documents, filled = _lines(records)
    documents = documents[filled]
    table = pa.table({"text": lines.values.filter(filled), "lang": records["lang"].take(documents)})
    keys = by_language(table, "text", lambda texts, lang: key_hashes(texts, profiles.get(lang)))
    counts = np.bincount(documents, minlength=len(records))
    return LineKeys(keys.to_numpy(), counts, split_ranks(records["split"]))


@dataclass(frozen=True)
class RepeatedLines:
    repeated: NDArray[np.bool_]  # for each line of the whole input
    first_lines: NDArray[np.int64]  # for each document

    @classmethod
    def of(cls, batches: Iterable[LineKeys]) -> "RepeatedLines":
        keys, counts, ranks = map(
            np.concatenate, zip(*(vars(b).values() for b in batches), strict=True)
        )
        order = np.argsort(-np.repeat(ranks, counts), kind="stable")
        documents = np.repeat(np.arange(len(counts)), counts)[order]
        repeated = np.empty(len(keys), bool)
        # A refrain within one document is the author's, and stays.
        repeated[order] = documents[first_equal(keys[order])] != documents
        return cls(repeated, np.cumsum(np.append(0, counts)))

    def applied(self, batch: Batch, first_row: int) -> Batch:
        start, end = self.first_lines[[first_row, first_row + len(batch.records)]]
        if not self.repeated[start:end].any():
            return batch
        lines, documents, filled = _lines(batch.records)
        dropped = np.zeros(len(documents), bool)
        dropped[filled] = self.repeated[start:end]

        def per_document(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
            return np.bincount(documents[mask], minlength=len(lines))

        offsets = np.cumsum(np.append(0, per_document(~dropped))).astype(np.int32)
        rest = pc.binary_join(
            pa.ListArray.from_arrays(offsets, lines.values.filter(~dropped)), "\n"
        )
        rest = pc.utf8_trim(pc.replace_substring_regex(rest, r"\n{3,}", "\n\n"), "\n")
        emptied = per_document(filled & ~dropped) == 0
        edited = (per_document(dropped) > 0) & ~emptied
        records = with_columns(batch.records, text=pc.if_else(edited, rest, batch.records["text"]))
        batch = batch.with_records(records).with_change("repeated lines removed", edited.sum())
        return batch.reject(emptied, "repeated_lines")
