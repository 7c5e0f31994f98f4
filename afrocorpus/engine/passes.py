"""Steps that need the whole input: map batches to keys, resolve the keys, and map again."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Protocol, TypeVar

import pyarrow as pa

from afrocorpus.corpus.batch import Batch
from afrocorpus.engine.threads import map_ordered, prefetched
from afrocorpus.errors import InputError

# Input up to this size is held between the passes; more is read again.
HELD_BYTES = 768 << 20

Keys = TypeVar("Keys")


class Resolution(Protocol):
    def applied(self, batch: Batch, first_row: int) -> Batch: ...


Resolved = TypeVar("Resolved", bound=Resolution, covariant=True)


class Resolve(Generic[Resolved]):
    """Runs the first pass now. Iterating gives the batches with the resolution applied."""

    def __init__(
        self,
        batches: Iterable[Batch],
        keys: Callable[[pa.Table], Keys],
        resolve: Callable[[Iterator[Keys]], Resolved],
        workers: int,
    ) -> None:
        self._batches, self._workers = batches, workers
        self._sizes: list[int] = []
        self._held: list[Batch] | None = []
        tables = (batch.records for batch in prefetched(self._noted(), workers))
        self.resolution = resolve(map_ordered(keys, tables, workers))

    def _noted(self) -> Iterator[Batch]:
        held_bytes = 0
        for batch in self._batches:
            self._sizes.append(len(batch.records))
            held_bytes += sum(table.nbytes for table in (batch.records, *batch.rejected))
            if self._held is not None and held_bytes <= HELD_BYTES:
                self._held.append(batch)
            else:
                self._held = None
            yield batch

    def __iter__(self) -> Iterator[Batch]:
        def applied(numbered: tuple[Batch, int]) -> Batch:
            return self.resolution.applied(*numbered) if len(numbered[0].records) else numbered[0]

        return map_ordered(applied, prefetched(self._numbered(), self._workers), self._workers)

    def _numbered(self) -> Iterator[tuple[Batch, int]]:
        sizes, first_row = iter(self._sizes), 0
        for batch in self._batches if self._held is None else self._held:
            if len(batch.records) != next(sizes, None):
                break
            yield batch, first_row
            first_row += len(batch.records)
        else:
            if next(sizes, None) is None:
                return
        raise InputError("An input changed while it was being read. Run the command again.")
