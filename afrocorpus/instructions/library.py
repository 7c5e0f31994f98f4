"""The templates at hand: the bundled ones, and the user's own TOML files and sheets."""

import tomllib
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from afrocorpus.errors import InputError
from afrocorpus.instructions.sheet import ENDINGS, sheet_content
from afrocorpus.instructions.templates import Templates, label_key, parsed
from afrocorpus.languages import UNDETERMINED, find, language_name, same_language

PromptMode = Literal["native", "english", "multiple"]
BUNDLED = Path(__file__).with_name("data")


@dataclass
class Library:
    """The user's templates come first, and win. `used` are those that have been `chosen`."""

    templates: list[Templates]
    english: Templates
    used: dict[str, Templates] = field(default_factory=dict)

    @classmethod
    def load(cls, own: Path | None = None, encoding: str = "utf-8") -> "Library":
        english = _read(BUNDLED / "eng.toml", None, encoding)
        mine: dict[str, Templates] = {}
        for path in _files(own) if own else ():
            found = _read(path, english, encoding)
            if mine.setdefault(found.lang, found) is not found:
                raise InputError(f"{own} has two files for {language_name(found.lang)}. Keep one.")
        bundled = [_read(path, english, encoding) for path in sorted(BUNDLED.glob("*.toml"))]
        return cls([*mine.values(), *bundled], english)

    def find(self, code: str, task: str | None = None) -> Templates | None:
        matching = [
            templates
            for templates in self.templates
            if same_language(templates.lang, code) and (not task or task in templates.prompts)
        ]
        script = code.partition("_")[2]
        return min(matching, key=lambda found: found.lang.partition("_")[2] != script, default=None)

    def chosen(self, task: str, languages: list[str], mode: PromptMode) -> Templates:
        """The templates for data in the first of `languages` that has any."""
        wanted = ["eng"] if mode == "english" else languages
        if UNDETERMINED in wanted:
            raise InputError(
                "A native prompt needs the language, and some records do not state theirs.\n"
                "Give it with --lang, or use --prompts english."
            )
        for code in wanted:
            if templates := self.find(code, task):
                self.used[templates.credit] = templates
                return templates
        missing = " or ".join(f"{language_name(code)} ({code})" for code in wanted)
        known = sorted({found.lang for found in self.templates if task in found.prompts})
        raise InputError(
            f"For {task} there are no templates in {missing}, only in {', '.join(known)}.\n"
            f"Use --prompts english, or fill in the sheet from `afrocorpus templates {wanted[0]} "
            f"-o {wanted[0]}.xlsx` and name it or its folder with --templates DIR."
        )

    def meaning(self, label: str, lang: str) -> str:
        """The key of a label as the data spells it, which may be in the data's own language."""
        key, own = label_key(label), self.find(lang)
        if own is None or key in own.labels or key in self.english.labels:
            return key
        return next((name for name, word in own.labels.items() if label_key(word) == key), key)


def _files(own: Path) -> list[Path]:
    # A spreadsheet program keeps a lock file, ~$wal.xlsx, beside an open sheet.
    paths = [own] if own.is_file() else sorted(own.glob("[!.~]*"))
    paths = [path for path in paths if path.suffix.lower() in (".toml", *ENDINGS)]
    if not paths:
        raise InputError(f"{own} holds no templates. It needs a file such as wal.xlsx or wal.toml.")
    return paths


def _read(path: Path, english: Templates | None, encoding: str) -> Templates:
    try:
        if path.suffix.lower() in ENDINGS:
            content = sheet_content(path, encoding)
        else:
            text = path.read_text(encoding="utf-8-sig")
            content = tomllib.loads(unicodedata.normalize("NFC", text))
        stated = str(content.pop("language", ""))
        # A copy of the English sheet is for the language that it is named after.
        renamed = not stated or (find(stated) == "eng" and find(path.stem))
        return parsed(content, path.stem if renamed else stated, english)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
