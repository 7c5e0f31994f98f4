"""Leaks between texts of different lengths: a sentence in one split, its document in another.

Documents that merely share a line, as a site's pages do, are no leak. Most of one text must be
in the other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, language_column
from afrocorpus.duplicates.crossing import TRAIN, Ranking, Settled, numbered
from afrocorpus.duplicates.overlap import (
    LONGEST_RUN,
    SHORTEST_INSIDE,
    TestSet,
    compared_columns,
    compared_texts,
)
from afrocorpus.duplicates.tables import Rows, slot_of, table_size
from afrocorpus.duplicates.words import WordHashes, Words, leak_keys, run_hash
from afrocorpus.engine import map_ordered
from afrocorpus.formats.text import holds_any
from afrocorpus.languages import Profiles
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel
from afrocorpus.text.hashing import Hashes

MOST = 0.7  # of a text's words

Flags = NDArray[np.bool_]


class _Matches(NamedTuple):
    """Each run of words that is held out: its text, its slot in the TestSet, and its span."""

    texts: Rows
    slots: Rows
    starts: Rows
    ends: Rows

    def where(self, chosen: Flags) -> "_Matches":
        return _Matches(*(column[chosen] for column in self))

    def words_of(self, groups: Rows, count: int) -> NDArray[np.float64]:
        """For each group of matches, how many words its spans cover together."""
        order = np.argsort(groups, kind="stable")
        apart = groups[order] * self.ends.max(initial=0)
        reach = np.maximum.accumulate(self.ends[order] + apart)
        added = reach - np.maximum(self.starts[order] + apart, np.append(0, reach)[:-1])
        return np.bincount(groups[order], added, count).astype(np.float64)


@dataclass(frozen=True)
class _HeldOut:
    """The texts of one split. Those that were `drawn` here may be given up to save train."""

    rank: int
    drawn: bool
    rows: Rows
    words: Words
    tests: TestSet
    openings: Flags
    in_train: Flags  # for each slot of `tests`

    @classmethod
    def of(cls, texts: pa.Table, rank: int, drawn: bool, profiles: Profiles) -> "_HeldOut":
        # A run belongs to the first text that has it, and is more of a short one.
        texts = texts.take(pc.sort_indices(pc.binary_length(texts["text"])))
        words, tests = Words.of(leak_keys(texts["text"])), TestSet.of([texts], profiles)
        unseen = np.zeros(len(tests.runs), bool)
        return cls(rank, drawn, texts["row"].to_numpy(), words, tests, _openings(words[1]), unseen)

    def leaks(self, words: Words, searched: Flags) -> tuple[Rows, pa.Array, _Matches]:
        """The texts that must go, whose text each has, and all the matches."""
        found = _Matches(*_matches(*words, searched, self.openings, self.tests.runs).T)
        sizes, owners = np.diff(words.offsets), self.tests.owners[found.slots]
        owner_sizes = self.words.offsets[owners + 1] - self.words.offsets[owners]
        leaking = (found.words_of(found.texts, len(sizes)) >= MOST * sizes)[found.texts]
        if self.drawn:
            leaking &= owner_sizes > sizes[found.texts]
        else:
            pairs, pair = np.unique(found.texts * len(self.rows) + owners, return_inverse=True)
            leaking |= found.words_of(pair, len(pairs))[pair] >= MOST * owner_sizes
        return found.texts[leaking], self.tests.ids.take(owners[leaking]), found

    def rows_in_train(self) -> Rows:
        everything = np.full(len(self.rows), self.in_train.any())
        found = _Matches(*_matches(*self.words, everything, self.openings, self.tests.runs).T)
        found = found.where(self.in_train[found.slots])
        seen = found.words_of(found.texts, len(self.rows))
        return self.rows[(seen > 0) & (seen >= MOST * np.diff(self.words.offsets))]


def with_contained(
    settled: Settled,
    batches: Iterable[Batch],
    ranking: Ranking,
    profiles: Profiles,
    workers: int,
    drawn: Rows | None = None,
) -> tuple[Settled, Rows]:
    """Add the records that hold, or lie in, a more precious split's text to the leaks.

    Dev records in `drawn` cost no train that holds them. They are returned instead.
    """

    def texts_of(batch: Batch, first_row: int, least_rank: int) -> pa.Table:
        ranks = ranking(batch.records, first_row)
        leaked = np.searchsorted(settled.leaking, [first_row, first_row + len(ranks)])
        wanted = ranks >= least_rank
        wanted[settled.leaking[slice(*leaked)] - first_row] = False
        records = batch.records if wanted.all() else batch.records.filter(wanted)
        return _texts(records, np.flatnonzero(wanted) + first_row, ranks[wanted])

    def parts() -> Iterator[tuple[Batch, int]]:
        return (part for part in numbered(batches) if len(part[0].records))

    def searched(part: tuple[Batch, int]) -> tuple[Rows, pa.Array, list[Rows]]:
        texts = texts_of(*part, TRAIN)
        words, rows = Words.of(leak_keys(texts["text"])), texts["row"].to_numpy()
        leaks, ids, found = zip(
            *(split.leaks(words, texts["rank"].to_numpy() < split.rank) for split in held),
            strict=True,
        )
        leaking, firsts = np.unique(rows[np.concatenate(leaks)], return_index=True)
        slots = [some.slots[~np.isin(rows[some.texts], leaking)] for some in found]
        return leaking, pa.concat_arrays(ids).take(firsts), slots

    none = np.empty(0, np.int64)
    if not (settled.ranks > TRAIN).any():
        return settled, none
    texts = pa.concat_tables(texts_of(*part, TRAIN + 1) for part in parts())
    held = list(_splits(texts, none if drawn is None else drawn, profiles))
    leaking, ids = [settled.leaking], [settled.leaked_ids]
    for rows, leaked, slots in map_ordered(searched, parts(), workers):
        leaking.append(rows)
        ids.append(leaked)
        for split, seen in zip(held, slots, strict=True):
            split.in_train[seen] = True
    every = np.concatenate(leaking)
    order = np.argsort(every)
    in_train = np.concatenate([none, *(split.rows_in_train() for split in held if split.drawn)])
    return (
        replace(settled, leaking=every[order], leaked_ids=pa.concat_arrays(ids).take(order)),
        np.setdiff1d(in_train, every),
    )


def _splits(texts: pa.Table, drawn: Rows, profiles: Profiles) -> Iterator[_HeldOut]:
    ranks, is_drawn = texts["rank"].to_numpy(), np.isin(texts["row"].to_numpy(), drawn)
    for rank in np.unique(ranks)[::-1]:
        for were_drawn in (False, True):
            if len(some := texts.filter((ranks == rank) & (is_drawn == were_drawn))):
                yield _HeldOut.of(some, int(rank), were_drawn, profiles)


def _texts(records: pa.Table, rows: Rows, ranks: NDArray[np.int8]) -> pa.Table:
    """A row for each text that must not cross splits: a side of a pair, a question, its passage."""
    names = records.column_names
    texts = {name: compared_texts(records, name) for name in compared_columns(records)}
    if "context" in names and pa.types.is_string(records["context"].type):
        # One word stands for a missing passage. Beside other text, a context may be a label.
        is_passage = pc.match_substring_regex(records["context"], r"\S\s+\S")
        if "question" in texts:
            texts["context"] = pc.if_else(is_passage, records["context"], None)
        elif "inputs" in texts and "task" in names:
            is_passage = pc.and_(is_passage, pc.equal(records["task"], "qa"))
            texts["context"] = pc.if_else(is_passage, records["context"], None)
    return pa.concat_tables(
        pa.table(
            {
                "text": _without_mentions(flat(column).cast(pa.string())),
                "lang": records[language_column(name)],
                "id": records["id"],
                "row": rows,
                "rank": ranks,
            }
        )
        for name, column in texts.items()
    )


def _without_mentions(texts: pa.Array) -> pa.Array:
    """Five times `@user` would be most of one tweet, and is in hundreds of others."""
    if not holds_any(texts, b"@"):
        return texts
    mentioning = pc.match_substring(texts, "@").fill_null(False)
    bare = pc.replace_substring_regex(texts.filter(mentioning), r"\B@\w+", "")
    return pc.replace_with_mask(texts, mentioning, bare)


@kernel
def _openings(words: WordHashes) -> Flags:
    """A filter on how a run begins, far smaller than the table of runs, and so far faster."""
    openings = np.zeros(table_size(8 * len(words)), np.bool_)
    for start in range(len(words) - SHORTEST_INSIDE + 1):
        openings[run_hash(words, start, SHORTEST_INSIDE) & np.uint64(len(openings) - 1)] = True
    return openings


@kernel
def _matches(
    offsets: Offsets, words: WordHashes, searched: Flags, openings: Flags, runs: Hashes
) -> Rows:
    """The fields of `_Matches`, a row for each. A text too short to look for must match whole."""
    found: list[int | np.integer] = []
    for text in np.flatnonzero(searched):
        end = offsets[text + 1]
        shortest = min(end - offsets[text], SHORTEST_INSIDE)
        for start in range(offsets[text], end - max(shortest, 1) + 1):
            opening = run_hash(words, start, shortest) & np.uint64(len(openings) - 1)
            if shortest == SHORTEST_INSIDE and not openings[opening]:
                continue
            for length in range(shortest, min(end - start, LONGEST_RUN) + 1):
                slot = slot_of(runs, run_hash(words, start, length))
                if runs[slot]:
                    for field in (text, np.int64(slot), np.int64(start), start + length):
                        found.append(field)
    return np.array(found, np.int64).reshape(-1, 4)
