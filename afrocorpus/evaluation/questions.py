"""A task's records as what a model is asked, in the words that `build-instruct` trains it on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import groups, with_columns
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.evaluation.benchmark_prompts import RELATIONS, BenchmarkPrompts
from afrocorpus.evaluation.tasks import Task
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.instructions.building import Builder
from afrocorpus.instructions.library import Library, PromptMode
from afrocorpus.instructions.prompting import drawn
from afrocorpus.instructions.sources import Source
from afrocorpus.languages import main_code

_ASKED = ["instruction", "inputs", "targets"]
_TITLES = {"mmlu": "Multiple choice", "nli": "Inference"}


@dataclass(frozen=True)
class Exam:
    """One task in one prompt mode, with questions by language, or by direction such as eng-zul.

    Questions have `instruction`, `inputs` and `targets`, and `choices` unless the answer is free.
    """

    task: str
    title: str
    data: str
    questions: dict[str, pa.Table]


@dataclass(frozen=True)
class Examiner:
    library: Library
    benchmarks: BenchmarkPrompts
    seed: int

    def exams(self, tasks: list[Task], modes: Sequence[PromptMode]) -> list[Exam]:
        by_title: dict[str, list[Exam]] = {}
        for task in tasks:
            stored = task.data.are_instructions
            for mode in modes[:1] if stored else dict.fromkeys(modes):
                name = _TITLES.get(task.name, task.name.capitalize())
                title = f"{name}, {'stored' if stored else mode} prompts"
                exam = Exam(task.name, title, task.data.name, self._questions(task, mode))
                by_title.setdefault(title, []).append(exam)
        return [exam for alike in by_title.values() for exam in _joined(alike)]

    def _questions(self, task: Task, mode: PromptMode) -> dict[str, pa.Table]:
        records = concatenated(list(task.data))
        if task.name == "translation":
            if not task.data.are_instructions:
                records = self._built(records, task, mode)
            ways = pc.binary_join_element_wise(records["src_lang"], records["tgt_lang"], "-")
            return {way: part.select(_ASKED) for way, part in _parts(records, ways)}
        ask = {"mmlu": self._multiple_choice, "nli": self._inference}.get(task.name, self._labelled)
        return {
            lang: ask(part, task, lang, mode).select([*_ASKED, "choices"])
            for lang, part in _parts(records, records["lang"])
        }

    def _built(self, records: pa.Table, task: Task, mode: PromptMode) -> pa.Table:
        read = Records([records], ReadOptions())
        source = Source(read, task.data.name, task.name, labels=task.labels)
        return Builder(self.library, mode, self.seed)(records, source)

    def _labelled(self, records: pa.Table, task: Task, lang: str, mode: PromptMode) -> pa.Table:
        if task.data.are_instructions:
            return with_columns(records, choices=[sorted(task.labels[lang])] * len(records))
        labels = sorted(task.labels[main_code(lang)])
        one_a_label = with_columns(records.take([0] * len(labels)), _targets=labels)
        words = self._built(one_a_label, task, mode)["targets"].to_pylist()
        return with_columns(self._built(records, task, mode), choices=[words] * len(records))

    def _multiple_choice(
        self, records: pa.Table, task: Task, lang: str, mode: PromptMode
    ) -> pa.Table:
        options = records["_choices"].to_pylist()
        inputs = [
            "\n".join([question.strip(), *map("{}. {}".format, ascii_uppercase, offered)])
            for question, offered in zip(records["question"].to_pylist(), options, strict=True)
        ]
        letters = [list(ascii_uppercase[: len(offered)]) for offered in options]
        return self._with_prompts(with_columns(records, inputs=inputs), letters, task, lang, mode)

    def _inference(self, records: pa.Table, task: Task, lang: str, mode: PromptMode) -> pa.Table:
        labels = self.benchmarks.chosen(task.name, lang, mode).labels
        first, second = (pc.utf8_trim_whitespace(records[n]) for n in ("premise", "hypothesis"))
        inputs = pc.binary_join_element_wise("1. ", first, "\n2. ", second, "")
        words = [[labels[relation] for relation in RELATIONS]] * len(records)
        return self._with_prompts(with_columns(records, inputs=inputs), words, task, lang, mode)

    def _with_prompts(
        self, records: pa.Table, choices: list[list[str]], task: Task, lang: str, mode: PromptMode
    ) -> pa.Table:
        templates = self.benchmarks.chosen(task.name, lang, mode)
        listed = pa.array(map(", ".join, choices), pa.string()).dictionary_encode()
        prompts = [templates.filled(task.name, labels=s) for s in listed.dictionary.to_pylist()]
        answers = records["_answer"].to_pylist()
        return with_columns(
            records,
            instruction=drawn(prompts, np.array(listed.indices), mode, self.seed, records["id"]),
            targets=[offered[answer] for offered, answer in zip(choices, answers, strict=True)],
            choices=choices,
        )


def _joined(exams: list[Exam]) -> list[Exam]:
    """Inputs that share no language are one benchmark, with one average."""
    questions = {lang: part for exam in exams for lang, part in exam.questions.items()}
    is_one = len(questions) == sum(len(exam.questions) for exam in exams)
    return [replace(exams[0], questions=questions)] if is_one else exams


def _parts(records: pa.Table, names: pa.ChunkedArray) -> Iterator[tuple[str, pa.Table]]:
    for name, rows in sorted(groups(names), key=lambda group: group[0]):
        yield name, records if rows is None else records.take(rows)
