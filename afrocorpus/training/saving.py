"""A network's files in the run folder."""

import shutil
from pathlib import Path

from transformers import PreTrainedModel

from afrocorpus.evaluation.checksums import write_checksums
from afrocorpus.evaluation.models import load_tokenizer


def save_network(model: PreTrainedModel, folder: Path) -> None:
    model.save_pretrained(folder)
    # safetensors makes its files private, which would hide the model from a user's colleagues.
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)
    write_checksums(folder, "*.safetensors")


def save_with_tokenizer(model: PreTrainedModel, start: Path, folder: Path) -> int:
    """With the tokenizer that the run started with, whose number of pieces it gives."""
    save_network(model, folder)
    for path in start.iterdir():
        if not (folder / path.name).exists() and ".safetensors" not in path.name:
            shutil.copyfile(path, folder / path.name)
    return len(load_tokenizer(start))
