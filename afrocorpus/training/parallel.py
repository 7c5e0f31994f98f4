"""Several processes on one model, by FSDP2. The model and the task know nothing of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FSDPModule, fully_shard

from afrocorpus.training.task import Task

# Long enough for the slowest process to load a large model, compile it or write its shard.
PATIENCE = timedelta(minutes=30)


@dataclass(frozen=True)
class Team:
    """The processes of a run. One that trains alone has no process group."""

    device: torch.device
    rank: int = 0
    size: int = 1
    joined: bool = False

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def total(self, *values: float) -> list[float]:
        """Each value, summed over the processes. They all wait here for each other."""
        if not self.joined:
            return list(values)
        totals = torch.tensor(values, dtype=torch.float64, device=self.device)
        dist.all_reduce(totals)
        return totals.tolist()

    def wait(self) -> None:
        self.total(0)


@contextmanager
def joined(store: dist.Store, rank: int, size: int, device: torch.device) -> Iterator[Team]:
    backend = "nccl" if device.type == "cuda" else "gloo"
    dist.init_process_group(backend, store=store, rank=rank, world_size=size, timeout=PATIENCE)
    yield Team(device, rank, size, joined=True)
    # Not after a failure: it would wait for processes that are waiting for this one.
    dist.destroy_process_group()


class Objective(torch.nn.Module):
    """A task's model and loss as one module, since FSDP gathers weights only around `forward`."""

    def __init__(self, task: Task, team: Team, keep_whole: bool) -> None:
        """With `keep_whole`, a step gathers the weights once and reduces the gradients once."""
        super().__init__()
        self.model, self._loss, self._keep_whole = task.model, task.loss, keep_whole
        if not team.joined:
            self.to(team.device)
            return
        uses = Counter(child for block in task.blocks for child in block.children())
        # What blocks share belongs to the root, which finds it only as a child of its own.
        self.shared = torch.nn.ModuleList(child for child, count in uses.items() if count > 1)
        mesh = init_device_mesh(team.device.type, (team.size,))
        for block in task.blocks:
            fully_shard(
                block,
                mesh=mesh,
                reshard_after_forward=not keep_whole,
                ignored_params=set(self.shared.parameters()),
            )
        fully_shard(self, mesh=mesh, reshard_after_forward=False)

    def forward(self, batch: Any) -> Tensor:
        return self._loss(batch)

    def expect(self, last_of_step: bool) -> None:
        if isinstance(self, FSDPModule) and self._keep_whole:
            self.set_requires_gradient_sync(last_of_step)
            self.set_reshard_after_backward(last_of_step)

    def release(self) -> None:
        """Drop the gathered weights after a pass with no backward."""
        for module in self.modules():
            if isinstance(module, FSDPModule):
                module.reshard()
