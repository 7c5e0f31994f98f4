"""Running edits over records until they have nothing more to change."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from afrocorpus.cleaning.rewriting import changed_where, differing
from afrocorpus.cleaning.rules import Edit, Flags, Group
from afrocorpus.cleaning.settings import Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import (
    Kind,
    flat,
    groups,
    kind_of,
    language_column,
    text_columns,
    with_columns,
)
from afrocorpus.languages import Profile, Profiles
from afrocorpus.text.normalization import to_nfc

_MOST_ROUNDS = 10


def edited(batch: Batch, settings: Settings, profiles: Profiles, doing: Sequence[Group]) -> Batch:
    records = batch.records
    edits = settings.edits(kind_of(records.column_names) or Kind.DOCUMENT, *doing)
    touched: dict[str, Flags] = defaultdict(lambda: np.zeros(len(records), bool))
    for name in text_columns(records.column_names):
        texts = flat(records[name])
        for language, rows in groups(records[language_column(name)]):
            chosen = np.zeros(len(texts), bool)
            chosen[slice(None) if rows is None else rows] = True
            profile = profiles.get(language)
            texts = _settled(texts, chosen, edits, profile, touched)
        records = with_columns(records, **{name: texts})
    for name, marks in touched.items():
        batch = batch.with_change(name, marks.sum())
    return batch.with_records(records)


def _settled(
    texts: pa.Array, chosen: Flags, edits: list[Edit], profile: Profile, touched: dict[str, Flags]
) -> pa.Array:
    """One edit can uncover work for another, and cleaning twice must change nothing."""
    for _ in range(_MOST_ROUNDS):
        rows = np.flatnonzero(chosen)
        before = after = texts if len(rows) == len(texts) else texts.take(rows)
        for rule in edits:
            after, previous = rule.apply(after, profile), after
            touched[rule.name][rows] |= differing(previous, after)
        changed = differing(before, after)
        if not changed.any():
            break
        chosen = np.zeros(len(texts), bool)
        chosen[rows[changed]] = True
        texts = changed_where(texts, chosen, lambda _: to_nfc(after.filter(changed)))
    return texts
