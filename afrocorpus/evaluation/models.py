"""Opening a causal model: a run of ours, or any other in a folder or on the Hugging Face Hub."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES as CAUSAL
from transformers.utils import logging

from afrocorpus.errors import InputError
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.multilingual_gpt2 import MultilingualGPT2
from afrocorpus.evaluation.variants import adapt
from afrocorpus.tokenization.examples import Codec
from afrocorpus.tokenization.own_codec import OwnCodec
from afrocorpus.tokenization.stock_codec import StockCodec
from afrocorpus.tokenization.tokenizer import Tokenizer

FORMAT_VERSION = 1
LONGEST_DEFAULT_CONTEXT = 2048

logging.disable_progress_bar()


@dataclass(frozen=True)
class TrainedModel:
    network: PreTrainedModel
    codec: Codec
    follows_instructions: bool
    hardware: Hardware

    @property
    def context(self) -> int:
        return context_of(self.network.config)


def load_model(name: str | Path, hardware: Hardware) -> TrainedModel:
    config = load_config(name)
    network, codec = load_network(name, config), load_codec(name, config)
    chat = own_settings(config).get("instructions")
    if chat is None:
        chat = isinstance(codec, StockCodec) and codec.has_template
    return TrainedModel(network.to(hardware.device), codec, chat, hardware)


def own_settings(config: Any) -> dict[str, Any]:
    """What we keep under `afrocorpus` in config.json. Someone else's model has none.

    `native` says that the architecture and the tokenizer are ours.
    """
    return getattr(config, "afrocorpus", {})


def longest_context(config: Any) -> int | None:
    return getattr(config.get_text_config(), "max_position_embeddings", None)


def context_of(config: Any) -> int:
    usual = min(longest_context(config) or LONGEST_DEFAULT_CONTEXT, LONGEST_DEFAULT_CONTEXT)
    return own_settings(config).get("context", usual)


def load_config(name: str | Path) -> Any:
    try:
        config = AutoConfig.from_pretrained(_place(name), trust_remote_code=False)
    except (OSError, ValueError) as error:
        if Path(_place(name)).exists() and not Path(_place(name), "config.json").exists():
            raise _no_model(name) from error
        cause = str(error).splitlines()[0]
        raise InputError(f"The model {name} cannot be opened.\n{cause}") from error
    if own_settings(config).get("format", 0) > FORMAT_VERSION:
        raise InputError(f"{name} was written by a newer afrocorpus. Upgrade to use it.")
    causal = {*CAUSAL.values(), MultilingualGPT2.__name__}
    if config.architectures and causal.isdisjoint(config.architectures):
        raise InputError(f"{name} is a {config.architectures[0]}, not a causal language model.")
    return config


def load_network(name: str | Path, config: Any) -> PreTrainedModel:
    """In float32, from safetensors only: a stranger's pickle or code could do anything."""
    try:
        network, report = AutoModelForCausalLM.from_pretrained(
            _place(name),
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"The model.safetensors of {name} is missing or damaged. Copy or fetch it again.\n"
            "Weights in another format, such as pytorch_model.bin, are never opened."
        ) from error
    except (ImportError, ValueError) as error:  # as for a quantised model
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The model {name} cannot be opened.\n{cause}") from error
    if missing := report["missing_keys"]:
        raise InputError(f"{name} lacks the weight {min(missing)}. Copy or fetch it again.")
    adapt(network, own_settings(config))
    return network


def load_codec(name: str | Path, config: Any) -> Codec:
    if own_settings(config).get("native"):
        return OwnCodec(Tokenizer.load(Path(_place(name))))
    try:
        return StockCodec(AutoTokenizer.from_pretrained(_place(name), trust_remote_code=False))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} has no tokenizer that transformers can open.") from error


def _place(name: str | Path) -> str:
    """A folder, or else a name on the Hub. A mistyped folder must not go to the network."""
    path = Path(name).expanduser()
    if path.exists():
        return str(path)
    if path.with_name(path.name + ".work").is_dir():
        raise InputError(f"{name} is not finished. Give its train command again to continue it.")
    if path.is_absolute() or len(path.parts) > 2 or str(name).startswith((".", "~")):
        raise _no_model(name)
    if path.parent.is_dir() and not _is_legacy_name(str(name)):
        raise _no_model(name)
    return str(name)


def _is_legacy_name(name: str) -> bool:
    """The few causal models on the Hub from before names had owners."""
    return name in {"gpt2", "gpt2-medium", "gpt2-large", "gpt2-xl", "distilgpt2"}


def _no_model(name: str | Path) -> InputError:
    return InputError(
        f"{name} holds no model.\nGive a folder that `afrocorpus train` or transformers wrote, "
        "or a name on the Hugging Face Hub as OWNER/MODEL."
    )
