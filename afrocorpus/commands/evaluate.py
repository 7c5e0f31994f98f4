import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from afrocorpus.commands import evaluators
from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command_sharing
from afrocorpus.commands.evaluate_causal import Asking, of_causal_models
from afrocorpus.commands.modelling import purpose_of_model, write_results
from afrocorpus.corpus.store import tally
from afrocorpus.errors import InputError
from afrocorpus.evaluation.data_sets import DataSet, sampled, unseen_part
from afrocorpus.evaluation.line_pairs import files_of_lines, paired_lines
from afrocorpus.evaluation.purposes import DESCRIPTIONS
from afrocorpus.evaluation.tasks import TaskName
from afrocorpus.instructions.library import PromptMode

_MODEL = Help("A folder that train wrote, or a Hugging Face model.")
_OUTPUT = Help("A folder to keep the tables in, for report.", "DIR")
_PROMPTS = Help("Repeat it for several. Left out: the model's own in training, else native.")
_BENCHMARK_TEMPLATES = Help("Your own mmlu and nli prompts, such as wal.toml.", "FILE")


@command_sharing("lang", "split", "column", "encoding", "overwrite", "seed", "workers")
def evaluate(
    job: Job,
    model: Annotated[str, _MODEL],
    data: Inputs,
    *,
    output: Annotated[Path | None, _OUTPUT] = None,
    compare: Annotated[Sequence[str], Help("Score this model too.", "MODEL")] = (),
    task: Annotated[TaskName | None, Help("Left out, each input's columns decide.")] = None,
    prompts: Annotated[Sequence[PromptMode], _PROMPTS] = (),
    templates: Annotated[Path | None, Help("Your own, as for build-instruct.", "DIR")] = None,
    benchmark_templates: Annotated[Sequence[Path], _BENCHMARK_TEMPLATES] = (),
    limit: Annotated[int | None, Help("Score a sample of each language.", "N", least=1)] = None,
    max_tokens: Annotated[int, Help("The most tokens of a translation.", "N", least=1)] = 256,
    beams: Annotated[int, Help("The width of a translator's search.", "N", 1, 64)] = 5,
) -> Summary:
    """Measure a model on test (else dev).

    A translator gets BLEU and chrF, a classifier accuracy and F1, and a masked model
    pseudo-perplexity. A causal model gets bits per character on documents and instructions, and
    zero-shot scores on pairs, sentiment, topic, multiple choice (mmlu) and inference (nli).

    Example: afrocorpus evaluate model zulu afrisenti/hau --compare older-model
    """
    names, summary = list(dict.fromkeys([model, *compare])), job.summary
    purpose, *others = (purpose_of_model("evaluate", name) for name in names)
    for name, other in zip(names[1:], others, strict=True):
        if other != purpose:
            raise InputError(f"{name} is {DESCRIPTIONS[other]}, not {DESCRIPTIONS[purpose]}.")
    if purpose == "encode":
        raise InputError(f"{model} is {DESCRIPTIONS[purpose]}. Give it one with train --from.")
    folder = Path(model).expanduser()
    data_sets = _data_sets(job, data, "translation" if purpose == "translate" else task)
    narrowed = partial(_narrowed, job, model=folder, limit=limit, named=len(data_sets) > 1)
    with job.staging(output, "results") if output else nullcontext() as staging:
        if purpose == "lm":
            asking = Asking(task, prompts, templates, benchmark_templates, max_tokens)
            board = of_causal_models(job, names, data_sets, narrowed, asking)
        elif purpose == "translate":
            search = {"beams": beams, "max_tokens": max_tokens}
            board = evaluators.of_translators(job, names, data_sets, narrowed, search)
        elif purpose == "mlm":
            board = evaluators.of_masked_models(job, names, data_sets, narrowed)
        else:
            board = evaluators.of_classifiers(job, names, data_sets, narrowed)
        summary.tables, summary.changed = board.tables(), board.changed
        summary.notes += board.notes
        if staging:
            paths = [os.fspath(given) for given in data if isinstance(given, str | os.PathLike)]
            write_results(summary, staging.folder, [*names, *paths])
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


def _narrowed(job: Job, data: DataSet, model: Path, limit: int | None, named: bool) -> DataSet:
    """Only the records to score, which are added to the summary."""
    summary, used_before = job.summary, job.summary.used
    data, note = unseen_part(data, model)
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
    return data
