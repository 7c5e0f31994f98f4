"""inkuba-0.4b on one GPU: tokens a second and MFU, beside the Hugging Face Trainer.

It needs no data and no network: the tokens are random, in documents that fill the context or in
sentences of Inkuba-Mono's mean length. Both sides take the preset's tokens a step, and the first
step, which compiles, is not timed. The Trainer has its usual settings: bfloat16, SDPA, fused AdamW,
8 rows at once, and text joined into full rows.
"""

import argparse
import gc
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers

from afrocorpus.evaluation.hardware import Hardware, detect_hardware
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training.architectures import multiplied_parameters, new_config, new_network
from afrocorpus.training.causal import CausalTask
from afrocorpus.training.fitting import fitted
from afrocorpus.training.loop import Trainer
from afrocorpus.training.parallel import Team
from afrocorpus.training.presets import Preset, named_preset
from afrocorpus.training.schedule import Schedule
from afrocorpus.training.settings import Tuning

PEAK_BFLOAT16 = {"H100": 989e12, "H200": 989e12, "A100": 312e12}  # dense, SXM
SENTENCE_TOKENS = 26  # 2.4 billion tokens in 93.2 million sentences
TRAINER_ROWS = 8


def examples(preset: Preset, steps: int, sentences: bool) -> Examples:
    random, tokens = np.random.default_rng(0), preset.batch_tokens * steps
    lengths = np.full(tokens // preset.context, preset.context + 1, np.int32)
    if sentences:
        lengths = 2 + random.gamma(2, SENTENCE_TOKENS / 2, tokens // SENTENCE_TOKENS)
        lengths = lengths.astype(np.int32)
    ones = np.ones_like(lengths)
    return Examples(
        random.integers(6, preset.vocabulary, lengths.sum(), np.int32), lengths, ones, ones
    )


def model_of(preset: Preset, hardware: Hardware) -> transformers.PreTrainedModel:
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    with hardware.device:
        return new_network(new_config(preset, preset.vocabulary), seed=0)


def ours(preset: Preset, data: Examples, hardware: Hardware, steps: int, tuning: Tuning) -> float:
    task = CausalTask(model_of(preset, hardware), data, data, hardware, preset, preset.context, 0)
    schedule = Schedule(steps=5000, seconds=np.inf)
    fit = fitted(task.model, preset, schedule, tuning, hardware, 1, 1)
    with tempfile.TemporaryDirectory() as work:
        trainer = Trainer(
            task, preset, schedule, hardware, fit, Team(hardware.device), Path(work), 0
        )
        batches, ends = task.steps(0, trainer.share), []
        for _ in range(steps):
            trainer.step(next(batches))
            torch.cuda.synchronize()
            ends.append((trainer.history.tokens, time.perf_counter()))
    return (ends[-1][0] - ends[0][0]) / (ends[-1][1] - ends[0][1])


def theirs(preset: Preset, hardware: Hardware, steps: int, **options: bool) -> float:
    rows = torch.randint(6, preset.vocabulary, (preset.batch_tokens * steps,)).split(preset.context)
    ends = []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_: object, **__: object) -> None:
            torch.cuda.synchronize()
            ends.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=TRAINER_ROWS,
            gradient_accumulation_steps=preset.batch_tokens // preset.context // TRAINER_ROWS,
            max_steps=steps,
            bf16=True,
            save_strategy="no",
            disable_tqdm=True,
            **options,
        )
        data = [{"input_ids": row, "labels": row} for row in rows]
        model = model_of(preset, hardware)
        trainer = transformers.Trainer(model, arguments, train_dataset=data, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return preset.batch_tokens * (steps - 1) / (ends[-1] - ends[0])


def operations_per_token(preset: Preset, lengths: np.ndarray) -> float:
    """Forward and backward. Attention counts only the tokens that each may see."""
    with torch.device("meta"):
        weights = multiplied_parameters(new_network(new_config(preset, preset.vocabulary), 0))
    seen = (lengths.astype(float) ** 2).sum() / lengths.sum() / 2
    return 6 * weights + 12 * preset.layers * preset.width * seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--ours-only", action="store_true")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("Skipped: this benchmark needs a CUDA GPU.")
        return
    hardware, preset, steps = detect_hardware(8), named_preset("inkuba-0.4b"), options.steps
    peak = next((flops for name, flops in PEAK_BFLOAT16.items() if name in str(hardware)), np.nan)
    print(f"{hardware}, torch {torch.__version__}, transformers {transformers.__version__}")

    def report(name: str, rate: float, data: Examples) -> None:
        used = rate * operations_per_token(preset, data.lengths - 1) / peak
        memory = torch.cuda.max_memory_allocated() / 1e9
        print(f"{name:42}{rate:9,.0f} tokens/s  MFU {used:5.1%}  {memory:3.0f} GB", flush=True)

    full, short = (examples(preset, steps, sentences) for sentences in (False, True))
    adamw = replace(preset, optimizer="adamw")
    report("afrocorpus, full context", ours(preset, full, hardware, steps, Tuning()), full)
    report("afrocorpus, sentences", ours(preset, short, hardware, steps, Tuning()), short)
    if options.ours_only:
        return
    eager = ours(adamw, full, hardware, steps, Tuning(compile=False))
    report("afrocorpus, full context, AdamW, eager", eager, full)
    report("Trainer", theirs(preset, hardware, steps), full)
    report("Trainer, torch_compile", theirs(preset, hardware, steps, torch_compile=True), full)


if __name__ == "__main__":
    main()
