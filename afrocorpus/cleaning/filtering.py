"""From scores to verdicts."""

import numpy as np

from afrocorpus.cleaning.sample import Sample
from afrocorpus.cleaning.settings import Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, by_language, kind_of, text_columns
from afrocorpus.languages import Profiles


def filtered(batch: Batch, settings: Settings, profiles: Profiles) -> Batch:
    names = batch.records.column_names
    for rule in settings.filters(kind_of(names) or Kind.DOCUMENT):
        for name in text_columns(names):
            if len(batch.records):
                scores = np.asarray(
                    by_language(
                        batch.records,
                        name,
                        lambda t, lang: rule.score(Sample(t, profiles.get(lang))),
                    )
                )  # noqa: B023
                failed = (scores < rule.keep.low) | (scores > rule.keep.high)
                batch = batch.reject(failed, rule.name, value=scores)
    return batch
