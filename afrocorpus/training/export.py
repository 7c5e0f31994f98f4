"""A finished run as a Hugging Face model."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from transformers import GenerationConfig

from afrocorpus.errors import system_errors_as_such
from afrocorpus.evaluation.decoding import stop_tokens
from afrocorpus.evaluation.held_out import HELD_OUT_FILE
from afrocorpus.evaluation.likelihood import languages_of
from afrocorpus.evaluation.models import load_codec, own_settings
from afrocorpus.evaluation.multilingual_gpt2 import MultilingualGPT2
from afrocorpus.evaluation.seen import SEEN_FILES
from afrocorpus.evaluation.variants import make_stock
from afrocorpus.training import checkpoints
from afrocorpus.training.architectures import multiplied_parameters, starting_network
from afrocorpus.training.history import METRICS_FILE, TENSORBOARD_FOLDER, History
from afrocorpus.training.plan import START_FOLDER, Plan


@dataclass(frozen=True)
class Outcome:
    model: str
    history: History
    operations: float
    is_variant: bool
    languages: list[str]

    def losses(self) -> list[dict[str, object]]:
        """The first step measures its train loss before it learns, so that stands for step 0."""
        untrained = self.history.measured("train_loss")[0]["train_loss"]
        dev = self.history.measured("dev_loss")
        rows = {"first": dev[0], "last": dev[-1], "best (kept)": self.history.best}
        return [
            {
                "checkpoint": name,
                "step": row["step"],
                "train_loss": round(row["train_loss"] if row["step"] else untrained, 3),
                "dev_loss": round(row["dev_loss"], 3),
            }
            for name, row in rows.items()
        ]


@system_errors_as_such()
def export(plan: Plan, work: Path, output: Path) -> Outcome:
    """Write the weights of the lowest dev loss, and what the run measured."""
    checkpoint, start, chat = (
        checkpoints.latest(work),
        work / START_FOLDER,
        plan.survey.instructions,
    )
    assert checkpoint is not None
    model = starting_network(start, plan.base is not None, seed=0)
    best = {name: weight.detach() for name, weight in model.named_parameters()}
    checkpoints.load(checkpoint, {"best": best}, alone=True)
    history, codec = checkpoints.read_history(checkpoint), load_codec(start, model.config)
    description = (
        f"{plan.preset.name} ({model.num_parameters():,} parameters, {len(codec):,} pieces), "
        f"on {plan.tokens:,} tokens"
    )
    operations = 6.0 * multiplied_parameters(model) * history.tokens

    stops, config = stop_tokens(codec, chat), model.config.get_text_config()
    model.generation_config = GenerationConfig(
        bos_token_id=config.bos_token_id, eos_token_id=stops, pad_token_id=stops[-1]
    )
    make_stock(model, own_settings(model.config))
    model.save_pretrained(output)
    # safetensors makes its files private, which would hide the model from a user's colleagues.
    for weights in output.glob("*.safetensors"):
        shutil.copymode(output / "config.json", weights)
    codec.save(output, chat)
    _copy_records(work, checkpoint, output)
    is_variant = isinstance(model, MultilingualGPT2)
    return Outcome(description, history, operations, is_variant, languages_of(model))


def _copy_records(work: Path, checkpoint: Path, output: Path) -> None:
    kept = output / checkpoints.FOLDER / checkpoint.name
    kept.mkdir(parents=True)
    for path in checkpoint.iterdir():
        try:  # A checkpoint is several times the model, and the disk may not hold a second.
            os.link(path, kept / path.name)
        except OSError:
            shutil.copyfile(path, kept / path.name)
    for pattern in (METRICS_FILE, HELD_OUT_FILE, SEEN_FILES):
        for path in work.glob(pattern):
            shutil.copyfile(path, output / path.name)
    # Their own names hold the machine's.
    for number, events in enumerate(sorted(work.glob(f"{TENSORBOARD_FOLDER}/*"))):
        (output / TENSORBOARD_FOLDER).mkdir(exist_ok=True)
        shutil.copyfile(events, output / TENSORBOARD_FOLDER / f"events.out.tfevents.{number:04}")
