"""Which task a data set is for, and which of its records can be asked."""

from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import with_columns
from afrocorpus.corpus.schemas import as_strings, concatenated
from afrocorpus.errors import InputError
from afrocorpus.evaluation.benchmark_prompts import RELATIONS
from afrocorpus.evaluation.data_sets import DataSet
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.instructions.answers import classified, word_lists
from afrocorpus.instructions.inference import refuse_numbers
from afrocorpus.instructions.library import Library
from afrocorpus.instructions.sources import sources_of

TaskName = Literal["bits", "translation", "sentiment", "topic", "mmlu", "nli"]
LETTERS = pa.array(list(ascii_uppercase))
# The first task whose columns the records have is theirs.
_NEEDS = {
    "translation": ("src", "tgt"),
    "mmlu": ("question", "choices", "answer"),
    "nli": ("premise", "hypothesis", "label"),
    "sentiment": ("text", "label"),
    "topic": ("text", "label"),
}
_LABELLING = ("sentiment", "topic")


@dataclass(frozen=True)
class Task:
    """`labels` are those of each language in any split: a test that lacks one still offers it."""

    name: str
    data: DataSet
    labels: dict[str, set[str]] = field(default_factory=dict)


def task_of(data: DataSet, wanted: str | None, library: Library) -> Task:
    try:
        if data.are_instructions:
            return _of_instructions(data, wanted or "bits")
        return _of_records(data, wanted, library)
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from None


def _of_records(data: DataSet, wanted: str | None, library: Library) -> Task:
    columns = {name.strip().lower() for name in data.columns}
    possible = [name for name, needs in _NEEDS.items() if columns.issuperset(needs)]
    possible += ["bits"] if columns & {"text", "src"} else []
    if wanted not in possible and (wanted or not possible):
        needs = _NEEDS | {"bits": ("text",)}
        listed = [
            f"{name} needs {', '.join(needs[name])}" for name in needs if wanted in (None, name)
        ]
        raise InputError(
            f"the columns are {', '.join(data.columns)}, but {'; '.join(listed)}.\n"
            "Name a column as in --column label=NAME."
        )
    name = wanted or possible[0]
    if name in _LABELLING:
        try:
            examples = Records([_one_of_each(data, "label")], ReadOptions())
            [source] = sources_of([examples], wanted, library)
        except InputError as error:
            cause = str(error).removeprefix(f"{examples.public_names[0]}: ")
            raise InputError(f"{cause}\nTo score the text alone, give --task bits.") from None
        return Task(source.task or name, data.then(classified), source.labels)
    stages = {"mmlu": _with_choices, "nli": _with_relations}
    return Task(name, data.then(stages[name]) if name in stages else data)


def _of_instructions(data: DataSet, name: str) -> Task:
    if name == "bits":
        return Task(name, data)
    needs = ("task", "src_lang", "tgt_lang") if name == "translation" else ("task",)
    if name in ("mmlu", "nli") or not set(needs) <= set(data.columns):
        raise InputError(f"these instructions hold no {name} task that build-instruct made.")

    def chosen(batch: Batch) -> Batch:
        return batch.reject(pc.not_equal(batch.records["task"], name).fill_null(True), "other_task")

    data, labels = data.then(chosen), dict[str, set[str]]()
    for records in replace(data, split=None, stages=(chosen,)) if name in _LABELLING else ():
        for row in records.group_by(["lang", "targets"]).aggregate([]).to_pylist():
            labels.setdefault(row["lang"], set()).add(row["targets"])
    return Task(name, data, labels)


def _one_of_each(data: DataSet, column: str) -> pa.Table:
    """A record for each language and value, from every split."""
    examples = []
    for records in replace(data, split=None, stages=()):
        keys = {"lang": records["lang"], "value": as_strings(records[column])}
        rows = pa.table(keys | {"row": np.arange(len(records))}).group_by(list(keys))
        examples.append(records.take(rows.aggregate([("row", "min")])["row_min"]))
    return concatenated(examples)


def _column(records: pa.Table, name: str) -> pa.ChunkedArray:
    return records[next(found for found in records.column_names if found.strip().lower() == name)]


def _codes(records: pa.Table, name: str) -> pa.ChunkedArray:
    codes = pc.utf8_trim_whitespace(as_strings(_column(records, name)))
    refuse_numbers(set(pc.unique(codes).drop_null().to_pylist()) - {""}, f"{name}s")
    return codes


def _with_choices(batch: Batch) -> Batch:
    """Adds `_choices`, and in `_answer` the number of the right one."""
    records = batch.records
    cells = _column(records, "choices")
    choices = word_lists(cells)
    counts = choices.value_lengths().to_numpy()
    usable = (counts > 1) & (counts <= len(LETTERS))
    if not pa.types.is_nested(cells.type):
        # Any other cell is split at its spaces, which would make up choices.
        is_list = pc.match_substring_regex(
            as_strings(cells), r"""(?s)^\s*\[\s*['"].*['"]\s*\]\s*$"""
        )
        usable &= is_list.fill_null(False).to_numpy()
    answers = pc.index_in(pc.utf8_upper(_codes(records, "answer")), LETTERS)
    unanswered = answers.fill_null(len(LETTERS)).to_numpy() >= counts
    batch = batch.with_records(with_columns(records, _choices=choices, _answer=answers))
    return batch.reject(~usable | unanswered, np.where(usable, "no_answer", "no_choices"))


def _with_relations(batch: Batch) -> Batch:
    answers = pc.index_in(pc.utf8_lower(_codes(batch.records, "label")), pa.array(RELATIONS))
    batch = batch.with_records(with_columns(batch.records, _answer=answers))
    return batch.reject(pc.is_null(answers), "no_label")
