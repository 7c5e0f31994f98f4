"""Teaching the identifier a language, and finding out what it is confused with."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.identification.additions import Addition
from afrocorpus.identification.identifier import Identifier
from afrocorpus.identification.vocabulary import count_tokens
from afrocorpus.text.characters import APOSTROPHES

_NO_WORD = r"@|://|www\."
_BETWEEN_WORDS = rf"[^\pL\pM\p{{Co}}{APOSTROPHES}\x{{200c}}\x{{200d}}]+"
_FOLDS = 5
_MOST_TESTED = 2000
_SHORTEST_TESTED = 20


@dataclass(frozen=True)
class Trial:
    """What the same sentences were taken for, before and after learning from the other ones."""

    before: Counter[str]
    after: Counter[str]


def addition_from(code: str, script: str, texts: pa.Array) -> Addition:
    """Words only, commonest first: no address, number or word order is kept."""
    tokens, counts = count_tokens(pc.utf8_lower(texts))
    tokens = pc.if_else(pc.match_substring_regex(tokens, _NO_WORD), "", tokens)
    split = pc.split_pattern_regex(tokens, _BETWEEN_WORDS)
    table = pa.table(
        {"word": split.flatten(), "n": counts[pc.list_parent_indices(split).to_numpy()]}
    )
    table = table.filter(pc.field("word") != "").group_by("word").aggregate([("n", "sum")])
    table = table.sort_by([("n_sum", "descending"), ("word", "ascending")])
    words = dict(zip(table["word"].to_pylist(), table["n_sum"].to_pylist(), strict=True))
    return Addition(code, script, words)


def try_out(identifier: Identifier, code: str, script: str, sentences: pa.Array) -> Trial:
    """Learn from all but the last fifth of the sentences, and identify those."""
    split = len(sentences) - len(sentences) // _FOLDS
    tests = sentences[split:]
    tests = tests.filter(pc.greater_equal(pc.binary_length(tests), _SHORTEST_TESTED))
    tests = tests[:: len(tests) // _MOST_TESTED + 1]
    addition = addition_from(code, script, sentences[:split])
    if not len(tests) or not addition.words:
        return Trial(Counter(), Counter())
    model = identifier.model
    taught = Identifier(model.with_columns([addition.column(model.background)]))
    return Trial(*(Counter(one.identify(tests).codes.to_pylist()) for one in (identifier, taught)))
