"""Tokens per word: what a tokenizer charges for each language."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from afrocorpus.corpus.records import flat, groups
from afrocorpus.languages import Profiles
from afrocorpus.text.words import word_counts
from afrocorpus.tokenization.texts import modelled_texts
from afrocorpus.tokenization.tokenizer import Tokenizer

ENOUGH_WORDS = 200_000


def tokens_per_word(
    tokenizer: Tokenizer, corpus: Iterable[pa.Table], profiles: Profiles, threads: int
) -> list[dict[str, Any]]:
    """A row for each language, measured on its first batches."""
    words: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for table in map(modelled_texts, corpus):
        for lang, rows in groups(table["lang"]):
            if lang is not None and words[lang] < ENOUGH_WORDS:
                texts = flat(table["text"] if rows is None else table["text"].take(rows))
                words[lang] += int(word_counts(texts, profiles.get(lang)).sum())
                tokens[lang] += sum(map(len, tokenizer.encode(texts.to_pylist(), threads)))
    return [
        {"lang": lang, "words": count, "tokens_per_word": round(tokens[lang] / count, 3)}
        for lang, count in sorted(words.items())
        if count
    ]
