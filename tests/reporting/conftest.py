import json

import pytest

from afrocorpus.corpus.manifest import write_manifest


@pytest.fixture
def run_folder(cli):
    """Writes what `train` leaves, given the dev loss at each step."""

    def write(name, dev_losses, tokenizer="same"):
        rows = []
        for step, loss in dev_losses.items():
            row = {"step": step, "epoch": step / 10, "tokens": 100 * step, "seconds": 2.0 * step}
            if step:
                rows.append(row | {"lr": 0.01 / step, "train_loss": loss - 1 if loss > 0 else 4.0})
            rows.append(row | {"dev_loss": loss})
        cli.write(f"{name}/config.json", '{"model_type": "llama"}')
        cli.write(f"{name}/tokenizer.json", tokenizer)
        return cli.write(f"{name}/metrics.jsonl", rows).parent

    return write


@pytest.fixture
def results_folder(cli):
    """Writes what `evaluate -o` leaves. Class `n` is right 8 times, and `n` times the next."""

    def write(name, classes, kind="results"):
        matrix = [
            {"true": true}
            | dict.fromkeys(classes, 0)
            | {classes[(n + 1) % len(classes)]: n, true: 8}
            for n, true in enumerate(classes)
        ]
        scores = [{"lr": 2e-05, "BLEU": 6.25, "low": 5.5, "best": True}]
        stored = {"tables": {"Scores": scores, "Confusion matrix": matrix}, "notes": ["On test."]}
        folder = cli.write(f"{name}/results.json", json.dumps(stored)).parent
        write_manifest(folder, kind, [{"inputs": ["news"], "options": {}}])
        return folder

    return write
