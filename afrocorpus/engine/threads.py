"""Ordered, bounded parallel maps: results do not depend on the workers, and memory stays flat."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Protocol

type Work[Item, Result] = Callable[
    [list[Item], int], Iterator[Result]
]  # of some items, on so many threads


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_ordered[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    if workers == 1:
        return map(function, items)
    return _pooled(function, items, workers, ahead=workers + 1)


def prefetched[Item](items: Iterable[Item], workers: int) -> Iterator[Item]:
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


class Engine(Protocol):
    workers: int

    def over[Item, Result](
        self, work: Work[Item, Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Share the items among calls of `work`, and give all results in the items' order."""

    def close(self) -> None: ...


@dataclass
class Threads:
    workers: int

    def over[Item, Result](
        self, work: Work[Item, Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        return work(list(items), self.workers)

    def close(self) -> None:
        """Its threads end with their work."""


def map_on[Item, Result](
    engine: Engine, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    return engine.over(partial(map_ordered, function), items)


def _pooled[Item, Result](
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
