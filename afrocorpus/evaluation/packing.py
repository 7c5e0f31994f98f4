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
# A CPU generates code for each new shape of matrix, so shapes are rounded up until they recur.
_TOKEN_MULTIPLE = 64
_COLUMN_MULTIPLE = 8
# Up to here, fused attention in bfloat16 is 2 to 3 times slower on a CPU than the plain kind.
_LONGEST_UNFUSED = 512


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
    """`labels[i]` follows `tokens[labelled[i]]`, and belongs to `example[i]`.

    A few tokens of filling may come last. They have no label, and nothing attends to them.
    """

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

    def by_token(values: np.ndarray) -> Tensor:
        return tensor(np.pad(values, (0, 0 if flash else -len(values) % _TOKEN_MULTIPLE)))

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
        layout = Groups(shapes, tensor(padded), by_token(unpad))
    return Pack(
        tokens=by_token(windows.tokens[places]),
        positions=by_token(positions),
        languages=by_token(windows.languages[window]),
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
        length = lengths[members, None]
        columns = np.arange(length.max() + -length.max() % _COLUMN_MULTIPLE)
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
    """Causal attention within each window, at the cost of the windows alone."""
    if any(others.get(name) is not None for name in ("softcap", "s_aux", "head_mask")):
        raise NotImplementedError("Only plain attention is computed here.")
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
        output = _causal_attention(*(states.transpose(1, 2) for states in group), scale=scaling)
        outputs.append(output.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs).index_select(0, layout.unpad)[None], None


def _causal_attention(*states: Tensor, scale: float | None) -> Tensor:
    queries, keys, values = states
    length, size = queries.shape[2:]
    if not queries.is_cpu or queries.dtype != torch.bfloat16 or length > _LONGEST_UNFUSED:
        return scaled_dot_product_attention(queries, keys, values, is_causal=True, scale=scale)
    future = queries.new_full((length, length), -torch.inf).triu(1)
    alpha = size**-0.5 if scale is None else scale
    scores = future.baddbmm(queries.flatten(0, 1), keys.flatten(0, 1).mT, alpha=alpha)
    return scores.softmax(2).bmm(values.flatten(0, 1)).unflatten(0, queries.shape[:2])


AttentionInterface.register(PACKED_ATTENTION, packed_attention)
