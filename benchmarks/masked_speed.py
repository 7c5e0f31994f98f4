"""Tokens a second in adapting a masked model, beside the Trainer and its masking collator.

Both train every weight with AdamW, on the same text and tokens a step. The Trainer gets the text
joined and cut into blocks of 128, so it has no padding. The first step of each is not timed.
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch
import transformers
from corpora import DATA

import afrocorpus
from afrocorpus.evaluation.hardware import detect_hardware
from afrocorpus.training.loop import Trainer

BLOCK = 128


def ours(model: str, text: Path, run: Path, tokens: int, steps: int) -> float:
    timed, step = [], Trainer.step

    def timed_step(trainer: Trainer, batches) -> bool:
        began = time.perf_counter()
        stopping = step(trainer, batches)
        timed.append((batches.tokens, time.perf_counter() - began))
        return stopping

    Trainer.step = timed_step
    afrocorpus.train(text, run, from_=model, steps=steps, set={"batch_tokens": tokens})
    return sum(count for count, _ in timed[1:]) / sum(seconds for _, seconds in timed[1:])


def theirs(model: str, text: Path, run: Path, tokens: int, steps: int) -> float:
    tokenizer, hardware = transformers.AutoTokenizer.from_pretrained(model), detect_hardware(64)
    afrocorpus.convert(text, lines := run.with_suffix(".txt"))
    encoded = tokenizer(lines.read_text("utf-8").splitlines())["input_ids"]
    blocks = torch.tensor([token for ids in encoded for token in ids]).split(BLOCK)[:-1]
    ends = []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_: object, **__: object) -> None:
            if hardware.is_gpu:
                torch.cuda.synchronize()
            ends.append(time.perf_counter())

    arguments = transformers.TrainingArguments(
        run,
        per_device_train_batch_size=tokens // BLOCK,
        max_steps=steps,
        bf16=hardware.precision == torch.bfloat16,
        use_cpu=not hardware.is_gpu,
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(
        transformers.AutoModelForMaskedLM.from_pretrained(model),
        arguments,
        transformers.DataCollatorForLanguageModeling(tokenizer),
        [{"input_ids": block} for block in blocks],
        callbacks=[Clock()],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return tokens * (steps - 1) / (ends[-1] - ends[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--text", type=Path, default=DATA / "mono/kenyan-swahili")
    parser.add_argument("--tokens", type=int, default=2048, help="Tokens a step.")
    parser.add_argument("--steps", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rates = [
            side(
                options.model,
                options.text,
                Path(scratch, side.__name__),
                options.tokens,
                options.steps,
            )
            for side in (theirs, ours)
        ]
    print(detect_hardware(64))
    print(
        f"Trainer {rates[0]:,.0f}, afrocorpus {rates[1]:,.0f} tokens/s: {rates[1] / rates[0]:.2f}x"
    )


if __name__ == "__main__":
    main()
