"""Opening a model: a run of ours, or any other in a folder or on the Hugging Face Hub."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
)
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES as CAUSAL
from transformers.utils import logging

from afrocorpus.errors import InputError
from afrocorpus.evaluation.checksums import CHECKSUMS_FILE, changed_file
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.multilingual_gpt2 import MultilingualGPT2
from afrocorpus.evaluation.purposes import DESCRIPTIONS, linear_settings, require_known_format
from afrocorpus.evaluation.variants import adapt
from afrocorpus.tokenization.examples import Codec
from afrocorpus.tokenization.own_codec import OwnCodec
from afrocorpus.tokenization.stock_codec import StockCodec
from afrocorpus.tokenization.tokenizer import Tokenizer

LONGEST_DEFAULT_CONTEXT = 2048
NETWORKS = {
    "lm": AutoModelForCausalLM,
    "mlm": AutoModelForMaskedLM,
    "translate": AutoModelForSeq2SeqLM,
    "classify": AutoModelForSequenceClassification,
}
# They count positions from just after the padding token's.
_SKIPPING_POSITIONS = re.compile("roberta|camembert|mpnet|xmod|longformer")
# The models on the Hub from before names had owners.
_LEGACY_NAME = re.compile(
    r"(distil)?gpt2(-(medium|large|xl))?|t5-(small|base|large|3b)"
    r"|((xlm-|distil)?roberta|(distil|al|camem)?bert)-(base|large)[\w-]*"
)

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
    config = load_config(name, "lm")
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
    positions = getattr(config.get_text_config(), "max_position_embeddings", None)
    return (
        positions - 2 if positions and _SKIPPING_POSITIONS.search(config.model_type) else positions
    )


def purpose_of(config: Any) -> str:
    """A key of `DESCRIPTIONS`."""
    [architecture, *_] = config.architectures or [""]
    if architecture.endswith("ForSequenceClassification"):
        return "classify"
    if config.is_encoder_decoder:
        return "translate"
    if architecture.endswith(("ForMaskedLM", "ForPreTraining")):
        return "mlm"
    return "lm" if architecture in {"", MultilingualGPT2.__name__, *CAUSAL.values()} else "encode"


def context_of(config: Any, most: int = LONGEST_DEFAULT_CONTEXT) -> int:
    """That of a run of ours, or else the model's own, up to `most`."""
    usual = min(longest_context(config) or most, most)
    return own_settings(config).get("context", usual)


def load_config(name: str | Path, purpose: str | None = None) -> Any:
    if linear_settings(name):
        raise InputError(f"{name} is a linear classifier, which cannot be trained further.")
    try:
        config = AutoConfig.from_pretrained(_place(name), trust_remote_code=False)
    except (OSError, ValueError) as error:
        if Path(_place(name)).exists() and not Path(_place(name), "config.json").exists():
            raise _no_model(name) from error
        cause = str(error).splitlines()[0]
        raise InputError(f"The model {name} cannot be opened.\n{cause}") from error
    require_known_format(name, own_settings(config))
    if purpose and (own := purpose_of(config)) != purpose:
        raise InputError(f"{name} is {DESCRIPTIONS[own]}, not {DESCRIPTIONS[purpose]}.")
    return config


def load_network(
    name: str | Path, config: Any, purpose: str = "lm", new_head: bool = False
) -> PreTrainedModel:
    """In float32, from safetensors only: a stranger's pickle or code could do anything."""
    if damaged := changed_file(Path(name).expanduser()):
        raise InputError(
            f"{damaged} is damaged: it is not what train wrote. Copy or fetch it again.\n"
            f"If you changed the weights yourself, delete {damaged.with_name(CHECKSUMS_FILE)}."
        )
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # It would list the weights of each head that is not used.
    try:
        network, report = NETWORKS[purpose].from_pretrained(
            _place(name),
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
        )
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"The model.safetensors of {name} is missing or damaged. Copy or fetch it again.\n"
            "A pytorch_model.bin is never opened. If you trust one, convert it in Python: "
            f"transformers.{NETWORKS[purpose].__name__}.from_pretrained(NAME).save_pretrained(DIR)"
            ", and the same with AutoTokenizer."
        ) from error
    except (ImportError, ValueError) as error:  # as for a quantised model
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The model {name} cannot be opened.\n{cause}") from error
    finally:
        logging.set_verbosity(verbosity)
    missing = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if new_head:
        body = f"{network.base_model_prefix}."
        missing = {key for key in missing if key.startswith(body) and ".pooler." not in key}
    if missing:
        raise InputError(f"{name} lacks the weight {min(missing)}. Copy or fetch it again.")
    adapt(network, own_settings(config))
    return network


def load_codec(name: str | Path, config: Any) -> Codec:
    if own_settings(config).get("native"):
        return OwnCodec(Tokenizer.load(Path(_place(name))))
    return StockCodec(load_tokenizer(name))


def load_tokenizer(name: str | Path) -> Any:
    try:
        return AutoTokenizer.from_pretrained(_place(name), trust_remote_code=False)
    except (OSError, TypeError, ValueError) as error:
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
    if path.parent.is_dir() and not _LEGACY_NAME.fullmatch(str(name)):
        raise _no_model(name)
    return str(name)


def _no_model(name: str | Path) -> InputError:
    return InputError(
        f"{name} holds no model.\nGive a folder that `afrocorpus train` or transformers wrote, "
        "or a name on the Hugging Face Hub as OWNER/MODEL."
    )
