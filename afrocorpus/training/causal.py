"""The task of predicting the next token, for documents and for instructions."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedModel

from afrocorpus.evaluation.likelihood import label_losses
from afrocorpus.evaluation.packing import PACKED_ATTENTION, Pack, pack
from afrocorpus.evaluation.windows import batch_count, cut_windows, deal
from afrocorpus.tokenization.examples import Examples
from afrocorpus.tokenization.tokenizer import BEGIN, END, PAD
from afrocorpus.training.presets import Preset

MOST_DEV_BATCHES = 10


def new_model(preset: Preset, vocab_size: int, seed: int) -> PreTrainedModel:
    config = LlamaConfig(
        vocab_size=vocab_size,
        hidden_size=preset.width,
        intermediate_size=preset.feed_forward,
        num_hidden_layers=preset.layers,
        num_attention_heads=preset.heads,
        max_position_embeddings=preset.context,
        tie_word_embeddings=True,
        bos_token_id=BEGIN,
        eos_token_id=END,
        pad_token_id=PAD,
    )
    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(config, attn_implementation=PACKED_ATTENTION)


class CausalTask:
    def __init__(
        self, model: PreTrainedModel, train: Examples, dev: Examples, batch_tokens: int, seed: int
    ) -> None:
        context = model.config.max_position_embeddings
        self.model, self.batch_tokens, self.seed = model, batch_tokens, seed
        self.train, self.dev = cut_windows(train, context), cut_windows(dev, context)
        self.steps_per_epoch = batch_count(self.train, batch_tokens)

    def batches(self, start: int) -> Iterator[Pack]:
        first_epoch, done = divmod(start, self.steps_per_epoch)
        for epoch in count(first_epoch):
            order = np.random.default_rng([self.seed, epoch]).permutation(len(self.train))
            for chosen in deal(self.train, order, self.batch_tokens)[done:]:
                yield pack(self.train.take(chosen), self.model.device)
            done = 0

    def dev_batches(self) -> Iterator[Pack]:
        """The same sample each time, small enough that training gets nearly all of the run."""
        order = np.random.default_rng(self.seed).permutation(len(self.dev))
        for chosen in deal(self.dev, order, self.batch_tokens)[:MOST_DEV_BATCHES]:
            yield pack(self.dev.take(chosen), self.model.device)

    def losses(self, batch: Pack) -> Tensor:
        return label_losses(self.model, batch)
