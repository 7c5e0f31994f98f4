"""Writes that wait their turn, so that several files are compressed at once."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Semaphore

_MOST_FILES_AT_ONCE = 4  # More would outrun whatever makes the records, and only hold memory.


class Backlog:
    """Each file's writes run in order. A failure is raised by a later `add`, or by `drain`."""

    def __init__(self, threads: int = 1, file_bytes: int = 0) -> None:
        threads = min(threads, _MOST_FILES_AT_ONCE)
        # A file can begin early only if all the rest of those before it may wait in memory.
        self._most_bytes, self._bytes = (threads - 1) * file_bytes, 0
        self._running = Semaphore(threads)
        self._lanes: dict[Hashable, ThreadPoolExecutor] = {}
        self._waiting: deque[tuple[Future[None], int]] = deque()

    def add(
        self, file: Hashable, write: Callable[[], None], size: int = 0, is_last: bool = False
    ) -> None:
        if not self._most_bytes:
            write()
            return
        if file not in self._lanes:
            self._lanes[file] = ThreadPoolExecutor(1)
        self._waiting.append((self._lanes[file].submit(self._in_turn, write), size))
        self._bytes += size
        if is_last:
            self._lanes.pop(file).shutdown(wait=False)
        while self._bytes > self._most_bytes:
            self._await_oldest()

    def drain(self) -> None:
        """Even after a failure, nothing is still being written once this has ended."""
        wait([write for write, _ in self._waiting])
        while self._waiting:
            self._await_oldest()

    def _in_turn(self, write: Callable[[], None]) -> None:
        with self._running:
            write()

    def _await_oldest(self) -> None:
        write, size = self._waiting.popleft()
        self._bytes -= size
        write.result()
