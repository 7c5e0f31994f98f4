"""The one way that a hot loop becomes machine code."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads scale."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def float_kernel(function: Function) -> Function:
    """A kernel whose float sums may be reordered, so that they vectorise."""
    flags = {"reassoc", "contract", "arcp", "nsz"}
    compile_ = numba.njit(nogil=True, cache=True, error_model="numpy", fastmath=flags)
    return cast(Function, compile_(function))


def inlined(function: Function) -> Function:
    """A small function that kernels call for each character."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
