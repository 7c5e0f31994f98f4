"""Choosing languages by name or by family."""

from collections.abc import Sequence
from dataclasses import dataclass

from afrocorpus.errors import InputError, suggestion
from afrocorpus.languages import find, registry, same_language


@dataclass(frozen=True)
class Selection:
    """With no language and no family, it has every language."""

    languages: tuple[str, ...]
    families: tuple[str, ...]

    @classmethod
    def of(cls, given: Sequence[str]) -> "Selection":
        known = {
            name.casefold(): name
            for language in registry.catalogue().values()
            for name in filter(None, language.family.split("/"))
        }
        languages, families = [], []
        for name in filter(None, (name.strip() for names in given for name in names.split(","))):
            # As a code, `gur` is Frafra.
            is_code = len(name) == 3 and name.islower() and find(name)
            if name.casefold() in known and not is_code:
                families.append(known[name.casefold()])
            elif code := find(name):
                languages.append(code)
            else:
                hint = suggestion(name, sorted(known.values()))
                raise InputError(f"--keep: {name} is no language and no family. {hint}")
        return cls(tuple(languages), tuple(families))

    def has(self, code: str) -> bool:
        language = registry.by_code(code.partition("_")[0])
        lineage = language.family.split("/") if language else []
        return (
            not (self.languages or self.families)
            or any(same_language(code, wanted) for wanted in self.languages)
            or any(family in lineage for family in self.families)
        )
