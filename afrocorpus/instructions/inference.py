"""What an input is: its task from its columns and values, and its language from its name."""

import re
from collections.abc import Iterable
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import Kind, kind_of
from afrocorpus.errors import InputError
from afrocorpus.instructions.answers import answer_column, word_lists
from afrocorpus.instructions.templates import SENTIMENTS
from afrocorpus.languages import find, main_code, registry

_SPAN_TAG = re.compile(r"O|[BIESLU]-.+")
_WORD_CLASSES = {"NOUN", "VERB", "PROPN", "ADJ", "ADP", "PRON", "PUNCT", "NN", "NNP", "VB"}
_NEEDS = {
    "translation": "src and tgt",
    "ner": "tokens and tags",
    "pos": "tokens and tags",
    "qa": "question and answers",
    "topic": "text and label",
    "sentiment": "text and label",
}


def possible_tasks(columns: list[str], wanted: str | None) -> list[str]:
    """The tasks for which there are columns, narrowed to the `wanted` one."""
    has = {
        "src and tgt": kind_of(columns) is Kind.PAIR,
        "tokens and tags": {"text", "tags"} <= set(columns),
        "question and answers": "question" in columns and answer_column(columns),
        "text and label": {"text", "label"} <= set(columns),
    }
    tasks = [task for task, needs in _NEEDS.items() if has[needs] and wanted in (None, task)]
    if not tasks:
        needs = _NEEDS[wanted] if wanted else "; or ".join(has)
        raise InputError(
            f"{wanted or 'build-instruct'} needs the columns {needs}. "
            f"These records have {', '.join(columns)}.\n"
            "Name a column as in --column label=NAME, or make pairs with align."
        )
    return tasks


def tags_of(tables: Iterable[pa.Table]) -> set[str]:
    found = (pc.unique(word_lists(table["tags"]).flatten()) for table in tables)
    return {tag.strip() for tags in found for tag in tags.to_pylist() if tag}


def tagging_task(tags: set[str]) -> str | None:
    if tags and all(map(_SPAN_TAG.fullmatch, tags)):
        return "ner"
    return "pos" if {tag.upper() for tag in tags} & _WORD_CLASSES else None


def labelling_task(labels: set[str], columns: list[str], known: Iterable[str]) -> str | None:
    """`labels` are keys, and `known` are those that have bundled translations."""
    names = {name.strip().lower() for name in columns}
    if "sentiment" in names or (labels and labels <= set(SENTIMENTS)):
        return "sentiment"
    topics = labels & set(known) - set(SENTIMENTS)
    return "topic" if names & {"topic", "category"} or 2 * len(topics) > len(labels) else None


def refuse_numbers(values: set[str], what: str) -> None:
    if values and all(re.fullmatch(r"-?[\d.]+", value) for value in values):
        raise InputError(
            f"the {what} are numbers ({', '.join(sorted(values)[:5])}), and data sets differ in "
            "what each means. Replace them with their names."
        )


def named_language(path: PurePath) -> str | None:
    """The one language that a file's name states, or else its folder's: `hau/train.tsv`."""
    for name in (path.name, path.parent.name):
        words = re.findall(r"[a-z]{3}_[A-Z][a-z]{3}\b|[^\W\d_]{3,}", name)
        # Nearly any three letters are a code, so only the catalogue's languages count.
        codes = {code for code in map(_listed, words) if code}
        if codes:
            return codes.pop() if len(codes) == 1 else None
    return None


def _listed(word: str) -> str | None:
    if code := registry.catalogue_names().get(word.lower()):
        return code
    code = find(word) if len(word.partition("_")[0]) == 3 else None
    return code if code and main_code(code) in registry.catalogue() else None
