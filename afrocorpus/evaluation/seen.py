"""A sketch of the text that a model was trained on, to tell later whether a test overlaps it.

It holds hashes of short sentences and of spaced runs of words. The spacing keeps it small, and
keeps anyone who knows one run from guessing the text after it a word at a time. Of a large corpus
it keeps the lowest hashes, which are a uniform sample. It finds only what `dedupe --against` would.
"""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from afrocorpus.corpus.records import with_columns
from afrocorpus.corpus.sentences import sentences_of
from afrocorpus.duplicates.overlap import (
    LONGEST_RUN,
    SHORTEST_INSIDE,
    compared_columns,
    compared_texts,
)
from afrocorpus.duplicates.tables import Rows
from afrocorpus.duplicates.words import WordHashes, Words, leak_keys, run_hash
from afrocorpus.errors import InputError
from afrocorpus.languages import Profiles
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel
from afrocorpus.text.hashing import Hashes

SEEN_FILE = "seen.parquet"
SEEN_FILES = "seen*.parquet"  # with those of the runs that a run continued
FORMAT_VERSION = 2
MOST_KEYS = 12_000_000  # at about 3 bytes each

_STRIDE = 4
_RUN_BY_FORMAT = {1: 10, 2: LONGEST_RUN}
_KEY_SPACE = 1 << 63
_CHECK_BITS = 20  # a key that was not seen matches at most once in 2**20


def write_seen(train: Iterable[pa.Table], folder: Path, most_keys: int = MOST_KEYS) -> None:
    """Write `SEEN_FILE` in one pass. How the records are batched does not change it."""
    held, limit = [np.empty(0, np.uint64)], _KEY_SPACE
    for records in train:
        held += [keys[keys < limit] for keys, _ in _keys(records, _STRIDE, LONGEST_RUN)]
        if sum(map(len, held)) > most_keys * 3 // 2:
            limit = _keep_lowest(held, most_keys, limit)
    limit = _keep_lowest(held, most_keys, limit)
    shift = max(0, (limit // max(1, len(held[0]))).bit_length() - 1 - _CHECK_BITS)
    about = {"format": FORMAT_VERSION, "limit": limit, "shift": shift}
    pq.write_table(
        pa.table({"key": held[0] >> np.uint64(shift)}, metadata={k: str(about[k]) for k in about}),
        folder / SEEN_FILE,
        compression="none",
        use_dictionary=False,
        column_encoding="DELTA_BINARY_PACKED",
        write_page_checksum=True,
    )


def inherit_seen(base: Path, folder: Path) -> None:
    """A continued model has still seen the text of its base."""
    for number, path in enumerate(sorted(base.glob(SEEN_FILES)), 1):
        shutil.copyfile(path, folder / SEEN_FILES.replace("*", f"-{number}"))


def _keep_lowest(held: list[Hashes], count: int, limit: int) -> int:
    """Leave one sorted array of distinct keys, and give the value below which none was dropped."""
    keys = np.concatenate(held)
    held.clear()
    keys.sort()
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    keys = keys[is_new]
    held.append(keys[:count])
    return int(keys[count]) if len(keys) > count else limit


class Overlap(NamedTuple):
    records: int
    overlapping: int

    @property
    def percent(self) -> float:
        return round(100 * self.overlapping / self.records, 2)


@dataclass(frozen=True)
class Seen:
    """Each key below `limit` that the training text had, less its last `shift` bits.

    `others` are the sketches of the model's other runs, none of them less of a sample.
    """

    keys: Hashes
    limit: int
    shift: int
    run: int
    others: tuple["Seen", ...] = ()

    @classmethod
    def load(cls, folder: Path) -> "Seen | None":
        """None for a model that has no sketch, as one from the Hub."""
        found = sorted(map(cls._read, sorted(folder.glob(SEEN_FILES))), key=lambda one: -one.limit)
        return replace(found[0], others=tuple(found[1:])) if found else None

    @classmethod
    def _read(cls, path: Path) -> "Seen":
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                about = file.schema_arrow.metadata or {}
                if int(about[b"format"]) > FORMAT_VERSION:
                    raise InputError(
                        f"{path} was written by a newer afrocorpus. Upgrade to use it."
                    )
                run = _RUN_BY_FORMAT[int(about[b"format"])]
                keys = file.read()["key"].to_numpy()
            return cls(keys, int(about[b"limit"]), int(about[b"shift"]), run)
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise InputError(f"{path} is damaged. Copy it again, or delete it.") from error

    @property
    def is_sample(self) -> bool:
        return any(one.limit < _KEY_SPACE for one in (self, *self.others))

    def overlap_of(self, test: Iterable[pa.Table]) -> Overlap:
        sizes, found = [], 0.0
        for records in test:
            sizes.append(len(records))
            weights = self._weights(records)
            for other in self.others:
                weights = np.where(weights > 0, weights, other._weights(records))
            found += weights.sum()
        return Overlap(sum(sizes), min(sum(sizes), round(found)))

    def _weights(self, records: pa.Table) -> NDArray[np.float64]:
        """For each record, 0 if it is not found, and otherwise how many records it stands for.

        That is 1 unless the sketch is a sample (Horvitz and Thompson 1952).
        """
        found, chances = np.zeros(len(records)), np.zeros(len(records))
        for keys, rows in _keys(records, 1, self.run):
            found[rows[self._holds(keys)]] = 1
        for _, rows in _keys(records, _STRIDE, self.run) if self.limit < _KEY_SPACE else ():
            chances += np.bincount(rows, minlength=len(records))
        return found / (1 - (1 - self.limit / _KEY_SPACE) ** np.maximum(chances, 1))

    def _holds(self, keys: Hashes) -> NDArray[np.bool_]:
        short = keys >> np.uint64(self.shift)
        before, after = (self.keys.searchsorted(short, side) for side in ("left", "right"))
        return (keys < self.limit) & (before < after)


def _keys(records: pa.Table, stride: int, run: int) -> Iterator[tuple[Hashes, Rows]]:
    """Keys of the records' texts, each with its row."""
    profiles = Profiles()
    for column in compared_columns(records) if len(records) else ():
        texts = with_columns(records, **{column: compared_texts(records, column).fill_null("")})
        sentences = sentences_of(texts, column, profiles)
        words = Words.of(leak_keys(sentences.flatten()))
        keys, rows = _spaced_keys(sentences.offsets.to_numpy(), *words, stride, run)
        yield keys & np.uint64(_KEY_SPACE - 1), rows


@kernel
def _spaced_keys(
    sentences: NDArray[np.int32], offsets: Offsets, words: WordHashes, stride: int, run: int
) -> tuple[Hashes, Rows]:
    """Of each text: its whole if it is short, else every `stride`th run; and of each sentence, its
    whole or its first run.
    """
    keys = np.empty(len(words) // stride + len(offsets) + 2 * len(sentences), np.uint64)
    texts = np.empty(len(keys), np.int64)
    count = 0
    for text in range(len(sentences) - 1):
        first, begin, end = count, offsets[sentences[text]], offsets[sentences[text + 1]]
        if 0 < end - begin < LONGEST_RUN:
            keys[count] = run_hash(words, begin, end - begin)
            count += 1
        else:
            for start in range(begin, end - run + 1, stride):
                keys[count] = run_hash(words, start, run)
                count += 1
        for sentence in range(sentences[text], sentences[text + 1]):
            start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
            is_spaced = length >= LONGEST_RUN and (start - begin) % stride == 0
            if SHORTEST_INSIDE <= length < end - begin and not is_spaced:
                keys[count] = run_hash(words, start, min(length, LONGEST_RUN))
                count += 1
        texts[first:count] = text
    return keys[:count], texts[:count]
