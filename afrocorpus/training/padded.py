"""What the tasks on padded batches share: examples of like length go into a step together."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import count

import numpy as np
from torch import Tensor
from transformers import PreTrainedModel

from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.padding import NO_LABEL, Matrix, tensors
from afrocorpus.evaluation.windows import Indices, deal
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training.architectures import blocks_of
from afrocorpus.training.freezing import freeze
from afrocorpus.training.presets import Preset
from afrocorpus.training.task import Share, Step

Arrays = dict[str, Matrix]


class Spans:
    """Where each example lies in the cache. It has `given` tokens, and then the rest."""

    def __init__(self, examples: Examples) -> None:
        self.tokens = np.asarray(examples.tokens)
        self.lengths = examples.lengths.astype(np.int64)
        self.given = examples.given.astype(np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths


class PaddedTask(ABC):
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
        self.model, self.hardware, self.preset, self.seed = model, hardware, preset, seed
        self.blocks = blocks_of(model)
        freeze(model, self.preset.freeze)
        self.train, self._dev = Spans(train), Spans(dev)
        by_record = self.preset.batch_records
        self._costs = np.ones_like(self.train.lengths) if by_record else self.train.lengths
        each = by_record or max(self.preset.batch_tokens, int(self._costs.max()))
        self.steps_per_epoch = max(1, int(self._costs.sum() // each))
        random = np.random.default_rng(seed)
        order = random.permutation(len(dev.lengths))
        wanted = 1 + np.searchsorted(np.cumsum(self._dev.lengths[order]), dev_tokens)
        self._dev_rows = self._by_length(self._dev, order[:wanted], random)

    @abstractmethod
    def arrays(self, spans: Spans, rows: Indices, random: np.random.Generator) -> Arrays:
        """The model's inputs and `labels`, with a row for each example."""

    @abstractmethod
    def loss(self, batch: dict[str, Tensor]) -> Tensor: ...

    def steps(self, start: int, share: Share) -> Iterator[Step]:
        first_epoch, done = divmod(start, self.steps_per_epoch)
        for epoch in count(first_epoch):
            random = np.random.default_rng([self.seed, epoch])
            order = self._by_length(self.train, random.permutation(len(self._costs)), random)
            bounds = deal(self._costs[order], self.steps_per_epoch)
            for number in random.permutation(self.steps_per_epoch)[done:]:
                rows = order[bounds[number] : bounds[number + 1]]
                yield self._shared(self.train, rows, share, [self.seed, epoch, 1 + number])
            done = 0

    def dev(self, share: Share) -> Step:
        return self._shared(self._dev, self._dev_rows, share, [self.seed])

    def sorting_lengths(
        self, spans: Spans, rows: Indices, random: np.random.Generator
    ) -> np.ndarray:
        return spans.lengths[rows] - spans.given[rows]

    def _by_length(self, spans: Spans, rows: Indices, random: np.random.Generator) -> Indices:
        """By the first part's length, in bands of an eighth, and within a band by the rest's.

        Bands run up and down in turn, so that a step which spans two has little padding.
        """
        band = (8 * np.log(spans.given[rows] + 1)).astype(np.int64)
        rest = self.sorting_lengths(spans, rows, random)
        return rows[np.lexsort((np.where(band % 2, -rest, rest), band))]

    def _shared(self, spans: Spans, rows: Indices, share: Share, seed: list[int]) -> Step:
        # Each process makes the whole step, so that what is random in it is the same for all.
        arrays = self.arrays(spans, rows, np.random.default_rng(seed))
        lengths = spans.lengths[rows]
        each = share.batches_each(int(lengths.sum()))
        bounds = deal(lengths, each * share.size)
        own = range(share.rank, each * share.size, share.size)
        batches = (self._part(arrays, bounds[number], bounds[number + 1]) for number in own)
        return Step(batches, each, int((arrays["labels"] != NO_LABEL).sum()), int(lengths.sum()))

    def _part(self, arrays: Arrays, begin: int, end: int) -> dict[str, Tensor]:
        """A process with no share of a step still takes a pass, on an example with no label."""
        rows = slice(begin, end) if begin < end else slice(1)
        part = {name: array[rows] for name, array in arrays.items()}
        width = part["attention_mask"].sum(1).max()
        for name in ("input_ids", "attention_mask"):
            part[name] = np.ascontiguousarray(part[name][:, :width])
        if begin == end:
            part["labels"] = np.full_like(part["labels"], NO_LABEL)
        return tensors(part, self.hardware.device)
