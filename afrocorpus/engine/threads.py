"""Ordered, bounded parallel maps: results do not depend on the workers, and memory stays flat."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from afrocorpus.corpus.batch import Batch, Stage

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_ordered(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    if workers == 1:
        return map(function, items)
    return _pooled(function, items, workers, ahead=workers + 1)


def prefetched(items: Iterable[Item], workers: int) -> Iterator[Item]:
    """The same items, produced on another thread while the caller works on earlier ones."""
    iterator = iter(items)
    if workers == 1:
        yield from iterator
        return
    end: Any = object()
    for item in _pooled(lambda _: next(iterator, end), count(), workers=1, ahead=2):
        if item is end:
            return
        yield item


@dataclass(frozen=True)
class Mapped:
    """Batches through stages, on all workers, in order, as often as they are iterated."""

    batches: Iterable[Batch]
    stages: tuple[Stage, ...]
    workers: int

    def __iter__(self) -> Iterator[Batch]:
        batches = prefetched(self.batches, self.workers)
        return map_ordered(self._through_all, batches, self.workers) if self.stages else batches

    def _through_all(self, batch: Batch) -> Batch:
        for stage in self.stages:
            batch = stage(batch) if len(batch.records) else batch
        return batch


def _pooled(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, ahead: int
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
