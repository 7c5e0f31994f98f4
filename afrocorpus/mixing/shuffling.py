"""A uniform shuffle on disk (Rao 1961): deal the records to random piles, then shuffle each."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.records import taken
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.corpus.shards import BATCH_BYTES
from afrocorpus.engine import map_ordered

PILE_BYTES = 32 << 20


class Piles:
    """They share one file, so that there may be more of them than a process can open."""

    def __init__(self, path: Path, expected_bytes: float, seed: int) -> None:
        self._path, self._seed = path, seed
        self._count = int(expected_bytes // PILE_BYTES) + 1
        self._random = np.random.default_rng([seed, 2])
        self._pending: list[pa.Table] = []
        self._pending_bytes = 0
        self._offsets: list[np.ndarray] = []  # where each pile's part of each deal begins
        path.touch()

    def add(self, table: pa.Table) -> None:
        self._pending.append(table)
        self._pending_bytes += table.nbytes
        # Parts much smaller than this would cost more to find than to read.
        if self._pending_bytes >= min(self._count << 17, 4 * PILE_BYTES):
            self._deal()

    def _deal(self) -> None:
        if not self._pending:
            return
        table = concatenated(self._pending)
        self._pending, self._pending_bytes = [], 0
        table = taken(table, self._random.permutation(len(table))).combine_chunks()
        sizes = self._random.multinomial(len(table), np.full(self._count, 1 / self._count))
        with self._path.open("ab") as file:
            offsets = [file.tell()]
            for end, size in zip(np.cumsum(sizes), sizes, strict=True):
                with pa.ipc.new_stream(file, table.schema) as stream:
                    stream.write_table(table.slice(end - size, size))
                offsets.append(file.tell())
        self._offsets.append(np.array(offsets))

    def shuffled(self, workers: int) -> Iterator[pa.Table]:
        self._deal()
        for table in map_ordered(self._pile, range(self._count if self._offsets else 0), workers):
            rows = max(len(table) * BATCH_BYTES // max(table.nbytes, 1), 1)
            yield from (table.slice(start, rows) for start in range(0, len(table), rows))

    def _pile(self, number: int) -> pa.Table:
        parts = []
        with pa.OSFile(str(self._path)) as file:
            for offsets in self._offsets:
                start, end = map(int, offsets[number : number + 2])
                file.seek(start)
                parts.append(pa.ipc.open_stream(file.read_buffer(end - start)).read_all())
        table = concatenated(parts)
        return taken(table, np.random.default_rng([self._seed, 3, number]).permutation(len(table)))
