"""The format of the models that we train from scratch.

A document is `<s> text </s>`. An instruction is `<s><|user|> prompt <|assistant|> targets </s>`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from afrocorpus.tokenization.examples import Ids
from afrocorpus.tokenization.export import save_tokenizer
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
class OwnCodec:
    tokenizer: Tokenizer

    def __len__(self) -> int:
        return len(self.tokenizer)

    def prompts(self, texts: Sequence[str], chat: bool, threads: int = 1) -> Ids:
        before, after = ([BEGIN, USER], [ASSISTANT]) if chat else ([BEGIN], [])
        return [before + ids + after for ids in self.tokenizer.encode(texts, threads)]

    def answers(self, texts: Sequence[str], chat: bool, threads: int = 1) -> Ids:
        return [[*ids, END] for ids in self.tokenizer.encode(texts, threads)]

    def decode(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids)

    def save(self, folder: Path, chat: bool) -> None:
        save_tokenizer(self.tokenizer, folder, CHAT_TEMPLATE if chat else None)

    def stock(self) -> Any:
        from transformers import AutoTokenizer

        with TemporaryDirectory() as folder:
            self.save(Path(folder), chat=True)
            return AutoTokenizer.from_pretrained(folder)
