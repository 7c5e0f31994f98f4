"""The task of predicting the next token, for documents and for instructions."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from torch import Tensor
from transformers import GenerationConfig, PreTrainedModel

from afrocorpus.evaluation import models
from afrocorpus.evaluation.decoding import stop_tokens
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.language_weights import language_numbers
from afrocorpus.evaluation.likelihood import is_packing, pack_for, start_packing, total_loss
from afrocorpus.evaluation.multilingual_gpt2 import multilingual_config
from afrocorpus.evaluation.packing import Pack
from afrocorpus.evaluation.variants import make_stock
from afrocorpus.evaluation.windows import Windows, batch_count, cut_windows, deal, parts
from afrocorpus.tokenization.examples import Codec, Examples, encode_examples
from afrocorpus.tokenization.framing import CUT
from afrocorpus.tokenization.own_codec import OwnCodec
from afrocorpus.tokenization.texts import modelled_texts
from afrocorpus.training.architectures import blocks_of, continuing_preset, new_config
from afrocorpus.training.from_scratch import preset_and_tokenizer
from afrocorpus.training.plan import Survey
from afrocorpus.training.presets import Preset
from afrocorpus.training.pretrained import as_requested, base_name
from afrocorpus.training.request import Corpus, Request, Start
from afrocorpus.training.saving import save_network
from afrocorpus.training.task import Share, Step


class CausalTask:
    measures: tuple[str, ...] = ("dev_loss",)

    def __init__(
        self,
        model: PreTrainedModel,
        train: Examples,
        dev: Examples,
        hardware: Hardware,
        preset: Preset,
        dev_tokens: int,
        seed: int,
    ) -> None:
        context = models.context_of(model.config)
        start_packing(model, context)
        self.model, self.hardware, self.seed = model, hardware, seed
        # Unpacked, a batch takes a varying number of passes, and processes would fall out of step.
        self.blocks = blocks_of(model) if is_packing(model) else []
        self.train = cut_windows(train, context)
        self.steps_per_epoch = batch_count(self.train, preset.batch_tokens)
        self._dev = _sample(cut_windows(dev, context), dev_tokens, seed)

    def steps(self, start: int, share: Share) -> Iterator[Step]:
        first_epoch, done = divmod(start, self.steps_per_epoch)
        for epoch in count(first_epoch):
            order = np.random.default_rng([self.seed, epoch]).permutation(len(self.train))
            bounds = deal(self.train.lengths[order], self.steps_per_epoch)
            for begin, end in pairwise(bounds[done:]):
                yield self._shared(self.train.take(order[begin:end]), share)
            done = 0

    def dev(self, share: Share) -> Step:
        return self._shared(self._dev, share)

    def loss(self, batch: Pack) -> Tensor:
        return total_loss(self.model, batch)

    def _shared(self, windows: Windows, share: Share) -> Step:
        each = share.batches_each(windows.size)
        own = parts(windows, each * share.size)[share.rank :: share.size]
        batches = (
            pack_for(self.model, part if len(part) else windows.idle(), self.hardware)
            for part in own
        )
        return Step(batches, each, windows.labels, windows.size)


def _sample(windows: Windows, tokens: int, seed: int) -> Windows:
    """The same one each time, small enough that training gets nearly all of the run."""
    order = np.random.default_rng(seed).permutation(len(windows))
    return windows.take(order[: deal(windows.lengths[order], batch_count(windows, tokens))[1]])


def start(train: Corpus, dev: Corpus, survey: Survey, request: Request, folder: Path) -> Start:
    if request.base:
        preset, config, codec = _pretrained(request.base, request, folder)
    else:
        preset, config, codec = _from_scratch(train, survey, request)
    config.afrocorpus = models.own_settings(config) | {"instructions": survey.instructions}
    codec.save(folder, survey.instructions)
    if languages := config.afrocorpus.get("languages", ()):
        language_numbers(_languages_of(train) | _languages_of(dev), languages)
    changed = Counter[str]()

    def encode(records: pa.Table) -> Examples:
        examples = encode_examples(codec, records, languages, request.threads)
        changed[CUT] += int((examples.lengths - 1 > preset.context).sum())
        return examples

    # An example's last token is only predicted.
    return Start(preset, config, encode, changed, unread_tokens=1)


def save(model: PreTrainedModel, start: Path, output: Path) -> int:
    settings, config = models.own_settings(model.config), model.config.get_text_config()
    codec, chat = models.load_codec(start, model.config), settings["instructions"]
    stops = stop_tokens(codec, chat)
    model.generation_config = GenerationConfig(
        bos_token_id=config.bos_token_id, eos_token_id=stops, pad_token_id=stops[-1]
    )
    make_stock(model, settings)
    save_network(model, output)
    codec.save(output, chat)
    return len(codec)


def _from_scratch(train: Corpus, survey: Survey, request: Request) -> tuple[Preset, Any, Codec]:
    preset, tokenizer = preset_and_tokenizer(train, survey, request)
    config = new_config(preset, len(tokenizer))
    if preset.variant:
        languages = _languages_of(train)
        config = multilingual_config(config, tokenizer.pieces(), languages, **preset.variant)
    config.afrocorpus["continuing_lr"] = preset.lr / 4
    return preset, config, OwnCodec(tokenizer)


def _languages_of(corpus: Corpus) -> set[str]:
    """Those that are predicted: a language that only prompts have would train no weights."""
    found = (modelled_texts(records)["lang"].unique().to_pylist() for records in corpus)
    return set().union(*found)


def _pretrained(base: str, request: Request, folder: Path) -> tuple[Preset, Any, Codec]:
    """The weights are copied, so that the run needs no network."""
    config = models.load_config(base, "lm")
    preset = as_requested(continuing_preset(base_name(base), config), request, config)
    codec, network = models.load_codec(base, config), models.load_network(base, config)
    make_stock(network, models.own_settings(config))
    network.save_pretrained(folder)
    return preset, network.config, codec
