import pytest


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
