"""Everything before the first step: the choice of model, the tokenizer and the token cache."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.places import flush, remove_tree
from afrocorpus.corpus.schemas import as_string
from afrocorpus.corpus.store import tally
from afrocorpus.corpus.summary import Summary
from afrocorpus.errors import InputError, system_errors_as_such
from afrocorpus.evaluation import models
from afrocorpus.evaluation.language_weights import language_numbers
from afrocorpus.evaluation.multilingual_gpt2 import multilingual_config
from afrocorpus.evaluation.seen import SEEN_FILES, inherit_seen, write_seen
from afrocorpus.evaluation.variants import make_stock
from afrocorpus.tokenization.bpe import suitable_vocabulary, train_bpe
from afrocorpus.tokenization.examples import Codec, encode_examples
from afrocorpus.tokenization.own_codec import OwnCodec
from afrocorpus.tokenization.sampling import balanced_sample, language_sizes
from afrocorpus.tokenization.texts import are_instructions, modelled_texts
from afrocorpus.tokenization.tokenizer import Tokenizer
from afrocorpus.training.architectures import continuing_preset, new_config, parameters_of
from afrocorpus.training.cache import open_cache, write_cache
from afrocorpus.training.plan import START_FOLDER, Plan, Survey
from afrocorpus.training.presets import Preset, suitable_preset, tokens_of_run
from afrocorpus.training.schedule import Bound

LEAST_STEPS_PER_EPOCH = 100
MOST_BATCH_TOKENS_ON_CPU = 4096
# The weights that one measurement of dev loss may multiply, times its tokens.
DEV_WORK = {"cpu": 5e10, "gpu": 5e14}
MOST_DEV_BATCHES = 10
LEAST_DEV_TOKENS = 4096
# Ten measurements, at a third of the cost of training, then take a twentieth of the run.
DEV_SHARE_OF_RUN = 0.015
LEAST_USES_OF_TEMPLATE = 5


@dataclass(frozen=True)
class Request:
    """What the user asked for, and has to train on. None leaves the choice to us."""

    bound: Bound
    preset: Preset | None
    base: str | None
    tokenizer: Tokenizer | None
    changes: dict[str, Any]
    seed: int
    gpus: int
    threads: int
    origin: str = ""


def surveyed(train: Iterable[pa.Table], summary: Summary, held_out: int) -> Survey:
    counts: dict[str, Counter[str]] = {"source": Counter(), "license": Counter()}
    sizes: Counter[str] = Counter()
    instructions, example = False, None
    for records in train:
        if are_instructions(records) and not instructions:
            instructions, example = True, _recurring_instruction(records)
        sizes += language_sizes([records])
        for column, found in counts.items():
            for value, count in tally(records[column]).items():
                found[value or "not stated"] += count
        if "tgt_source" in records.column_names:
            others = records["tgt_source"].filter(
                pc.not_equal(records["tgt_source"], records["source"])
            )
            counts["source"].update(tally(others))  # type: ignore[arg-type]
    by_size = (dict(found.most_common()) for found in (sizes, *counts.values()))
    languages, sources, licenses = by_size
    rejected = dict(summary.rejected)
    return Survey(
        instructions, example, languages, sources, licenses, summary.read, rejected, held_out
    )


def _recurring_instruction(records: pa.Table) -> str | None:
    """A template shows how to prompt the model. One person's question is not for publishing."""
    text, count = Counter(records["instruction"].to_pylist()).most_common(1)[0]
    return as_string(text) if count >= LEAST_USES_OF_TEMPLATE else None


@system_errors_as_such()
def prepare(
    train: Iterable[pa.Table],
    dev: Iterable[pa.Table],
    survey: Survey,
    request: Request,
    folder: Path,
) -> Plan:
    """Fill `folder` with all that training needs. The plan goes last, and vouches for the rest."""
    start = folder / START_FOLDER
    remove_tree(start)
    start.mkdir()
    if request.base:
        preset, config, codec = _pretrained(request.base, request, start)
        inherit_seen(Path(request.base).expanduser(), folder)
    else:
        preset, config, codec = _from_scratch(train, survey, request)
    config.afrocorpus = models.own_settings(config) | {
        "format": models.FORMAT_VERSION,
        "instructions": survey.instructions,
        "context": preset.context,
        "optimizer": preset.optimizer,
    }
    config.save_pretrained(start)
    codec.save(start, survey.instructions)
    flush(start)

    languages = config.afrocorpus.get("languages", ())
    if languages:
        language_numbers(_languages_of(train) | _languages_of(dev), languages)
    encode = partial(encode_examples, codec, languages=languages, threads=request.threads)
    write_cache(folder / "train", train, encode)
    write_cache(folder / "dev", dev, encode)
    write_seen(train, folder)
    for sketch in folder.glob(SEEN_FILES):
        flush(sketch)
    predictions = open_cache(folder / "train").lengths - 1
    tokens, cut = int(predictions.sum()), int((predictions > preset.context).sum())
    preset = _with_suitable_batch(preset, tokens, request)
    size = parameters_of(config)
    dev_tokens = _suitable_dev_tokens(preset, size, tokens, request)
    base = request.base and preset.name
    plan = Plan(
        preset, request.changes, base, size, survey, tokens, cut, dev_tokens, request.origin
    )
    plan.store(folder)
    return plan


def _from_scratch(
    train: Iterable[pa.Table], survey: Survey, request: Request
) -> tuple[Preset, Any, Codec]:
    sizes, threads = Counter(survey.language_bytes), request.threads
    preset = request.preset or suitable_preset(
        sizes.total(), request.bound, gpus=request.gpus, threads=threads
    )
    preset = _changed(preset, request.changes)
    tokenizer = request.tokenizer
    if tokenizer is None:
        sample = balanced_sample(train, sizes, request.seed)
        suitable = min(suitable_vocabulary(sample.size), preset.most_vocabulary)
        tokenizer = train_bpe(sample, preset.vocabulary or suitable, threads)
    config = new_config(preset, len(tokenizer))
    if preset.variant:
        languages = _languages_of(train)
        config = multilingual_config(config, tokenizer.pieces(), languages, **preset.variant)
    config.afrocorpus["continuing_lr"] = preset.lr / 4
    return preset, config, OwnCodec(tokenizer)


def _languages_of(corpus: Iterable[pa.Table]) -> set[str]:
    """Those that are predicted: a language that only prompts have would train no weights."""
    found = (modelled_texts(records)["lang"].unique().to_pylist() for records in corpus)
    return set().union(*found)


def _pretrained(base: str, request: Request, start: Path) -> tuple[Preset, Any, Codec]:
    """The weights are copied, so that the run needs no network."""
    config = models.load_config(base)
    folder = Path(base).expanduser()
    preset = continuing_preset(folder.resolve().name if folder.exists() else base, config)
    preset = _changed(preset, request.changes)
    if preset.context > (longest := models.longest_context(config) or preset.context):
        raise InputError(f"The context of {base} is at most {longest}.")
    codec, network = models.load_codec(base, config), models.load_network(base, config)
    make_stock(network, models.own_settings(config))
    network.save_pretrained(start)
    return preset, network.config, codec


def _changed(preset: Preset, changes: dict[str, Any]) -> Preset:
    batch_tokens = max(preset.batch_tokens, changes.get("context", 0))
    preset = replace(replace(preset, batch_tokens=batch_tokens), **changes)
    preset.check()
    return preset


def _suitable_dev_tokens(preset: Preset, parameters: int, tokens: int, request: Request) -> int:
    """The sample on which dev loss is measured: a small part of the run, and at least a window."""
    affordable = int(DEV_WORK["gpu" if request.gpus else "cpu"] / parameters)
    run = tokens_of_run(preset, parameters, tokens, request.bound, request.gpus, request.threads)
    most = MOST_DEV_BATCHES * max(preset.batch_tokens, LEAST_DEV_TOKENS)
    wanted = min(most, max(int(DEV_SHARE_OF_RUN * run), LEAST_DEV_TOKENS))
    return max(min(affordable, wanted), preset.context)


def _with_suitable_batch(preset: Preset, tokens: int, request: Request) -> Preset:
    """A large batch wastes a small corpus, and gains a CPU nothing."""
    if "batch_tokens" in request.changes:
        return preset
    most = preset.batch_tokens if request.gpus else MOST_BATCH_TOKENS_ON_CPU
    suitable = min(preset.batch_tokens, most, tokens // LEAST_STEPS_PER_EPOCH)
    return replace(preset, batch_tokens=max(suitable, preset.context))
