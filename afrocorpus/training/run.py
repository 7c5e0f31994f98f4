"""A prepared run, trained and exported as a Hugging Face model."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from afrocorpus.evaluation import models
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.progress import notice
from afrocorpus.tokenization.examples import CHAT_TEMPLATE
from afrocorpus.tokenization.export import save_tokenizer
from afrocorpus.tokenization.tokenizer import MODEL_FILE, Tokenizer
from afrocorpus.training.cache import open_cache
from afrocorpus.training.causal import CausalTask, new_model
from afrocorpus.training.loop import CHECKPOINT_FILE, METRICS_FILE, History, Trainer
from afrocorpus.training.preparation import Plan, Request
from afrocorpus.training.schedule import Schedule


@dataclass(frozen=True)
class Outcome:
    """`cut` counts the train examples that were longer than the context."""

    model: str
    history: History
    cut: int

    def losses(self) -> list[dict[str, object]]:
        """The first step measures its train loss before it learns, so that stands for step 0."""
        untrained = self.history.measured("train_loss")[0]["train_loss"]
        dev = self.history.measured("dev_loss")
        rows = {"first": dev[0], "last": dev[-1], "best (kept)": self.history.best}
        return [
            {
                "checkpoint": name,
                "step": row["step"],
                "train_loss": round(row.get("train_loss", untrained), 3),
                "dev_loss": round(row["dev_loss"], 3),
            }
            for name, row in rows.items()
        ]


def train_and_export(
    plan: Plan,
    request: Request,
    hardware: Hardware,
    checkpoint_seconds: float,
    work: Path,
    output: Path,
) -> Outcome:
    preset, tokenizer = plan.preset, Tokenizer((work / MODEL_FILE).read_bytes())
    model = new_model(preset, len(tokenizer), request.seed)
    train, dev = open_cache(work / "train"), open_cache(work / "dev")
    task = CausalTask(model, train, dev, preset.batch_tokens, request.seed)
    description = (
        f"{preset.name} ({model.num_parameters():,} parameters, {len(tokenizer):,} pieces), "
        f"on {task.train.size:,} tokens for {request.bound}, with {hardware}"
    )
    notice(f"Training {description}.")
    schedule = Schedule.fitting(request.bound, task.steps_per_epoch)
    trainer = Trainer(task, schedule, request.lr or preset.lr, hardware, work)
    history = trainer.run(checkpoint_seconds)

    model.config.afrocorpus = {
        "format": models.FORMAT_VERSION,
        "preset": preset.name,
        "instructions": plan.instructions,
    }
    model.save_pretrained(output)
    # safetensors makes its file private, which would hide the model from a user's colleagues.
    shutil.copymode(output / "config.json", output / "model.safetensors")
    save_tokenizer(tokenizer, output, CHAT_TEMPLATE if plan.instructions else None)
    for name in (METRICS_FILE, CHECKPOINT_FILE):
        (output / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(work / name, output / name)
    return Outcome(description, history, int((train.lengths - 1 > preset.context).sum()))
