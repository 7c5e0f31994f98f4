"""What each stage knows about one language. docs/languages.md describes the fields."""

from dataclasses import dataclass

Replacements = tuple[tuple[str, str], ...]
Range = tuple[float, float]

ANY_LETTER = "*"
# What `text.measures` measures. A sentence is too short for the rest to say anything.
MEASURES = ("mean_word_length", "symbol_share", "digit_share", "foreign_script_share")
DOCUMENT_MEASURES = (*MEASURES, "stop_word_share")
TYPICAL = (*DOCUMENT_MEASURES, "mark_share")


@dataclass(frozen=True)
class Profile:
    """Immutable and hashable, so that tables built from it can be cached."""

    code: str
    name: str
    autonym: str = ""
    family: str = ""
    scripts: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()

    alphabet: tuple[str, ...] = ()
    apostrophe_before: tuple[str, ...] = (ANY_LETTER,)
    apostrophe_after: tuple[str, ...] = (ANY_LETTER,)
    click_signs: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()

    sentence_marks: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    final_abbreviations: tuple[str, ...] = ()
    quotatives: tuple[str, ...] = ()

    repairs: Replacements = ()
    key_folds: Replacements = ()
    typical: tuple[tuple[str, float], ...] = ()
    sentence_limits: tuple[tuple[str, Range], ...] = ()
    document_limits: tuple[tuple[str, Range], ...] = ()

    @property
    def is_generic(self) -> bool:
        """Whether nothing was learnt from text of this language."""
        return not self.alphabet
