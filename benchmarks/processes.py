"""Timing whole programs, start-up included, as a user waits for them."""

import os
import subprocess
import sys
import time
from pathlib import Path

AFROCORPUS = [sys.executable, "-m", "afrocorpus"]


def seconds(command: list[str | Path], cores: int | None = None, repeats: int = 2) -> float:
    """The best wall time of a few runs. `cores` pins the program, where the system can."""
    allowed = os.sched_getaffinity(0) if cores and hasattr(os, "sched_getaffinity") else None
    if allowed:
        os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
        return min(times)
    finally:
        if allowed:
            os.sched_setaffinity(0, allowed)


def python(program: str, *arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-c", program, *arguments]
