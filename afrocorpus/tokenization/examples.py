"""Records as the token ids on which a model is trained and scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.tokenization.texts import are_instructions, modelled_texts, prompts

Ids = list[list[int]]


class Codec(Protocol):
    """A tokenizer, and the one format in which its model is trained, scored and prompted."""

    def __len__(self) -> int: ...

    def prompts(self, texts: Sequence[str], chat: bool, threads: int = 1) -> Ids:
        """The ids after which a model answers each text (`chat`), or else continues it."""

    def answers(self, texts: Sequence[str], chat: bool, threads: int = 1) -> Ids:
        """The ids that a model writes for each text, with the one that ends it."""

    def decode(self, ids: Sequence[int]) -> str: ...

    def save(self, folder: Path, chat: bool) -> None: ...

    def stock(self) -> Any:
        """The same tokenizer as transformers has it, with a chat template."""


@dataclass(frozen=True)
class Examples:
    """Examples end to end in `tokens`. The first `given` tokens of each are never predicted.

    `languages` numbers each example's language, and is -1 for one that the model does not list.
    """

    tokens: NDArray[np.int32]
    lengths: NDArray[np.int32]
    given: NDArray[np.int32]
    languages: NDArray[np.int32]


def encode_examples(
    codec: Codec, records: pa.Table, languages: Sequence[str] = (), threads: int = 1
) -> Examples:
    """One example for each row of `modelled_texts(records)`."""
    chat, texts = are_instructions(records), modelled_texts(records)
    answers = codec.answers(texts["text"].to_pylist(), chat, threads)
    if chat:
        given = codec.prompts(prompts(records).to_pylist(), chat, threads)
    else:
        given = codec.prompts([""], chat) * len(answers)
    numbers = pc.index_in(texts["lang"], pa.array(languages, pa.string())).fill_null(-1)
    return replace(joined_examples(given, answers), languages=numbers.to_numpy())


def joined_examples(given: Ids, rest: Ids) -> Examples:
    joined = [first + second for first, second in zip(given, rest, strict=True)]
    examples = pa.array(joined, pa.list_(pa.int32()))
    return Examples(
        tokens=examples.flatten().to_numpy(),
        lengths=examples.value_lengths().to_numpy(),
        given=np.array([len(first) for first in given], np.int32),
        languages=np.full(len(joined), -1, np.int32),
    )
