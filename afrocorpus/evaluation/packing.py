"""Windows packed end to end with no padding, and attention that keeps them apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from afrocorpus.evaluation.windows import Indices, Windows, ranges

PACKED_ATTENTION = "afrocorpus_packed"


@dataclass(frozen=True)
class Layout:
    """Windows of like length as padded matrices of positions in the pack, and the way back."""

    groups: list[Tensor]
    unpad: Tensor


@dataclass(frozen=True)
class Pack:
    """`labels[i]` follows `tokens[labelled[i]]`, and belongs to `example[i]`."""

    tokens: Tensor
    positions: Tensor
    layout: Layout
    labelled: Tensor
    labels: Tensor
    example: Indices


def pack(windows: Windows, device: torch.device) -> Pack:
    def tensor(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.int64)).to(device)

    positions = ranges(windows.lengths)
    window = np.repeat(np.arange(len(windows)), windows.lengths)
    places = windows.starts[window] + positions
    labelled = np.flatnonzero(positions >= windows.unlabelled[window])
    groups, unpad = _group_by_length(windows.lengths)
    return Pack(
        tokens=tensor(windows.tokens[places]),
        positions=tensor(positions),
        layout=Layout([tensor(group) for group in groups], tensor(unpad)),
        labelled=tensor(labelled),
        labels=tensor(windows.tokens[places[labelled] + 1]),
        example=windows.example[window[labelled]],
    )


def _group_by_length(lengths: Indices) -> tuple[list[Indices], Indices]:
    """Lengths in a group are within a factor of two, so padding never dominates."""
    starts = np.cumsum(lengths) - lengths
    octave = np.ceil(np.log2(lengths))
    groups, real = [], []
    for members in (octave == value for value in np.unique(octave)):
        length, columns = lengths[members, None], np.arange(lengths[members].max())
        groups.append(starts[members, None] + np.minimum(columns, length - 1))
        real.append((columns < length).ravel())
    padded = np.concatenate([group.ravel() for group in groups])
    slots = np.flatnonzero(np.concatenate(real))
    return groups, slots[np.argsort(padded[slots])]


def packed_attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float,
    **ignored: Any,
) -> tuple[Tensor, None]:
    """Causal attention within each window. Padding comes last, where causality hides it.

    With no mask, torch uses its fused kernels, and the cost is that of the windows alone.
    """
    by_token = [states[0].transpose(0, 1) for states in (query, key, value)]
    outputs = []
    for group in layout.groups:
        queries, keys, values = (
            states.index_select(0, group.ravel()).unflatten(0, group.shape).transpose(1, 2)
            for states in by_token
        )
        output = scaled_dot_product_attention(queries, keys, values, is_causal=True, scale=scaling)
        outputs.append(output.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs).index_select(0, layout.unpad)[None], None


AttentionInterface.register(PACKED_ATTENTION, packed_attention)
