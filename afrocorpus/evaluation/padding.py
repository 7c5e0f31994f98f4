"""Token sequences as padded matrices, for the models that are not causal."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from afrocorpus.evaluation.windows import Indices

NO_LABEL = -100
Matrix = NDArray[np.int64]


def padded(tokens: np.ndarray, starts: Indices, lengths: Indices, filling: int) -> Matrix:
    """A row for each span of `tokens`."""
    inside = np.arange(lengths.max()) < lengths[:, None]
    matrix = np.full(inside.shape, filling, np.int64)
    matrix[inside] = tokens[(starts[:, None] + np.arange(inside.shape[1]))[inside]]
    return matrix


def model_inputs(
    tokens: np.ndarray, starts: Indices, lengths: Indices, pad: int
) -> dict[str, Matrix]:
    ids = padded(tokens, starts, lengths, pad)
    mask = np.arange(ids.shape[1]) < lengths[:, None]
    return {"input_ids": ids, "attention_mask": mask.astype(np.int64)}


def inputs_of(rows: Sequence[Sequence[int]], pad: int, device: torch.device) -> dict[str, Tensor]:
    lengths = np.array([len(row) for row in rows])
    arrays = model_inputs(np.concatenate(rows), np.cumsum(lengths) - lengths, lengths, pad)
    return tensors(arrays, device)


def tensors(arrays: dict[str, Any], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def like_lengths(lengths: Sequence[int] | np.ndarray, tokens: int) -> Iterator[Indices]:
    """Row numbers, longest first, in groups that hold at most `tokens` when padded."""
    order, begin = np.argsort(-np.asarray(lengths), kind="stable"), 0
    while begin < len(order):
        count = max(1, tokens // max(1, int(lengths[order[begin]])))
        yield order[begin : begin + count]
        begin += count
