"""What our models have that stock transformers does not build from a config."""

from copy import deepcopy
from typing import Any

from transformers import PreTrainedModel


def adapt(network: PreTrainedModel, settings: dict[str, Any]) -> None:
    if settings.get("shared_mlp"):
        # As in MobiLlama (Thawakar et al., 2024): one MLP for all layers, and norms for each.
        first, *others = network.base_model.layers
        for layer in others:
            layer.mlp = first.mlp


def make_stock(network: PreTrainedModel, settings: dict[str, Any]) -> None:
    """Give each layer its own copy of what was shared, so that stock transformers loads it."""
    if settings.get("shared_mlp"):
        for layer in network.base_model.layers[1:]:
            layer.mlp = deepcopy(layer.mlp)
