from functools import partial
from pathlib import Path
from typing import Annotated

import pyarrow.compute as pc

from afrocorpus.commands.declaration import Help, Input, Job, Summary, command_sharing
from afrocorpus.commands.modelling import Tables, counted, require_torch
from afrocorpus.corpus.records import Kind
from afrocorpus.corpus.staging import Staging
from afrocorpus.errors import InputError
from afrocorpus.evaluation.held_out import is_marked, write_marks
from afrocorpus.formats.reading import Records
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.presets import named_preset
from afrocorpus.training.schedule import bound_of, require_positive


@command_sharing("lang", "column", "encoding", "overwrite", "seed", "workers")
def train(
    job: Job,
    data: Input,
    output: Annotated[Path, Help("A folder for the model.", "RUN")],
    *,
    preset: Annotated[str | None, Help("The size: tiny, small, medium or base.", "NAME")] = None,
    tokenizer: Annotated[Path | None, Help("A tokenizer; else one is trained.", "DIR")] = None,
    steps: Annotated[int | None, Help("Stop after this many steps.", "N")] = None,
    epochs: Annotated[float | None, Help("Stop after this many passes over train.", "N")] = None,
    minutes: Annotated[float | None, Help("Stop after this much training time.", "M")] = None,
    lr: Annotated[float | None, Help("The peak learning rate; else the preset's.", "X")] = None,
    checkpoint_minutes: Annotated[float, Help("How often to save progress.", "M", least=0)] = 2,
) -> Summary:
    """Train a causal language model on documents or instructions.

    With no bound it trains for 10 epochs or an hour, whichever ends first. If it is stopped, the
    same command continues it.

    Example: afrocorpus train zulu -o model --minutes 30
    """
    bound, size = bound_of(steps, epochs, minutes), named_preset(preset) if preset else None
    require_positive("lr", lr)
    records, summary = job.read(data), job.summary
    given_tokenizer = Tokenizer.load(tokenizer) if tokenizer else None
    require_torch("train")
    if records.kind is Kind.PAIR:
        raise InputError(
            "train takes documents or instructions, and these are pairs.\n"
            "Turn them into instructions with build-instruct."
        )
    with job.staging(output, "model", resuming=("checkpoint_minutes",)) as staging:
        from afrocorpus.evaluation.hardware import detect_hardware
        from afrocorpus.training.card import model_card
        from afrocorpus.training.preparation import Request, prepare, stored_plan
        from afrocorpus.training.run import train_and_export

        request = Request(bound, size, given_tokenizer, lr, job.seed)
        hardware, work, folder = detect_hardware(job.workers), staging.state, staging.folder
        learnt, dev = _train_and_dev(job, records, staging)
        plan = stored_plan(work) or prepare(learnt, dev, request, hardware, work)
        outcome = train_and_export(plan, request, hardware, checkpoint_minutes * 60, work, folder)
        made = job.provenance
        card = model_card(folder.name, plan, outcome, made.steps, made.remarks)
        (folder / "README.md").write_text(card, "utf-8", errors="replace", newline="\n")
    summary.tables["Loss"] = outcome.losses()
    if outcome.cut:
        summary.changed["cut to fit the context"] = outcome.cut
    summary.notes.append(f"Trained {outcome.model}.")
    return summary


def _train_and_dev(job: Job, records: Records, staging: Staging) -> tuple[Tables, Tables]:
    learnt = counted(records.only("train"), job.summary)
    if "dev" in records.splits:
        return learnt, counted(records.only("dev"), job.summary)
    from afrocorpus.training.holding_out import hold_out

    held_out = hold_out(learnt, job.seed, job.workers, staging.scratch)
    write_marks(held_out, staging.folder)
    job.summary.notes.append(f"There was no dev split, so {len(held_out):,} records were held out.")
    is_dev = partial(is_marked, held_out)
    return learnt.where(lambda table: pc.invert(is_dev(table))), learnt.where(is_dev)
