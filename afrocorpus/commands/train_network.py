"""`train` for a neural network: prepare or continue the run, train, and export."""

import hashlib
import json
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from afrocorpus.commands.declaration import Job, Summary
from afrocorpus.commands.modelling import write_results
from afrocorpus.commands.train_data import Lesson, note_survey
from afrocorpus.corpus.places import remove_tree, write_whole
from afrocorpus.corpus.staging import Staging
from afrocorpus.errors import InputError
from afrocorpus.evaluation.classifiers import BASELINE_FOLDER, add_scores, load_classifier
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.progress import notice
from afrocorpus.tokenization.framing import CUT
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training import checkpoints, launching
from afrocorpus.training.baseline import DEV_FILE
from afrocorpus.training.card import model_card
from afrocorpus.training.export import export
from afrocorpus.training.history import badness
from afrocorpus.training.plan import Plan, stored_plan
from afrocorpus.training.preparation import prepare
from afrocorpus.training.request import Request
from afrocorpus.training.session import Orders, Seat
from afrocorpus.training.slurm import job_script
from afrocorpus.training.stopping import STOP_FILE

# These may differ when a run continues. Of --set, the plan checks those that may not.
_OF_ONE_LAUNCH = ("checkpoint_minutes", "devices", "slurm", "set")
_SWEEP_FILE = "sweep.json"


class _LeftToSlurm(Exception):
    """The run is prepared, and stays unfinished."""


@dataclass(frozen=True)
class Launch:
    orders: Orders
    devices: int
    seat: Seat | None
    slurm_header: str | None

    def run(self, work: Path, scratch: Path) -> None:
        (work / STOP_FILE).unlink(missing_ok=True)
        launching.launch(work, self.orders, self.devices, self.seat, scratch)


def origin_of(base: str | None, tokenizer: Tokenizer | None) -> str:
    """A digest of what a run starts from, which may be made anew under the same name."""
    digests = [hashlib.sha256(tokenizer.model)] if tokenizer else []
    for path in sorted(Path(base).expanduser().glob("*.safetensors")) if base else ():
        with path.open("rb") as weights:
            digests.append(hashlib.file_digest(weights, "sha256"))
    return " ".join(digest.hexdigest() for digest in digests)


def train_network(
    job: Job,
    lesson: Lesson,
    request: Request,
    trials: list[dict[str, Any]],
    launch: Launch,
    output: Path,
) -> Summary:
    with suppress(_LeftToSlurm), job.staging(output, "model", _OF_ONE_LAUNCH) as staging:
        if trials != [{}]:
            work, plan = _swept(job, lesson, request, trials, launch, staging)
        else:
            work, plan = staging.state, _plan(job, lesson, request, staging, staging.state)
        note_survey(job, plan.survey)
        if plan.cut:
            job.summary.changed[CUT] = plan.cut
        if launch.slurm_header:
            _write_script(job, launch.slurm_header, launch.devices, staging)
            raise _LeftToSlurm
        if work == staging.state:
            launch.run(work, staging.scratch)
        _export(job, plan, work, staging.folder)
    return job.summary


def _swept(
    job: Job,
    lesson: Lesson,
    request: Request,
    trials: list[dict[str, Any]],
    launch: Launch,
    staging: Staging,
) -> tuple[Path, Plan]:
    """The folder and plan of the best trial. Each is a run that resumes, and losers are deleted."""
    record, rows = staging.state / _SWEEP_FILE, []
    if record.exists():
        rows = json.loads(record.read_bytes())

    def best() -> tuple[Path, Plan]:
        number = rows.index(min(rows, key=badness))
        folder = staging.state / f"trial-{number}"
        plan = stored_plan(folder)
        assert plan is not None
        return folder, plan

    if rows:
        trial = trials[rows.index(min(rows, key=badness))]
        if _differs(job, best()[1], replace(request, changes=request.changes | trial), staging):
            staging.forget()
            rows = []
    for number, trial in list(enumerate(trials))[len(rows) :]:
        notice(f"Trial {number + 1} of {len(trials)}: {_spelled(trial)}")
        # All are measured on the same sample of dev.
        sample = best()[1].dev_tokens if rows else None
        own = replace(request, changes=request.changes | trial, dev_tokens=sample)
        work, scratch = staging.state / f"trial-{number}", staging.scratch / str(number)
        _plan(job, lesson, own, staging, work)
        scratch.mkdir(parents=True)
        launch.run(work, scratch)
        reached = checkpoints.read_history(checkpoints.latest(work) or work).best
        rows.append(trial | {key: round(reached[key], 4) for key in reached if "dev_" in key})
        write_whole(record, json.dumps(rows).encode())
        for loser in set(staging.state.glob("trial-*")) - {best()[0]}:
            remove_tree(loser)
    kept = min(rows, key=badness)
    job.summary.tables["Sweep"] = [row | {"kept": "yes" * (row is kept)} for row in rows]
    return best()


def _plan(job: Job, lesson: Lesson, request: Request, staging: Staging, work: Path) -> Plan:
    """That of the unfinished run in `work`, or else a new one."""
    if (plan := stored_plan(work)) and not _differs(job, plan, request, staging):
        return plan
    remove_tree(work)
    work.mkdir(parents=True)
    try:
        data = lesson.data(job, work, staging.scratch)
        request = replace(request, settings=data.settings)
        return prepare(data.train, data.dev, data.survey, request, work)
    except BaseException:
        remove_tree(work)
        raise


def _differs(job: Job, plan: Plan, request: Request, staging: Staging) -> bool:
    """A run that differs from the request is an error, unless it may be overwritten."""
    if plan.changes != request.changes:
        difference = f"with other settings ({_spelled(plan.changes) or 'none'})"
    # A base that is gone is no obstacle: the run has its own copy.
    elif request.origin and plan.origin and request.origin != plan.origin:
        difference = f"whose {'--from' if request.base else '--tokenizer'} has changed since"
    else:
        return False
    if not job.overwrite:
        raise InputError(
            f"{staging.work} holds a run {difference}. Repeat the earlier command to continue it, "
            "or add --overwrite to start again."
        )
    return True


def _spelled(changes: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in changes.items())


def _write_script(job: Job, header: str, devices: int, staging: Staging) -> None:
    arguments = job.command_line(without=("slurm", "devices"))
    path = staging.state / "job.sh"
    (staging.state / STOP_FILE).unlink(missing_ok=True)
    path.write_text(job_script(header, devices, arguments, staging.state), "utf-8", newline="\n")
    submit = shlex.join(["sbatch", str(path)])
    job.summary.output = None
    job.summary.notes.append(f"The run is prepared, and needs no network. Run: {submit}")


def _export(job: Job, plan: Plan, work: Path, folder: Path) -> None:
    outcome, summary = export(plan, work, folder), job.summary
    summary.tables["Loss"] = outcome.losses()
    if plan.task == "classify":
        board, dev = Scoreboard(compares=True), [pq.read_table(work / DEV_FILE)]
        for name, place in (("encoder", folder), ("linear baseline", folder / BASELINE_FOLDER)):
            model = load_classifier(place, job.workers, board.changed)
            add_scores(board, name, model, dev, "dev", job.seed)
        summary.tables |= board.tables()
        summary.notes += [*board.notes, "The figures are of dev."]
    summary.notes.append(f"Trained {outcome.model}.")
    if plan.task == "classify" or "Sweep" in summary.tables:
        write_results(summary, folder)
    card = model_card(folder.name, plan, outcome, job.provenance, summary.tables)
    (folder / "README.md").write_text(card, "utf-8", errors="replace", newline="\n")
