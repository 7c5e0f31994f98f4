"""What each stage knows about one language."""

from dataclasses import dataclass

Replacements = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Profile:
    """Immutable and hashable, so that tables built from it can be cached."""

    code: str
    name: str
    autonym: str = ""
    family: str = ""
    scripts: tuple[str, ...] = ()
    alphabet: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    repairs: Replacements = ()
    key_folds: Replacements = ()
