"""A sample of a corpus in which small languages count for more than their size."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.engine import map_ordered
from afrocorpus.tokenization.texts import all_texts

SAMPLE_BYTES = 256_000_000
# A language's share is its size to this power, as in XLM-R (Conneau et al., 2020).
SHARE_EXPONENT = 0.3
# SentencePiece skips a longer "sentence" in silence.
LONGEST_WORD = 512


@dataclass(frozen=True)
class Sample:
    """Distinct `word`s with their weighted `count`, and the bytes of text they came from."""

    words: pa.Table
    size: int


def language_sizes(corpus: Iterable[pa.Table]) -> Counter[str]:
    """Bytes of text in each language."""
    sizes: Counter[str] = Counter()
    for texts in map(all_texts, corpus):
        measured = pa.table({"lang": texts["lang"], "size": pc.binary_length(texts["text"])})
        for row in measured.group_by("lang").aggregate([("size", "sum")]).to_pylist():
            sizes[row["lang"]] += row["size_sum"]
    return +sizes


def balanced_sample(
    corpus: Iterable[pa.Table],
    sizes: Counter[str],
    seed: int,
    budget: int = SAMPLE_BYTES,
    workers: int = 1,
) -> Sample:
    """Thin each language that exceeds its share of `budget`, and weight the rest up to theirs."""
    languages = pa.array(list(sizes), pa.string())
    available = np.array(list(sizes.values()), np.float64)
    shares = available**SHARE_EXPONENT / (available**SHARE_EXPONENT).sum()
    taken = np.minimum(available, shares * budget)
    weights = shares / taken / (shares / taken).min()
    random = np.random.default_rng(seed)

    def drawn() -> Iterator[tuple[pa.ChunkedArray, np.ndarray]]:
        for texts in map(all_texts, corpus):
            texts = texts.filter(pc.not_equal(texts["text"], ""))
            language = pc.index_in(texts["lang"], languages).to_numpy()
            chosen = random.random(len(texts)) < (taken / available)[language]
            yield texts["text"].filter(chosen), weights[language[chosen]]

    counts = map_ordered(lambda part: _word_counts(*part), drawn(), workers)
    words = _summed(pa.concat_tables(counts))
    return Sample(words.sort_by("word"), int(taken.sum()))


def _word_counts(texts: pa.ChunkedArray, weights: np.ndarray) -> pa.Table:
    split = pc.ascii_split_whitespace(texts.combine_chunks())
    counts = np.repeat(weights, np.diff(split.offsets))
    found = _summed(pa.table({"word": split.flatten(), "count": counts}))
    words = pc.utf8_slice_codeunits(found["word"], 0, LONGEST_WORD)
    return found.set_column(0, "word", words).filter(pc.not_equal(words, ""))


def _summed(words: pa.Table) -> pa.Table:
    totals = words.group_by("word", use_threads=False).aggregate([("count", "sum")])
    return pa.table({"word": totals["word"], "count": totals["count_sum"]})
