"""Windows packed end to end with no padding, and attention that keeps them apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from afrocorpus.evaluation.windows import Indices, Windows, ranges

PACKED_ATTENTION = "afrocorpus_packed"


@dataclass(frozen=True)
class Groups:
    """Windows of like length as padded matrices, which any attention takes.

    `padded` holds the matrices' positions in the pack, end to end, and `unpad` the way back.
    """

    shapes: list[tuple[int, int]]
    padded: Tensor
    unpad: Tensor

    def matrices(self, by_token: Tensor) -> list[Tensor]:
        sizes = [rows * columns for rows, columns in self.shapes]
        groups = by_token.index_select(0, self.padded).split(sizes)
        return [group.unflatten(0, shape) for group, shape in zip(groups, self.shapes, strict=True)]


@dataclass(frozen=True)
class Offsets:
    """Where each window starts, which is all that FlashAttention needs."""

    starts: Tensor
    longest: int


@dataclass(frozen=True)
class Pack:
    """`labels[i]` follows `tokens[labelled[i]]`, and belongs to `example[i]`."""

    tokens: Tensor
    positions: Tensor
    languages: Tensor
    layout: Groups | Offsets
    labelled: Tensor
    labels: Tensor
    example: Indices


def pack(windows: Windows, device: torch.device, flash: bool = False) -> Pack:
    def tensor(values: np.ndarray, kind: type = np.int64) -> Tensor:
        return torch.from_numpy(values.astype(kind)).to(device, non_blocking=True)

    lengths = windows.lengths
    positions, window = ranges(lengths), np.repeat(np.arange(len(windows)), lengths)
    places = windows.starts[window] + positions
    labelled = np.flatnonzero(positions >= windows.unlabelled[window])
    layout: Groups | Offsets
    if flash:
        # Rounded up, so that compiled code meets few values.
        longest = 1 << int(lengths.max() - 1).bit_length()
        layout = Offsets(tensor(np.append(0, np.cumsum(lengths)), np.int32), max(longest, 2))
    else:
        shapes, padded, unpad = _group_by_length(lengths)
        layout = Groups(shapes, tensor(padded), tensor(unpad))
    return Pack(
        tokens=tensor(windows.tokens[places]),
        positions=tensor(positions),
        languages=tensor(windows.languages[window]),
        layout=layout,
        labelled=tensor(labelled),
        labels=tensor(windows.tokens[places[labelled] + 1]),
        example=windows.example[window[labelled]],
    )


def _group_by_length(lengths: Indices) -> tuple[list[tuple[int, int]], Indices, Indices]:
    """Lengths in a group are within a factor of two, so padding never dominates."""
    starts = np.cumsum(lengths) - lengths
    octave = np.ceil(np.log2(np.maximum(lengths, 32)))
    groups, real = [], []
    for members in (octave == value for value in np.unique(octave)):
        length, columns = lengths[members, None], np.arange(lengths[members].max())
        groups.append(starts[members, None] + np.minimum(columns, length - 1))
        real.append((columns < length).ravel())
    padded = np.concatenate([group.ravel() for group in groups])
    slots = np.flatnonzero(np.concatenate(real))
    return [group.shape for group in groups], padded, slots[np.argsort(padded[slots])]


def packed_attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    layout: Groups | Offsets,
    scaling: float | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """Causal attention within each window, by fused kernels, at the cost of the windows alone."""
    if any(others.get(name) is not None for name in ("softcap", "s_aux", "head_mask")):
        raise NotImplementedError("The fused kernels compute plain attention only.")
    query, key, value = (
        states[0].transpose(0, 1).to(value.dtype) for states in (query, key, value)
    )
    if (sharing := query.shape[1] // key.shape[1]) > 1:
        key, value = key.repeat_interleave(sharing, 1), value.repeat_interleave(sharing, 1)
    if isinstance(layout, Offsets):
        bounds = (layout.starts, layout.starts, layout.longest, layout.longest)
        output: Any = varlen_attn(query, key, value, *bounds, scale=scaling, window_size=(-1, 0))
        return output[None], None
    # Padding comes last, where causality hides it.
    outputs = []
    for group in zip(*map(layout.matrices, (query, key, value)), strict=True):
        queries, keys, values = (states.transpose(1, 2) for states in group)
        output = scaled_dot_product_attention(queries, keys, values, is_causal=True, scale=scaling)
        outputs.append(output.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs).index_select(0, layout.unpad)[None], None


AttentionInterface.register(PACKED_ATTENTION, packed_attention)
