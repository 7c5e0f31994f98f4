"""Training time to a given dev bits per character, beside the Hugging Face Trainer.

Both sides have the same split, tokenizer, model, tokens a step and precision, and pack sentences
without attention between them. The Trainer runs AdamW for --epochs at three learning rates, and
its lowest dev score sets the target. afrocorpus then runs with its defaults for more and more
epochs, until a run meets the target. Each schedule fits its own run. Start-up and the Trainer's
evaluations are not timed; our evaluations are.
"""

import argparse
import json
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch
import transformers
from corpora import DATA

import afrocorpus
from afrocorpus.evaluation.hardware import detect_hardware
from afrocorpus.evaluation.likelihood import record_nats
from afrocorpus.evaluation.models import TrainedModel, load_model

OUR_SHARES = (0.4, 0.5, 0.6, 0.7, 0.85, 1.0)


def texts(corpus: Path, split: str):
    return pq.read_table(sorted(corpus.glob(f"data/{split}-*")), columns=["text", "lang"])


def dev_bits(model: TrainedModel, corpus: Path) -> float:
    dev = texts(corpus, "dev")
    model.network.eval()
    characters = sum(map(len, dev["text"].to_pylist()))
    return record_nats(model, dev).sum() / math.log(2) / characters


def ours(corpus: Path, run: Path, **bound: float) -> tuple[TrainedModel, dict]:
    afrocorpus.train(corpus, run, **bound)
    last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    return load_model(run, detect_hardware(64)), last


def packed_rows(model: TrainedModel, corpus: Path, length: int) -> list[dict]:
    """Whole sentences in shuffled rows. Transformers keeps them apart by their positions."""
    tokenizer, sentences = model.codec.stock(), texts(corpus, "train")["text"].to_pylist()
    encoded = [[*ids, tokenizer.eos_token_id] for ids in tokenizer(sentences)["input_ids"]]
    rows = [[]]
    for number in np.random.default_rng(0).permutation(len(encoded)):
        for start in range(0, len(encoded[number]) - 1, length - 1):
            piece = encoded[number][start : start + length]
            row = next((r for r in rows[-8:] if sum(map(len, r)) + len(piece) <= length), None)
            rows.append([piece]) if row is None else row.append(piece)

    def as_features(row: list[list[int]]) -> dict:
        padding = [tokenizer.pad_token_id] * (length - sum(map(len, row)))
        return {
            "input_ids": [token for piece in [*row, padding] for token in piece],
            "position_ids": [place for piece in [*row, padding] for place in range(len(piece))],
            "labels": [t for piece in row for t in [-100, *piece[1:]]] + [-100] * len(padding),
        }

    return [as_features(row) for row in rows if row]


def theirs(like: TrainedModel, corpus: Path, tokens: int, epochs: float, lr: float) -> tuple:
    """The best dev score at the end of an epoch, and the training seconds and tokens to it."""
    torch.manual_seed(0)
    config = like.network.config.__class__.from_dict(like.network.config.to_dict())
    config.use_cache = False
    network = transformers.AutoModelForCausalLM.from_config(config)
    model, rows = TrainedModel(network, like.codec, False, like.hardware), []
    data = packed_rows(like, corpus, like.context)
    labels = sum(label != -100 for row in data for label in row["labels"])

    class Clock(transformers.TrainerCallback):
        spent = 0.0

        def on_epoch_begin(self, *_: object, **__: object) -> None:
            self.began = time.perf_counter()

        def on_epoch_end(self, _: object, state, *__: object, **___: object) -> None:
            self.spent += time.perf_counter() - self.began
            rows.append((dev_bits(model, corpus), self.spent, labels * state.epoch))

    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=round(tokens / like.context),
            num_train_epochs=epochs,
            learning_rate=lr,
            warmup_steps=0.05,
            weight_decay=0.1,
            adam_beta2=0.95,
            bf16=like.hardware.precision == torch.bfloat16,
            use_cpu=not like.hardware.is_gpu,
            save_strategy="no",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(network, arguments, train_dataset=data, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return min(rows)


def show(name: str, bits: float, seconds: float, tokens: float) -> None:
    print(
        f"{name:26}{bits:7.4f} bits {seconds:6.1f} s {tokens / seconds:8,.0f} tokens/s", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, default=DATA / "mono/nchlt/zul_Latn.txt.gz")
    parser.add_argument("--epochs", type=float, default=3)
    parser.add_argument("--rates", type=float, nargs="+", default=[1e-3, 3e-3, 1e-2])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        afrocorpus.dedupe(options.text, unique := Path(scratch, "unique"))
        afrocorpus.split(unique, corpus, ratio="90:10:0")
        like, first = ours(corpus, Path(scratch, "like"), epochs=0.1)
        tokens = first["tokens"] // first["step"]
        print(
            f"{like.network.num_parameters():,} parameters, {tokens} tokens a step, {like.hardware}"
        )
        results = []
        for lr in options.rates:
            results.append(theirs(like, corpus, tokens, options.epochs, lr))
            show(f"Trainer, AdamW at {lr:g}", *results[-1])
        target, their_seconds, _ = min(results)
        for epochs in (round(share * options.epochs, 2) for share in OUR_SHARES):
            model, last = ours(corpus, Path(scratch, str(epochs)), epochs=epochs)
            bits = dev_bits(model, corpus)
            show(f"afrocorpus, {epochs} epochs", bits, last["seconds"], last["tokens"])
            if bits <= target:
                print(f"Time to {target:.4f} bits: {their_seconds / last['seconds']:.2f}x faster")
                return
        print("afrocorpus did not reach the target.")


if __name__ == "__main__":
    main()
