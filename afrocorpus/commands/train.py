import hashlib
import os
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import pyarrow.compute as pc

from afrocorpus.commands.declaration import Help, Input, Job, Summary, command_sharing
from afrocorpus.commands.modelling import Tables, counted, require_torch
from afrocorpus.commands.parameters import settings
from afrocorpus.corpus.records import Kind
from afrocorpus.corpus.staging import Staging
from afrocorpus.errors import InputError
from afrocorpus.evaluation.held_out import is_marked, write_marks
from afrocorpus.formats.reading import Records
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.plan import Plan, stored_plan
from afrocorpus.training.presets import named_preset
from afrocorpus.training.schedule import bound_of, require_positive
from afrocorpus.training.settings import parse_settings
from afrocorpus.training.slurm import directives, job_script
from afrocorpus.training.stopping import STOP_FILE

if TYPE_CHECKING:
    from afrocorpus.training.preparation import Request

# These may differ when a run continues. Of --set, the plan checks those that may not.
_OF_ONE_LAUNCH = ("checkpoint_minutes", "devices", "slurm", "set")


class _LeftToSlurm(Exception):
    """The run is prepared, and stays unfinished."""


@command_sharing("lang", "column", "encoding", "overwrite", "seed", "workers")
def train(
    job: Job,
    data: Input,
    output: Annotated[Path, Help("A folder for the model.", "RUN")],
    *,
    task: Annotated[Literal["lm"] | None, Help("What to learn; else as the data suggests.")] = None,
    preset: Annotated[
        str | None, Help("The size: tiny, small, medium, base or inkuba-0.4b.", "NAME")
    ] = None,
    from_: Annotated[str | None, Help("A run or Hugging Face model to continue.", "MODEL")] = None,
    tokenizer: Annotated[Path | None, Help("A tokenizer; else one is trained.", "DIR")] = None,
    steps: Annotated[int | None, Help("Stop after this many steps.", "N")] = None,
    epochs: Annotated[float | None, Help("Stop after this many passes over train.", "N")] = None,
    minutes: Annotated[float | None, Help("Stop after this much training time.", "M")] = None,
    lr: Annotated[float | None, Help("The peak learning rate; else the preset's.", "X")] = None,
    devices: Annotated[int, Help("GPUs (else CPU processes) on each machine.", "N", least=1)] = 1,
    slurm: Annotated[bool, Help("Only prepare, and write a Slurm job script.")] = False,
    set: Annotated[Sequence[str], Help("A setting, as in context=1024.", "KEY=VALUE")] = (),
    checkpoint_minutes: Annotated[float, Help("How often to save progress.", "M", least=0)] = 2,
) -> Summary:
    """Train a causal language model on documents or instructions.

    With no bound it trains for 10 epochs or an hour, whichever ends first. If it is stopped, the
    same command continues it.

    Example: afrocorpus train zulu -o model --minutes 30
    """
    if from_ and (preset or tokenizer):
        raise InputError("--from brings its own size and tokenizer: drop --preset and --tokenizer.")
    if slurm and (not isinstance(data, str | os.PathLike) or data == "-"):
        raise InputError("A Slurm job reads its data again, so give it a file or a folder.")
    bound, size = bound_of(steps, epochs, minutes), named_preset(preset) if preset else None
    require_positive("lr", lr)
    chosen = parse_settings(settings(set, "--set"), pretrained=bool(from_))
    changes = chosen.preset | ({"lr": lr} if lr else {})
    header = directives(output.name, devices, chosen.slurm)
    given_tokenizer = Tokenizer.load(tokenizer) if tokenizer else None
    records = job.read(data)
    require_torch("train")
    if records.kind is Kind.PAIR:
        raise InputError(
            "train takes documents or instructions, and these are pairs.\n"
            "Turn them into instructions with build-instruct."
        )
    from afrocorpus.training.launching import gpus_for, launch
    from afrocorpus.training.preparation import Request
    from afrocorpus.training.session import Orders
    from afrocorpus.training.torchrun import follow, torchrun_seat

    orders = Orders(bound, chosen.tuning, job.seed, job.workers, checkpoint_minutes * 60)
    seat = torchrun_seat()
    if seat and seat.rank:
        follow(orders, seat)
        return Summary(silent=True)
    gpus = devices if slurm and "gpus-per-node" in header else gpus_for(devices, seat)
    origin = _origin(from_, given_tokenizer)
    request = Request(
        bound, size, from_, given_tokenizer, changes, job.seed, gpus, job.workers, origin
    )
    with suppress(_LeftToSlurm), job.staging(output, "model", _OF_ONE_LAUNCH) as staging:
        plan = _plan(job, records, request, staging)
        (staging.state / STOP_FILE).unlink(missing_ok=True)
        if slurm:
            _write_script(job, header, devices, staging)
            raise _LeftToSlurm
        launch(staging.state, orders, devices, seat, staging.scratch)
        _export(job, plan, staging)
    return job.summary


def _origin(base: str | None, tokenizer: Tokenizer | None) -> str:
    """A digest of what a run starts from, which may be made anew under the same name."""
    digests = [hashlib.sha256(tokenizer.model)] if tokenizer else []
    for path in sorted(Path(base).expanduser().glob("*.safetensors")) if base else ():
        with path.open("rb") as weights:
            digests.append(hashlib.file_digest(weights, "sha256"))
    return " ".join(digest.hexdigest() for digest in digests)


def _plan(job: Job, records: Records, request: "Request", staging: Staging) -> Plan:
    """That of the unfinished run, or else a new one."""
    plan, summary = stored_plan(staging.state), job.summary
    difference = plan and _difference(plan, request)
    if difference and not job.overwrite:
        raise InputError(
            f"{staging.work} holds a run {difference}. Repeat the earlier command to continue it, "
            "or add --overwrite to start again."
        )
    if not plan or difference:
        staging.forget()
        staging.state.mkdir()
        try:
            plan = _prepared(job, records, request, staging)
        except BaseException:
            staging.forget()
            raise
    summary.read, summary.rejected = plan.survey.read, Counter(plan.survey.rejected)
    if held_out := plan.survey.held_out:
        summary.notes.append(f"There was no dev split, so {held_out:,} records were held out.")
    if plan.cut:
        summary.changed["cut to fit the context"] = plan.cut
    return plan


def _difference(plan: Plan, request: "Request") -> str | None:
    if plan.changes != request.changes:
        earlier = ", ".join(f"{key}={value}" for key, value in plan.changes.items()) or "none"
        return f"with other settings ({earlier})"
    # A base that is gone is no obstacle: the run has its own copy.
    if request.origin and plan.origin and request.origin != plan.origin:
        return f"whose {'--from' if request.base else '--tokenizer'} has changed since"
    return None


def _prepared(job: Job, records: Records, request: "Request", staging: Staging) -> Plan:
    from afrocorpus.training.holding_out import hold_out
    from afrocorpus.training.preparation import prepare, surveyed

    learnt, held_out = counted(records.only("train"), job.summary), ()
    dev: Tables
    if "dev" in records.splits:
        dev = counted(records.only("dev"), job.summary)
    else:
        held_out = hold_out(learnt, job.seed, job.workers, staging.scratch)
        write_marks(held_out, staging.state)
        is_dev = partial(is_marked, held_out)
        learnt, dev = learnt.where(lambda table: pc.invert(is_dev(table))), learnt.where(is_dev)
    survey = surveyed(learnt, job.summary, len(held_out))
    return prepare(learnt, dev, survey, request, staging.state)


def _write_script(job: Job, header: str, devices: int, staging: Staging) -> None:
    arguments = job.command_line(without=("slurm", "devices"))
    path = staging.state / "job.sh"
    path.write_text(job_script(header, devices, arguments, staging.state), "utf-8", newline="\n")
    submit = shlex.join(["sbatch", str(path)])
    job.summary.output = None
    job.summary.notes.append(f"The run is prepared, and needs no network. Run: {submit}")


def _export(job: Job, plan: Plan, staging: Staging) -> None:
    from afrocorpus.training.card import model_card
    from afrocorpus.training.export import export

    outcome, made = export(plan, staging.state, staging.folder), job.provenance
    card = model_card(staging.folder.name, plan, outcome, made.steps, made.remarks)
    (staging.folder / "README.md").write_text(card, "utf-8", errors="replace", newline="\n")
    job.summary.tables["Loss"] = outcome.losses()
    job.summary.notes.append(f"Trained {outcome.model}.")
