"""Identifiers for records that have none. NumPy alone, so that reading need not load numba."""

import binascii
import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.text.buffers import Texts, string_array, text_buffers

Hashes = NDArray[np.uint64]


def name_hash(name: str) -> np.uint64:
    digest = hashlib.blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


def scrambled(values: Hashes) -> Hashes:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): a bijection that mixes well."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def derived_ids(places: Hashes, texts: list[Texts]) -> pa.Array:
    """Sixteen hex digits from each record's place (its file's name and its row) and its text.

    The place makes an id unique. The text only tells apart files that share a name, so its
    length and three samples are enough.
    """
    hashes = scrambled(places)
    for column in texts:
        for sample in _samples(column):
            hashes = scrambled(hashes + sample)
    digits = np.frombuffer(binascii.hexlify(hashes.astype(">u8").data), np.uint8)
    return string_array(np.arange(len(hashes) + 1, dtype=np.int64) * 16, digits)


def _samples(texts: Texts) -> list[Hashes]:
    offsets, data = text_buffers(texts)
    if len(offsets) < 2 or offsets[-1] - offsets[-2] < 8:
        data = np.concatenate([data, np.zeros(8, np.uint8)])
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    starts, lengths = offsets[:-1], np.diff(offsets)
    slack = np.maximum(lengths - 8, 0)
    # Shifting drops the bytes that lie past the end of a short text.
    excess = (np.maximum(8 - lengths, 0) * 8).astype(np.uint64)
    head, middle, tail = (words[starts + at] << excess for at in (0, slack // 2, slack))
    return [head + lengths.astype(np.uint64), middle * np.uint64(31) + tail]


def child_ids(parent_ids: Texts, suffixes: Texts | np.ndarray | str) -> pa.Array:
    """Ids for records derived from others: the parent's, a dot, and a number or a name."""
    if not isinstance(suffixes, str):
        suffixes = pc.cast(suffixes, pa.string())
    return pc.binary_join_element_wise(parent_ids, suffixes, ".")
