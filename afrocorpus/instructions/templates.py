"""One language's prompts, and the checks that any file of them must pass."""

import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

from afrocorpus.errors import suggestion
from afrocorpus.languages import find, language_name, main_code

Task = Literal["translation", "ner", "pos", "qa", "topic", "sentiment"]
TASKS: tuple[str, ...] = get_args(Task)
SENTIMENTS = ("positive", "negative", "neutral")

FORMAT_VERSION = 1
# After a label, this says that the English word is also the language's own.
SAME = " (same)"
_KEYS = ("format_version", "origin", "reviewed_by", *TASKS, "names", "other_name", "labels")
# The placeholder that a task's templates need, and the one that they may have.
_PLACEHOLDERS = {
    "translation": ("{target}", "{source}"),
    "topic": ("", "{labels}"),
    "sentiment": ("", "{labels}"),
}


@dataclass(frozen=True)
class Templates:
    """`names` and `labels` are this language's words for the languages and the data's labels."""

    lang: str
    origin: str
    reviewed_by: str
    prompts: dict[str, tuple[str, ...]]
    names: dict[str, str]
    other_name: str
    labels: dict[str, str]

    def name_of(self, code: str) -> str:
        listed = self.names.get(name_code(code))
        return listed or self.other_name.format(name=language_name(code))

    def filled(self, task: str, **values: str) -> list[str]:
        return [template.format(**values) for template in self.prompts[task]]

    @property
    def credit(self) -> str:
        state = f"were reviewed by {self.reviewed_by}" if self.reviewed_by else f"are {self.origin}"
        return f"The {language_name(self.lang)} prompts {state}."


def name_code(code: str) -> str:
    """`swh` and `swa` have one name, but each script of a language has its own."""
    return main_code(code) + "".join(code.partition("_")[1:])


def label_key(label: str) -> str:
    return " ".join(label.split()).casefold()


def parsed(content: dict[str, Any], language: str, english: Templates | None) -> Templates:
    """Raises ValueError with the cause. Nothing may be left as it is in `english`."""
    version = content.get("format_version", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise ValueError(f"format_version {version!r} needs a newer afrocorpus.")
    for key in content:
        if key not in _KEYS:
            raise ValueError(f"{key} is not a key of a template file. {suggestion(key, _KEYS)}")
    prompts = {task: _prompts(task, content[task]) for task in TASKS if content.get(task)}
    if not prompts:
        raise ValueError(
            'it has no templates: it needs a list such as translation = ["... {target}:"], or in '
            "a sheet the text column filled in."
        )
    names = _table(content, "names", 'eng = "Kiingereza"')
    given = _table(content, "labels", 'sports = "michezo"')
    labels = {label_key(key): word for key, word in given.items()}
    templates = Templates(
        lang=_code(language),
        origin=str(content.get("origin", "supplied by the corpus's maker")),
        reviewed_by=str(content.get("reviewed_by") or "").strip(),
        prompts=prompts,
        names={name_code(_code(code)): name for code, name in names.items()},
        other_name=_checked(content.get("other_name", "{name}"), "{name}"),
        labels={key: word.removesuffix(SAME) for key, word in labels.items()},
    )
    if english and main_code(templates.lang) != "eng":
        _check_translated(prompts, labels, english)
    return templates


def _prompts(task: str, given: object) -> tuple[str, ...]:
    listed = given if isinstance(given, list) else [given]
    return tuple(_checked(text, *_PLACEHOLDERS.get(task, ())) for text in listed)


def _table(content: dict[str, Any], key: str, example: str) -> dict[str, str]:
    if not isinstance(table := content.get(key, {}), dict):
        raise ValueError(f"[{key}] must be a table of lines such as {example}.")
    return {name: _checked(text) for name, text in table.items()}


def _check_translated(
    prompts: dict[str, tuple[str, ...]], labels: dict[str, str], english: Templates
) -> None:
    for task, texts in prompts.items():
        for text in set(texts) & set(english.prompts[task]):
            raise ValueError(f"{text!r} is still in English. Translate it, or remove it.")
    missing = [
        key
        for key in english.labels
        if ("sentiment" if key in SENTIMENTS else "topic") in prompts
        and label_key(labels.get(key, key)) == key
    ]
    if missing:
        raise ValueError(
            f"these labels are not translated: {', '.join(missing)}. Where the word is the same "
            f"as in English, write it as {missing[0]}{SAME}."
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
        allowed = " and ".join(filter(None, (required, optional)))
        advice = f"It may have only {allowed}" if allowed else "Remove it"
        raise ValueError(f"{text!r} has {stray[0]}, which nothing would fill. {advice}.")
    if required not in text:
        raise ValueError(f"{text!r} lacks {required}.")
    return text.strip()
