"""64-bit hashes of texts, the same on each machine and in each run."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.text.buffers import Bytes, Offsets, Texts, text_buffers
from afrocorpus.text.compiling import inlined, kernel

Hashes = NDArray[np.uint64]


def text_hashes(texts: Texts) -> Hashes:
    """The hash of each text's bytes. A null hashes as the empty text."""
    return hash_spans(*text_buffers(texts))


@inlined
def mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64 (Steele, Lea and Flood 2014): each bit moves each other."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inlined
def _little_endian(data: Bytes, start: int, size: int) -> np.uint64:
    value = np.uint64(0)
    for index in range(size):
        value |= np.uint64(data[np.uint64(start) + np.uint64(index)]) << np.uint64(8 * index)
    return value


@kernel
def hash_spans(offsets: Offsets, data: Bytes) -> Hashes:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        position, end = offsets[row], offsets[row + 1]
        state = mix(np.uint64(end - position + 1))
        while position + 8 <= end:
            state = mix(state ^ _little_endian(data, position, 8))
            position += 8
        hashes[row] = mix(state ^ _little_endian(data, position, end - position))
    return hashes
