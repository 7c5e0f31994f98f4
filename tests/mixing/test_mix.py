import random
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import afrocorpus
from afrocorpus.mixing import holding_out, shuffling


def lines(name, count, words=3):
    return [" ".join([f"{name}{n}", *["neno"] * (words - 1)]) for n in range(count)]


def write(cli, name, count, words=3, **columns):
    return cli.write(f"{name}.jsonl", [{"text": t} | columns for t in lines(name, count, words)])


def mixed(cli, *arguments):
    summary = cli.ok("mix", *arguments, "-o", "out", "--overwrite")
    rows = cli.records("out")
    splits = {name: [r for r in rows if r["split"] == name] for name in ("train", "dev", "test")}
    return summary, splits


def test_counts_equal_the_repeats_and_dev_is_held_out_once_from_each_source(cli):
    for name, count in (("wiki", 400), ("news", 100), ("chats", 40)):
        write(cli, name, count)
    summary, out = mixed(cli, "wiki.jsonl", "news.jsonl=3", "chats.jsonl=20")
    copies = Counter((row["source"], row["text"]) for row in out["train"])
    assert Counter((source, n) for (source, _), n in copies.items()) == {
        ("wiki", 1): 380,
        ("news", 3): 95,
        ("chats", 20): 38,
    }
    assert Counter(row["source"] for row in out["dev"]) == {"wiki": 20, "news": 5, "chats": 2}
    assert not {row["text"] for row in out["dev"]} & {text for _, text in copies}
    assert (summary["read"], summary["used"], summary["written"]) == (540, 540, 1452)
    assert summary["tables"]["Sources"][2] == {
        "source": "chats",
        "records": 38,
        "tokens": 114,
        "repeats": 20,
        "share": pytest.approx(760 / 1425),
        "mixed_records": 760,
        "mixed_tokens": 2280,
        "dev": 2,
    }
    assert "Train has chats ×20: 38 records" in Path("out/README.md").read_text("utf-8")


def test_each_copy_has_its_own_id_even_where_inputs_share_ids(cli):
    cli.write("a.jsonl", [{"id": "1", "text": "moja", "author": "A"}])
    cli.write("b.jsonl", [{"id": "1", "text": "mbili", "year": 2020}])
    _, out = mixed(cli, "a.jsonl=2", "b.jsonl", "--dev", 0)
    assert sorted((r["id"], r["parent_id"], r["author"], r["year"]) for r in out["train"]) == [
        ("1.1.1", "1", "A", None),
        ("1.1.2", "1", "A", None),
        ("1.2.1", "1", None, 2020),
    ]


@pytest.mark.parametrize(("repeats", "copies"), [("2.5", {2: 51, 3: 51}), ("1/3", {1: 34})])
def test_a_fraction_repeats_exactly_that_share_of_the_records(cli, repeats, copies):
    languages = ["swa", "zul", "hau", "yor", "xho", "amh"] * 17
    cli.write("a.jsonl", [{"text": f"n{n}", "lang": lang} for n, lang in enumerate(languages)])
    summary, out = mixed(cli, f"a.jsonl={repeats}", "--dev", 0)
    assert Counter(Counter(row["text"] for row in out["train"]).values()) == copies
    assert summary["rejected"].get("not_sampled", 0) == 102 - sum(copies.values())


@pytest.mark.parametrize("candidates", [100_000, 50])
def test_no_dev_text_is_in_train_through_another_source_or_spelling(cli, monkeypatch, candidates):
    monkeypatch.setattr(holding_out, "CANDIDATES", candidates)
    cli.write("a.txt", "\n".join(lines("a", 300)))
    cli.write("b.txt", "\n".join([f"{line.upper()}!" for line in lines("a", 150)] + lines("b", 99)))
    summary, out = mixed(cli, "a.txt=2", "b.txt=3", "--dev", 0.2)
    dev, train = ({r["text"].lower().strip("!") for r in out[name]} for name in ("dev", "train"))
    assert len(dev) > 10 and not dev & train and len(dev | train) == 399
    assert summary["rejected"] == {}


def test_a_sources_own_splits_are_kept_and_what_leaks_them_is_rejected(cli):
    long = " ".join(f"neno{n}" for n in range(100))
    texts = {"train": "moja", "dev": "mbili", "test": long}
    cli.write("a.jsonl", [{"id": s, "text": t, "split": s} for s, t in texts.items()])
    cli.write("b.txt", f"Mbili.\n{long} zaidi\ntatu")
    _, out = mixed(cli, "a.jsonl=2", "b.txt", "--dev", 0)
    assert {name: sorted(row["text"] for row in rows) for name, rows in out.items()} == {
        "train": ["moja", "moja", "tatu"],
        "dev": ["mbili"],
        "test": [long],
    }
    leaks = [(row["reason"], row["duplicate_of"]) for row in cli.records("out.rejected")]
    assert leaks == [("leak", "dev"), ("leak", "test")]


def test_temperature_evens_out_languages_and_drops_nothing(cli):
    write(cli, "big", 1600, lang="swa"), write(cli, "small", 100, lang="wal")
    summary, out = mixed(cli, "big.jsonl", "small.jsonl", "--temperature", 2, "--dev", 0)
    assert Counter(row["lang"] for row in out["train"]) == {"swa": 1600, "wal": 400}
    assert [row["share"] for row in summary["tables"]["Languages"]] == [0.8, 0.2]


@pytest.mark.parametrize("seed", range(4))
def test_the_budget_is_never_passed_and_the_shares_stay(cli, seed):
    chance = random.Random(seed)
    for name in "ab":
        cli.write(f"{name}.txt", "\n".join(f"{name} " * chance.randint(1, 19) for _ in range(500)))
    _, out = mixed(cli, "a.txt", "b.txt=3", "--max-tokens", 8000, "--dev", 0, "--seed", seed)
    words = Counter(word for row in out["train"] for word in row["text"].split())
    assert 7600 < words.total() <= 8000
    assert words["b"] / words.total() == pytest.approx(0.75, abs=0.04)


def test_tokens_can_be_a_tokenizers(cli):
    cli.ok("tokenizer", cli.write("in.txt", "mama 2024"), "-o", "tok")
    summary, _ = mixed(cli, "in.txt=2", "--tokenizer", "tok")
    assert summary["tables"]["Sources"][0]["mixed_tokens"] == 2 * 5


def test_languages_are_kept_by_name_or_family(cli):
    languages = ["zul", "xho", "ssw", "nso", "swh", "hau"]
    cli.write("in.jsonl", [{"text": lang, "lang": lang} for lang in languages])
    summary, out = mixed(cli, "in.jsonl", "--keep", "nguni,Kiswahili", "--dev", 0)
    assert {row["lang"] for row in out["train"]} == {"zul", "xho", "ssw", "swh"}
    assert summary["rejected"] == {"language": 2}
    assert len(mixed(cli, "in.jsonl", "--keep", "Bantu", "--dev", 0)[1]["train"]) == 5
    assert "Did you mean Nguni?" in cli.refused("mix", "in.jsonl", "-o", "x", "--keep", "Ngunii")


def test_the_seed_decides_the_order_and_the_workers_do_not(cli):
    write(cli, "a", 200), write(cli, "b", 50)
    inputs = ("a.jsonl", "b.jsonl=2.5")
    _, first = mixed(cli, *inputs, "--workers", 1)
    assert mixed(cli, *inputs, "--workers", 3)[1] == first
    assert mixed(cli, *inputs, "--seed", 1)[1]["train"] != first["train"]


def test_the_shuffle_on_disk_loses_nothing_and_mixes_evenly(tmp_path):
    piles = shuffling.Piles(tmp_path / "piles", 7 * shuffling.PILE_BYTES, seed=0)
    for start in range(0, 400_000, 50_000):
        piles.add(pa.table({"n": np.arange(start, start + 50_000)}))
    order = pa.concat_tables(piles.shuffled(workers=2))["n"].to_numpy()
    assert np.array_equal(np.sort(order), np.arange(400_000))
    assert np.abs(order.reshape(100, -1).mean(axis=1) / 200_000 - 1).max() < 0.05


@pytest.mark.parametrize("repeats", ["0", "-1", "many", "nan", "1/0", "1e9"])
def test_bad_repeats_are_refused(cli, repeats):
    write(cli, "a", 3)
    assert "as in news=3" in cli.refused("mix", f"a.jsonl={repeats}", "-o", "out")


def test_a_file_may_have_an_equals_sign_in_its_name(cli):
    cli.write("lang=swa/a.txt", "moja")
    assert len(mixed(cli, "lang=swa", "lang=swa=2", "lang=swa/a.txt")[1]["train"]) == 4


def test_pairs_mix_with_pairs_only(cli):
    pair = {"src": "cold water", "tgt": "maji", "src_lang": "eng", "tgt_lang": "swa"}
    cli.write("pairs.jsonl", [pair]), write(cli, "a", 3)
    assert mixed(cli, "pairs.jsonl=2")[0]["tables"]["Sources"][0]["mixed_tokens"] == 6
    assert "A mix is of one kind" in cli.refused("mix", "a.jsonl", "pairs.jsonl", "-o", "x")


def test_python_gives_a_table_with_its_repeats(cli):
    assert afrocorpus.mix([(pa.table({"text": ["moja"]}), 3)], "out").written == 3


def test_dedupe_refuses_a_mix(cli):
    mixed(cli, f"{write(cli, 'a', 3)}=2")
    assert "This is a mix" in cli.refused("dedupe", "out", "-o", "unique")


def test_a_recipe_finds_a_repeated_input_and_notices_that_it_changed(cli):
    def status():
        return cli.ok("run", "mine/recipe.toml", "-o", "run")["tables"]["Steps"][0]["status"]

    step = '[[step]]\ncommand = "mix"\ninputs = ["a.txt=%d"]\n'
    cli.write("mine/recipe.toml", step % 2), cli.write("mine/a.txt", "moja")
    assert [status(), status()] == ["ran", "skipped"]
    cli.write("mine/a.txt", "mbili")
    assert status() == "ran"
    cli.write("mine/recipe.toml", step % 3)
    assert status() == "ran"
    assert [row["text"] for row in cli.records("run/mix")] == ["mbili"] * 3


def test_the_kenyan_recipe_repeats_the_users_files_as_the_paper_does(cli):
    said = ["Sawa", "<Media omitted>", "Mtoto amefika salama, nipigie 0712345678"]
    chat = "".join(f"12/03/2024, 09:1{n} - Amina: {text}\n" for n, text in enumerate(said))
    files = {name: write(cli, name, 5) for name in ("wiki", "news", "sheng")}
    files["chats"] = cli.write("WhatsApp Chat with Amina.txt", chat)
    settings = [f"--set={name}={path}" for name, path in files.items()]
    summary = cli.ok("run", "afribert-kenya", "--set=models=false", *settings)
    rows = summary["tables"]["mixed: Sources"]
    assert [(row["source"], row["repeats"], row["mixed_records"]) for row in rows] == [
        ("wikipedia", 1, 5),
        ("news", 3, 15),
        ("sheng", 10, 50),
        ("whatsapp", 20, 20),
    ]
    texts = {row["text"] for row in cli.records("afribert-kenya/mixed")}
    assert "Mtoto amefika salama, nipigie [PHONE]" in texts


@pytest.mark.parametrize(("text", "options"), [(" ", ()), ("moja", ("--keep", "zul"))])
def test_a_mix_with_nothing_in_it_names_the_rule(cli, text, options):
    result = cli("mix", cli.write("in.jsonl", [{"text": text}]), "-o", "out", *options)
    assert result.code == 2 and f"1 by {'language' if options else 'empty'}" in result.err


def sentence(number):
    return " ".join(f"neno{number}x{n}" for n in range(5 + number % 20)).capitalize() + "."


def document(number, *more):
    return " ".join([*map(sentence, range(10 * number, 10 * number + 10)), *more])


def test_no_dev_sentence_is_inside_a_train_document_nor_the_other_way_round(cli):
    documents, sentences = [*map(document, range(60))], [*map(sentence, range(300, 900))]
    cli.write("news.txt", "\n".join(documents)), cli.write("lines.txt", "\n".join(sentences))
    summary, out = mixed(cli, "news.txt", "lines.txt=2", "--dev", 0.2)
    train, dev = ({row["text"] for row in out[name]} for name in ("train", "dev"))
    assert not [(a, b) for a in dev for b in train if a in b or b in a]
    assert set(summary["rejected"]) == {"in_train", "leak"}
    # No document is given up for a sentence, and no sentence is lost.
    assert set(documents) <= train | dev and len(dev & set(sentences)) > 40
    assert all(line in " ".join(train | dev) for line in sentences)


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_document_that_holds_a_sentence_of_a_sources_own_dev_or_test_is_a_leak(cli, split):
    cli.write("held.jsonl", [{"id": "h", "text": sentence(13).upper(), "split": split}])
    cli.write("news.txt", "\n".join(map(document, range(3))))
    _, out = mixed(cli, "held.jsonl", "news.txt", "--dev", 0)
    assert {row["text"] for row in out["train"]} == {document(0), document(2)}
    assert [(r["reason"], r["duplicate_of"]) for r in cli.records("out.rejected")] == [
        ("leak", "h")
    ]


def test_a_line_that_all_pages_share_is_no_leak(cli):
    footer = "Jiunge na chaneli yetu upate habari mpya kila siku."
    rows = [{"text": document(n, footer), "split": "train" if n else "dev"} for n in range(20)]
    cli.write("a.jsonl", rows)
    cli.write("b.txt", "\n".join(document(n, footer) for n in range(20, 60)))
    summary, out = mixed(cli, "a.jsonl", "b.txt")
    assert (summary["rejected"], len(out["dev"])) == ({}, 3)


@pytest.mark.parametrize(
    ("arguments", "way_out"),
    [
        ("a.jsonl --max-tokens 2", "Raise --max-tokens"),
        ("a.jsonl --max-tokens 2 --dev 0", "Raise --max-tokens"),
        ("a.jsonl=0.001", "Raise the repeats"),
        ("b.jsonl", "Add a train input"),
        ("a.jsonl b.jsonl --keep zul", "Add a train input"),
    ],
)
def test_a_mix_with_no_train_is_refused(cli, arguments, way_out):
    write(cli, "a", 100, lang="swa"), write(cli, "b", 5, lang="zul", split="test")
    assert way_out in " ".join(cli.refused("mix", *arguments.split(), "-o", "out").split())


def test_a_source_that_the_budget_leaves_out_is_named(cli):
    write(cli, "a", 1000), write(cli, "b", 2)
    summary, _ = mixed(cli, "a.jsonl", "b.jsonl", "--max-tokens", 100)
    assert summary["notes"][0].startswith("Train has nothing of b.")


def test_tweets_that_share_only_their_mentions_are_no_leak(cli):
    tweets = {"test": "Amina", "train": "Habari za leo"}
    cli.write("a.jsonl", [{"text": "@user " * 6 + text, "split": s} for s, text in tweets.items()])
    assert mixed(cli, "a.jsonl")[0]["rejected"] == {}
