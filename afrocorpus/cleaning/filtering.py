"""From scores to verdicts."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.findings import with_findings
from afrocorpus.cleaning.language import with_scripts
from afrocorpus.cleaning.rewriting import flags
from afrocorpus.cleaning.rules import PAIRS, Filter, Flags
from afrocorpus.cleaning.sample import Sample
from afrocorpus.cleaning.settings import CHAT, Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, flat, groups, kind_of, language_column, text_columns
from afrocorpus.languages import Profiles

Rows = np.ndarray


class _Verdicts:
    """For each record, the first filter that it fails."""

    def __init__(self, size: int) -> None:
        self.failed = np.zeros(size, bool)
        self.values = np.zeros(size)
        self.reasons, self.details = np.full(size, None), np.full(size, None)

    def judge(self, rule: Filter, rows: Rows, sides: dict[str, Sample], spared: Flags) -> None:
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
    for rows, sides in _samples(records, profiles):
        for rule in rules:
            spared = is_chat[rows] & rule.spares_chat
            if not spared.all():
                verdicts.judge(rule, rows, sides, spared)
        if reporting:
            batch = with_findings(batch, sides, kept=~verdicts.failed[rows], is_chat=is_chat[rows])
    if not verdicts.failed.any():
        return batch
    reasons, details = (
        pa.array(cells, pa.string()) for cells in (verdicts.reasons, verdicts.details)
    )
    return batch.reject(verdicts.failed, reasons, value=verdicts.values, detail=details)


def _samples(records: pa.Table, profiles: Profiles) -> Iterator[tuple[Rows, dict[str, Sample]]]:
    """The records of each language, or pair of languages, with a sample for each text column."""
    texts = {name: flat(records[name]) for name in text_columns(records.column_names)}
    languages = [with_scripts(texts[name], flat(records[language_column(name)])) for name in texts]
    joined = reduce(lambda a, b: pc.binary_join_element_wise(a, b, " "), languages)
    for codes, rows in groups(joined):
        yield (
            np.arange(len(records)) if rows is None else rows,
            {
                name: Sample(column if rows is None else column.take(rows), code, profiles)
                for (name, column), code in zip(texts.items(), codes.split(), strict=True)
            },
        )
