"""Finding and saving profiles. A user's file overrides the bundled one, field by field."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from afrocorpus.errors import InputError
from afrocorpus.languages import registry
from afrocorpus.languages.codes import UNDETERMINED, language_name, main_code, resolve
from afrocorpus.languages.profile import Profile
from afrocorpus.languages.profile_file import profile_text, read_fields

BUNDLED = Path(__file__).with_name("profiles")

# A language adds to these lists of the generic profile; each other field replaces it.
_SHARED_LISTS = ("sentence_marks", "abbreviations", "final_abbreviations")
# A file that sets one threshold keeps the others.
_MERGED_TABLES = ("typical", "sentence_limits", "document_limits")


class Profiles:
    """The bundled profiles, overridden by the `CODE.toml` files in `directory`."""

    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory
        self._own = _read_folder(Path(directory)) if directory else {}
        self._found: dict[str | None, Profile] = {}

    def get(self, code: str | None) -> Profile:
        """A language with no profile, and None, get a generic one."""
        if code not in self._found:
            self._found[code] = self._assemble(resolve(code or UNDETERMINED))
        return self._found[code]

    def _assemble(self, code: str) -> Profile:
        shared = _overlay(generic_profile(code), self._own.get(UNDETERMINED, {}))
        profile = shared
        if code != UNDETERMINED:
            bundled = next(filter(None, map(_bundled_fields, _file_names(code))), {})
            profile = _overlay(_overlay(shared, bundled), self._own_fields(code))
        lists: dict[str, Any] = {
            name: tuple(dict.fromkeys(getattr(shared, name) + getattr(profile, name)))
            for name in _SHARED_LISTS
        }
        return replace(profile, **lists)

    def _own_fields(self, code: str) -> dict[str, Any]:
        """The user's `gof.toml` also serves `gof_Latn`, unless it is for another script."""
        base, _, script = code.partition("_")
        for name in _file_names(code) + _file_names(base):
            fields = self._own.get(name)
            if fields is not None and (not script or script in fields.get("scripts", [script])):
                return fields
        return {}


def has_profile(code: str) -> bool:
    """Whether a profile for the language comes with afrocorpus."""
    return any(map(_bundled_fields, _file_names(code.partition("_")[0])))


def generic_profile(code: str) -> Profile:
    """The name, script and family of a language, and nothing that is learnt from text."""
    base, _, script = code.partition("_")
    language = registry.by_code(base) or registry.Language(base, base)
    scripts = (script,) if script else language.scripts
    named = Profile(code, language_name(code), language.autonym, language.family, scripts)
    return _overlay(named, _bundled_fields(UNDETERMINED))


def save_profile(profile: Profile, directory: Path) -> Path:
    """Write `directory/CODE.toml`, which `Profiles(directory)` reads back as the same profile."""
    generic = generic_profile(profile.code)
    additions: dict[str, Any] = {
        name: tuple(item for item in getattr(profile, name) if item not in getattr(generic, name))
        for name in _SHARED_LISTS
    }
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f"{profile.code}.toml"
    path.write_text(profile_text(replace(profile, **additions)), encoding="utf-8", newline="\n")
    return path


def _file_names(code: str) -> list[str]:
    """The profiles that may serve a code, best first: `swh` may use that of `swa`, and back."""
    base, separator, script = code.partition("_")
    relatives = dict.fromkeys([base, main_code(base), registry.main_member(base) or base])
    # Limits learnt in one script would reject another, so `gof` and `gof_Latn` share nothing.
    return [relative + separator + script for relative in relatives]


def _overlay(profile: Profile, fields: dict[str, Any]) -> Profile:
    merged: dict[str, Any] = {
        name: tuple((dict(getattr(profile, name)) | dict(fields[name])).items())
        for name in _MERGED_TABLES
        if name in fields
    }
    return replace(profile, **(fields | merged))


@cache
def _bundled_fields(name: str) -> dict[str, Any]:
    path = BUNDLED / f"{name}.toml"
    return read_fields(path) if path.exists() else {}


def _read_folder(directory: Path) -> dict[str, dict[str, Any]]:
    """Read each file at once, so that a mistake stops a command before it starts its work."""
    if not directory.is_dir():
        raise InputError(
            f"{directory} is not a folder. --profiles takes a folder of CODE.toml files."
        )
    paths: dict[str, Path] = {}
    for path in sorted(directory.iterdir()):
        if path.suffix.lower() != ".toml" or path.name.startswith("."):
            continue
        try:
            code = resolve(path.stem)
        except InputError as error:
            raise InputError(f"{path}: a profile is named for its language, but {error}") from None
        if paths.setdefault(code, path) != path:
            raise InputError(f"{paths[code]} and {path} are both profiles of {code}. Keep one.")
    return {code: read_fields(path) for code, path in paths.items()}
