import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

from afrocorpus import progress
from afrocorpus.commands.declaration import Help, Job, Summary, command_sharing
from afrocorpus.commands.parameters import settings
from afrocorpus.corpus.records import text_columns
from afrocorpus.errors import AfrocorpusError
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.recipe import demo_site
from afrocorpus.recipe.journal import Journal, check_inputs, fingerprint, is_unclaimed, written
from afrocorpus.recipe.plan import Step, opened, planned

_SAMPLE_CHARACTERS = 200


@command_sharing("overwrite", "workers", "ray")
def run(
    job: Job,
    recipe: Annotated[str, Help("A bundled recipe's name, or a TOML file.")],
    output: Annotated[
        Path | None, Help("The steps' folder; else named as the recipe.", "DIR")
    ] = None,
    *,
    set: Annotated[Sequence[str], Help("Change a setting, or a STEP.OPTION.", "KEY=VALUE")] = (),
) -> Summary:
    """Run a recipe: several commands in a row, skipping those whose inputs and options stand.

    Example: afrocorpus run demo --set model.steps=300
    """
    found = opened(recipe)
    is_folder = found.path.name == "recipe.toml"
    folder = output or Path(found.path.resolve().parent.name if is_folder else found.path.stem)
    given, stand_ins = {}, {}
    with ExitStack() as serving:
        if "${demo_site}" in found.text:
            given["demo_site"] = serving.enter_context(demo_site.served())
            # The port differs from run to run, and the site does not.
            stand_ins[given["demo_site"]] = demo_site.digest()
        steps = planned(found, folder, settings(set, "--set"), given)
        for step in steps:
            with _named_in_errors(step):
                check_inputs(step, steps)
        journal, rows = Journal.of(folder), []
        for number, step in enumerate(steps, 1):
            progress.notice(f"[{number}/{len(steps)}] {step.name}: {step.command.name}")
            with _named_in_errors(step):
                rows.append(_done(step, journal, fingerprint(step, stand_ins), job))
    job.summary.tables["Steps"] = rows
    job.summary.output = str(folder)
    return job.summary


@contextmanager
def _named_in_errors(step: Step) -> Iterator[None]:
    try:
        yield
    except AfrocorpusError as error:
        raise type(error)(f"step {step.name}: {error}") from None


def _done(step: Step, journal: Journal, signature: str, job: Job) -> dict[str, Any]:
    """Run a step unless it is done, add what it shows to the summary, and give its row."""
    started = time.monotonic()
    result, skipped = journal.finished(step, signature), True
    if result is None:
        ours = job.overwrite or journal.may_replace(step)
        shared = {"workers": job.workers, "overwrite": ours, "ray": job.ray}
        known = {parameter.key for parameter in step.command.parameters}
        options = {key: value for key, value in shared.items() if key in known} | step.options
        if ours or is_unclaimed(step):
            # Claimed first, so that a kill just after the step leaves an output known to be ours.
            journal.record(step)
        result, skipped = step.command(**options).as_dict(), False
        journal.record(step, fingerprint=signature, summary=result)
    tables, notes = job.summary.tables, job.summary.notes
    if step.show and step.output:
        tables[f"{step.name}: samples"] = _samples(step.output, step.show)
    tables |= {f"{step.name}: {title}": rows for title, rows in result["tables"].items()}
    if result["answers"]:
        tables[f"{step.name}: answers"] = [{"text": answer} for answer in result["answers"]]
    notes += [f"{step.name}: {note}" for note in result["notes"]]
    return {
        "step": step.name,
        "command": step.command.name,
        "status": "skipped" if skipped else "ran",
        "read": result["read"],
        "rejected": sum(result["rejected"].values()),
        "written": result["written"],
        "seconds": round(time.monotonic() - started, 1),
    }


def _samples(output: Path, count: int) -> list[dict[str, Any]]:
    records = next(Records(written(output), ReadOptions()).batches()).records
    shown = records.select(text_columns(records.column_names))
    rows = shown.take(list(range(0, len(shown), max(len(shown) // count, 1)))[:count]).to_pylist()
    return [{name: (text or "")[:_SAMPLE_CHARACTERS] for name, text in row.items()} for row in rows]
