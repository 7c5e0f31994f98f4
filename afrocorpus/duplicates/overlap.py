"""Finding a test set's text in other records, whole or inside a longer document."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.ids import scrambled
from afrocorpus.corpus.records import flat, text_columns, with_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.corpus.sentences import sentences_of
from afrocorpus.duplicates.tables import NOBODY, Rows, slot_of, table_size
from afrocorpus.duplicates.words import WordHashes, Words, leak_keys, run_hash
from afrocorpus.formats.text import is_blank
from afrocorpus.languages import Profiles
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel
from afrocorpus.text.hashing import Hashes, text_hashes

# A test sentence of fewer words than this is too common a phrase to look for inside a text.
SHORTEST_INSIDE = 5
# So many words in a row are an overlap, wherever they stand (as in Brown et al. 2020).
LONGEST_RUN = 13
_OPENING = np.uint64(0x5BD1E995)  # sets the first words of a run apart from a run of that length
_TRANSLATION_TASK = "(?i)transl|^m?mt$"
_WORD_BUT_NO_TAG = r"[\p{Ll}\p{Lo}][^\s፡]*"


@dataclass(frozen=True)
class TestSet:
    """Runs of words from test records, with the record that each came from."""

    runs: Hashes
    owners: Rows
    ids: pa.Array
    identities: Hashes

    @classmethod
    def of(cls, tables: Iterable[pa.Table], profiles: Profiles) -> "TestSet":
        runs, owners, ids = (
            [np.empty(0, np.uint64)],
            [np.empty(0, np.int64)],
            [pa.array([], pa.string())],
        )
        identities = [np.empty(0, np.uint64)]
        for records in filter(len, tables):
            identities.append(_identities(records))
            for column in _searched_columns(records):
                for rows, keys in _whole_and_by_sentence(records, column, profiles):
                    found, texts = _runs(*Words.of(keys))
                    runs.append(found)
                    owners.append(rows[texts] + sum(map(len, ids)))
            ids.append(flat(records["id"]))
        table = _table(np.concatenate(runs), np.concatenate(owners))
        return cls(*table, pa.concat_arrays(ids), np.concatenate(identities))

    def matches(self, records: pa.Table) -> Rows:
        """For each record, the place in `ids` of a test record that it overlaps, or NOBODY."""
        owners = np.full(len(records), NOBODY)
        for column in _searched_columns(records):
            words = Words.of(leak_keys(compared_texts(records, column)))
            owners = np.where(owners == NOBODY, _owners(*words, self.runs, self.owners), owners)
        return owners

    def removed_from(self, batch: Batch) -> Batch:
        """The test set's own records stay, where they are held out in the batch too."""
        owners = self.matches(batch.records)
        held_out = pc.not_equal(batch.records["split"], "train").fill_null(False).to_numpy()
        if len(rows := np.flatnonzero(held_out & (owners != NOBODY))):
            owners[rows[np.isin(_identities(batch.records.take(rows)), self.identities)]] = NOBODY
        found = owners != NOBODY
        return batch.reject(
            found, "test_overlap", duplicate_of=self.ids.take(pa.array(owners, mask=~found))
        )


def _identities(records: pa.Table) -> Hashes:
    hashes = text_hashes(records["id"])
    for column in text_columns(records.column_names):
        hashes = scrambled(hashes) + text_hashes(records[column])
    return hashes


def compared_columns(records: pa.Table) -> tuple[str, ...]:
    """The columns whose text must not cross splits. A target such as "positive" is no text."""
    columns = text_columns(records.column_names)
    if "targets" in columns and not _has_text_target(records).true_count:
        return ("inputs",)
    return columns


def compared_texts(records: pa.Table, column: str) -> pa.Array:
    """The text of such a column, or null where a record has none that must stay unseen."""
    texts = flat(records[column])
    if column == "inputs":  # With no inputs, the instruction is the text.
        return pc.if_else(is_blank(texts), flat(as_strings(records["instruction"])), texts)
    return pc.if_else(_has_text_target(records), texts, None) if column == "targets" else texts


def _has_text_target(records: pa.Table) -> pa.Array:
    """A translation is text. Where no task is stated, so is whatever is longer than a label."""
    names = records.column_names
    tasks = as_strings(records["task"]) if "task" in names else pa.nulls(len(records), pa.string())
    is_text = pc.match_substring_regex(tasks, _TRANSLATION_TASK)
    if is_text.null_count:
        words = pc.count_substring_regex(records["targets"], _WORD_BUT_NO_TAG)
        is_text = pc.coalesce(is_text, pc.greater_equal(words, SHORTEST_INSIDE))
    return flat(is_text.fill_null(False))


def _searched_columns(records: pa.Table) -> tuple[str, ...]:
    """The passage that a question is about is test text too."""
    columns = compared_columns(records)
    has_passage = columns == ("question",) and "context" in records.column_names
    if has_passage and pa.types.is_string(records["context"].type):
        return (*columns, "context")
    return columns


def _whole_and_by_sentence(
    records: pa.Table, column: str, profiles: Profiles
) -> Iterable[tuple[Rows, pa.Array]]:
    records = with_columns(records, **{column: compared_texts(records, column)})
    yield np.arange(len(records)), leak_keys(records[column])
    split = sentences_of(records, column, profiles)
    rows, keys = pc.list_parent_indices(split), leak_keys(split.flatten())
    # "Yes." inside a test document does not make every "Yes." a leak.
    long = np.diff(Words.of(keys).offsets) >= SHORTEST_INSIDE
    yield rows.to_numpy()[long], keys.filter(long)


@kernel
def _runs(offsets: Offsets, words: WordHashes) -> tuple[Hashes, Rows]:
    runs = np.empty(2 * len(words), np.uint64)
    texts = np.empty(len(runs), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        length = min(offsets[text + 1] - offsets[text], LONGEST_RUN)
        for start in range(offsets[text], offsets[text + 1] - max(length, 1) + 1):
            runs[count], texts[count] = run_hash(words, start, length), text
            count += 1
            if length >= SHORTEST_INSIDE:
                runs[count], texts[count] = run_hash(words, start, SHORTEST_INSIDE) ^ _OPENING, text
                count += 1
    return runs[:count], texts[:count]


@kernel
def _table(runs: Hashes, owners: Rows) -> tuple[Hashes, Rows]:
    table = np.zeros(table_size(2 * len(runs)), np.uint64)
    owner_at = np.full(len(table), NOBODY)
    for index in range(len(runs) - 1, -1, -1):
        slot = slot_of(table, runs[index])
        table[slot], owner_at[slot] = runs[index], owners[index]
    return table, owner_at


@kernel
def _owners(offsets: Offsets, words: WordHashes, table: Hashes, owner_at: Rows) -> Rows:
    owners = np.full(len(offsets) - 1, NOBODY)
    for text in range(len(owners)):
        start, end = offsets[text], offsets[text + 1]
        if 0 < end - start < SHORTEST_INSIDE:
            owners[text] = owner_at[slot_of(table, run_hash(words, start, end - start))]
        while start + SHORTEST_INSIDE <= end and owners[text] == NOBODY:
            if table[slot_of(table, run_hash(words, start, SHORTEST_INSIDE) ^ _OPENING)]:
                for length in range(SHORTEST_INSIDE, min(end - start, LONGEST_RUN) + 1):
                    owner = owner_at[slot_of(table, run_hash(words, start, length))]
                    owners[text] = max(owners[text], owner)
            start += 1
    return owners
