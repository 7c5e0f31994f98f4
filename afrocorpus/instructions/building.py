"""From the records of any task to instructions, in any layout."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import flat, groups, with_columns
from afrocorpus.errors import InputError
from afrocorpus.instructions.answers import ANSWER_COLUMNS
from afrocorpus.instructions.library import Library, PromptMode
from afrocorpus.instructions.prompting import drawn
from afrocorpus.instructions.sources import Source
from afrocorpus.instructions.templates import Templates, label_key
from afrocorpus.instructions.translation import translations
from afrocorpus.languages import language_name, main_code

Layout = Literal["columns", "messages", "completion"]

_USED_UP = ("_inputs", "_targets", "text", "tokens", "tags", "question", *ANSWER_COLUMNS)


@dataclass(frozen=True)
class Builder:
    library: Library
    mode: PromptMode
    seed: int

    def __call__(self, records: pa.Table, source: Source) -> pa.Table:
        if source.task is None:
            return records
        if source.task == "translation":
            return translations(records, self.library, self.mode, self.seed)
        prompts: list[list[str]] = []
        kinds, targets = np.zeros(len(records), np.int64), flat(records["_targets"])
        for lang, rows in groups(records["lang"]):
            chosen = np.zeros(len(records), bool)
            chosen[slice(None) if rows is None else rows] = True
            templates = self.library.chosen(source.task, [lang], self.mode)
            words: dict[str, str] = {}
            if source.task in ("topic", "sentiment"):
                words = _label_words(source.labels[main_code(lang)], templates)
                found = targets.filter(chosen).dictionary_encode()
                keys = [self.library.meaning(label, lang) for label in found.dictionary.to_pylist()]
                translated = pa.array([words[key] for key in keys]).take(found.indices)
                targets = pc.replace_with_mask(targets, pa.array(chosen), translated)
            kinds[chosen] = len(prompts)
            comma = "፣ " if main_code(templates.lang) == "amh" else ", "
            # One of IPTC's topics is "crime, law and justice".
            comma = "; " if any(comma.strip() in word for word in words.values()) else comma
            prompts.append(templates.filled(source.task, labels=comma.join(words.values())))
        # Data sets number each language and each split from 0.
        place = (records["id"], records["lang"], records["split"], source.task)
        return with_columns(
            records.drop_columns([name for name in _USED_UP if name in records.column_names]),
            id=pc.binary_join_element_wise(*place, ".", null_handling="skip"),
            parent_id=records["id"],
            instruction=drawn(prompts, kinds, self.mode, self.seed, records["id"]),
            inputs=records["_inputs"],
            targets=targets,
            task=source.task,
        )


def _label_words(labels: set[str], templates: Templates) -> dict[str, str]:
    """The word for each label, in the order of the templates."""
    words = {key: word for key, word in templates.labels.items() if key in labels}
    missing = sorted(labels - words.keys())
    name, code = language_name(templates.lang), templates.lang
    if missing and main_code(code) != "eng":
        raise InputError(
            f"The {name} templates have no word for these labels: {', '.join(missing[:20])}.\n"
            f"Add a labels row for each to the sheet from `afrocorpus templates {code} -o "
            f"{code}.xlsx` and name it with --templates, or use --prompts english."
        )
    words |= {key: key for key in missing}
    if len(set(map(label_key, words.values()))) < len(words):
        listed = ", ".join(f"{key}: {word}" for key, word in words.items())
        raise InputError(f"The {name} templates give two labels one word ({listed}). Change one.")
    return words


def laid_out(instructions: pa.Table, prompts: pa.ChunkedArray, layout: Layout) -> pa.Table:
    """Add the columns that other trainers read. Ours stay, so that each command still reads it."""
    targets = instructions["targets"]
    if layout == "completion":
        # Trainers join the two with nothing between them.
        ended = pc.binary_join_element_wise(prompts, "", "\n")
        return with_columns(instructions, prompt=ended, completion=targets)
    count = len(instructions)
    turn, row = np.arange(2 * count) % 2, np.arange(count).repeat(2)
    contents = pa.concat_arrays([flat(prompts), flat(targets)]).take(row + count * turn)
    roles = pa.array(["user", "assistant"]).take(turn)
    turns = pa.StructArray.from_arrays([roles, contents], ["role", "content"])
    offsets = np.arange(count + 1, dtype=np.int32) * 2
    return with_columns(instructions, messages=pa.ListArray.from_arrays(offsets, turns))
