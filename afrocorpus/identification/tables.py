"""Hash tables of two bytes an entry, read without a branch.

A bucket is one 64-bit integer with four entries, each a 10-bit fingerprint of its key and a 6-bit
value. A key that is absent reads as 0, except about once in 400 times.
"""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.identification.words import Integers
from afrocorpus.text.compiling import inlined

LARGEST_VALUE = 63
_ENTRIES_PER_BUCKET = 2.4
_LANES = 0x0001000100010001


@inlined
def address(key: int) -> int:
    return (key >> 34) & 0x3FFFFFFF


@inlined
def pattern(key: int) -> int:
    """The key's fingerprint, where each entry of a bucket has its own."""
    return ((key >> 18) & 0xFFC0) * _LANES


@inlined
def probe(buckets: Integers, first: int, size: int, address: int, pattern: int) -> int:
    """Four entries, of which one that matches is reduced to its value and the others exceed 63."""
    return buckets[np.uint64(first + (address * size >> 30))] ^ pattern


@inlined
def look_up(buckets: Integers, first: int, size: int, key: int) -> int:
    """The value of `key` in the table at buckets[first:first + size], or 0."""
    entries = probe(buckets, first, size, address(key), pattern(key))
    matches = ~((entries >> 6 & 0x3FF * _LANES) + 0x3FF * _LANES) >> 10 & _LANES
    return ((entries & matches * LARGEST_VALUE) * _LANES >> 48) & LARGEST_VALUE


def pack(keys: Integers, values: Integers, importance: NDArray[np.float64]) -> Integers:
    """A table of `values` from 1 to 63. Where a bucket overflows, the least important go."""
    size = int(len(keys) / _ENTRIES_PER_BUCKET) + 64
    order = np.argsort(-importance, kind="stable")
    keys, values = keys[order], values[order]
    slots = (address.py_func(keys) * size >> 30) << 10 | (keys >> 24) & 0x3FF  # type: ignore[attr-defined]
    slots, ranks = np.unique(slots, return_index=True)
    order = np.argsort((slots >> 10) * len(keys) + ranks)
    slots, values = slots[order], values[ranks[order]]
    buckets = slots >> 10
    lanes = np.arange(len(slots)) - np.searchsorted(buckets, buckets)
    fits = lanes < 4
    entries = np.zeros((size, 4), "<u2")
    entries[buckets[fits], lanes[fits]] = ((slots & 0x3FF) << 6 | values)[fits]
    return entries.view("<i8").ravel()
