"""Weights that do not learn. The embeddings of pieces that the run added always do."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.utils import parametrize
from transformers import PreTrainedModel

from afrocorpus.evaluation.models import own_settings

NEW_ROWS = ".parametrizations.weight.0.rows"  # how the name of their weight ends


def freeze(network: PreTrainedModel, part: str) -> None:
    if part != "nothing":
        frozen = network.base_model if part == "encoder" else network.get_input_embeddings()
        frozen.requires_grad_(False)
    # BERT keeps the first layer of its head in the encoder, where it may never have been trained.
    if pooler := getattr(network.base_model, "pooler", None):
        pooler.requires_grad_(True)
    if part != "nothing" and (count := own_settings(network.config).get("new_pieces")):
        table = network.get_input_embeddings().weight
        learning = _LastRows(table, count)
        for module in list(network.modules()):
            if getattr(module, "weight", None) is table:
                parametrize.register_parametrization(module, "weight", learning)


def thaw(network: PreTrainedModel) -> None:
    """Put the rows that learnt back into their table, so that the model is stock again."""
    for module in list(network.modules()):
        if parametrize.is_parametrized(module, "weight"):
            parametrize.remove_parametrizations(module, "weight")


class _LastRows(torch.nn.Module):
    """The last rows of a table as a weight of their own: only they need the optimiser's state."""

    def __init__(self, table: Tensor, count: int) -> None:
        super().__init__()
        self.rows = torch.nn.Parameter(table[-count:].clone())

    def forward(self, table: Tensor) -> Tensor:
        return _WrittenInto.apply(table, self.rows)


class _WrittenInto(torch.autograd.Function):
    """In place, since the table may be most of the model."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor) -> Tensor:
        context.count = len(rows)
        table.data[-len(rows) :] = rows
        return table.detach()

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[None, Tensor]:
        return None, slopes[0][-context.count :].clone()
