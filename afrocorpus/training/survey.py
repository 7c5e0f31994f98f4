"""A first pass over train, for the choices of a run and for its card."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.schemas import as_string
from afrocorpus.corpus.store import tally
from afrocorpus.corpus.summary import Summary
from afrocorpus.tokenization.sampling import language_sizes
from afrocorpus.tokenization.texts import are_instructions
from afrocorpus.training.plan import Survey

LEAST_USES_OF_TEMPLATE = 5


def surveyed(train: Iterable[pa.Table], summary: Summary, held_out: int) -> Survey:
    counts: dict[str, Counter[str]] = {"source": Counter(), "license": Counter()}
    sizes: Counter[str] = Counter()
    instructions, example = False, None
    for records in train:
        if are_instructions(records) and not instructions:
            instructions, example = True, _recurring_instruction(records)
        sizes += language_sizes([records])
        for column, found in counts.items():
            for value, count in tally(records[column]).items():
                found[value or "not stated"] += count
        if "tgt_source" in records.column_names:
            others = records["tgt_source"].filter(
                pc.not_equal(records["tgt_source"], records["source"])
            )
            counts["source"].update(tally(others))  # type: ignore[arg-type]
    by_size = (dict(found.most_common()) for found in (sizes, *counts.values()))
    languages, sources, licenses = by_size
    rejected = dict(summary.rejected)
    return Survey(
        instructions, example, languages, sources, licenses, summary.read, rejected, held_out
    )


def _recurring_instruction(records: pa.Table) -> str | None:
    """A template shows how to prompt the model. One person's question is not for publishing."""
    text, count = Counter(records["instruction"].to_pylist()).most_common(1)[0]
    return as_string(text) if count >= LEAST_USES_OF_TEMPLATE else None
