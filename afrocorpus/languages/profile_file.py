"""Profiles as TOML files that a linguist can edit."""

import json
import textwrap
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from afrocorpus.errors import InputError, suggestion
from afrocorpus.languages.profile import DOCUMENT_MEASURES, MEASURES, TYPICAL, Profile
from afrocorpus.languages.scripts import script_names

FORMAT = 1
_MAX_REPLACEMENT = 8


def _is_letters(value: object) -> bool:
    return isinstance(value, str) and value.split() == [value] and min(value) > " "


def _is_sign(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and unicodedata.category(value)[0] in "PS"


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and value == value


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))
    return is_pair and value[0] <= value[1]


def _is_replacement(value: object) -> bool:
    return value == "" or (_is_letters(value) and len(str(value)) <= _MAX_REPLACEMENT)


class _Field(NamedTuple):
    shape: Any
    is_valid: Callable[[Any], bool]  # Of each item of a list, or each value of a table.
    expected: str
    comment: str = ""
    keys: tuple[str, ...] = ()


def _words(example: str, comment: str) -> _Field:
    return _Field(list, _is_letters, f"a list of words without spaces, such as {example}", comment)


def _signs(example: str, comment: str) -> _Field:
    return _Field(list, _is_sign, f"a list of single signs, such as {example}", comment)


def _replacements(comment: str) -> _Field:
    expected = 'a table from one letter (without marks) or one mark to text, such as "ε" = "ɛ"'
    return _Field(dict, _is_replacement, expected, comment)


def _limits(unit: str, measures: tuple[str, ...]) -> _Field:
    expected = "a table of [lowest, highest] pairs, such as mean_word_length = [2.5, 14]"
    return _Field(dict, _is_range, expected, f"What a clean {unit} measures.", measures)


_TEXT = _Field(str, lambda value: True, "text in quotes")
_FIELDS = {
    "name": _TEXT,
    "autonym": _TEXT,
    "family": _TEXT,
    "scripts": _Field(
        list, lambda value: str(value) in script_names(), 'a list of ISO 15924 codes, as ["Latn"]'
    ),
    "sources": _Field(list, lambda value: isinstance(value, str), "a list of texts in quotes"),
    "alphabet": _words('["a", "ɓ"]', "Letters and marks, without capitals."),
    "apostrophe_before": _words(
        '["y"]', "A word may begin with ' before these letters (* is any)."
    ),
    "apostrophe_after": _words('["o"]', "A word may end with ' after these letters (* is any)."),
    "click_signs": _signs('["!", "|"]', "Signs that are typed for letters."),
    "stop_words": _words('["na", "ya"]', "The commonest words."),
    "sentence_marks": _signs('["።"]', "These end a sentence."),
    "abbreviations": _words('["Dkt."]', "No sentence ends at these."),
    "final_abbreviations": _words('["n.k."]', "A sentence ends at these if a capital follows."),
    "quotatives": _words('["አለ"]', "After a closing quote, these carry the sentence on."),
    "repairs": _replacements("Look-alikes, and the letters that were meant."),
    "key_folds": _replacements("Equal when texts are compared; stored text keeps both."),
    "typical": _Field(dict, _is_number, "a table of numbers", "Means of trusted text.", TYPICAL),
    "sentence_limits": _limits("sentence", MEASURES),
    "document_limits": _limits("document", DOCUMENT_MEASURES),
}


def read_fields(path: Path) -> dict[str, Any]:
    """The checked fields that a file sets, in the form that `Profile` takes."""
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save the profile as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    version = fields.pop("format", FORMAT)
    if version != FORMAT:
        raise InputError(
            f"{path} has profile format {version!r}, and this release reads format {FORMAT}. "
            "Upgrade afrocorpus."
        )
    return {name: checked_field(name, value, path) for name, value in fields.items()}


def checked_field(name: str, value: Any, path: Path) -> Any:
    if name not in _FIELDS:
        raise InputError(f"{path}: a profile has no field {name!r}. {suggestion(name, _FIELDS)}")
    field = _FIELDS[name]
    if not isinstance(value, field.shape):
        raise InputError(f"{path}: {name} must be {field.expected}.")
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        for item in value:
            if not field.is_valid(item):
                raise InputError(f"{path}: {name} must be {field.expected}, but it has {item!r}.")
        return tuple(unicodedata.normalize("NFC", item) for item in value)
    for key, item in value.items():
        if key in _FIELDS:
            raise InputError(f"{path}: {key} is inside [{name}]. Move it above the first table.")
        if field.keys and key not in field.keys:
            raise InputError(f"{path}: {name} has no {key!r}. {suggestion(key, field.keys)}")
        is_character = _is_letters(key) and len(unicodedata.normalize("NFD", key).casefold()) == 1
        if not field.is_valid(item) or not (field.keys or is_character):
            raise InputError(f"{path}: {name} must be {field.expected}, not {key!r} = {item!r}.")
    return tuple(
        (unicodedata.normalize("NFC", key), tuple(item) if isinstance(item, list) else item)
        for key, item in value.items()
    )


def profile_text(profile: Profile) -> str:
    """The TOML of a profile. Empty fields are written too, to show what may be filled in."""
    lines = [f"format = {FORMAT}"]
    if profile.is_generic:
        lines.insert(
            0, "# Not learnt from text: the rest is generic. `afrocorpus learn` fills it in."
        )
    for name, field in _FIELDS.items():
        value = getattr(profile, name)
        if field.comment:
            lines += ["", f"# {field.comment}"]
        if field.shape is dict:
            lines.append(f"[{name}]")
            lines += [f"{key if field.keys else _toml(key)} = {_toml(item)}" for key, item in value]
        elif len(line := f"{name} = {_toml(value)}") <= 100 or field.shape is str:
            lines.append(line)
        else:
            # NUL holds the spaces inside an item while the lines are wrapped.
            items = " ".join(_toml(item).replace(" ", "\0") + "," for item in value)
            rows = textwrap.wrap(items, 96, break_long_words=False, break_on_hyphens=False)
            lines += [f"{name} = [", *("    " + row.replace("\0", " ") for row in rows), "]"]
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    """JSON is TOML for these values. A lone mark is escaped, or it would sit on its quote."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if not isinstance(value, str):
        return str(value)
    if len(value) == 1 and unicodedata.category(value)[0] in "MC":
        return f'"\\u{ord(value):04X}"' if ord(value) < 0x10000 else f'"\\U{ord(value):08X}"'
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007F")
