"""From scores to verdicts."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.findings import with_findings
from afrocorpus.cleaning.language import with_scripts
from afrocorpus.cleaning.rewriting import flags
from afrocorpus.cleaning.rules import PAIRS, Filter, Flags, Scores
from afrocorpus.cleaning.sample import Sample
from afrocorpus.cleaning.settings import CHAT, Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, flat, groups, kind_of, language_column, text_columns
from afrocorpus.languages import UNDETERMINED, Profiles

Rows = np.ndarray
Sides = dict[str, Sample]  # by text column


class _Verdicts:
    """For each record, the first filter that it fails."""

    def __init__(self, size: int) -> None:
        self.failed = np.zeros(size, bool)
        self.values = np.zeros(size)
        self.reasons, self.details = np.full(size, None), np.full(size, None)

    def judge(self, rule: Filter, rows: Rows, sides: Sides, spared: Flags) -> None:
        judged: list[tuple[str | None, Scores, Sample]]
        if rule.applies_to == PAIRS:
            judged = [(None, rule.score(*sides.values()), sides["src"])]
        else:
            judged = [(name, rule.score(side), side) for name, side in sides.items()]
        for name, scores, side in judged:
            low, high = side.limits(rule.keep)
            failing = ((scores < low) | (scores > high)) & ~spared & ~self.failed[rows]
            if not failing.any():
                continue
            at = rows[failing]
            self.failed[at], self.reasons[at], self.values[at] = True, rule.name, scores[failing]
            column = name if len(sides) > 1 else None
            found = rule.detail(side).filter(failing).to_pylist() if rule.detail else [None]
            self.details[at] = [": ".join(filter(None, (column, what))) or None for what in found]


def filtered(batch: Batch, settings: Settings, profiles: Profiles, reporting: bool = True) -> Batch:
    records = batch.records
    rules = settings.filters(kind_of(records.column_names) or Kind.DOCUMENT)
    is_chat = flags(pc.equal(records["source"], "whatsapp")) | (CHAT in settings.running)
    verdicts = _Verdicts(len(records))
    whole = {
        name: Sample(flat(records[name]), UNDETERMINED, profiles)
        for name in text_columns(records.column_names)
    }
    parts = list(_by_languages(records, whole))
    for rule in rules:
        for rows, sides in parts if rule.by_profile else [(np.arange(len(records)), whole)]:
            spared = is_chat[rows] & rule.spares_chat
            if not spared.all():
                verdicts.judge(rule, rows, sides, spared)
    for rows, sides in parts if reporting else ():
        batch = with_findings(batch, sides, kept=~verdicts.failed[rows], is_chat=is_chat[rows])
    if not verdicts.failed.any():
        return batch
    reasons, details = (
        pa.array(cells, pa.string()) for cells in (verdicts.reasons, verdicts.details)
    )
    return batch.reject(verdicts.failed, reasons, value=verdicts.values, detail=details)


def _by_languages(records: pa.Table, whole: Sides) -> Iterator[tuple[Rows, Sides]]:
    """The records of each language, or of each pair of languages."""
    languages = [
        with_scripts(side.texts, flat(records[language_column(name)]), side.profiles)
        for name, side in whole.items()
    ]
    joined = reduce(lambda a, b: pc.binary_join_element_wise(a, b, " "), languages)
    for codes, rows in groups(joined):
        named = zip(whole.items(), codes.split(), strict=True)
        sides = {name: side.part(rows, code) for (name, side), code in named}
        yield np.arange(len(records)) if rows is None else rows, sides
