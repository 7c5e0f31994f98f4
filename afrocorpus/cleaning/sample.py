"""Texts of one language, and what filters measure of them. Each measure is taken once."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.counting import Counts, count
from afrocorpus.cleaning.facts import FACTS, MASK, URL
from afrocorpus.cleaning.rewriting import changed_where, matching
from afrocorpus.cleaning.rules import Flags, Limits, Scores
from afrocorpus.languages import UNDETERMINED, Profile, Profiles, main_code
from afrocorpus.text.measures import measure
from afrocorpus.text.words import word_counts

if TYPE_CHECKING:
    from afrocorpus.identification import Identifier, OtherLanguages

# A profile's limits for documents are learnt from passages of this length.
DOCUMENT_WORDS = 80

_EMOJI = "[\U0001f000-\U0001faff❤☺☹✌✊✋✅✨♥⚽][\U0001f000-\U0001faff\u2600-\u27bf\ufe0f\u200d]*"
_NOT_PROSE = rf"{URL}|{MASK}|@\w+|{_EMOJI}"
_DRAWN_OUT = r"""([.!?"_…*-])[.!?"_…*-]{2,}"""


@dataclass(frozen=True)
class Sample:
    texts: pa.Array
    language: str
    profiles: Profiles
    whole: "Sample | None" = None
    rows: np.ndarray | None = None  # of the whole; None for all of them

    def part(self, rows: np.ndarray | None, language: str) -> "Sample":
        return Sample(_at(rows, self.texts), language, self.profiles, self, rows)

    @cached_property
    def profile(self) -> Profile:
        """With each script that the language is written in, since one text may mix them."""
        code = self.language.partition("_")[0]
        profile = self.profiles.get(self.language)
        if others := FACTS["other_scripts"].get(main_code(code)):
            # Where the usual script is not on record, none is foreign.
            usual = self.profiles.get(code).scripts
            return replace(profile, scripts=usual and (*usual, *profile.scripts, *others))
        return profile

    @cached_property
    def prose(self) -> pa.Array:
        """Without the links, mentions, emoji and rows of dots that good writing has too."""

        if self.whole:
            return _at(self.rows, self.whole.prose)

        def reduce(texts: pa.Array) -> pa.Array:
            texts = pc.replace_substring_regex(texts, _NOT_PROSE, " ")
            return pc.replace_substring_regex(texts, _DRAWN_OUT, r"\1")

        return changed_where(self.texts, matching(self.texts, f"{_NOT_PROSE}|{_DRAWN_OUT}"), reduce)

    @cached_property
    def words(self) -> Counts:
        return word_counts(self.texts, self.profile)

    @cached_property
    def letters(self) -> Counts:
        if self.whole:
            return self.whole.letters if self.rows is None else self.whole.letters[self.rows]
        return count(self.prose, "letters")

    @cached_property
    def measures(self) -> dict[str, Scores]:
        return measure(self.prose, self.profile)

    @cached_property
    def is_document(self) -> Flags:
        return self.words >= DOCUMENT_WORDS

    @cached_property
    def other_languages(self) -> "OtherLanguages | None":
        """None for text that states no language, which spares loading the identifier."""
        if self.language == UNDETERMINED:
            return None
        from afrocorpus.identification import other_languages

        return other_languages(self.identifier, self.prose, self.language)

    @property
    def identifier(self) -> "Identifier":
        return _identifier(self.profiles)

    def limits(self, keep: Limits) -> tuple[Scores | float, Scores | float]:
        """The lowest and highest score that is kept, for each text's own unit."""
        if keep.high_for_documents:
            return keep.low, np.where(self.is_document, keep.high_for_documents, keep.high)
        if keep.measure is None:
            return keep.low, keep.high
        sentence, document = (
            dict(limits).get(keep.measure, (keep.low, keep.high))
            for limits in (self.profile.sentence_limits, self.profile.document_limits)
        )
        low, high = (
            np.where(self.is_document, *ends) for ends in zip(document, sentence, strict=True)
        )
        return low, high


def _at(rows: np.ndarray | None, texts: pa.Array) -> pa.Array:
    return texts if rows is None else texts.take(rows)


@lru_cache(maxsize=1)
def _identifier(profiles: Profiles) -> "Identifier":
    from afrocorpus.identification import load_identifier

    return load_identifier(profiles.directory)
