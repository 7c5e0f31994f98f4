"""Classifiers on an encoder. The linear one is tested in tests/classification."""

import json
import random
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TOPICS = {"weather": "mvua", "learning": "shule", "family": "mtoto"}
QUICK = ["--from=base", "--steps=60", "--lr=0.01"]


def messages():
    chance, rows = random.Random(0), []
    for number in range(240):
        topic, urgent = chance.choice(list(TOPICS)), chance.random() < 0.4
        words = [
            TOPICS[topic],
            "moto" if urgent else "maji",
            *chance.choices(["na", "ya"], k=number % 4),
        ]
        split = {0: "test", 1: "dev"}.get(number % 5, "train")
        rows.append({"text": " ".join(words), "label": topic, "Is urgent": urgent, "split": split})
    return rows


@pytest.mark.parametrize("kind", ["xlm-roberta", "bert", "distilbert"])
def test_an_encoder_learns_and_stock_transformers_agrees(cli, base_model, card_output, kind):
    base_model(kind, initializer_range=0.1)
    cli.ok("train", cli.write("in.jsonl", messages()), "-o", "run", *QUICK)
    rows = cli.ok("evaluate", "run", "in.jsonl")["tables"]["Classification"]
    assert {row["model"]: row["weighted_f1"] for row in rows} == {
        "run": 100,
        "linear baseline": 100,
    }
    cli.ok("predict", "run", "--input", "in.jsonl", "--split", "test", "-o", "out.jsonl")
    ours = cli.records("out.jsonl")
    stock = transformers.pipeline("text-classification", model="run")([row["text"] for row in ours])
    assert [row["prediction"] for row in ours] == [row["label"] for row in stock]
    scores = [row["score"] for row in stock]
    assert [row["prediction_score"] for row in ours] == pytest.approx(scores, abs=1e-4)
    assert card_output("run", "shule maji") == "learning"


def test_several_heads_share_an_encoder_and_each_loads_alone(cli, base_model):
    base_model("xlm-roberta", initializer_range=0.1)
    rows = messages()
    rows[2]["Is urgent"] = None
    columns = ["--label", "label", "--label", "is urgent"]
    summary = cli.ok("train", cli.write("in.jsonl", rows), "-o", "run", *QUICK, *columns)
    assert not summary["rejected"]
    assert summary["tables"]["Classification of Is urgent"][0]["accuracy"] == 100
    assert cli.ok("predict", "run", "mvua moto")["answers"] == ["weather\ttrue"]
    cli.ok("predict", "run", "--input", "in.jsonl", "--split", "test", "-o", "out.jsonl")
    ours = cli.records("out.jsonl")
    for column, folder in (("label", "label"), ("Is urgent", "Is-urgent")):
        classify = transformers.pipeline("text-classification", model=f"run/heads/{folder}")
        stock = classify([row["text"] for row in ours])
        assert [row[f"prediction_{column}"] for row in ours] == [row["label"] for row in stock]
        scores = pytest.approx([row["score"] for row in stock], abs=1e-4)
        assert [row[f"prediction_{column}_score"] for row in ours] == scores
    assert cli.ok("predict", "run/heads/Is-urgent", "mvua moto")["answers"] == ["true"]


def test_a_frozen_encoder_stays_as_it_was(cli, base_model):
    base_model("xlm-roberta", initializer_range=0.3)
    cli.write("in.jsonl", messages())
    summary = cli.ok("train", "in.jsonl", "-o", "run", *QUICK, "--set=freeze=encoder")
    assert summary["tables"]["Loss"][2]["step"] > 0
    old, new = (transformers.AutoModel.from_pretrained(f).state_dict() for f in ("base", "run"))
    assert all(torch.equal(old[name], new[name]) for name in old if "pooler" not in name)


def in_ethiopic(rows):
    """Only a letter that the base model lacks tells each topic."""
    letters = dict(zip(TOPICS, "ዝትል", strict=True))
    return [row | {"text": f"{letters[row['label']] * 2} na"} for row in rows]


def test_a_frozen_encoder_learns_a_new_script_and_nothing_else(cli, base_model):
    known = len(base_model("xlm-roberta", initializer_range=0.3))
    cli.write("in.jsonl", in_ethiopic(messages()))
    for run, options in (("still", ["--from=base", "--steps=1", "--lr=1e-12"]), ("run", QUICK)):
        cli.ok("train", "in.jsonl", "-o", run, *options, "--set=freeze=encoder")
    assert cli.ok("predict", "run", "ዝዝ na", "ትት na", "ልል na")["answers"] == list(TOPICS)
    old, new = (transformers.AutoModel.from_pretrained(f).state_dict() for f in ("still", "run"))
    table = "embeddings.word_embeddings.weight"
    moved = (old.pop(table) - new[table]).abs().amax(1) > 1e-3
    assert moved.tolist() == [False] * known + [True] * 3
    assert all(torch.equal(old[name], new[name]) for name in old if "pooler" not in name)


def test_a_checkpoint_from_when_new_letters_were_frozen_too_continues(cli, base_model, monkeypatch):
    from afrocorpus.training import checkpoints, freezing

    base_model("xlm-roberta", initializer_range=0.3)
    command = ["train", cli.write("in.jsonl", in_ethiopic(messages())), "-o", "run", "--from=base"]
    command += ["--steps=3", "--set=freeze=encoder", "--checkpoint-minutes=0"]
    save = checkpoints.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as earlier:
        earlier.setattr(freezing, "own_settings", lambda config: {})
        earlier.setattr(checkpoints, "save", save_and_stop)
        assert cli(*command).code
    result = cli(*command)
    assert result.code == 0 and "Continuing from step 1." in result.err


def test_a_sweep_keeps_the_best_on_dev_and_resumes(cli, base_model, monkeypatch):
    from afrocorpus.training import launching

    base_model("bert", initializer_range=0.1)
    command = ["train", cli.write("in.jsonl", messages()), "-o", "run", *QUICK[:2]]
    command += ["--sweep", "lr=1e-9,0.01,1e-8", "--set=augment=1"]
    launched, launch = [], launching.launch

    def launch_all_but_the_third(work, *rest):
        launched.append(work.name)
        if len(launched) == 3:
            raise KeyboardInterrupt
        launch(work, *rest)

    monkeypatch.setattr(launching, "launch", launch_all_but_the_third)
    assert cli(*command).code
    summary = cli.ok(*command)
    assert launched == ["trial-0", "trial-1", "trial-2", "trial-2"]
    assert [row["lr"] for row in summary["tables"]["Sweep"] if row["kept"]] == [0.01]
    assert summary["tables"]["Classification"][0]["accuracy"] == 100
    assert json.loads(Path("run/results.json").read_bytes())["tables"] == summary["tables"]


def test_a_classifier_can_start_from_a_causal_run_or_from_another_classifier(cli):
    cli.write("in.jsonl", messages())
    cli.ok("train", "in.jsonl", "-o", "base", "--task=lm", "--steps=1", "--set=layers=1")
    cli.ok("train", "in.jsonl", "-o", "run", "--task=classify", *QUICK[:2], "--lr=0.003")
    assert cli.ok("predict", "run", "shule maji", "mvua moto na ya")["answers"] == [
        "learning",
        "weather",
    ]
    cli.ok("train", "in.jsonl", "-o", "urgency", "--from=run", "--label=Is urgent", "--steps=2")
    assert cli.ok("predict", "urgency", "maji")["answers"][0] in ("true", "false")
