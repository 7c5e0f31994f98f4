"""The one format in which a model is trained, scored and prompted.

A document is `<s> text </s>`. An instruction is `<s><|user|> prompt <|assistant|> targets </s>`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.tokenization.texts import are_instructions, modelled_texts, prompts
from afrocorpus.tokenization.tokenizer import ASSISTANT, BEGIN, END, USER, Tokenizer

CHAT_TEMPLATE = (
    "{{ bos_token }}"
    "{% for message in messages %}"
    "{% if message.role == 'user' %}<|user|>{{ message.content }}"
    "{% elif message.role == 'assistant' %}<|assistant|>{{ message.content }}{{ eos_token }}"
    "{% else %}{{ raise_exception('This model knows only the roles user and assistant.') }}"
    "{% endif %}"
    "{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


@dataclass(frozen=True)
class Examples:
    """Examples end to end in `tokens`. The first `given` tokens of each are never predicted."""

    tokens: NDArray[np.int32]
    lengths: NDArray[np.int32]
    given: NDArray[np.int32]


def encode_prompts(
    tokenizer: Tokenizer, texts: Sequence[str], *, chat: bool, threads: int = 1
) -> list[list[int]]:
    """The ids after which a model answers each text (`chat`), or else continues it."""
    before, after = ([BEGIN, USER], [ASSISTANT]) if chat else ([BEGIN], [])
    return [before + ids + after for ids in tokenizer.encode(texts, threads)]


def encode_examples(tokenizer: Tokenizer, records: pa.Table, threads: int = 1) -> Examples:
    """One example for each row of `modelled_texts(records)`."""
    answers = tokenizer.encode(modelled_texts(records)["text"].to_pylist(), threads)
    if are_instructions(records):
        given = encode_prompts(tokenizer, prompts(records).to_pylist(), chat=True, threads=threads)
    else:
        given = [[BEGIN]] * len(answers)
    examples = pa.array(
        [prompt + answer + [END] for prompt, answer in zip(given, answers, strict=True)],
        pa.list_(pa.int32()),
    )
    return Examples(
        tokens=examples.flatten().to_numpy(),
        lengths=examples.value_lengths().to_numpy(),
        given=np.array([len(prompt) for prompt in given], np.int32),
    )
