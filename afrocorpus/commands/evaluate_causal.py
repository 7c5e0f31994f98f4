"""What `evaluate` does with causal models: bits on text, and zero-shot exams on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from afrocorpus.commands.declaration import Job
from afrocorpus.commands.evaluators import Narrow, exact_hardware, new_board
from afrocorpus.corpus.manifest import read_manifest
from afrocorpus.errors import InputError
from afrocorpus.evaluation.benchmark_prompts import BenchmarkPrompts
from afrocorpus.evaluation.data_sets import DataSet
from afrocorpus.evaluation.questions import Exam, Examiner
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.evaluation.tasks import Task, task_of
from afrocorpus.instructions.library import Library, PromptMode


@dataclass(frozen=True)
class Asking:
    """The options that only a causal model has."""

    task: str | None
    prompts: Sequence[PromptMode]
    templates: Path | None
    benchmark_templates: Sequence[Path]
    max_tokens: int


def of_causal_models(
    job: Job, names: list[str], data_sets: list[DataSet], narrowed: Narrow, asking: Asking
) -> Scoreboard:
    from afrocorpus.evaluation.models import load_model

    library, folder = Library.load(asking.templates, job.encoding), Path(names[0]).expanduser()
    examiner = Examiner(library, BenchmarkPrompts.load(tuple(asking.benchmark_templates)), job.seed)
    tasks = [task_of(found, asking.task, library) for found in data_sets]
    tasks = [replace(found, data=narrowed(found.data)) for found in tasks]
    texts = [found.data for found in tasks if found.name == "bits"]
    asked = [found for found in tasks if found.name != "bits"]
    if exams := _exams(job, asked, examiner, asking.prompts, folder):
        _require_harness()
        if not asking.templates and (own := _built_with(folder).get("templates")):
            note = f"{names[0]} was trained on the templates of {own}: give --templates."
            job.summary.notes.append(note)
    board = new_board(names, [found.data for found in tasks])
    for name in names:
        trained = load_model(name, exact_hardware(job))
        if texts:
            board.add_bits(name, trained, texts)
        for exam in exams:
            board.add_exam(name, trained, exam, asking.max_tokens)
        del trained
    return board


def _exams(
    job: Job, tasks: list[Task], examiner: Examiner, modes: Sequence[PromptMode], model: Path
) -> list[Exam]:
    """The questions that every model is given. The summary says who wrote their prompts."""
    if not tasks:
        return []
    stored = [task.data.name for task in tasks if task.data.are_instructions]
    if stored and modes:
        raise InputError(f"{stored[0]} has its prompts already. Leave out --prompts.")
    exams = examiner.exams(tasks, modes or [_built_with(model).get("prompts", "native")])
    credits = {remark for remark in job.provenance.remarks if stored and " prompts " in remark}
    job.summary.notes += sorted({*credits, *examiner.library.used, *examiner.benchmarks.used})
    return exams


def _built_with(model: Path) -> dict[str, Any]:
    """The options with which the model's instructions were first made."""
    steps = (read_manifest(model) or {}).get("steps", [])
    return next((step["options"] for step in steps if step["command"] == "build-instruct"), {})


def _require_harness() -> None:
    try:
        import_module("afrocorpus.evaluation.harness")
    except ModuleNotFoundError as error:
        raise InputError(
            f'Zero-shot tasks need {error.name}. Run: pip install "lm-eval>=0.4.13" accelerate\n'
            "To score running text without it, give --task bits."
        ) from None
