"""The model that a run starts from: a new one of a preset's shape, or the one given by --from."""

from pathlib import Path
from typing import Any

import torch
from transformers import GPT2Config, LlamaConfig, PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer

from afrocorpus.evaluation.language_weights import spare_weights
from afrocorpus.evaluation.models import (
    NETWORKS,
    context_of,
    load_config,
    load_network,
    own_settings,
    purpose_of,
)
from afrocorpus.evaluation.purposes import FORMAT_VERSION
from afrocorpus.evaluation.variants import adapt
from afrocorpus.tokenization.tokenizer import BEGIN, END, PAD
from afrocorpus.training.presets import Preset

CONTINUING_BATCH_TOKENS = 65536


def new_config(preset: Preset, vocab_size: int) -> Any:
    common: dict[str, Any] = {
        "vocab_size": vocab_size,
        "tie_word_embeddings": preset.tied,
        "bos_token_id": BEGIN,
        "eos_token_id": END,
        "pad_token_id": PAD,
    }
    config: Any
    if preset.architecture == "gpt2":
        config = GPT2Config(
            n_embd=preset.width,
            n_inner=preset.feed_forward,
            n_layer=preset.layers,
            n_head=preset.heads,
            n_positions=preset.context,
            activation_function="gelu_pytorch_tanh",
            resid_pdrop=preset.dropout,
            embd_pdrop=preset.dropout,
            attn_pdrop=0.0,
            **common,
        )
    else:
        config = LlamaConfig(
            hidden_size=preset.width,
            intermediate_size=preset.feed_forward,
            num_hidden_layers=preset.layers,
            num_attention_heads=preset.heads,
            max_position_embeddings=preset.context,
            rms_norm_eps=1e-5,
            **common,
        )
    config.afrocorpus = {
        "format": FORMAT_VERSION,
        "native": True,
        "context": preset.context,
        "shared_mlp": preset.shared_mlp,
    }
    return config


def continuing_preset(name: str, config: Any) -> Preset:
    """A model goes on best with the optimiser that it began with, at a lower rate."""
    settings = own_settings(config)
    usual_lr = 0.15 / getattr(config.get_text_config(), "hidden_size", 1024)
    return Preset(
        name=name,
        context=context_of(config),
        batch_tokens=CONTINUING_BATCH_TOKENS,
        lr=settings.get("continuing_lr", float(f"{usual_lr:.1g}")),
        optimizer=settings.get("optimizer", "adamw"),
    )


def new_network(config: Any, seed: int) -> PreTrainedModel:
    torch.manual_seed(seed)
    network = NETWORKS[purpose_of(config)].from_config(config, dtype=torch.float32)
    adapt(network, own_settings(config))
    return network


def parameters_of(config: Any) -> int:
    with torch.device("meta"):
        return new_network(config, seed=0).num_parameters()


def starting_network(start: Path, pretrained: bool, seed: int) -> PreTrainedModel:
    config = load_config(start)
    if pretrained:
        return load_network(start, config, purpose_of(config)).train()
    return new_network(config, seed)


def trainable(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def blocks_of(model: PreTrainedModel) -> list[torch.nn.Module]:
    """The repeated layers: the units of compiling, recomputing and sharding."""
    if purpose_of(model.config) != "lm":
        return [part for part in model.modules() if isinstance(part, GradientCheckpointingLayer)]
    kinds = model._no_split_modules or ()
    return [module for module in model.modules() if type(module).__name__ in kinds]


def multiplied_parameters(model: PreTrainedModel) -> int:
    """The weights that each token is multiplied by, a shared one as often as it is used."""
    in_blocks = sum(weight.numel() for block in blocks_of(model) for weight in block.parameters())
    in_blocks -= spare_weights(model.base_model)
    head, purpose = model.get_output_embeddings(), purpose_of(model.config)
    in_head = head.weight.numel() if head else 0
    # Each token is on one side of a translator, and only a masked one reaches the head.
    shares = {"translate": (in_blocks + in_head) // 2, "mlm": in_blocks + in_head * 15 // 100}
    return shares.get(purpose, in_blocks + in_head)
