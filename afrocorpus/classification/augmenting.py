"""More training records: noisy copies, and repeats of the smaller classes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.classification.classes import Classes
from afrocorpus.corpus.records import flat, with_columns

SHARE_OF_WORDS = 0.1
_LETTER = r"\PM\pM*"  # A tone mark moves with its letter.


def enlarged(train: pa.Table, classes: Classes, copies: int, level: bool, seed: int) -> pa.Table:
    """The records, then `copies` noisy copies of each. With `level`, each class of the first
    label column is first repeated up to the size of the largest.
    """
    random = np.random.default_rng(seed)
    if level:
        train = train.take(_levelled(classes.numbers(train)[:, 0], random))
    noisy = (with_columns(train, text=_noisy(flat(train["text"]), random)) for _ in range(copies))
    return pa.concat_tables([train, *noisy])


def _levelled(numbers: np.ndarray, random: np.random.Generator) -> np.ndarray:
    members = [np.flatnonzero(numbers == number) for number in np.unique(numbers[numbers >= 0])]
    most = max(map(len, members))
    extra = [np.resize(random.permutation(rows), most - len(rows)) for rows in members]
    return np.concatenate([np.arange(len(numbers)), *extra])


def _noisy(texts: pa.Array, random: np.random.Generator) -> pa.Array:
    """A tenth of each text's words, and at least one, is swapped with the next or deleted, or has
    a letter swapped or deleted (Wei and Zou, 2019). No text loses its last word.
    """
    split = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))
    words, offsets = split.flatten(), split.offsets.to_numpy()
    chosen = random.random(len(words)) < SHARE_OF_WORDS
    chosen[offsets[:-1] + random.integers(np.diff(offsets))] = True
    change = np.where(chosen, random.integers(4, size=len(words)), -1)
    change[offsets[1:] - 1] = np.where(chosen[offsets[1:] - 1], random.integers(2), -1)

    places = random.integers(np.clip(pc.utf8_length(words).to_numpy() - 1, 1, 16))
    for kind, replacement in enumerate((r"\1\3\2", r"\1\3")):
        for place in np.unique(places[change == kind]):
            mask = (change == kind) & (places == place)
            pattern = rf"^((?:{_LETTER}){{{place}}})({_LETTER})({_LETTER})"
            edited = pc.replace_substring_regex(words.filter(mask), pattern, replacement)
            words = pc.replace_with_mask(words, mask, edited)

    order = np.argsort(np.arange(len(words)) + 1.5 * (change == 2), kind="stable")
    ends = np.append(0, np.cumsum(change != 3))[offsets].astype(np.int32)
    kept = pa.ListArray.from_arrays(ends, words.take(order[change[order] != 3]))
    return pc.binary_join(kept, " ")
