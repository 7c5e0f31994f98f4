"""The task of predicting the next token, for documents and for instructions."""

from collections.abc import Iterator
from itertools import count, pairwise

import numpy as np
from torch import Tensor
from transformers import PreTrainedModel

from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.likelihood import is_packing, pack_for, start_packing, total_loss
from afrocorpus.evaluation.models import context_of
from afrocorpus.evaluation.packing import Pack
from afrocorpus.evaluation.windows import Windows, batch_count, cut_windows, deal, parts
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training.architectures import blocks_of
from afrocorpus.training.task import Share, Step


class CausalTask:
    def __init__(
        self,
        model: PreTrainedModel,
        train: Examples,
        dev: Examples,
        hardware: Hardware,
        *,
        batch_tokens: int,
        dev_tokens: int,
        seed: int,
    ) -> None:
        context = context_of(model.config)
        start_packing(model, context)
        self.model, self.hardware, self.seed = model, hardware, seed
        # Unpacked, a batch takes a varying number of passes, and processes would fall out of step.
        self.blocks = blocks_of(model) if is_packing(model) else []
        self.train = cut_windows(train, context)
        self.steps_per_epoch = batch_count(self.train, batch_tokens)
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
        # A step is a little over or under its nominal size, which should not cost a whole batch.
        each = max(1, int(windows.size / (share.size * share.micro_batch_tokens) + 0.75))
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
