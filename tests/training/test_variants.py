"""The UCT variants through train, evaluate and predict."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import afrocorpus

torch = pytest.importorskip("torch")
load_file = pytest.importorskip("safetensors.torch").load_file

SHAPE = ["width=32", "heads=2", "feed_forward=32", "layers=2", "context=32", "batch_tokens=32"]
# Each batch holds one or two texts, so most lack a language, and some processes have none.
SHAPE += ["micro_batch_tokens=8", "precision=float32", "vocabulary=300"]
VARIANT = ["specific_layers=1", "sde_ngrams=3", "sde_transform=true", "sde_latent=8"]
GREETINGS = {"zul": "a sawubona baba", "nso": "a dumela tate", "ven": "a ndaa khotsi"}
STEPS = 40


def train(data, output, *settings):
    options = ["--workers=1", *(f"--set={setting}" for setting in (*SHAPE, *settings))]
    return ["train", data, "-o", output, "--preset=uct-tiny", f"--steps={STEPS}", *options]


def documents(texts, **columns):
    return [{"text": text, "lang": lang} | columns for lang, text in texts.items()]


@pytest.fixture(scope="module")
def greeter(tmp_path_factory):
    """The data, and a model that can tell what follows `a` only by the language."""
    folder = tmp_path_factory.mktemp("greeter")
    records = documents(GREETINGS, split="train") * 8 + documents(GREETINGS, split="dev")
    data, run = folder / "data.jsonl", folder / "run"
    data.write_text("\n".join(map(json.dumps, records)), "utf-8")
    afrocorpus.train(data, run, preset="uct-tiny", steps=STEPS, set=SHAPE + VARIANT, workers=1)
    return data, run


def bits(cli, run, data):
    rows = cli.ok("evaluate", run, data)["tables"]["Bits (lower is better)"]
    return {row["lang"]: row["bits_per_character"] for row in rows}


def test_predict_writes_in_the_language_that_is_given(cli, greeter):
    _, run = greeter
    assert cli.ok("predict", run, "a", "--lang", "Sepedi")["answers"] == [GREETINGS["nso"]]
    cli.write("in.jsonl", documents(dict.fromkeys(GREETINGS, "a")))
    cli.ok("predict", run, "--input", "in.jsonl", "-o", "out.jsonl")
    assert {row["lang"]: "a" + row["prediction"] for row in cli.records("out.jsonl")} == GREETINGS


def test_evaluate_scores_each_text_with_its_own_languages_weights(cli, greeter):
    data, run = greeter
    swapped = cli.write("swapped.jsonl", documents({"zul": GREETINGS["nso"]}))
    assert bits(cli, run, swapped)["zul"] > 1.2 * bits(cli, run, data)["nso"]


def test_a_language_without_weights_is_refused(cli, greeter):
    _, run = greeter
    for lang, problem in [("xho", "is in xho"), ("und", "states no language")]:
        other = documents({lang: "molo"}, split="dev") + documents(GREETINGS, split="train")
        data = cli.write(f"{lang}.jsonl", other)
        assert "weights only for nso, ven, zul," in cli.refused("evaluate", run, data)
        assert problem in cli.refused("predict", run, "--input", data, "-o", "out.jsonl")
        assert problem in cli.refused("train", data, "-o", "more", "--from", run)
        assert problem in cli.refused(*train(data, "new", *VARIANT))
    assert "--lang" in cli.refused("predict", run, "a")
    plain = cli.write("plain.txt", "\n".join(f"{word} {word}" for word in "abcdefghijkl"))
    assert "some state none" in cli.refused(*train(plain, "new", *VARIANT))


def test_zero_shot_tasks_are_refused(cli, greeter):
    pytest.importorskip("lm_eval")
    asked = {"instruction": "a", "inputs": "", "targets": "b", "task": "translation"}
    data = cli.write("in.jsonl", [asked | {"src_lang": "nso", "tgt_lang": "zul"}])
    assert "--task bits" in cli.refused("evaluate", greeter[1], data, "--task", "translation")


def test_from_continues_each_languages_weights(cli, greeter):
    data, run = greeter
    cli.ok("train", data, "-o", "more", "--from", run, "--steps", 1, "--lr", 1e-9)
    assert bits(cli, "more", data) == pytest.approx(bits(cli, run, data), abs=1e-3)
    assert "decides sde_latent" in cli.refused(
        "train", data, "-o", "other", "--from", run, "--set", "sde_latent=4"
    )


def test_an_encoding_with_no_transform_serves_any_language(cli, greeter):
    data, _ = greeter
    cli.ok(*train(data, "run", "sde_ngrams=3", "sde_latent=8"))
    assert set(bits(cli, "run", cli.write("xho.jsonl", documents({"xho": "molo"})))) == {"xho"}
    assert cli.ok("predict", "run", "a dumela")["answers"] == [GREETINGS["nso"]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["specific_layers=3"], "at most the layers, 2"),
        (["sde_latent=4", "architecture=llama"], "need architecture=gpt2"),
        (["specific_to=family"], "needs specific_layers or sde_transform"),
    ],
)
def test_settings_that_cannot_apply_are_refused(cli, greeter, settings, message):
    assert message in cli.refused(*train(greeter[0], "run", *settings))


def test_stock_transformers_refuses_the_model_and_the_card_says_so(greeter):
    _, run = greeter
    code = "import sys, transformers; transformers.AutoConfig.from_pretrained(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", code, run], capture_output=True, text=True)
    assert "ValueError" in result.stderr and "afrocorpus_multilingual_gpt2" in result.stderr
    card = (run / "README.md").read_text("utf-8")
    assert "loads with afrocorpus only" in card and "from transformers" not in card


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_two_processes_that_recompute_and_are_stopped_equal_one(cli, greeter):
    data, reference = greeter
    command = train(data, "run", *VARIANT, "recompute=true")
    no_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    process = cli.process(*command, "--devices=2", "--checkpoint-minutes=0", env=no_gpu)
    while not any(Path("run.work").glob("state/checkpoints/step-0000000[1-9]*")):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    process.terminate()
    assert b"Stopped and saved" in process.communicate()[1]
    assert "Continuing from step" in cli(*command).err
    ours, right = (load_file(Path(run, "model.safetensors")) for run in ("run", reference))
    torch.testing.assert_close(ours, right, atol=1e-3, rtol=0)
