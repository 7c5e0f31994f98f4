"""Opening the model in a run folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, PreTrainedModel
from transformers.utils import logging

from afrocorpus.errors import InputError
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.tokenization.tokenizer import Tokenizer

FORMAT_VERSION = 1

logging.disable_progress_bar()


@dataclass(frozen=True)
class TrainedModel:
    """`settings` are our own, kept under `afrocorpus` in config.json."""

    network: PreTrainedModel
    tokenizer: Tokenizer
    settings: dict[str, Any]
    hardware: Hardware

    @property
    def context(self) -> int:
        return self.network.config.max_position_embeddings

    @property
    def follows_instructions(self) -> bool:
        return self.settings["instructions"]


def load_model(folder: Path, hardware: Hardware, attention: str = "sdpa") -> TrainedModel:
    try:
        settings = json.loads((folder / "config.json").read_text(encoding="utf-8"))["afrocorpus"]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{folder} holds no model.\nGive a folder that `afrocorpus train` wrote."
        ) from error
    if settings["format"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer afrocorpus. Upgrade to use it.")
    try:
        network = AutoModelForCausalLM.from_pretrained(
            folder, attn_implementation=attention, local_files_only=True, use_safetensors=True
        )
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"{folder / 'model.safetensors'} is missing or damaged. Copy {folder} again."
        ) from error
    return TrainedModel(network.to(hardware.device), Tokenizer.load(folder), settings, hardware)
