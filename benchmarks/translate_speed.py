"""Training time to a given dev chrF, beside Seq2SeqTrainer with the EthioMT paper's settings.

Seq2SeqTrainer trains the paper's transformer for --steps of about 512 tokens a side, and its mean
chrF over the directions sets the target. afrocorpus then trains for growing shares of that time,
until it meets the target: with its defaults, and with the paper's model under its own optimiser
and batches. Start-up is not timed. Our dev evaluations are, and the Trainer has none.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import torch
import transformers
from verses import omotic_corpus

import afrocorpus
from afrocorpus.evaluation.hardware import detect_hardware
from afrocorpus.evaluation.machine_translation import both_ways
from afrocorpus.tokenization.language_tags import tagged
from afrocorpus.training.saving import save_network

PAPERS_BATCH_TOKENS = 512
OURS = {
    "defaults": {},
    "paper": {
        "preset": "ethiomt",
        "lr": 2e-3,
        "set": ["optimizer=muon", "batch_tokens=4096"],
    },
}


def dev_chrf(run: Path, corpus: Path, limit: int) -> float:
    scored = afrocorpus.evaluate(run, corpus, split="dev", limit=limit, max_tokens=100)
    return scored.tables["Translation"][-1]["chrf"]


def theirs(run: Path, corpus: Path, steps: int, lr: float) -> float:
    """Its seconds. The model takes the place of the one in `run`, which lends it its tokenizer."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(run)
    config = transformers.AutoConfig.from_pretrained(run, init_std=0.02)
    pairs = both_ways(pq.read_table(sorted(corpus.glob("data/train-*")))).to_pydict()
    sources, targets = (
        tagged(tokenizer, pairs[side], [f"__{code}__" for code in pairs[f"{side}_lang"]])
        for side in ("src", "tgt")
    )
    data = [
        {"input_ids": source, "labels": target}
        for source, target in zip(sources, targets, strict=True)
        if max(len(source), len(target)) <= 150
    ]
    torch.manual_seed(0)
    network, hardware = transformers.AutoModelForSeq2SeqLM.from_config(config), detect_hardware(64)
    collator = transformers.DataCollatorForSeq2Seq(tokenizer)

    def collate(rows: list[dict]) -> dict:
        batch = collator(rows)
        written = batch["labels"].roll(1, 1)
        written[:, 0] = config.decoder_start_token_id
        return {**batch, "decoder_input_ids": written.masked_fill(written < 0, config.pad_token_id)}

    arguments = transformers.Seq2SeqTrainingArguments(
        run / "trainer",
        per_device_train_batch_size=PAPERS_BATCH_TOKENS * len(targets) // sum(map(len, targets)),
        max_steps=steps,
        learning_rate=lr,
        warmup_steps=0.1,
        label_smoothing_factor=0.1,
        bf16=hardware.precision == torch.bfloat16,
        use_cpu=not hardware.is_gpu,
        save_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Seq2SeqTrainer(network, arguments, collate, data)
    trainer.remove_callback(transformers.PrinterCallback)
    began = time.perf_counter()
    trainer.train()
    seconds = time.perf_counter() - began
    save_network(network, run)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="Split pairs; else four Omotic Bibles.")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--lr", type=float, default=5e-4, help="The Trainer's.")
    parser.add_argument("--limit", type=int, default=100, help="Dev pairs of each language.")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 0.25, 0.5])
    parser.add_argument("--ours", nargs="+", choices=OURS, default=list(OURS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, run = options.corpus or omotic_corpus(Path(scratch)), Path(scratch, "run")
        afrocorpus.train(corpus, run, preset="ethiomt", steps=1)
        their_seconds = theirs(run, corpus, options.steps, options.lr)
        target = dev_chrf(run, corpus, options.limit)
        print(f"{detect_hardware(64)}\nSeq2SeqTrainer: chrF {target} in {their_seconds:.0f} s")
        for name in options.ours:
            for share in options.shares:
                minutes = share * their_seconds / 60
                afrocorpus.train(corpus, run, minutes=minutes, overwrite=True, **OURS[name])
                last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
                chrf = dev_chrf(run, corpus, options.limit)
                print(f"afrocorpus, {name}: chrF {chrf} in {last['seconds']:.0f} s", flush=True)
                if chrf >= target:
                    print(f"  At least {their_seconds / last['seconds']:.1f}x faster")
                    break


if __name__ == "__main__":
    main()
