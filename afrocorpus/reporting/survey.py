"""All that one pass learns of a corpus. It grows with languages and sources, not with records."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.licenses import NOT_STATED, credits
from afrocorpus.corpus.records import flat, groups, kind_of, language_column, text_columns
from afrocorpus.corpus.store import tally
from afrocorpus.languages import Profile, Profiles
from afrocorpus.reporting.characters import odd_characters
from afrocorpus.reporting.leaks import HeldOut
from afrocorpus.reporting.religious import SIGNS, religious_signs
from afrocorpus.reporting.sampling import (
    Example,
    examples,
    first,
    language_keys,
    lots,
    lowest,
    scores_of,
)
from afrocorpus.reporting.sizes import Cell, sizes
from afrocorpus.text.words import word_counts

if TYPE_CHECKING:
    from afrocorpus.tokenization.tokenizer import Tokenizer

SAMPLES = 6
_FACTS = ("source", "ref", "label", "score", "lang_score")


@dataclass
class Texts:
    """One language's texts, on whichever side of a record."""

    lengths: Counter[int] = field(default_factory=Counter)  # texts, by their number of words
    characters: int = 0
    religious: Counter[str] = field(default_factory=Counter)  # characters, by sign
    odd: Counter[str] = field(default_factory=Counter)
    odd_words: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: pa.Array, signs: np.ndarray, profile: Profile) -> "Texts":
        characters = pc.utf8_length(texts).fill_null(0).to_numpy()
        religious = {sign: int(characters[signs == n].sum()) for n, sign in enumerate(SIGNS)}
        lengths = _counted(word_counts(texts, profile))
        odd = odd_characters(texts, profile)
        return cls(lengths, int(characters.sum()), Counter(religious), *odd)

    def add(self, other: "Texts") -> None:
        self.lengths.update(other.lengths)
        self.characters += other.characters
        self.religious.update(other.religious)
        self.odd.update(other.odd)
        self.odd_words = other.odd_words | self.odd_words

    def length_at(self, share: float) -> int:
        """The number of words that this share of the texts do not exceed."""
        lengths, counts = zip(*sorted(self.lengths.items()), strict=True)
        return lengths[np.searchsorted(np.cumsum(counts), share * sum(counts))]


@dataclass
class Survey:
    """`samples` and `scores` are by language or pair, as `eng-swa`; scores by column too."""

    read: int = 0
    unusable: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    cells: dict[Cell, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    licenses: Counter[str] = field(default_factory=Counter)
    credits: Counter[tuple[str, str]] = field(default_factory=Counter)  # by source and licence
    texts: dict[str, Texts] = field(default_factory=lambda: defaultdict(Texts))
    scores: dict[tuple[str, str], Counter[float]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    samples: dict[str, list[Example]] = field(default_factory=dict)
    doubtful: list[Example] = field(default_factory=list)  # of the lowest scores
    held_out: HeldOut = field(default_factory=HeldOut)

    @classmethod
    def of(cls, batch: Batch, profiles: Profiles, tokenizer: "Tokenizer | None") -> "Survey":
        survey, records = cls(batch.read), batch.records
        for table in batch.rejected:
            survey.unusable.update(tally(table["reason"]))  # type: ignore[arg-type]
        if len(records):
            survey.kinds[str(kind_of(records.column_names))] = len(records)
            for cell, counts in sizes(batch, profiles, tokenizer).items():
                survey.cells[cell].update(counts)
            drawn = lots(records)
            survey.licenses.update(tally(records["license"].fill_null(NOT_STATED)))  # type: ignore[arg-type]
            survey.credits = credits(records)
            survey._measure(records, profiles)
            survey._sample(records, drawn)
            survey.held_out = HeldOut.of(records, drawn)
        return survey

    def add(self, other: "Survey") -> None:
        self.read += other.read
        self.unusable.update(other.unusable)
        self.kinds.update(other.kinds)
        self.licenses.update(other.licenses)
        self.credits.update(other.credits)
        for cell, counts in other.cells.items():
            self.cells[cell].update(counts)
        for language, texts in other.texts.items():
            self.texts[language].add(texts)
        for key, scores in other.scores.items():
            self.scores[key].update(scores)
        for language, found in other.samples.items():
            self.samples[language] = first(SAMPLES, self.samples.get(language, ()), found)
        self.doubtful = first(SAMPLES, self.doubtful, other.doubtful)
        self.held_out.add(other.held_out)

    def _measure(self, records: pa.Table, profiles: Profiles) -> None:
        signs = religious_signs(records)
        for column in text_columns(records.column_names):
            texts = flat(records[column])
            for language, rows in groups(records[language_column(column)]):
                own, shown = (texts, signs) if rows is None else (texts.take(rows), signs[rows])
                self.texts[language].add(Texts.of(own, shown, profiles.get(language)))

    def _sample(self, records: pa.Table, drawn: np.ndarray) -> None:
        scored = scores_of(records)
        for language, rows in groups(language_keys(records)):
            self.samples[language] = examples(records, drawn, lowest(drawn, SAMPLES, rows), _FACTS)
            if scored and (found := _rounded(scored[1] if rows is None else scored[1][rows])):
                self.scores[scored[0], language] = found
        if scored:
            # The lots part equal scores, so that the choice does not depend on the batches.
            ranks = scored[1] + drawn * 2.0**-94
            rows = lowest(ranks, SAMPLES, np.flatnonzero(~np.isnan(ranks)))
            self.doubtful = examples(records, ranks, rows, _FACTS)


def _counted(values: np.ndarray) -> Counter[Any]:
    distinct, counts = np.unique(values, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))


def _rounded(scores: np.ndarray) -> Counter[float]:
    """Down to hundredths, or to a few digits if large, so that there are few distinct ones."""
    scores = scores[~np.isnan(scores)].clip(-6e4, 6e4)
    hundredths = np.floor(scores * 100 + 1e-4) / 100
    return _counted(np.where(np.abs(scores) < 10, hundredths, scores.astype(np.float16)))
