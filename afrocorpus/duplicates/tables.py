"""Kernels over fixed-size keys: who has the same key, and what is connected."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.text.compiling import inlined, kernel
from afrocorpus.text.hashing import Hashes

Rows = NDArray[np.int64]
NOBODY = -1


@inlined
def table_size(entries: int) -> int:
    """A power of two that leaves an open-addressed table at most two thirds full."""
    size = 16
    while size * 2 < entries * 3:
        size *= 2
    return size


@inlined
def slot_of(table: Hashes, key: np.uint64) -> np.uint64:
    """Where a non-zero key is in an open-addressed table, or where it would go."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot] and table[slot] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def earlier_equal(keys: Hashes, latest: bool) -> Rows:
    """For each well-mixed key, where it stood first (or last) before; NOBODY if it is new."""
    slots = np.zeros(table_size(len(keys)), np.uint32)
    mask = np.uint64(len(slots) - 1)
    earlier = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        slot = keys[row] & mask
        while slots[slot] and keys[slots[slot] - 1] != keys[row]:
            slot = (slot + np.uint64(1)) & mask
        earlier[row] = np.int64(slots[slot]) - 1
        if latest or not slots[slot]:
            slots[slot] = row + 1
    return earlier


def first_equal(keys: Hashes) -> Rows:
    """For each key, where it first stands: its own row, if it is new."""
    earlier = earlier_equal(keys, False)
    return np.where(earlier == NOBODY, np.arange(len(keys)), earlier)


@inlined
def root(parents: Rows, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def components(size: int, left: Rows, right: Rows) -> Rows:
    """The lowest row that each row is linked to, by union-find (Tarjan 1975)."""
    parents = np.arange(size)
    for link in range(len(left)):
        one, other = root(parents, left[link]), root(parents, right[link])
        parents[max(one, other)] = min(one, other)
    for row in range(size):
        parents[row] = parents[parents[row]]
    return parents
