"""Examples encoded once into a file, and memory-mapped from then on."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.places import flush
from afrocorpus.progress import bar
from afrocorpus.tokenization.examples import Examples


def write_cache(
    stem: Path, corpus: Iterable[pa.Table], encode: Callable[[pa.Table], Examples]
) -> int:
    """The number of examples."""
    count = 0
    paths = stem.with_suffix(".tokens"), stem.with_suffix(".index")
    with (
        paths[0].open("wb") as tokens,
        paths[1].open("wb") as index,
        bar(f"Encoding {stem.name}") as encoded,
    ):
        for records in corpus:
            found = encode(records)
            tokens.write(found.tokens.tobytes())
            index.write(np.column_stack([found.lengths, found.given, found.languages]).tobytes())
            count += len(found.lengths)
            encoded.update(len(records))
    for path in paths:
        flush(path)
    return count


def open_cache(stem: Path) -> Examples:
    columns = np.memmap(stem.with_suffix(".index"), np.int32, "r").reshape(-1, 3).T
    return Examples(np.memmap(stem.with_suffix(".tokens"), np.int32, "r"), *columns)
