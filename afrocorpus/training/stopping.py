"""A request to save and stop. It is a file, so that one signal reaches every process and node."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

STOP_FILE = "stop"


@contextmanager
def signals_ask_to_stop(work: Path) -> Iterator[None]:
    """SIGTERM or Ctrl-C ends the run after this step. A second Ctrl-C ends it at once."""

    def ask(number: int, frame: Any) -> None:
        (work / STOP_FILE).touch()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGINT) if is_main else ()
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
