"""Drawing a prompt for each record from the few that are filled for its kind."""

import numpy as np
import pyarrow as pa

from afrocorpus.corpus.ids import name_hash
from afrocorpus.instructions.library import PromptMode


def drawn(
    choices: list[list[str]], kinds: np.ndarray, mode: PromptMode, seed: int, ids: pa.ChunkedArray
) -> pa.Array:
    """For each of `kinds`, one of `choices[kind]`: the first, unless the mode is `multiple`."""
    prompts = pa.array(choices, pa.list_(pa.string()))
    chosen = prompts.offsets.to_numpy()[kinds]
    if mode == "multiple":
        random = np.random.default_rng([seed % 2**64, int(name_hash(str(ids[0])))])
        chosen = chosen + random.integers(prompts.value_lengths().to_numpy()[kinds])
    return prompts.values.take(chosen)
