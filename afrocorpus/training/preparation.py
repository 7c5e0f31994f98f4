"""Everything before the first step: the choice of model, the tokenizer and the token cache."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from afrocorpus.corpus.schemas import as_string
from afrocorpus.corpus.store import tally
from afrocorpus.errors import InputError
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.tokenization.bpe import suitable_vocabulary, train_bpe
from afrocorpus.tokenization.sampling import balanced_sample, language_sizes
from afrocorpus.tokenization.texts import are_instructions
from afrocorpus.tokenization.tokenizer import MODEL_FILE, Tokenizer
from afrocorpus.training.cache import write_cache
from afrocorpus.training.durable import durable_file
from afrocorpus.training.presets import Preset, suitable_preset
from afrocorpus.training.schedule import Bound

FORMAT_VERSION = 1
PLAN_FILE = "plan.json"


@dataclass(frozen=True)
class Request:
    """What the user asked for. None leaves the choice to us."""

    bound: Bound
    preset: Preset | None
    tokenizer: Tokenizer | None
    lr: float | None
    seed: int


@dataclass(frozen=True)
class Plan:
    """What was chosen and found. It is stored, so that a restart on other hardware agrees."""

    preset: Preset
    instructions: bool
    example_instruction: str | None
    language_bytes: dict[str, int]
    sources: dict[str, int]
    licenses: dict[str, int]


def stored_plan(folder: Path) -> Plan | None:
    if not (folder / PLAN_FILE).exists():
        return None
    stored = json.loads((folder / PLAN_FILE).read_text(encoding="utf-8"))
    if stored.pop("format") > FORMAT_VERSION:
        raise InputError(f"A newer afrocorpus began the run in {folder}. Upgrade to continue it.")
    return Plan(**stored | {"preset": Preset(**stored["preset"])})


def prepare(
    train: Iterable[pa.Table],
    dev: Iterable[pa.Table],
    request: Request,
    hardware: Hardware,
    folder: Path,
) -> Plan:
    """Fill `folder`. The plan is written last, and vouches for the rest."""
    sizes = language_sizes(train)
    gpu, threads = hardware.device.type == "cuda", hardware.threads
    preset = request.preset or suitable_preset(
        sizes.total(), request.bound, gpu=gpu, threads=threads
    )
    plan = _survey(train, preset, sizes)
    tokenizer = request.tokenizer
    if tokenizer is None:
        sample = balanced_sample(train, sizes, request.seed)
        vocab_size = min(suitable_vocabulary(sample.size), preset.vocabulary)
        tokenizer = train_bpe(sample, vocab_size, threads)
    with durable_file(folder / MODEL_FILE) as file:
        file.write(tokenizer.model)
    write_cache(folder / "train", train, tokenizer, threads)
    write_cache(folder / "dev", dev, tokenizer, threads)
    with durable_file(folder / PLAN_FILE) as file:
        file.write(json.dumps({"format": FORMAT_VERSION} | asdict(plan)).encode())
    return plan


def _survey(train: Iterable[pa.Table], preset: Preset, sizes: Counter[str]) -> Plan:
    counts: dict[str, Counter[str]] = {"source": Counter(), "license": Counter()}
    instructions, example = False, None
    for records in train:
        if are_instructions(records) and not instructions:
            instructions, example = True, as_string(records["instruction"][0].as_py())
        for column, found in counts.items():
            for value, count in tally(records[column]).items():
                found[value or "not stated"] += count
    sources, licenses = (dict(found.most_common()) for found in counts.values())
    return Plan(preset, instructions, example, dict(sizes.most_common()), sources, licenses)
