"""Examples encoded once into a file, and memory-mapped from then on."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from afrocorpus.progress import bar
from afrocorpus.tokenization.examples import Examples, encode_examples
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.durable import durable_file


def write_cache(stem: Path, corpus: Iterable[pa.Table], tokenizer: Tokenizer, threads: int) -> None:
    with (
        durable_file(stem.with_suffix(".tokens")) as tokens,
        durable_file(stem.with_suffix(".index")) as index,
        bar(f"Encoding {stem.name}") as encoded,
    ):
        for records in corpus:
            examples = encode_examples(tokenizer, records, threads)
            tokens.write(examples.tokens.tobytes())
            index.write(np.column_stack([examples.lengths, examples.given]).tobytes())
            encoded.update(len(records))


def open_cache(stem: Path) -> Examples:
    lengths, given = np.fromfile(stem.with_suffix(".index"), np.int32).reshape(-1, 2).T
    return Examples(np.memmap(stem.with_suffix(".tokens"), np.int32, "r"), lengths, given)
