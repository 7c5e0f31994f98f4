"""Muon for the layers' matrices and AdamW for the rest, or AdamW alone."""

from collections import defaultdict
from itertools import batched

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor, distribute_tensor

from afrocorpus.training.presets import Preset

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
# A small matrix has few singular values to lift, and in a small model Muon is much of a step.
_SMALL_SIDE = 128
_ELEMENTS_AT_ONCE = 1 << 27


class Optimizer:
    """Muon is that of Jordan et al. (2024), scaled to AdamW's rates as by Liu et al. (2025).

    torch's own Muon takes one matrix at a time, always in bfloat16: slow for a small model, and
    very slow on a CPU without instructions for it.
    """

    def __init__(
        self, weights: dict[str, Tensor], matrices: set[str], preset: Preset, precision: torch.dtype
    ) -> None:
        self._decay, self._momentum = preset.weight_decay, preset.momentum
        self._boost = preset.adamw_boost if matrices else 1
        self._precision = precision if precision == torch.bfloat16 else torch.float32
        self.state: dict[str, dict[str, Tensor]] = {}
        self._by_shape: dict[torch.Size, list[tuple[Tensor, Tensor]]] = defaultdict(list)
        others = {name: weight for name, weight in weights.items() if name not in matrices}
        groups = [
            {"params": [w for w in others.values() if w.ndim > 1], "weight_decay": self._decay},
            {"params": [w for w in others.values() if w.ndim <= 1], "weight_decay": 0.0},
        ]
        self._adamw = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)
        # All of the state exists from the start, so that a checkpoint can be read into it.
        for name, weight in weights.items():
            state = self.state[name] = {"exp_avg": torch.zeros_like(weight)}
            if name in matrices:
                self._by_shape[weight.shape].append((weight, state["exp_avg"]))
            else:
                state["exp_avg_sq"] = torch.zeros_like(weight)
                state["step"] = torch.zeros((), device=weight.device)
                self._adamw.state[weight] = state

    @torch.no_grad()
    def step(self, lr: float) -> None:
        for group in self._adamw.param_groups:
            group["lr"] = lr * self._boost
        self._adamw.step()
        for shape, members in self._by_shape.items():
            used = [member for member in members if member[0].grad is not None]
            for chunk in batched(used, max(1, _ELEMENTS_AT_ONCE // shape.numel())):
                self._muon_step(chunk, lr, size=0.2 * max(shape) ** 0.5)

    def _muon_step(
        self, members: tuple[tuple[Tensor, Tensor], ...], lr: float, size: float
    ) -> None:
        weights, momenta = (list(column) for column in zip(*members, strict=True))
        slopes: list = [weight.grad for weight in weights]
        torch._foreach_lerp_(momenta, slopes, 1 - self._momentum)
        torch._foreach_lerp_(slopes, momenta, self._momentum)
        stacked = torch.stack([_whole(slope.to(self._precision)) for slope in slopes])
        updates = orthogonalised(stacked).float().unbind()
        torch._foreach_mul_(weights, 1 - lr * self._decay)
        torch._foreach_add_(weights, list(map(_sharded_as, weights, updates)), alpha=-lr * size)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix with its singular values brought near 1, by a Newton-Schulz iteration."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    wide = (wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)).contiguous()
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(3 if wide.shape[1] <= _SMALL_SIDE else 5):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide.mT.contiguous() if is_tall else wide


def _whole(tensor: Tensor) -> Tensor:
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def _sharded_as(weight: Tensor, whole: Tensor) -> Tensor:
    if not isinstance(weight, DTensor):
        return whole
    return distribute_tensor(whole, weight.device_mesh, weight.placements, src_data_rank=None)
