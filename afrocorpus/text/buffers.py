"""Arrow strings as NumPy arrays, without copying the text, and back."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

type Texts = pa.Array | pa.ChunkedArray
type Offsets = NDArray[np.int64]
type Bytes = NDArray[np.uint8]


def text_buffers(texts: Texts) -> tuple[Offsets, Bytes]:
    """Text `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`; a null is empty.

    The types never vary (int64 offsets from 0, read-only bytes), so a kernel compiles once.
    """
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
    if texts.null_count:
        texts = texts.fill_null("")
    if len(texts) == 0:
        return np.zeros(1, np.int64), np.frombuffer(b"", np.uint8)
    _, offset_buffer, data_buffer = texts.buffers()
    width = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    offsets = np.frombuffer(offset_buffer, width, texts.offset + len(texts) + 1)[texts.offset :]
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    data.flags.writeable = False
    return offsets.astype(np.int64) - int(offsets[0]), data


def string_array(offsets: NDArray[np.integer], data: Bytes) -> pa.StringArray:
    """The inverse of `text_buffers`, for valid UTF-8 of under 2 GB."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
