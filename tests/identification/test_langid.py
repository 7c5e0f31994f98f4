import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

SHENG = "Niko na meeting kesho morning lakini sijui kama nitafika because traffic ni mbaya sana"


def identified(cli, texts, *options):
    cli.write("in.jsonl", [{"text": text} for text in texts])
    cli.ok("langid", "in.jsonl", "-o", "out.jsonl", "--overwrite", *options)
    return cli.records("out.jsonl")


def codes(records):
    return [record["lang"] for record in records]


def shares(record):
    return {part["lang"]: part["share"] for part in record["lang_shares"]}


def test_each_record_gets_its_language_and_a_score(cli, sentences):
    records = identified(cli, sentences.values())
    assert codes(records) == list(sentences)
    assert all(0.6 < record["lang_score"] <= 1 for record in records)
    assert all(record["lang_shares"] is None for record in records)


def test_capitals_and_missing_marks_change_nothing(cli, sentences):
    decomposed = [unicodedata.normalize("NFD", text) for text in sentences.values()]
    plain = ["".join(c for c in text if not unicodedata.combining(c)) for text in decomposed]
    for texts in (map(str.upper, sentences.values()), [t.replace("ƙ", "k") for t in plain]):
        assert codes(identified(cli, texts)) == list(sentences)


def test_what_is_in_no_known_language_is_undetermined(cli, invented):
    texts = [
        "12 345,67 2024-01-05",
        "https://www.example.org/habari/za/leo?lugha=kiswahili",
        "mwalimu.mkuu@example.org",
        "ok",
        "😀😀😀 !!!",
        "ᏂᎦᏓ ᎠᏂᏴᏫ ᏂᎨᎫᏓᎸᎾ ᎠᎴ ᎤᏂᏠᏱ ᎤᎾᏕᎿ",
        *invented[:5],
    ]
    assert {(r["lang"], r["lang_score"]) for r in identified(cli, texts)} == {("und", 0)}


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_a_mixed_document_reports_its_shares(cli, sentences, separator):
    text = separator.join([sentences["hau"]] * 30 + [sentences["swa"]] * 10)
    (record,) = identified(cli, [text])
    assert record["lang"] == "hau"
    assert shares(record) == pytest.approx({"hau": 0.75, "swa": 0.25}, abs=0.06)


def test_languages_that_take_turns_by_the_line_are_both_seen(cli, sentences):
    texts = ["\n".join([sentences["hau"], sentences["swa"]] * n) for n in (6, 12, 18, 24, 600)]
    for record in identified(cli, texts):
        assert shares(record) == pytest.approx({"hau": 0.5, "swa": 0.5}, abs=0.1)


def test_code_switched_text_is_kept_as_swahili_with_english(cli, sentences):
    (record,) = identified(cli, [SHENG, sentences["eng"]], "--keep", "Kiswahili")
    assert (record["lang"], set(shares(record))) == ("swa", {"swa", "eng"})
    (rejected,) = cli.records("out.rejected.jsonl")
    assert (rejected["reason"], rejected["lang"]) == ("language", "eng")


def test_keep_spares_slang_and_mixed_lines_that_fit_no_language(cli, sentences, invented):
    sheng = [
        "Manze hiyo keja ni noma sana buda",
        "Poa sana bro, tutabonga baadaye",
        "Please nitumie hiyo assignment before deadline",
    ]
    assert "swa" not in codes(identified(cli, sheng))
    others = [*invented, sentences["eng"], sentences["fra"], "Hakuna matata is a song in that film"]
    kept = identified(cli, [*sheng, *others], "--keep", "swa")
    assert [(record["text"], record["lang"]) for record in kept] == [(t, "swa") for t in sheng]


def test_keep_spares_a_short_sentence_that_a_sister_won_narrowly(cli):
    for sister in ("zul", "xho"):
        assert (
            codes(identified(cli, ["abantu abaninzi", "abantu bonke"], "--keep", sister))[-1]
            == sister
        )


def test_among_limits_the_choice_but_forces_nothing_on_other_text(cli, sentences):
    records = identified(cli, [sentences["zul"], sentences["amh"]], "--among", "xho,afr")
    assert codes(records) == ["xho", "und"]


def test_a_language_that_cannot_be_found_is_refused_with_the_way_out(cli):
    cli.write("in.txt", "Habari za asubuhi\n")
    for option in ("--keep", "--among"):
        assert "learn TEXT --lang dwr" in cli.refused("langid", "in.txt", "-o", "o", option, "dwr")
    options = ("--keep", "swa", "--among", "zul")
    assert "--among rules out" in cli.refused("langid", "in.txt", "-o", "o", *options)


def test_a_stated_language_survives_beside_the_found_one(cli, sentences):
    identified(cli, [sentences["swa"]], "--lang", "hau")
    summary = cli.ok("langid", "out.jsonl", "-o", "again")
    assert [(r["lang"], r["declared_lang"]) for r in cli.records("again")] == [("swa", "hau")]
    assert summary["tables"]["Languages"][0]["texts"] == 1


def test_both_sides_of_a_pair_are_identified(cli, sentences):
    pairs = [{"src": sentences["eng"], "tgt": sentences[code]} for code in ("yor", "fra")]
    cli.ok("langid", cli.write("in.jsonl", pairs), "-o", "out", "--keep", "eng,yor")
    assert [(r["src_lang"], r["tgt_lang"]) for r in cli.records("out")] == [("eng", "yor")]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.parquet", "out.xlsx"])
def test_shares_fit_every_table_format(cli, sentences, name):
    cli.ok("langid", cli.write("in.txt", f"{SHENG}\n{sentences['yor']}\n"), "-o", name)
    assert codes(cli.convert(name)) == ["swa", "yor"]


def test_a_fasttext_model_answers_with_our_codes(cli, sentences):
    pytest.importorskip("fasttext")
    labels = {"swa": "swh_Latn", "hau": "ha", "amh": "amh_Ethi", "fra": "zxx_Latn"}
    lines = [f"__label__{label} {sentences[code]}\n" for code, label in labels.items()]
    cli.write("train.txt", "".join(lines) * 50)
    train = (
        "import fasttext; fasttext.train_supervised('train.txt', dim=8, epoch=30, lr=1, thread=12,"
        " verbose=0).save_model('tiny.bin')"
    )
    subprocess.run([sys.executable, "-c", train], check=True)
    texts = [sentences[code].replace(" ", "\n", 1) for code in labels] + ["https://example.org 12"]
    found = identified(cli, texts, "--model", "tiny.bin")
    assert codes(found) == ["swh", "hau", "amh", "und", "und"]
    assert codes(identified(cli, texts, "--model", "tiny.bin", "--keep", "sw")) == ["swh"]
    assert codes(identified(cli, texts[:1], "--model", "tiny.bin", "--among", "hau")) == ["hau"]
    whole = Path("tiny.bin").read_bytes()
    for content in (b"", b"some text", whole[:100], whole[:-8]):
        options = ("-o", "o", "--model", cli.write("cut.bin", content))
        assert "not a whole fastText" in cli.refused("langid", "in.jsonl", *options)
