import contextlib
import json
import math
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import afrocorpus
from afrocorpus.tokenization.own_codec import OwnCodec
from afrocorpus.tokenization.tokenizer import Tokenizer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = {"water": "maji", "fire": "moto", "child": "mtoto", "cow": "ng'ombe", "book": "kitabu"}
PROVERB = "Haraka haraka haina baraka."
PROMPT = "Tafsiri kutoka Kiingereza hadi Kiswahili:"


def sentences(count, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.choices(list(WORDS.values()), k=8)) for _ in range(count)]


def documents(texts, **columns):
    return [{"text": text, "lang": "swa"} | columns for text in texts]


def metrics(run):
    return [json.loads(line) for line in Path(run, "metrics.jsonl").read_text("utf-8").splitlines()]


def stock(run):
    return (
        transformers.AutoTokenizer.from_pretrained(run),
        transformers.AutoModelForCausalLM.from_pretrained(run),
    )


def trained(folder, records, steps, instruct=False):
    with contextlib.chdir(folder):
        Path("data.jsonl").write_text("\n".join(map(json.dumps, records)), "utf-8")
        data = folder / "data.jsonl"
        if instruct:
            # Dev repeats train here, which one build would reject as a leak.
            for split in ("train", "dev"):
                afrocorpus.build_instruct(data, split, split=split)
            afrocorpus.convert(["train", "dev"], data := folder / "instructions")
        return folder, afrocorpus.train(data, folder / "run", steps=steps, workers=1)


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    """A model that has learnt one proverb."""
    records = [row for split in ("train", "dev") for row in documents([PROVERB] * 4, split=split)]
    records += documents([PROVERB, "Ọkọ́ àti ọkọ̀."], split="test")
    records += documents(["ሰላም ለሁሉም።"], split="test", lang="amh")
    return trained(tmp_path_factory.mktemp("writer"), records, steps=40)


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    """A model that has learnt five words, in both directions."""
    sides = {"src_lang": "eng", "tgt_lang": "swa", "license": "CC0-1.0", "tgt_source": "kamusi"}
    records = [
        {"src": english, "tgt": swahili, "split": split} | sides
        for english, swahili in WORDS.items()
        for split in ("train", "dev")
    ]
    return trained(tmp_path_factory.mktemp("translator"), records, steps=120, instruct=True)


def test_the_summary_shows_first_and_last_losses_and_they_fall(writer):
    folder, summary = writer
    first, last, _ = summary.tables["Loss"]
    pieces = len(Tokenizer.load(folder / "run"))
    assert (first["step"], last["step"]) == (0, 40)
    for loss in ("train_loss", "dev_loss"):
        assert first[loss] == pytest.approx(math.log(pieces), abs=0.3)
        assert last[loss] < first[loss] / 4
        assert round(metrics(folder / "run")[-1][loss], 3) == last[loss]
    assert summary.read == 8
    assert summary.notes[-1].startswith("Trained tiny (")
    assert not (folder / "run.work").exists()


def test_predict_continues_a_text_and_stops_by_itself(cli, writer):
    run = writer[0] / "run"
    assert cli("predict", run, "Haraka haraka", "").out == f"{PROVERB}\n{PROVERB}\n"
    cli.write("in.txt", "Haraka haraka haina\n\nHaraka\n" + "maji " * 600)
    summary = cli.ok("predict", run, "--input", "in.txt", "-o", "out.jsonl", "--max-tokens", 30)
    predictions = [row["prediction"] for row in cli.records("out.jsonl")]
    assert predictions[:2] == [" baraka.", " haraka haina baraka."]
    assert summary["written"] == 3


def test_sampling_repeats_with_the_seed(cli, writer):
    def sampled(seed):
        options = ("--temperature", 3, "--max-tokens", 20, "--seed", seed)
        return cli.ok("predict", writer[0] / "run", "Haraka", *options)["answers"]

    assert sampled(1) == sampled(1) != sampled(2)


def test_evaluate_agrees_with_stock_transformers_on_the_test_split(cli, writer):
    folder, _ = writer
    tokenizer, model = stock(folder / "run")

    def bits(text):
        ids = torch.tensor([[*tokenizer(text)["input_ids"], tokenizer.eos_token_id]])
        return model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(2)

    summary = cli.ok("evaluate", folder / "run", folder / "data.jsonl")
    texts = {"amh": ["ሰላም ለሁሉም።"], "swa": [PROVERB, "Ọkọ́ àti ọkọ̀."]}
    texts["all"] = texts["amh"] + texts["swa"]
    assert summary["tables"]["Bits (lower is better)"] == [
        {
            "lang": lang,
            "texts": len(own),
            "characters": len(joined := "".join(own)),
            "bits_per_character": pytest.approx((total := sum(map(bits, own))) / len(joined), 0.01),
            "bits_per_byte": pytest.approx(total / len(joined.encode()), 0.01),
        }
        for lang, own in texts.items()
    ]


def test_evaluate_falls_back_to_dev_and_then_to_every_record(cli, translator):
    folder, _ = translator
    summary = cli.ok("evaluate", folder / "run", folder / "instructions")
    assert summary["notes"][0] == "Scored the dev split."
    assert summary["notes"][1].startswith("Warning: 10 of the 10 records")
    rows = summary["tables"]["Bits (lower is better)"]
    assert {row["lang"]: row["characters"] for row in rows} == {"eng": 21, "swa": 26, "all": 47}
    summary = cli.ok("evaluate", folder / "run", cli.write("new.txt", "maji\nmoto"))
    assert summary["used"] == 2 and "every record was scored" in summary["notes"][0]


def test_instructions_train_on_the_targets_only(translator):
    run = translator[0] / "run"
    targets = Tokenizer.load(run).encode([*WORDS, *WORDS.values()])
    assert metrics(run)[-1]["tokens"] == 120 * sum(len(ids) + 1 for ids in targets)


def test_predict_follows_instructions(cli, translator):
    folder, _ = translator
    assert cli("predict", folder / "run", f"{PROMPT} cow").out == "ng'ombe\n"
    rows = cli.records(folder / "instructions")[:10]
    cli.write("in.jsonl", [*rows, rows[0] | {"inputs": "maji " * 600}])
    summary = cli.ok("predict", folder / "run", "--input", "in.jsonl", "-o", "out.jsonl")
    assert cli.records("out.jsonl") == [row | {"prediction": row["targets"]} for row in rows]
    assert summary["rejected"] == {"longer_than_context": 1}


def test_the_card_s_code_prompts_stock_transformers_in_the_training_format(translator, capsys):
    run = translator[0] / "run"
    code = (run / "README.md").read_text("utf-8").split("```python")[1].split("```")[0]
    names = {}
    with contextlib.chdir(run):
        exec(code.replace("The instruction: the inputs", f"{PROMPT} fire"), names)
    ours = OwnCodec(Tokenizer.load(run)).prompts([f"{PROMPT} fire"], chat=True)
    assert names["inputs"]["input_ids"].tolist() == ours
    assert capsys.readouterr().out.endswith("<|assistant|> moto</s>\n")


def test_the_run_credits_its_data_and_names_no_path(translator):
    folder, _ = translator
    card = (folder / "run/README.md").read_text("utf-8")
    assert "| CC0-1.0 | no terms | 10 |" in card and "| kamusi | 10 |" in card
    assert "The Swahili prompts are model-written." in card
    assert "One of its instructions: Tafsiri" in card
    for path in filter(Path.is_file, (folder / "run").rglob("*")):
        assert folder.name.encode() not in path.read_bytes(), path


def test_the_weights_are_as_readable_as_the_rest_and_a_cut_copy_is_refused(cli, writer):
    shutil.copytree(writer[0] / "run", "copy")
    weights = Path("copy/model.safetensors")
    assert weights.stat().st_mode == Path("copy/README.md").stat().st_mode
    weights.write_bytes(weights.read_bytes()[:100_000])
    assert "copy/model.safetensors is damaged" in cli.refused("predict", "copy", "Haraka")
    Path("copy/SHA256SUMS").unlink()
    assert "is missing or damaged" in cli.refused("predict", "copy", "Haraka")


def test_weights_with_one_changed_bit_are_refused(cli, writer, flip_a_bit):
    shutil.copytree(writer[0] / "run", "copy")
    flip_a_bit(Path("copy/model.safetensors"))
    cli.write("in.txt", "maji\nmoto\nmtoto")
    for command in ("predict copy maji", "evaluate copy in.txt", "train in.txt -o new --from copy"):
        assert "model.safetensors is damaged" in cli.refused(*command.split())
    Path("copy/SHA256SUMS").unlink()
    cli.ok("predict", "copy", "maji", "--max-tokens=1")


def test_instructions_with_no_inputs_train_and_some_are_held_out(cli):
    texts = sentences(20)
    rows = [{"instruction": text, "inputs": "", "targets": text.upper()} for text in texts]
    summary = cli.ok("train", cli.write("in.jsonl", rows), "-o", "run", "--steps", 1)
    assert summary["notes"][0] == "There was no dev split, so 2 records were held out."
    card = Path("run/README.md").read_text("utf-8")
    assert not any(text.split()[0] in card for text in texts)


def test_the_exported_weights_are_those_of_the_lowest_dev_loss(cli):
    dev = "maji moto mtoto kitabu"
    records = documents(["kitabu mtoto moto maji"], split="train") + documents([dev], split="dev")
    summary = cli.ok("train", cli.write("in.jsonl", records), "-o", "run", "--steps", 50)
    _, last, best = summary["tables"]["Loss"]
    assert 0 < best["step"] < 50 and best["dev_loss"] < last["dev_loss"] - 0.1
    tokenizer, model = stock("run")
    ids = torch.tensor([[*tokenizer(dev)["input_ids"], tokenizer.eos_token_id]])
    assert model(ids, labels=ids).loss.item() == pytest.approx(best["dev_loss"], abs=0.03)


def test_holding_out_keeps_a_pair_s_directions_and_copies_together(cli):
    from afrocorpus.evaluation.held_out import marks

    texts = sentences(60)
    sides = {"src_lang": "eng", "tgt_lang": "swa"}
    pairs = [{"src": f"{n} {copy}", "tgt": texts[n]} | sides for n in range(60) for copy in "ab"]
    cli.ok("build-instruct", cli.write("pairs.jsonl", pairs), "-o", "data")
    cli.ok("train", "data", "-o", "run", "--steps", 1)
    table = pytest.importorskip("pyarrow.parquet").read_table("data/data")
    held_out = set(Path("run/held_out.txt").read_text("ascii").split())
    seen = {True: set(), False: set()}
    for mark, row in zip(marks(table).to_pylist(), table.to_pylist(), strict=True):
        seen[mark in held_out] |= {row["inputs"], row["targets"]}
    assert len(held_out) == 24 and seen[True].isdisjoint(seen[False])
    assert cli.ok("evaluate", "run", "data")["used"] == 24


def test_epochs_see_each_token_once_and_a_given_tokenizer_is_used(cli):
    texts = [*sentences(30), " ".join(sentences(80, seed=1))]
    cli.write("in.jsonl", documents(texts, split="train") + documents([PROVERB], split="dev"))
    cli.ok("tokenizer", "in.jsonl", "-o", "tok", "--vocab-size", 320)
    summary = cli.ok("train", "in.jsonl", "-o", "run", "--epochs", 2, "--tokenizer", "tok")
    tokenizer = Tokenizer.load(Path("tok"))
    assert Tokenizer.load(Path("run")).model == tokenizer.model
    assert metrics("run")[-1]["tokens"] == 2 * sum(len(ids) + 1 for ids in tokenizer.encode(texts))
    assert summary["changed"] == {"cut to fit the context": 1}


def test_minutes_end_the_run_at_the_first_step_past_them(cli):
    cli.ok("train", cli.write("in.txt", "\n".join(sentences(10))), "-o", "run", "--minutes", 0.01)
    *earlier, last = metrics("run")
    assert max(row["seconds"] for row in earlier) <= 0.6 <= last["seconds"]
    assert "dev_loss" in last


def test_a_loss_that_is_not_finite_stops_with_advice(cli):
    cli.write("in.txt", "\n".join(sentences(10)))
    options = ("--steps", 20, "--lr", 1e12, "--checkpoint-minutes", 0)
    result = cli("train", "in.txt", "-o", "run", *options)
    assert result.code == 1 and "an --lr below 1e+12" in result.err
    (kept,) = Path("run.work/state/checkpoints").iterdir()
    assert str(kept) in result.err and not Path("run").exists()


@pytest.fixture
def interrupting(monkeypatch):
    """Ctrl-C comes during each run's first step."""
    from afrocorpus.training.loop import Trainer

    def step(trainer, batches, usual=Trainer.step):
        if trainer.history.step == 0:
            signal.raise_signal(signal.SIGINT)
        return usual(trainer, batches)

    monkeypatch.setattr(Trainer, "step", step)


@pytest.mark.parametrize("option", ["--from", "--tokenizer"])
def test_a_stopped_run_does_not_continue_from_a_base_that_was_made_anew(
    cli, writer, translator, interrupting, option
):
    shutil.copytree(writer[0] / "run", "base")
    cli.write("in.txt", "\n".join(sentences(10)))
    command = ("train", "in.txt", "-o", "run", option, "base", "--steps", 2)
    assert "Stopped and saved at step 1" in cli(*command).err
    shutil.copytree(translator[0] / "run", "base", dirs_exist_ok=True)
    assert f"whose {option} has changed" in cli.refused(*command)
    assert "Stopped and saved at step 1" in cli(*command, "--overwrite").err
    assert "Continuing from step 1" in cli(*command, "--overwrite").err
    assert Tokenizer.load(Path("run")).model == Tokenizer.load(Path("base")).model


def test_overwrite_never_replaces_the_model_that_is_read(cli, writer):
    shutil.copytree(writer[0] / "run", "base")
    cli.write("in.txt", "\n".join(sentences(10)))
    for command in ("predict base --input in.txt", "train in.txt --from base --steps 1"):
        assert "holds an input" in cli.refused(*command.split(), "-o", "base", "--overwrite")


def test_a_continued_model_still_knows_what_its_base_has_seen(cli, writer):
    texts = sentences(10)
    cli.write("in.jsonl", documents(texts[1:], split="train") + documents(texts[:1], split="dev"))
    cli.ok("train", "in.jsonl", "-o", "run", "--from", writer[0] / "run", "--steps", 1)
    cli.write("test.txt", "\n".join([PROVERB, texts[1], "Pole pole ndio mwendo."]))
    (found,) = cli.ok("evaluate", "run", "test.txt")["tables"]["Overlap with training text"]
    assert (found["records"], found["overlapping"]) == (3, 2)


def test_a_disk_that_fills_at_the_export_loses_no_step(cli, monkeypatch):
    def full(*_, **__):
        raise Exception("Error while serializing: I/O error: No space left (os error 28)")

    cli.write("in.txt", "\n".join(sentences(10)))
    command = ("train", "in.txt", "-o", "run", "--steps", 2)
    with monkeypatch.context() as patch:
        patch.setattr(transformers.PreTrainedModel, "save_pretrained", full)
        assert "The disk is full" in cli(*command).err
    again = cli(*command)
    assert again.code == 0 and "Continuing from step 2" in again.err


def test_a_model_too_large_for_the_machine_is_refused_before_it_is_built(cli):
    cli.write("in.txt", "\n".join(sentences(10)))
    result = cli("train", "in.txt", "-o", "run", "--set", "width=65536", "--set", "layers=64")
    assert result.code == 1 and "Choose a smaller model" in result.err


def test_the_card_states_compute_and_its_assumptions_and_tensorboard_has_the_losses(writer):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run = writer[0] / "run"
    card = (run / "README.md").read_text("utf-8")
    assert "| 1 CPU thread in " in card and "kg of CO2" in card and "0.48 kg a kWh" in card
    board = events.EventAccumulator(str(run / "tensorboard")).Reload()
    measured = {row["step"]: row["dev_loss"] for row in metrics(run) if "dev_loss" in row}
    assert {e.step: e.value for e in board.Scalars("dev_loss")} == pytest.approx(measured)


def test_a_shared_mlp_exports_to_stock_transformers_and_is_shared_again_by_from(cli):
    from afrocorpus.evaluation.hardware import detect_hardware
    from afrocorpus.evaluation.models import load_model

    cli.write("in.txt", "\n".join(sentences(30)))
    small = ["width=64", "heads=2", "feed_forward=96", "layers=3", "vocabulary=290"]
    options = [part for setting in small for part in ("--set", setting)]
    first = cli.ok("train", "in.txt", "-o", "a", "--preset", "inkuba-0.4b", "--steps", 3, *options)
    second = cli.ok("train", "in.txt", "-o", "b", "--from", "a", "--steps", 3)
    size = 2 * 290 * 64 + 3 * (4 * 64 * 64 + 2 * 64) + 3 * 64 * 96 + 64
    assert all(f"({size:,} parameters" in run["notes"][-1] for run in (first, second))
    assert second["tables"]["Loss"][0]["dev_loss"] == first["tables"]["Loss"][2]["dev_loss"]
    ids = torch.arange(10, 40)[None]
    theirs, ours = stock("b")[1], load_model("b", detect_hardware(1)).network.cpu()
    assert theirs.num_parameters() == size + 2 * 3 * 64 * 96
    assert torch.equal(theirs(ids).logits, ours(ids).logits)


def test_inkuba_has_the_paper_s_parameters():
    from afrocorpus.training.architectures import new_config, new_network
    from afrocorpus.training.presets import named_preset

    preset = named_preset("inkuba-0.4b")
    with torch.device("meta"):
        model = new_network(new_config(preset, preset.vocabulary), seed=0)
    assert (preset.vocabulary, model.num_parameters()) == (61_788, 421_939_200)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train in.txt -o run --steps 5 --minutes 1", "only one of --steps and --minutes"),
        ("train in.txt -o run --epochs 0", "--epochs must be above 0"),
        ("train in.txt -o run --preset tiney", "Did you mean tiny?"),
        ("train in.txt -o run --tokenizer in.txt", "holds no afrocorpus tokenizer"),
        ("train in.txt -o run --set contex=5", "Did you mean context?"),
        ("train in.txt -o run --set layers=0", "layers must be above 0"),
        ("train in.txt -o run --set vocabulary=10", "vocabulary must be at least"),
        ("predict newer/run maji", "newer/run holds no model"),
        ("train in.txt -o run --set compile=maybe", "compile cannot be maybe"),
        ("train in.txt -o run --from gpt --set width=8", "decides width"),
        ("train in.txt -o run --from newer --preset tiny", "brings its own size"),
        ("train - -o run --slurm", "give it a file or a folder"),
        ("train in.txt -o run", "too few different records"),
        ("train pairs.jsonl -o run --task lm", "with build-instruct"),
        ("train test.txt -o run", "holds no train records"),
        ("evaluate run in.txt", "run holds no model"),
        ("evaluate newer in.txt", "newer afrocorpus"),
        ("predict run", "Give either texts"),
        ("predict run a -o out", "Give either texts"),
        ("predict gpt --input pairs.jsonl -o out", "not pair records"),
    ],
)
def test_bad_usage_is_refused_and_changes_nothing(cli, arguments, cause):
    cli.write("in.txt", "maji\nMaji\n")
    cli.write("test.txt", "maji\nmoto\n")
    cli.write("pairs.jsonl", [{"src": "water", "tgt": "maji"}])
    cli.write("gpt/config.json", '{"model_type": "gpt2"}')
    cli.write("newer/config.json", '{"model_type": "llama", "afrocorpus": {"format": 2}}')
    assert cause in cli.refused(*arguments.split())


def test_training_imports_without_the_data_libraries():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['datasets', 'pydantic', 'bs4']))"
    modules = "afrocorpus.training.card, afrocorpus.training.launching"
    subprocess.run([sys.executable, "-c", f"{blocked}; import {modules}"], check=True)
