"""The one way that a hot loop becomes machine code."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
from numba.extending import is_jitted

# The releases whose insides `_loaded_quickly` and `bare_kernel` have been checked against.
_QUICK_LOADING = ("0.68.",)


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads scale."""
    return _cached(function)


def bare_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """A kernel that makes no array, and so need not count references to those that it is given.

    Each count is an atomic instruction, which tells in a function that is called for each word.
    """
    is_checked = numba.__version__.startswith(_QUICK_LOADING)
    return _cached(function, _nrt=False) if is_checked else _cached(function)


def float_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """A kernel whose float sums may be reordered, so that they vectorise."""
    return _cached(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """A small function that kernels call for each character."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _cached[Function: Callable[..., object]](function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    # numba checks only a kernel's own file, so after an upgrade it would go on running the old
    # code of a kernel imported from another. It has no public way to widen that check.
    with suppress(AttributeError):  # As under NUMBA_DISABLE_JIT.
        index = compiled._cache._cache_file
        index._source_stamp = (index._source_stamp, _imported_digests(function.__module__))
        if numba.__version__.startswith(_QUICK_LOADING):
            compiled._cache.load_overload = partial(_loaded_quickly, compiled._cache)
    return cast(Function, compiled)


def _loaded_quickly(cache: Any, signature: Any, context: Any) -> Any:
    """numba readies its whole compiler (0.3 s) to load code that needs only its runtime."""
    from numba.core.runtime import rtsys

    # A kernel must not hash a string: the symbols for that come with the compiler.
    rtsys.initialize(context)
    with cache._guard_against_spurious_io_errors():
        return cache._load_overload(signature, context)


@cache
def _imported_digests(module: str) -> tuple[str, ...]:
    """Of each source file from which a module imports kernels, directly or not."""
    digests = set()
    for value in list(vars(sys.modules[module]).values()):
        if is_jitted(value) and value.py_func.__module__ != module:
            source = Path(value.py_func.__code__.co_filename).read_bytes()
            digests.add(hashlib.sha256(source).hexdigest())
            digests.update(_imported_digests(value.py_func.__module__))
    return tuple(sorted(digests))
