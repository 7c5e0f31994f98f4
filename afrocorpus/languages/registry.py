"""The tables of languages.

`iso639.tsv` holds all of ISO 639-3. `catalogue.tsv` holds the languages of this project under the
names that people use, and wins where the two differ. Each command resolves a code as it starts, so
the large table is searched as text, and parsed only to look up a name that the catalogue lacks.
`groups.tsv` holds the collective codes of ISO 639-5 for Africa, each with a few of its languages.
"""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent
_LOCAL_CODE = re.compile("q[a-t][a-z]")


class Language(NamedTuple):
    code: str
    name: str
    scripts: tuple[str, ...] = ()
    autonym: str = ""
    family: str = ""
    main_member_of: str = ""
    other_names: tuple[str, ...] = ()


@cache
def _iso_table() -> str:
    return (_FOLDER / "iso639.tsv").read_text(encoding="utf-8")


@cache
def catalogue() -> dict[str, Language]:
    """The languages that have a bundled profile or are known by other names, by code."""
    languages = {}
    for line in (_FOLDER / "catalogue.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        code, scripts, name, autonym, family, others = line.split("\t")
        names = tuple(filter(None, others.split("|")))
        languages[code] = Language(code, name, tuple(scripts.split()), autonym, family, "", names)
    return languages


def _parse_iso_row(row: str) -> Language:
    code, script, main_member_of, listed = row.split("\t")
    name, *others = listed.strip("|").split("|")
    return Language(code, name, tuple(script.split()), "", "", main_member_of, tuple(others))


def _iso_row_with(text: str) -> Language | None:
    table = _iso_table()
    found = table.find(text) + 1
    if not found:
        return None
    return _parse_iso_row(table[table.rfind("\n", 0, found) + 1 : table.index("\n", found)])


@cache
def by_code(code: str) -> Language | None:
    """The language with this lower-case ISO 639-1, 639-2 or 639-3 code."""
    if not (2 <= len(code) <= 3 and code.isascii() and code.isalpha()):
        return None
    registered = _iso_row_with(f"\n{code}\t") or _iso_row_with(f"|{code}|")
    if registered is None:
        # ISO 639 leaves qaa to qtz to local use: Sheng has one, and users may take the others.
        return catalogue().get(code, Language(code, code) if _LOCAL_CODE.fullmatch(code) else None)
    if listed := catalogue().get(registered.code):
        return listed._replace(main_member_of=registered.main_member_of)
    if macrolanguage := catalogue().get(registered.main_member_of):
        return registered._replace(scripts=macrolanguage.scripts, family=macrolanguage.family)
    return registered


def main_member(code: str) -> str | None:
    """The language that a macrolanguage usually means: `swh` for `swa`."""
    member = _iso_row_with(f"\t{code}\t")
    return member.code if member else None


def group_members(name: str) -> list[str]:
    """Some languages of the group with this code, tag or name; none if it is no group."""
    wanted = {name_key(name), re.split("[-_]", name.strip().lower())[0]}
    for line in (_FOLDER / "groups.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        code, names, members = line.split("\t")
        if wanted & {code, *map(name_key, names.split("|"))}:
            return members.split()
    return []


def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", name.replace("ʼ", "")))).lower()


@cache
def catalogue_names() -> dict[str, str]:
    """The code for each name key of the catalogue. An English name wins over an autonym."""
    languages = catalogue().values()
    others = {
        name_key(name): language.code
        for language in languages
        for name in (language.autonym, *language.other_names)
        if name
    }
    return others | {name_key(language.name): language.code for language in languages}


@cache
def registered_names() -> dict[str, list[Language]]:
    """The languages of each name key. `Tonga (Zambia)` is also under `tonga`."""
    exact: dict[str, list[Language]] = {}
    loose: dict[str, list[Language]] = {}
    for language in map(_parse_iso_row, _iso_table().splitlines()[1:]):
        exact[name_key(language.name)] = [language]
        names = [name for name in (language.name, *language.other_names) if not name.islower()]
        for key in {name_key(name.partition(" (")[0]) for name in names}:
            loose.setdefault(key, []).append(language)
    return loose | exact
