"""What the command line settles about its own process, as it starts and as it ends."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from afrocorpus.commands import COMMANDS

_ending: list[int] = []


def start(arguments: list[str]) -> None:
    atexit.register(_leave)
    _restart_in_utf8()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed, as by >&-.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # Imports make many objects and no garbage, and looking for it is a tenth of start-up.
    gc.set_threshold(1_000_000)
    _reuse_memory()
    _start_arrow_without_pandas(arguments)


def end(exit_code: int) -> NoReturn:
    _ending.append(exit_code)
    sys.exit(exit_code)


def _leave() -> None:
    """Registered first, it runs last: once threads have ended and libraries have cleaned up.

    All that Python would still do is free each object, which after torch takes seconds.
    """
    if _ending:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):  # The command has reported it.
                stream.flush()
        os._exit(_ending[0])


def _restart_in_utf8() -> None:
    """Arrow takes each path for UTF-8 whatever the locale, and ids derive from files' names."""
    if sys.getfilesystemencoding() != "utf-8":
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})


def _reuse_memory() -> None:
    """Left alone, allocators return each batch's memory to the system, and the next batch pays
    to have it cleared again. So Arrow and NumPy share glibc's, which is told to keep it."""
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        trim_threshold, mmap_threshold, mallopt = -1, -3, ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 128 << 20)
        mallopt(mmap_threshold, 32 << 20)


def _start_arrow_without_pandas(arguments: list[str]) -> None:
    """Arrow imports pandas, if it is there, to see whether a list is a Series: 0.3 s each run."""
    if arguments and arguments[0] in COMMANDS and "pandas" not in sys.modules:
        # BLAS threads spin as they start, and only training multiplies large matrices.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        import pyarrow as pa

        sys.meta_path.insert(0, _NoPandas())
        pa.array([])
        del sys.meta_path[0]


class _NoPandas:
    def find_spec(self, name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
