"""What the loop asks of a task."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor


@dataclass(frozen=True)
class Share:
    """This process's place among those that train, and the most tokens that it takes at once."""

    rank: int
    size: int
    micro_batch_tokens: int

    def batches_each(self, tokens: int) -> int:
        """A step is a little over or under its nominal size, which should not cost a batch."""
        return max(1, int(tokens / (self.size * self.micro_batch_tokens) + 0.75))


@dataclass(frozen=True)
class Step:
    """This process's `count` batches, which is as many as each other has.

    `labels` and `tokens` are those of all processes together.
    """

    batches: Iterable[Any]
    count: int
    labels: int
    tokens: int


class Task(Protocol):
    model: torch.nn.Module
    blocks: list[torch.nn.Module]
    steps_per_epoch: int
    measures: tuple[str, ...]

    def steps(self, start: int, share: Share) -> Iterator[Step]:
        """The endless steps from `start` on. Each holds the same examples, however it is shared."""

    def dev(self, share: Share) -> Step: ...

    def loss(self, batch: Any) -> Tensor:
        """The sum over the batch's labels. When not training, one such for each of `measures`."""
