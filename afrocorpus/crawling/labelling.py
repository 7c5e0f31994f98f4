"""The language of each page, from its text: markup says `en` on most African news sites."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from afrocorpus.identification import Identifier


@dataclass
class Labeller:
    """A `declared` language holds unless a text is clearly in another.

    So a language that the identifier has never seen is not taken for its neighbour.
    """

    declared: str | None
    profiles: Path | None
    _labelled: Counter[str] = field(default_factory=Counter)

    @cached_property
    def _identifier(self) -> "Identifier":
        from afrocorpus.identification import load_identifier

        return load_identifier(self.profiles)

    def languages_of(self, texts: list[str]) -> list[str]:
        """What the texts alone suggest."""
        return list(self._identifier.identify(pa.array(texts, pa.string())).codes.to_pylist())

    def label(self, texts: list[str]) -> list[str]:
        if not texts:
            return []
        if self.declared is None:
            return self.languages_of(texts)
        from afrocorpus.identification import other_languages

        others = other_languages(self._identifier, pa.array(texts, pa.string()), self.declared)
        codes: list[str] = others.codes.fill_null(self.declared).to_pylist()
        self._labelled.update(codes)
        return codes

    def doubt(self) -> str | None:
        """A sentence if most of what was labelled is not in the declared language."""
        if self.declared is None or not self._labelled:
            return None
        from afrocorpus.identification import wrong_language_message

        others = {code: count for code, count in self._labelled.items() if code != self.declared}
        return wrong_language_message(self.declared, others, self._labelled.total())
