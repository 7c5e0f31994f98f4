"""Each task's question and answer, from the columns that data sets have for them.

A function here adds `_inputs` and `_targets` to its records, or rejects them with the reason.
"""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat, with_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.formats.text import is_blank

# AfriQA's passages call the answer in the question's language `answer_lang`.
ANSWER_COLUMNS = ("answers", "answer", "answer_lang", "answer_text")
_PASSAGE_COLUMNS = ("context", "passage", "paragraph", "story")
_CHOICE_COLUMNS = ("choices", "options")
_ONE_CHOICE = re.compile(r"(?i)(?:(?:option|choice)[ _]?)?([a-f])")
_WHITE = r"[\s\pZ\x{85}\x0b\x1c-\x1f]+"


def answer_column(names: list[str]) -> str | None:
    return _column(names, ANSWER_COLUMNS)


def _column(names: list[str], wanted: tuple[str, ...]) -> str | None:
    by_key = {name.strip().lower(): name for name in names}
    return next((by_key[key] for key in wanted if key in by_key), None)


def word_lists(column: pa.ChunkedArray) -> pa.Array:
    """Lists of strings, from lists or from cells that spell a list or hold words and spaces."""
    column = flat(column)
    if not pa.types.is_nested(column.type):
        cells = as_strings(column).to_pylist()
        lists = [cell and (_spelled_list(cell) or cell.split()) for cell in cells]
        column = pa.array([found or None for found in lists], pa.list_(pa.string()))
    return column.cast(pa.list_(pa.string())).fill_null([])


def tagged(batch: Batch) -> Batch:
    """Words and tags, each joined by spaces, so that the nth tag is that of the nth word."""
    records = batch.records
    tokens = word_lists(records["tokens" if "tokens" in records.column_names else "text"])
    tags = word_lists(records["tags"])
    (inputs, _), (targets, whole) = _joined(tokens), _joined(tags)
    counts = [lists.value_lengths().to_numpy() for lists in (tokens, tags)]
    words = pc.count_substring(inputs, " ").to_numpy() + 1
    # Tokens that a sheet held as a spelled list are no text until they are joined.
    text = records["text"] if _are_lists(records) else inputs
    batch = batch.with_records(with_columns(records, text=text, _inputs=inputs, _targets=targets))
    return batch.reject((counts[0] != counts[1]) | (words != counts[1]) | ~whole, "missing_tag")


def _are_lists(records: pa.Table) -> bool:
    return "tokens" not in records.column_names or pa.types.is_nested(records["tokens"].type)


def _joined(lists: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each list as one text, with `_` for a space inside an item, and whether none is empty."""
    items = pc.utf8_trim_whitespace(lists.flatten().fill_null(""))
    items = pc.replace_substring_regex(items, _WHITE, "_")
    empty = pc.equal(items, "")
    whole = np.ones(len(lists), bool)
    whole[pc.list_parent_indices(lists).filter(empty).to_numpy()] = False
    offsets = pc.subtract(lists.offsets, lists.offsets[0])
    items = pc.if_else(empty, "_", items)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), " "), whole


def answered(batch: Batch) -> Batch:
    """The question, between its passage and its choices if it has any, and the first answer."""
    records = batch.records
    inputs = records["question"]
    if passages := _column(records.column_names, _PASSAGE_COLUMNS):
        context = pc.utf8_trim_whitespace(_as_text(records[passages]))
        both = pc.binary_join_element_wise(context, inputs, "\n")
        inputs = pc.if_else(is_blank(context), inputs, both)
        # Leaks are looked for under this name.
        if passages != "context" or pa.types.is_nested(records[passages].type):
            records = with_columns(records.drop_columns(passages), context=context)
    answers = list(map(_first_answer, records[answer_column(records.column_names)].to_pylist()))
    reasons = [None if answer else "no_answer" for answer in answers]
    if choices := _choices(records):
        listed = ["".join(f"\n{name}. {text}" for name, text in some.items()) for some in choices]
        inputs = pc.binary_join_element_wise(inputs, pa.array(listed), "")
        for row, (answer, some) in enumerate(zip(answers, choices, strict=True)):
            # A number may count from 0 or from 1.
            if answer and some and answer.upper() not in some and answer not in some.values():
                reasons[row] = "unknown_choice"
    targets, causes = pa.array(answers, pa.string()), pa.array(reasons, pa.string())
    batch = batch.with_records(with_columns(records, _inputs=inputs, _targets=targets))
    return batch.reject(causes.is_valid(), causes)


def _as_text(passages: pa.ChunkedArray) -> pa.ChunkedArray:
    is_list = pa.types.is_list(passages.type) and pa.types.is_string(passages.type.value_type)
    return pc.binary_join(passages, "\n") if is_list else as_strings(passages)


def _choices(records: pa.Table) -> list[dict[str, str]]:
    """Each question's choices by their letters: from a list, or from columns such as A and B."""
    if name := _column(records.column_names, _CHOICE_COLUMNS):
        return [_lettered(cell) for cell in records[name].to_pylist()]
    matches = filter(None, map(_ONE_CHOICE.fullmatch, records.column_names))
    columns = {found[1].upper(): as_strings(records[found[0]]) for found in matches}
    rows = pa.table(columns).to_pylist() if {"A", "B"} <= columns.keys() else []
    return [{letter: text for letter, text in sorted(row.items()) if text} for row in rows]


def _lettered(cell: object) -> dict[str, str]:
    if isinstance(cell, dict):
        if isinstance(cell.get("text"), list) and cell.get("label"):  # as in ARC
            cell = dict(zip(cell["label"], cell["text"], strict=False))
        return {str(name).upper(): str(text) for name, text in cell.items() if text is not None}
    if isinstance(cell, str):
        cell = _spelled_list(cell) or re.split(r"\s*[|;\n]\s*", cell.strip())
    texts = cell if isinstance(cell, list) and len(cell) > 1 else []
    return dict(zip(ascii_uppercase, map(str, texts), strict=False))


def _first_answer(answer: object) -> str:
    if isinstance(answer, dict):  # as in SQuAD
        return _first_answer(answer.get("text"))
    if isinstance(answer, list):
        return next(filter(None, map(_first_answer, answer)), "")
    text = "" if answer is None else str(answer).strip()
    listed = _spelled_list(text)
    return text if listed is None else next(filter(None, map(str.strip, listed)), "")


def _spelled_list(cell: str) -> list[str] | None:
    """The items of a cell such as ['a', 'b'], even where an apostrophe was left unescaped."""
    cell = cell.strip()
    if not re.fullmatch(r"""(?s)\[\s*(?:['"].*['"]\s*)?\]""", cell):
        return None
    # Python would read 'a''b' as ab, and many languages write '' for a letter.
    if "\\" in cell or '"' in cell:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [str(item) for item in ast.literal_eval(cell)]
    return re.split(r"""['"],\s*['"]""", cell[1:-1].strip()[1:-1]) if cell[1:-1].strip() else []


def classified(batch: Batch) -> Batch:
    records = batch.records
    labels = as_strings(records["label"])
    batch = batch.with_records(with_columns(records, _inputs=records["text"], _targets=labels))
    return batch.reject(is_blank(labels), "no_label")


ANSWERS: dict[str, Callable[[Batch], Batch]] = {
    "ner": tagged,
    "pos": tagged,
    "qa": answered,
    "topic": classified,
    "sentiment": classified,
}
