import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command_sharing
from afrocorpus.commands.modelling import require_torch
from afrocorpus.corpus.manifest import read_manifest
from afrocorpus.corpus.store import tally
from afrocorpus.errors import InputError
from afrocorpus.evaluation.benchmark_prompts import BenchmarkPrompts
from afrocorpus.evaluation.data_sets import DataSet, sampled, unseen_part
from afrocorpus.evaluation.line_pairs import files_of_lines, paired_lines
from afrocorpus.evaluation.questions import Examiner, Questions
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.evaluation.tasks import Task, TaskName, task_of
from afrocorpus.instructions.library import Library, PromptMode

if TYPE_CHECKING:
    from afrocorpus.evaluation.models import TrainedModel

_MODEL = Help("A folder that train wrote, or a Hugging Face causal model.")
_PROMPTS = Help("Repeat it for several. Left out: the model's own in training, else native.")
_BENCHMARK_TEMPLATES = Help("Your own mmlu and nli prompts, such as wal.toml.", "FILE")
_TITLES = {"mmlu": "Multiple choice", "nli": "Inference"}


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
    papers = list(_papers(tasks, examiner, prompts, folder))
    if papers and not templates and (own := _built_with(folder).get("templates")):
        summary.notes.append(f"{model} was trained on the templates of {own}: give --templates.")
    require_torch("evaluate")
    if papers:
        _require_harness()
    from afrocorpus.evaluation.hardware import detect_hardware
    from afrocorpus.evaluation.models import load_config, load_model

    names, board = list(dict.fromkeys([model, *compare])), Scoreboard()
    # A mistyped name must not wait for the models before it.
    for name in names:
        load_config(name)
    warnings = [line for name in names for line in _overlap(name, tasks, board)]
    for name in names:
        trained = load_model(name, detect_hardware(job.workers))
        _add_bits(board, name, trained, [found.data for found in tasks if found.name == "bits"])
        for paper in papers:
            _add_scores(board, name, trained, paper, max_tokens, summary)
        del trained
    summary.tables = board.tables()
    stored = [r for p in papers for r in job.provenance.remarks if p.task.data.are_instructions]
    credits = {*library.used, *examiner.benchmarks.used, *(r for r in stored if " prompts " in r)}
    summary.notes += sorted(credits)
    if any(paper.task.name == "translation" for paper in papers):
        from afrocorpus.evaluation.zero_shot_scores import translation_signatures

        summary.notes.append(translation_signatures())
    summary.notes += warnings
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


@dataclass(frozen=True)
class _Paper:
    """The questions of one task in one prompt mode. Every model is given the same."""

    title: str
    task: Task
    parts: list[Questions]


def _papers(
    tasks: list[Task], examiner: Examiner, modes: Sequence[PromptMode], model: Path
) -> Iterator[_Paper]:
    for task in tasks:
        if task.name == "bits":
            continue
        title = _TITLES.get(task.name, task.name.capitalize())
        if task.data.are_instructions:
            if modes:
                raise InputError(f"{task.data.name} has its prompts already. Leave out --prompts.")
            yield _Paper(f"{title}, stored prompts", task, examiner.questions(task, "native"))
            continue
        for mode in dict.fromkeys(modes or [_built_with(model).get("prompts", "native")]):
            yield _Paper(f"{title}, {mode} prompts", task, examiner.questions(task, mode))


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


def _overlap(model: str, tasks: list[Task], board: Scoreboard) -> Iterator[str]:
    """Add a row for each data set that overlaps the model's training text, and warn of it."""
    from afrocorpus.evaluation.seen import Seen

    if not (seen := Seen.load(Path(model).expanduser())):
        yield f"{model} has no sketch of its training text, so overlap was not checked."
        return
    for data in (task.data for task in tasks):
        if (found := seen.overlap_of(data)).overlapping:
            row = {"input": data.name, **found._asdict(), "percent": found.percent}
            board.add("Overlap with training text", [row], model)
            yield (
                f"Warning: {'an estimated ' * seen.is_sample}{found.overlapping:,} of the "
                f"{found.records:,} records scored from {data.name} overlap the training text of "
                f"{model}, so the figures flatter it. Train on what `dedupe --against` leaves."
            )


def _add_bits(board: Scoreboard, name: str, model: "TrainedModel", data: list[DataSet]) -> None:
    from afrocorpus.evaluation.scoring import bits_by, total_bits

    if data:
        totals = total_bits(model, chain(*data))
        board.add("Bits (lower is better)", bits_by("lang", totals), name)
        if len(by_source := bits_by("source", totals)) > 1:
            board.add("Bits by source", by_source, name)


def _add_scores(
    board: Scoreboard,
    name: str,
    model: "TrainedModel",
    paper: _Paper,
    max_tokens: int,
    summary: Summary,
) -> None:
    from afrocorpus.evaluation.harness import answered
    from afrocorpus.evaluation.zero_shot_scores import averages, choice_scores, translation_scores

    translates = paper.task.name == "translation"
    column, scores = ("direction", translation_scores) if translates else ("lang", choice_scores)
    rows = []
    for part in paper.parts:
        answers, right = answered(model, part.records, max_tokens), part.records["targets"]
        rows.append(
            {column: part.lang, "records": len(right)} | scores(answers.texts, right.to_pylist())
        )
        if answers.cut:
            summary.changed[f"prompts cut to fit {name}"] += answers.cut
    board.add(paper.title, rows + averages(rows, column), name, paper.task.data.name)
