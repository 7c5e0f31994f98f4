"""Translators, on made-up languages that translate word for word."""

import random
from pathlib import Path

import pytest

import afrocorpus

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
sacrebleu = pytest.importorskip("sacrebleu")

LEXICON = {
    "eng": ["water", "fire", "child", "book", "school", "rain"],
    "swa": ["maji", "moto", "mtoto", "kitabu", "shule", "mvua"],
    # With a letter that no tokenizer has, and one that is for private use.
    "wal": ["haaɗa", "tama", "naʔa", "ma\uf210afa", "keetta", "ira"],
}
SHAPE = ["width=48", "heads=2", "feed_forward=96", "layers=1", "batch_tokens=600"]
TINY = [f"--set={setting}" for setting in SHAPE]


def pairs(languages=("swa", "wal"), count=160):
    chance = random.Random(0)
    drawn = (tuple(chance.sample(range(6), chance.randint(2, 4))) for _ in range(count * 3))
    return [
        {
            "src": " ".join(LEXICON["eng"][word] for word in words),
            "tgt": " ".join(LEXICON[code][word] for word in words),
            "src_lang": "eng",
            "tgt_lang": code,
            "split": {0: "test", 1: "dev"}.get(number % 10, "train"),
            "license": "CC-BY-4.0",
        }
        for number, words in enumerate(list(dict.fromkeys(drawn))[:count])
        for code in languages
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    import pyarrow as pa

    folder = tmp_path_factory.mktemp("translator") / "run"
    afrocorpus.train(pa.Table.from_pylist(pairs()), folder, steps=300, lr=0.01, set=SHAPE)
    return folder


def translated(cli, model, *texts, source="eng", target="wal"):
    return cli.ok("predict", model, *texts, "--src-lang", source, "--tgt-lang", target)["answers"]


def test_one_model_learns_every_direction(cli, run):
    summary = cli.ok("evaluate", run, cli.write("pairs.jsonl", pairs()))
    rows = {row["direction"]: row for row in summary["tables"]["Translation"]}
    directions = ["eng-swa", "eng-wal", "swa-eng", "wal-eng"]
    assert list(rows) == [*directions, "average eng-*", "average *-eng", "average"]
    assert all(rows[name]["chrf"] > 85 and rows[name]["records"] == 16 for name in directions)
    assert any("tok:13a" in note for note in summary["notes"])


def test_scores_and_intervals_are_sacrebleus(cli):
    from afrocorpus.evaluation.translation_scores import scores

    chance = random.Random(1)
    right = [" ".join(chance.choices(LEXICON["swa"], k=9)) for _ in range(300)]
    written = [text.replace(chance.choice(LEXICON["swa"]), "na") for text in right]
    ours = scores(written, right, seed=0)
    for name, metric in {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF()}.items():
        theirs = metric.corpus_score(written, [right], n_bootstrap=1000)
        assert ours[name] == round(theirs.score, 2)
        assert ours[f"{name}_ci"] == pytest.approx(theirs._ci, rel=0.15)


@pytest.mark.parametrize(
    ("written", "right", "tokenizer"),
    [
        ("ልጆቹ ወደ ትምህርት ቤት ሄዱ።", "ልጆቹ፡ወደ፡ትምህርት፡ቤት፡ሄዱ።", "intl"),
        ("ልጆቹ ወደ UN ቤት ሄዱ ፡፡", "ልጆቹ ወደ UN ቤት ሄዱ፡፡", "intl"),
        ("ذهب الأطفال ، ثم عادوا ؟", "ذهب الأطفال، ثم عادوا؟", "intl"),
        ("ߒ ߓߍ ߕߊ߯ ߸ ߌ ߣߊ߬ ߹", "ߒ ߓߍ ߕߊ߯߸ ߌ ߣߊ߬߹", "intl"),
        ("o\u0323mo\u0323 wa\u0300 ni\u0301 ile\u0301 .", "\u1ecdm\u1ecd wà ní ilé.", "13a"),
    ],
)
def test_spacing_and_composition_cost_no_score_in_any_script(written, right, tokenizer):
    from afrocorpus.evaluation.translation_scores import scores
    from afrocorpus.evaluation.zero_shot_scores import of_translations, signatures

    assert of_translations([written], [right]) == {"bleu": 100, "chrf": 100}
    assert scores([written], [right], 0) == {"bleu": 100, "bleu_ci": 0, "chrf": 100, "chrf_ci": 0}
    assert set(scores([""], [right], 0).values()) == {0}
    assert f"tok:{tokenizer}|" in signatures([right])


def test_stock_transformers_writes_what_predict_does(cli, run, card_output):
    texts = ["rain book", "child water fire school", "fire fire zebra"]
    ours = translated(cli, run, *texts, target="Kiswahili")
    assert ours[0] == "mvua kitabu"
    assert [card_output(run, text) for text in texts] == ours


def test_a_long_text_is_translated_by_sentence_and_keeps_its_lines(cli, run):
    sentences = ["Rain book school.", "Fire child water.", "Book rain child.", "Water school."]
    parts = translated(cli, run, *sentences, "rain book")
    [whole] = translated(cli, run, " ".join(sentences) + "\n\nrain book")
    assert whole == " ".join(parts[:4]) + "\n\n" + parts[4]


def test_back_translation_is_two_commands_and_never_imitates_the_model(cli, run):
    cli.write("mono.jsonl", [{"text": "ira tama", "lang": "wal", "license": "CC0-1.0"}])
    cli.ok("predict", run, "--input", "mono.jsonl", "-o", "back")
    [pair] = cli.records("back")
    assert {name: pair[name] for name in ("src", "tgt", "src_lang", "tgt_lang", "license")} == {
        "src": "ira tama",
        "tgt": "rain fire",
        "src_lang": "wal",
        "tgt_lang": "eng",
        "license": "CC0-1.0",
    }
    cli.write("pairs.jsonl", pairs(["swa"]))
    cli.ok("train", "pairs.jsonl", "back", "-o", "again", "--steps", 1, *TINY)
    assert "eng-swa, eng-wal, swa-eng." in Path("again/README.md").read_text("utf-8")


def test_pairs_gain_a_prediction_in_the_wanted_language(cli, run):
    cli.write(
        "pairs.jsonl",
        [{"src": "rain book", "tgt": "mvua moto"} | {"src_lang": "eng", "tgt_lang": "swa"}],
    )
    for target, expected in (([], "mvua kitabu"), (["--tgt-lang", "en"], "rain fire")):
        cli.ok("predict", run, "--input", "pairs.jsonl", "-o", "out.jsonl", "--overwrite", *target)
        assert cli.records("out.jsonl")[0]["prediction"] == expected


def test_a_direction_leaves_out_other_pairs_and_counts_them(cli):
    long = pairs(["wal"])[2] | {"tgt": "tama ira " * 200}
    cli.write("pairs.jsonl", [*pairs(), long])
    summary = cli.ok(
        "train", "pairs.jsonl", "-o", "run", "--direction", "wal-en", "--steps", 1, *TINY
    )
    assert summary["rejected"] == {"other_direction": 144, "longer_than_context": 1}
    assert len(cli.ok("predict", "run", "tama", "--max-tokens", 3)["answers"]) == 1
    rows = cli.ok("evaluate", "run", "pairs.jsonl", "--max-tokens", 3)["tables"]["Translation"]
    assert [row["direction"] for row in rows] == ["wal-eng"]


def test_the_papers_transformer_has_its_tables_shape(cli):
    cli.ok(
        "train", cli.write("p.jsonl", pairs(count=20)), "-o", "run", "--preset=ethiomt", "--steps=1"
    )
    config = transformers.AutoConfig.from_pretrained("run")
    assert (config.encoder_layers, config.decoder_layers, config.d_model) == (6, 6, 256)
    assert (config.encoder_attention_heads, config.decoder_attention_heads) == (4, 8)


@pytest.mark.parametrize(
    ("kind", "tag"), [("m2m_100", "__en__"), ("nllb", "eng_Latn"), ("t5", "__eng__")]
)
def test_a_pretrained_model_learns_a_new_language_and_its_letters(
    cli, base_model, card_output, kind, tag
):
    before = base_model(kind, dropout=0.0, dropout_rate=0.0)
    cli.write("pairs.jsonl", pairs(["wal"]))
    options = [
        "--steps",
        150,
        "--lr",
        0.02,
        "--set=optimizer=muon",
        "--set=batch_tokens=800",
        "--direction=eng-wal",
    ]
    cli.ok("train", "pairs.jsonl", "-o", "run", "--from", "base", *options)
    after = transformers.AutoTokenizer.from_pretrained("run")
    known = "the child and maji na zebra."
    plain = {"add_special_tokens": False}
    assert after.encode(known, **plain) == before.encode(known, **plain)
    assert f'["{tag}", "__wal__"]' in Path("run/README.md").read_text("utf-8")
    text = " ".join(LEXICON["wal"])
    assert before.unk_token_id in before.encode(text)
    assert after.decode(after.encode(text, **plain)) == text
    [ours] = translated(cli, "run", "water book")
    assert set(ours.split()) & {"haaɗa", "ma\uf210afa"}
    assert card_output("run", "water book") == ours


def test_an_untied_head_keeps_its_weights(cli, base_model):
    """As in mT5, whose config says otherwise."""
    from safetensors.torch import load_file, save_file

    base_model("t5", tie_word_embeddings=False)
    weights = load_file("base/model.safetensors")
    weights["lm_head.weight"] = torch.randn_like(weights["shared.weight"])
    save_file(weights, "base/model.safetensors", {"format": "pt"})
    cli.write("pairs.jsonl", pairs(count=20))
    cli.ok("train", "pairs.jsonl", "-o", "run", "--from=base", "--steps=1", "--lr=1e-12")
    ids = torch.tensor([[5, 6, 7]])
    old, new = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(name)(ids, decoder_input_ids=ids).logits
        for name in ("base", "run")
    )
    torch.testing.assert_close(new[..., :40], old[..., :40])


def test_a_language_has_one_tag_under_any_code_and_a_script_has_its_own(cli, run):
    rows = pairs(["swa"], count=40)
    rows = [row | {"tgt_lang": "swh"} if number % 3 else row for number, row in enumerate(rows)]
    options = ["--direction=eng-swa", "--steps=1", *TINY]
    assert not cli.ok("train", cli.write("p.jsonl", rows), "-o", "new", *options)["rejected"]
    assert cli.ok("predict", "new", "water", "--max-tokens=2")["answers"]
    assert "does not know wal_Ethi" in cli.refused("predict", run, "water", "--tgt-lang=wal_Ethi")


def test_pairs_in_one_language_are_learnt_one_way():
    import pyarrow as pa

    from afrocorpus.evaluation.machine_translation import both_ways

    pair = {"src": "oko", "tgt": "ọkọ̀", "src_lang": "yor", "tgt_lang": "yor"}
    assert both_ways(pa.Table.from_pylist([pair])).to_pylist() == [{"row": 0} | pair]


def test_unsplit_pairs_that_repeat_dev_or_test_are_not_trained_on(cli):
    rows = pairs(["wal"], count=40)
    extra = [row | {"split": None} for row in (*rows[:2], pairs(["wal"])[-1])]
    inputs = cli.write("pairs.jsonl", rows), cli.write("more.jsonl", extra)
    assert cli.ok("train", *inputs, "-o", "new", "--steps=1", *TINY)["rejected"] == {"leak": 2}


@pytest.mark.parametrize("split", ["dev", "train"])
def test_dev_is_never_back_translated_where_people_wrote_some_pairs(cli, split):
    rows = [row | {"split": None} for row in pairs(["wal"], count=60)]
    real, others = rows[:20], [row | {"machine_translated": "src"} for row in rows[20:]]
    others = [row | {"split": split if n < 5 else "train"} for n, row in enumerate(others)]
    echoes = [
        row | {"src": f"rain {n}", "machine_translated": "src", "split": "train"}
        for n, row in enumerate(real)
    ]
    inputs = cli.write("real.jsonl", real), cli.write("back.jsonl", others + echoes)
    summary = cli.ok("train", *inputs, "-o", "new", "--steps=1", *TINY)
    assert summary["rejected"] == {"leak": 2}
    scored = cli.ok("evaluate", "new", "real.jsonl", "--max-tokens=1")
    assert scored["rejected"] == {"not_held_out": 18} and len(scored["tables"]) == 1


@pytest.mark.parametrize("beams", [1, 5])
def test_the_search_writes_what_generate_does(run, beams):
    from afrocorpus.evaluation.beam_search import beam_search
    from afrocorpus.evaluation.padding import inputs_of
    from afrocorpus.tokenization.language_tags import tagged

    tokenizer = transformers.AutoTokenizer.from_pretrained(run)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(run)
    # The model is unsure of such sources, so beams differ and end at different steps.
    chance, words = random.Random(0), [*LEXICON["eng"], "zebra", "tama"]
    texts = [" ".join(chance.choices(words, k=1 + n % 7)) for n in range(40)]
    sources = inputs_of(
        tagged(tokenizer, texts, ["__eng__"] * 40), tokenizer.pad_token_id, network.device
    )
    end, tag = tokenizer.eos_token_id, tokenizer.convert_tokens_to_ids("__swa__")
    for most in (3, 12):
        stock = {"num_beams": beams, "forced_bos_token_id": tag, "max_new_tokens": most + 1}
        theirs = network.generate(**sources, **stock)[:, 2:].tolist()
        ours = beam_search(network, sources, [end, tag], end, beams, most)
        assert ours == [ids[: ids.index(end) + 1] if end in ids else ids for ids in theirs]
    assert len(set(map(len, ours))) > 2


def test_a_document_that_cannot_be_translated_is_rejected_with_the_reason(cli, run):
    cli.write("in.jsonl", [{"text": "ira tama", "lang": code} for code in ("wal", "amh", "eng")])
    summary = cli.ok("predict", run, "--input", "in.jsonl", "-o", "out", "--tgt-lang=eng")
    assert summary["rejected"] == {"unknown_language": 1, "in_target_language": 1}
    assert [pair["tgt"] for pair in cli.records("out")] == ["rain fire"]


def test_the_loss_is_smoothed_cross_entropy(cli, run):
    from dataclasses import replace

    from afrocorpus.training.presets import named_preset
    from afrocorpus.training.translation import TranslationTask

    task = TranslationTask.__new__(TranslationTask)
    task.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(run).train()
    task.preset = replace(named_preset("tiny", "translate"), label_smoothing=0.2)
    ids = torch.randint(6, 200, (3, 7), generator=torch.Generator().manual_seed(0))
    inputs, labels = {"input_ids": ids, "decoder_input_ids": ids.flip(1)}, ids.roll(1, 0)
    labels[0, 4:] = -100
    logits = task.model(**inputs).logits.flatten(0, 1)
    options = {"reduction": "sum", "label_smoothing": 0.2}
    right = torch.nn.functional.cross_entropy(logits, labels.flatten(), **options)
    ours, weights = task.loss(inputs | {"labels": labels}), list(task.model.parameters())
    torch.testing.assert_close(ours, right)
    slopes = [torch.autograd.grad(loss, weights) for loss in (ours, right)]
    torch.testing.assert_close(*slopes, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train pairs.jsonl -o new --direction eng-amh", "only eng-swa, eng-wal"),
        ("train pairs.jsonl -o new --direction wal", "as in eng-wal"),
        ("train pairs.jsonl -o new --preset inkuba-0.4b", "no preset"),
        ("train pairs.jsonl -o new --set shared_mlp=true", "no setting shared_mlp"),
        ("train pairs.jsonl -o new --set trim=true", "--from"),
        ("train pairs.jsonl -o new --set context=3", "fits the context"),
        ("train pairs.jsonl -o new --sweep context=9,99", "same dev set"),
        ("train bare.jsonl -o new", "state no language"),
        ("train mono.txt -o new --from RUN", "takes pairs"),
        ("predict RUN water", "translates eng-swa, eng-wal"),
        ("predict RUN water --src-lang eng --tgt-lang amh", "does not know amh"),
        ("evaluate RUN text.jsonl", "scored on pairs"),
    ],
)
def test_a_mistake_is_named(cli, run, command, message):
    cli.write("pairs.jsonl", pairs(count=30))
    cli.write("bare.jsonl", [{"src": "water", "tgt": "maji"}])
    cli.write("mono.txt", "maji\n")
    cli.write("text.jsonl", [{"text": "maji"}])
    assert message in cli.refused(*(run if word == "RUN" else word for word in command.split()))
