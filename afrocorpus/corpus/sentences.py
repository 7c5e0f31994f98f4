"""The sentences of records, each cut by the rules of its own language."""

import pyarrow as pa

from afrocorpus.corpus.records import by_language
from afrocorpus.languages import Profiles
from afrocorpus.text.sentences import split_sentences


def sentences_of(records: pa.Table, column: str, profiles: Profiles) -> pa.ListArray:
    return by_language(
        records, column, lambda texts, lang: split_sentences(texts, profiles.get(lang))
    )
