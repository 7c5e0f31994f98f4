"""Prompt templates: one TOML file for each language, bundled or the user's own."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from afrocorpus.errors import InputError, suggestion
from afrocorpus.languages import find, language_name, main_code, same_language

FORMAT_VERSION = 1
BUNDLED = Path(__file__).with_name("data")
_KEYS = ("format_version", "origin", "translation", "names", "other_name")


@dataclass(frozen=True)
class Templates:
    """One language's prompts, and what that language calls the others."""

    lang: str
    origin: str
    translation: tuple[str, ...]
    names: dict[str, str]
    other_name: str

    def name_of(self, code: str) -> str:
        listed = self.names.get(_without_member(code))
        return listed or self.other_name.format(name=language_name(code))

    def translation_prompts(self, source: str, target: str) -> list[str]:
        names = {"source": self.name_of(source), "target": self.name_of(target)}
        return [template.format(**names) for template in self.translation]


def load_templates(folder: Path | None = None) -> list[Templates]:
    """The user's templates first, so that they win over the bundled ones."""
    paths = []
    if folder is not None:
        paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml")
        if not paths:
            raise InputError(
                f"{folder} is not a folder of templates. It needs a file such as wal.toml."
            )
    return [_read(path) for path in [*paths, *sorted(BUNDLED.glob("*.toml"))]]


def templates_for(library: list[Templates], code: str) -> Templates | None:
    matching = [templates for templates in library if same_language(templates.lang, code)]
    script = code.partition("_")[2]
    return min(matching, key=lambda found: found.lang.partition("_")[2] != script, default=None)


def _without_member(code: str) -> str:
    """`swh` and `swa` have one name, but each script of a language has its own."""
    return main_code(code) + "".join(code.partition("_")[1:])


def _read(path: Path) -> Templates:
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
        return _parse(tomllib.loads(text), path.stem)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def _parse(content: dict[str, Any], language: str) -> Templates:
    version = content.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise ValueError(f"format_version {version!r} needs a newer afrocorpus.")
    for key in content:
        if key not in _KEYS:
            raise ValueError(f"{key} is not a key of a template file. {suggestion(key, _KEYS)}")
    translation, names = content.get("translation"), content.get("names", {})
    if isinstance(translation, str):
        translation = [translation]
    if not translation or not isinstance(translation, list):
        raise ValueError('it needs a list such as translation = ["... {source} ... {target}:"].')
    if not isinstance(names, dict):
        raise ValueError('[names] must be a table of lines such as eng = "Kiingereza".')
    return Templates(
        lang=_code(language),
        origin=str(content.get("origin", "supplied by the corpus's maker")),
        translation=tuple(_checked(text, "{target}", "{source}") for text in translation),
        names={_without_member(_code(code)): _checked(name) for code, name in names.items()},
        other_name=_checked(content.get("other_name", "{name}"), "{name}"),
    )


def _code(language: str) -> str:
    if code := find(language):
        return code
    raise ValueError(f"{language!r} is not a language. Use a code such as wal.")


def _checked(text: object, required: str = "", optional: str = "") -> str:
    """The text, if it has the `required` placeholder and no brace but in those two."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{text!r} must be text in quotes.")
    if stray := re.search(r"\{\w*\}|[{}]", text.replace(required, "").replace(optional, "")):
        allowed = f"It may have only {required} {optional}".strip() if required else "Remove it"
        raise ValueError(f"{text!r} has {stray[0]}, which nothing would fill. {allowed}.")
    if required not in text:
        raise ValueError(f"{text!r} lacks {required}.")
    return text.strip()
