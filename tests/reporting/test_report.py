import shutil
from pathlib import Path

import pytest

from afrocorpus.tokenization.tokenizer import Tokenizer


def test_documents_are_counted_by_language_source_and_split(cli):
    cli.write(
        "news.jsonl",
        [
            {"text": "Mvua imenyesha. Watoto wanacheza nje.", "lang": "swa", "split": "train"},
            {"text": "Karibu sana.", "lang": "swa", "split": "test", "source": "radio"},
            {"text": "ሰላም ነው። እንዴት ነህ?", "lang": "amh", "split": "train"},
            {"text": " ", "lang": "amh"},
        ],
    )
    summary = cli.ok("report", "news.jsonl", "--languages", "swh,wal")
    tables = {t: [list(row.values()) for row in rows] for t, rows in summary["tables"].items()}
    assert list(summary["tables"]["Languages"][0])[2:] == [
        *("records", "sentences", "words", "train", "test")
    ]
    assert tables["Languages"] == [
        ["amh", "Amharic", 1, 2, 4, 1, 0],
        ["swa", "Swahili", 2, 3, 7, 1, 1],
        ["wal", "Wolaytta", 0],
        ["total", 3, 5, 11, 2, 1],
    ]
    assert tables["Sources"] == [["news", 2, 4, 9, 2, 0], ["radio", 1, 1, 2, 0, 1]]
    assert tables["Splits"] == [["train", 2, 4, 9], ["test", 1, 1, 2]]
    assert (summary["read"], summary["rejected"]) == (4, {"empty": 1})


def test_pairs_have_the_words_and_tokens_of_each_side(cli):
    pair = {"src": "I will go home", "tgt": "Nitaenda nyumbani", "src_lang": "en", "tgt_lang": "sw"}
    cli.write("pairs.jsonl", [pair] * 3)
    cli.ok("tokenizer", "pairs.jsonl", "-o", "tok")
    src, tgt = map(len, Tokenizer.load(Path("tok")).encode([pair["src"], pair["tgt"]]))
    tables = cli.ok("report", "pairs.jsonl", "--tokenizer", "tok")["tables"]
    assert tables["Languages"][0] == {
        "lang": "eng-swa",
        "name": "English - Swahili",
        "records": 3,
        "src words": 12,
        "src tokens": 3 * src,
        "tgt words": 6,
        "tgt tokens": 3 * tgt,
    }
    assert "Splits" not in tables


def test_texts_have_their_lengths_odd_characters_and_religious_share(cli):
    rows = [
        {"text": "Yesu alilia.", "lang": "swa"},
        {"text": "Hapo mwanzo.", "lang": "swa", "ref": "GEN 1:1"},
        {"text": "Soma gazeti.", "lang": "swa", "url": "https://www.jw.org/sw/"},
        {"text": "Mungu\u00a0akipenda t\ufffdta\u200bonana kesho.Ж.", "lang": "swa"},
        {"text": "Ɛyɛ dε", "lang": "twi"},
        {"text": "Ọkọ́ àti ọkọ̀", "lang": "yor"},
        {"text": "ሰላም፡ነው። OK", "lang": "amh"},
        {"text": "Kanisa la Yesu. " + "Mvua imenyesha leo. " * 60, "lang": "kin"},
    ]
    found = cli.ok("report", cli.write("in.jsonl", rows))["tables"]["Texts"]
    assert {row["lang"]: (row["odd characters"], row["religious share"]) for row in found} == {
        "amh": (2, 0),
        "kin": (0, 0),
        "swa": (4, 36 / (36 + len(rows[3]["text"]))),
        "twi": (1, 0),
        "yor": (0, 0),
    }
    assert (found[2]["median words"], found[1]["most words"]) == (2, 183)


def test_licences_are_counted_with_their_terms(cli):
    rows = [{"text": "moja", "license": "CC-BY-NC-4.0"}] * 2 + [{"text": "mbili"}]
    summary = cli.ok("report", cli.write("in.jsonl", rows))
    assert [list(row.values()) for row in summary["tables"]["Licences"]] == [
        ["CC-BY-NC-4.0", "non-commercial, credit", 2],
        ["not stated", "terms unknown", 1],
    ]
    assert summary["notes"] == ["Strictest terms: terms unknown, non-commercial, credit."]


def test_the_funnel_has_each_step_that_left_its_own_folder(cli):
    cli.write("in.txt", "Habari za leo.\nHabari za leo.\n12345\nKaribu sana.")
    cli.ok("convert", "in.txt", "-o", "raw")
    cli.ok("clean", "raw", "-o", "cleaned")
    cli.ok("dedupe", "cleaned", "--exact", "-o", "unique")

    def steps():
        return [list(row.values()) for row in cli.ok("report", "unique")["tables"]["Funnel"]]

    assert steps() == [
        ["convert", "raw", 4, 0, ""],
        ["clean", "cleaned", 3, 1, "no_letters 1"],
        ["dedupe", "unique", 2, 1, "duplicate 1"],
    ]
    cli.ok("clean", "raw", "-o", "cleaned", "--skip", "all", "--overwrite")
    shutil.rmtree("unique.rejected")
    assert steps() == [["dedupe", "unique", 2, None, ""]]


def test_leaks_are_found_on_either_side_and_split_removes_them(cli):
    def pairs(name, *sides):
        return cli.write(f"set/{name}.jsonl", [{"src": src, "tgt": tgt} for src, tgt in sides])

    files = (
        pairs("train", ("Good day!", "Siku njema"), ("Rain", "Mvua"), ("Sun", "Jua")),
        pairs("dev", ("The moon", "Mwezi"), ("Star", "Nyota")),
        pairs("test", ("good day", "Hujambo"), ("Showers", "mvua."), ("Moon", "Mwezi"), ("A", "B")),
    )
    for inputs in (files, ["set"]):
        assert [list(row.values()) for row in cli.ok("report", *inputs)["tables"]["Leaks"]] == [
            ["test", "train", 4, 4, 2, 0.5],
            ["test", "dev", 4, 4, 1, 0.25],
            ["dev", "train", 2, 2, 0, 0],
        ]
    cli.ok("split", "set", "-o", "ready")
    assert {row["leaked"] for row in cli.ok("report", "ready")["tables"]["Leaks"]} == {0}


def test_a_large_test_set_is_checked_by_a_sample(cli, monkeypatch):
    monkeypatch.setattr("afrocorpus.reporting.leaks.MOST_CHECKED", 400)
    cli.write("train.txt", "\n".join(f"neno {n}" for n in range(1000)))
    cli.write("test.txt", "\n".join(f"neno {n}" for n in range(4000)))
    [row] = cli.ok("report", "train.txt", "test.txt")["tables"]["Leaks"]
    assert (row["records"], row["checked"]) == (4000, 400)
    assert row["share"] == pytest.approx(0.25, abs=0.07)


def test_runs_are_compared_at_their_best_step(cli, run_folder):
    first = run_folder("a/model", {0: 5.0, 10: 3.0, 20: 3.5}, tokenizer="one")
    second = run_folder("b/model", {0: 5.0, 30: float("nan")}, tokenizer="two")
    with (second / "metrics.jsonl").open("a") as file:
        file.write('{"step": 40, "train_lo')
    summary = cli.ok("report", first, second)
    assert [list(row.values()) for row in summary["tables"]["Runs"]] == [
        ["a/model", 3.0, 10, 2.5, 20, 2.0, 2000, 40],
        ["b/model", 5.0, 0, 4.0, 30, 3.0, 3000, 60],
    ]
    assert "different tokenizers" in summary["notes"][0]


def test_a_damaged_row_of_metrics_is_named(cli, run_folder):
    run_folder("model", {0: 5.0})
    cli.write("model/metrics.jsonl", '{"step": 0}\n[1]\n{"step": 2}\n')
    assert "metrics.jsonl, line 2: this is no row of metrics" in cli.refused("report", "model")


def test_a_page_replaces_nothing_and_stays_out_of_a_corpus(cli):
    cli.ok("convert", cli.write("in.txt", "habari"), "-o", "out")
    cli.write("page.html", "<p>mine</p>")
    assert "ends in .html" in cli.refused("report", "out", "-o", "page")
    assert "already exists" in cli.refused("report", "out", "-o", "page.html")
    assert "an input" in cli.refused("report", "page.html", "-o", "page.html", "--overwrite")
    assert "inside the corpus out" in cli.refused("report", "out", "-o", "out/page.html")
    assert cli.ok("report", "out", "-o", "page.html", "--overwrite")["output"] == "page.html"


def test_a_real_bible_is_religious_and_real_news_is_not(cli, data):
    def share(name):
        return cli.ok("report", data / name)["tables"]["Texts"][0]["religious share"]

    assert share("bible/ebible/swh-swh1850.txt.gz") == 1
    assert share("parallel/ntrex/newstest2019-ref.swa.txt") < 0.005


def test_a_matrix_too_wide_for_the_terminal_gives_its_commonest_confusions(cli, results_folder):
    def lines(count):
        folder = results_folder(f"of{count}", [f"intent{n}" for n in range(count)])
        return [line.split() for line in cli("report", folder).out.splitlines()]

    assert ["intent2", "2", "0", "8"] in lines(3)
    assert ["2e-05", "6.250", "5.500", "True"] in lines(3)
    mistakes = [line for line in lines(60) if line and line[0].startswith("intent")]
    assert mistakes[:2] == [
        ["intent59", "intent0", "59", "67"],
        ["intent58", "intent59", "58", "66"],
    ]
    assert len(mistakes) == 15


def test_damaged_results_are_named(cli, results_folder):
    folder = results_folder("scores", ["a", "b"])
    for content in ('{"tables": {', '{"tables": {"Scores": [1]}, "notes": []}', "[]"):
        cli.write("scores/results.json", content)
        assert "results.json is damaged" in cli.refused("report", folder)
