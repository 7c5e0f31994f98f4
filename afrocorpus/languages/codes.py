"""From whatever people call a language to the code that records carry."""

import re
from difflib import get_close_matches
from functools import lru_cache

from afrocorpus.errors import InputError
from afrocorpus.languages import registry
from afrocorpus.languages.scripts import script_names

UNDETERMINED = "und"

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_](?:[a-z]{2}|\d{3}))?")


@lru_cache(maxsize=4096)
def find(name: str) -> str | None:
    """The code for a code, tag or name in any letter case, or None if it is no one language.

    The script is kept only where it says something: `swh_Latn` gives `swh`, `dwr_Ethi` stays.
    """
    name = name.strip()
    # As codes, `ga` is Irish and `kom` is Komi.
    if name.istitle() and (code := registry.catalogue_names().get(name.lower())):
        return code
    return _find_tag(name.lower()) or _find_name(registry.name_key(name))


def _find_tag(tag: str) -> str | None:
    parts = _TAG.fullmatch(tag)
    language = parts and registry.by_code(parts[1])
    if not parts or not language:
        return None
    script = (parts[2] or "").title()
    if not script or (language.scripts or ("Latn",)) == (script,):
        return language.code
    return f"{language.code}_{script}" if script in script_names() else None


def _find_name(key: str) -> str | None:
    if code := registry.catalogue_names().get(key):
        return code
    namesakes = {main_code(language.code) for language in registry.registered_names().get(key, [])}
    return namesakes.pop() if len(namesakes) == 1 else None


def resolve(name: str) -> str:
    """As `find`, but a name that is no one language is an error that suggests the nearest."""
    if code := find(name):
        return code
    key = registry.name_key(name)
    if namesakes := registry.registered_names().get(key):
        choices = ", ".join(f"{language.code} for {language.name}" for language in namesakes)
        raise InputError(f"{name!r} names several languages. Give the code: {choices}.")
    if members := registry.group_members(name):
        choices = ", ".join(f"{code} for {language_name(code)}" for code in members)
        raise InputError(
            f"{name!r} names a group of languages. Give the language's own code, such as "
            f"{choices}; for a mixture, take one from qaa to qtz."
        )
    nearest = _nearest(name)
    hint = f"Did you mean {nearest} ({language_name(nearest)})? " if nearest else ""
    raise InputError(
        f"{name!r} is not a language that ISO 639 knows. {hint}Give a code such as zul or a name "
        "such as isiZulu; a language with no code can take one from qaa to qtz."
    )


def _nearest(name: str) -> str | None:
    if code := _find_tag(re.split("[-_]", name.strip().lower())[0]):
        return code
    key = registry.name_key(name)
    listed = registry.catalogue_names() | {code: code for code in registry.catalogue()}
    registered = {key: found[0].code for key, found in registry.registered_names().items()}
    for codes, cutoff in ((listed, 0.8), (registered, 0.8), (listed, 0.6)):
        if matches := get_close_matches(key, codes, n=1, cutoff=cutoff):
            return codes[matches[0]]
    return None


def main_code(code: str) -> str:
    """The code to group by: `swh` gives `swa`, `gaz` gives `orm`, and a script is dropped."""
    base = (_find_tag(code.lower()) or code).partition("_")[0]
    language = registry.by_code(base)
    return (language and language.main_member_of) or base


def same_language(a: str, b: str) -> bool:
    """A macrolanguage matches its main member, and a code with no script matches any script."""
    a, b = find(a) or a, find(b) or b
    scripts = {a.partition("_")[2], b.partition("_")[2]} - {""}
    return main_code(a) == main_code(b) and len(scripts) < 2


def language_name(code: str) -> str:
    """The English name, such as `Zulu` or `Dawro (Ethiopic)`; an unknown code names itself."""
    base, _, script = (find(code) or code).partition("_")
    language = registry.by_code(base)
    if language is None:
        return code
    name = language.name.removesuffix(" (individual language)").removesuffix(" (macrolanguage)")
    return f"{name} ({script_names()[script]})" if script else name
