import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from afrocorpus.commands.declaration import Help, Inputs, Job, Summary, command_sharing
from afrocorpus.commands.modelling import purpose_of_model, require_torch
from afrocorpus.commands.parameters import settings
from afrocorpus.commands.train_data import Lesson, inferred_task
from afrocorpus.errors import InputError
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.directions import parse_directions
from afrocorpus.training.presets import check_preset, named_preset
from afrocorpus.training.request import Request
from afrocorpus.training.schedule import bound_of, require_positive
from afrocorpus.training.settings import check_settings, parse_settings, parse_sweep
from afrocorpus.training.slurm import directives

_TASK = Help("What to learn; else as the data and --from suggest.")
_PRESET = Help(
    "A size, such as tiny, small or base, or a paper's: inkuba-0.4b, ethiomt.",
    "NAME",
    check=check_preset,
)
_DIRECTION = Help(
    "Translate this way, as in eng-wal; else both ways.", "SRC-TGT", check=parse_directions
)
_LABEL_MAP = Help("Rename a class, to merge classes or languages.", "OLD=NEW")
_SET = Help(
    "A setting, as in context=1024.",
    "KEY=VALUE",
    check=lambda given: check_settings(settings(given, "--set")),
)
_SWEEP = Help(
    "Try each value, as in lr=1e-5,5e-5, and keep the best on dev.",
    "KEY=A,B",
    check=lambda given: check_settings(settings(given, "--sweep"), several=True),
)


@command_sharing("lang", "column", "encoding", "overwrite", "seed", "workers")
def train(
    job: Job,
    data: Inputs,
    output: Annotated[Path, Help("A folder for the model.", "RUN")],
    *,
    task: Annotated[Literal["lm", "mlm", "translate", "classify"] | None, _TASK] = None,
    preset: Annotated[str | None, _PRESET] = None,
    from_: Annotated[str | None, Help("A run or Hugging Face model to continue.", "MODEL")] = None,
    tokenizer: Annotated[Path | None, Help("A tokenizer; else one is trained.", "DIR")] = None,
    steps: Annotated[int | None, Help("Stop after this many steps.", "N")] = None,
    epochs: Annotated[float | None, Help("Stop after this many passes over train.", "N")] = None,
    minutes: Annotated[float | None, Help("Stop after this much training time.", "M")] = None,
    lr: Annotated[float | None, Help("The peak learning rate; else the preset's.", "X")] = None,
    direction: Annotated[Sequence[str], _DIRECTION] = (),
    label: Annotated[Sequence[str], Help("A column of classes to predict.", "COLUMN")] = (),
    label_map: Annotated[Sequence[str], _LABEL_MAP] = (),
    devices: Annotated[int, Help("GPUs (else CPU processes) on each machine.", "N", least=1)] = 1,
    slurm: Annotated[bool, Help("Only prepare, and write a Slurm job script.")] = False,
    set: Annotated[Sequence[str], _SET] = (),
    sweep: Annotated[Sequence[str], _SWEEP] = (),
    checkpoint_minutes: Annotated[float, Help("How often to save progress.", "M", least=0)] = 2,
) -> Summary:
    """Train a language model, a translator or a classifier, or adapt an encoder.

    Documents and instructions give a causal language model, pairs a translator, and labels a
    classifier. With a masked model in --from, documents adapt it. With no bound it trains for 10
    epochs or an hour, whichever ends first. If it is stopped, the same command continues it.

    Example: afrocorpus train zulu -o model --minutes 30
    """
    if from_ and (preset or tokenizer):
        raise InputError("--from brings its own size and tokenizer: drop --preset and --tokenizer.")
    if slurm and any(not isinstance(given, str | os.PathLike) or given == "-" for given in data):
        raise InputError("A Slurm job reads its data again, so give it a file or a folder.")
    bound = bound_of(steps, epochs, minutes)
    require_positive("lr", lr)
    records, base = job.read(data), from_ and purpose_of_model("train", from_)
    is_labelled = bool(label or label_map)
    chosen_task = inferred_task(records, task, base, is_labelled, bool(preset or tokenizer))
    chosen = parse_settings(settings(set, "--set"), chosen_task, pretrained=bool(from_))
    trials = parse_sweep(settings(sweep, "--sweep"), chosen_task, pretrained=bool(from_))
    renamed = settings(label_map, "--label-map")
    lesson = Lesson.asked(chosen_task, records, direction, label, renamed, chosen.preset)
    if chosen_task == "classify" and not from_:
        from afrocorpus.commands.train_linear import train_linear

        unused = {"steps": steps, "epochs": epochs, "minutes": minutes, "lr": lr, "slurm": slurm}
        if names := [f"--{name}" for name, value in unused.items() if value]:
            job.summary.notes.append(f"The linear model has no use for {', '.join(names)}.")
        return train_linear(job, lesson, chosen.preset, trials, output)

    size = named_preset(preset, chosen_task) if preset else None
    changes = chosen.preset | ({"lr": lr} if lr else {})
    header = directives(output.name, devices, chosen.slurm)
    given_tokenizer = Tokenizer.load(tokenizer) if tokenizer else None
    require_torch("train")
    from afrocorpus.commands.train_network import Launch, origin_of, train_network
    from afrocorpus.training.launching import gpus_for
    from afrocorpus.training.session import Orders
    from afrocorpus.training.torchrun import follow, torchrun_seat

    orders = Orders(bound, chosen.tuning, job.seed, job.workers, checkpoint_minutes * 60)
    seat = torchrun_seat()
    if sweep and (seat or slurm):
        raise InputError("--sweep runs on one machine. With Slurm or torchrun, give each its job.")
    if seat and seat.rank:
        follow(orders, seat)
        return Summary(silent=True)
    gpus = devices if slurm and "gpus-per-node" in header else gpus_for(devices, seat)
    request = Request(bound, size, from_, given_tokenizer, changes, job.seed, gpus, job.workers)
    request = replace(request, task=chosen_task, origin=origin_of(from_, given_tokenizer))
    launch = Launch(orders, devices, seat, header if slurm else None)
    return train_network(job, lesson, request, trials, launch, output)
