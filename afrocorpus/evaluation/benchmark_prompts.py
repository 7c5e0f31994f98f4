"""Prompts for the tasks that `build-instruct` does not make: multiple choice and inference."""

import tomllib
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from afrocorpus.errors import InputError
from afrocorpus.instructions.library import PromptMode
from afrocorpus.instructions.templates import FORMAT_VERSION, Templates
from afrocorpus.languages import UNDETERMINED, find, language_name, same_language

BUNDLED = Path(__file__).with_name("data")
RELATIONS = ("entailment", "neutral", "contradiction")
_TASKS = ("mmlu", "nli")


@dataclass
class BenchmarkPrompts:
    """The user's files come first, and win. `used` are the credits of those `chosen`."""

    templates: list[Templates]
    used: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, own: tuple[Path, ...] = ()) -> "BenchmarkPrompts":
        return cls([_read(path) for path in (*own, *sorted(BUNDLED.glob("*.toml")))])

    def chosen(self, task: str, lang: str, mode: PromptMode) -> Templates:
        wanted = "eng" if mode == "english" else lang
        if wanted == UNDETERMINED:
            raise InputError(
                "A native prompt needs the language, and some records do not state theirs.\n"
                "Give it with --lang, or use --prompts english."
            )
        offered = [found for found in self.templates if task in found.prompts]
        for found in offered:
            if same_language(found.lang, wanted):
                self.used.add(found.credit)
                return found
        raise InputError(
            f"For {task} there are no templates in {language_name(wanted)} ({wanted}), only in "
            f"{', '.join(sorted({found.lang for found in offered}))}.\nUse --prompts english, or "
            f"translate {BUNDLED / 'eng.toml'} as {wanted}.toml and give --benchmark-templates."
        )


def _read(path: Path) -> Templates:
    try:
        content = tomllib.loads(unicodedata.normalize("NFC", path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    if content.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"{path}: its format_version needs a newer afrocorpus.")
    if not (lang := find(path.stem)):
        raise InputError(f"{path}: name the file for its language, as in wal.toml.")
    prompts = {task: content[task] for task in _TASKS if task in content}
    if not prompts or not all(map(_are_templates, prompts.values())):
        raise InputError(
            f'{path}: it needs a list such as mmlu = ["... {{labels}}:"] or nli = [...], with no '
            "other placeholder."
        )
    given = content.get("labels")
    labels = {key: given.get(key) for key in RELATIONS} if isinstance(given, dict) else {}
    words = {word for word in labels.values() if isinstance(word, str) and word.strip()}
    if "nli" in prompts and len(words) < len(RELATIONS):
        raise InputError(f"{path}: [labels] needs its own word for each of {', '.join(RELATIONS)}.")
    return Templates(
        lang=lang,
        origin=str(content.get("origin", "the user's own")),
        reviewed_by=str(content.get("reviewed_by", "")),
        prompts={task: tuple(texts) for task, texts in prompts.items()},
        names={},
        other_name="{name}",
        labels={key: str(word) for key, word in labels.items()},
    )


def _are_templates(texts: object) -> bool:
    if not (isinstance(texts, list) and texts and all(isinstance(text, str) for text in texts)):
        return False
    return not any({"{", "}"} & set(text.replace("{labels}", "")) for text in texts)
