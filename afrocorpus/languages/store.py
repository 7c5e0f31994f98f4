"""Finding the profile of a language."""

from pathlib import Path

from afrocorpus.languages import registry
from afrocorpus.languages.codes import UNDETERMINED, language_name, resolve
from afrocorpus.languages.profile import Profile


class Profiles:
    """The bundled profiles, overridden by those in `directory`."""

    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory

    def get(self, code: str | None) -> Profile:
        """A language with no profile gets a generic one."""
        code = resolve(code or UNDETERMINED)
        language = registry.by_code(code[:3])
        assert language
        return Profile(code, language_name(code), language.autonym, language.family)
