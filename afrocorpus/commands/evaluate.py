import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command_sharing
from afrocorpus.commands.modelling import require_torch
from afrocorpus.corpus.manifest import read_manifest
from afrocorpus.corpus.store import tally
from afrocorpus.errors import InputError
from afrocorpus.evaluation.benchmark_prompts import BenchmarkPrompts
from afrocorpus.evaluation.data_sets import DataSet, sampled, unseen_part
from afrocorpus.evaluation.line_pairs import files_of_lines, paired_lines
from afrocorpus.evaluation.questions import Exam, Examiner
from afrocorpus.evaluation.tasks import Task, TaskName, task_of
from afrocorpus.instructions.library import Library, PromptMode

_MODEL = Help("A folder that train wrote, or a Hugging Face causal model.")
_PROMPTS = Help("Repeat it for several. Left out: the model's own in training, else native.")
_BENCHMARK_TEMPLATES = Help("Your own mmlu and nli prompts, such as wal.toml.", "FILE")


@command_sharing("lang", "split", "column", "encoding", "seed", "workers")
def evaluate(
    job: Job,
    model: Annotated[str, _MODEL],
    data: Inputs,
    *,
    compare: Annotated[Sequence[str], Help("Score this model too.", "MODEL")] = (),
    task: Annotated[TaskName | None, Help("Left out, each input's columns decide.")] = None,
    prompts: Annotated[Sequence[PromptMode], _PROMPTS] = (),
    templates: Annotated[Path | None, Help("Your own, as for build-instruct.", "DIR")] = None,
    benchmark_templates: Annotated[Sequence[Path], _BENCHMARK_TEMPLATES] = (),
    limit: Annotated[int | None, Help("Score a sample of each language.", "N", least=1)] = None,
    max_tokens: Annotated[int, Help("The most tokens of a translation.", "N", least=1)] = 256,
) -> Summary:
    """Measure a model on test (else dev): bits per character, or zero-shot task scores.

    Documents and instructions give bits per character and per byte. Pairs give BLEU and chrF.
    Sentiment, topic, multiple choice (mmlu) and inference (nli) give accuracy and F1.

    Example: afrocorpus evaluate model zulu afrisenti/hau --compare older-model
    """
    library, summary = Library.load(templates, job.encoding), job.summary
    examiner = Examiner(library, BenchmarkPrompts.load(tuple(benchmark_templates)), job.seed)
    folder, data_sets = Path(model).expanduser(), _data_sets(job, data, task)
    tasks = [task_of(found, task, library) for found in data_sets]
    tasks = [_narrowed(job, found, folder, limit, named=len(tasks) > 1) for found in tasks]
    texts = [found.data for found in tasks if found.name == "bits"]
    exams = _exams(
        job, [found for found in tasks if found.name != "bits"], examiner, prompts, folder
    )
    if exams and not templates and (own := _built_with(folder).get("templates")):
        summary.notes.append(f"{model} was trained on the templates of {own}: give --templates.")
    require_torch("evaluate")
    if exams:
        _require_harness()
    from afrocorpus.evaluation.hardware import detect_hardware
    from afrocorpus.evaluation.models import load_config, load_model
    from afrocorpus.evaluation.scoreboard import Scoreboard

    names = list(dict.fromkeys([model, *compare]))
    board = Scoreboard(compares=len(names) > 1)
    for name in names:
        load_config(name)  # A mistyped name must not wait for the models before it.
        board.add_overlap(name, [found.data for found in tasks])
    for name in names:
        # Half precision moves a figure by up to a few in a hundred, and differently on each device.
        trained = load_model(name, detect_hardware(job.workers, "float32"))
        if texts:
            board.add_bits(name, trained, texts)
        for exam in exams:
            board.add_exam(name, trained, exam, max_tokens)
        del trained
    summary.tables, summary.changed = board.tables(), board.changed
    summary.notes += board.notes
    return summary


def _data_sets(job: Job, inputs: Sequence[Any], task: str | None) -> list[DataSet]:
    found, line_files = [], {}
    for number, given in enumerate(inputs, 1):
        name = os.fspath(given) if isinstance(given, str | os.PathLike) else f"table {number}"
        records = job.read(given)
        if task == "translation" and (lines := files_of_lines(records)):
            line_files[name] = lines
            if others := [file.relative for file in records.files if file not in lines]:
                job.summary.notes.append(f"Left out, as not lines of text: {', '.join(others)}.")
        else:
            found.append(DataSet.of(name, records))
    if line_files:
        files = list(chain(*line_files.values()))
        found.append(paired_lines(", ".join(line_files), files, records.options, job.split))
    return found


def _narrowed(job: Job, task: Task, model: Path, limit: int | None, named: bool) -> Task:
    """The task with only the records to score, which are added to the summary."""
    summary, used_before = job.summary, job.summary.used
    data, note = unseen_part(task.data, model)
    data = sampled(data, limit, job.seed) if limit else data
    reasons: dict[Any, int] = {}
    data.path_languages.clear()  # of other splits
    for batch in data.batches():
        summary.read += batch.read
        for rejected in batch.rejected:
            summary.rejected.update(counts := tally(rejected["reason"]))  # type: ignore[arg-type]
            reasons |= counts
    if summary.used == used_before:
        which = f"{data.split} " if data.split else ""
        why = f": they are rejected as {', '.join(reasons)}" if reasons else ""
        raise InputError(f"{data.name} holds no usable {which}records{why}.")
    if taken := ", ".join(sorted(data.path_languages)):
        note += f" Languages taken from paths (--lang overrides): {taken}."
    summary.notes.append(f"{data.name}: {note}" if named else note)
    return replace(task, data=data)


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
