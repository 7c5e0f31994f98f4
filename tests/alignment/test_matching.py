import random
from pathlib import Path

import pyarrow as pa
import pytest

from afrocorpus.alignment.naming import hinted_matches, named_matches

EN_SW = "--src-lang", "eng", "--tgt-lang", "swa"


def matches(cli):
    return {(row["doc_id"], row["tgt_doc_id"]) for row in cli.records("p.jsonl")}


def side(lang, **columns):
    size = len(next(iter(columns.values())))
    ids = [f"{lang}{k}" for k in range(size)]
    return pa.table(
        {"id": ids, "lang": [lang] * size, "url": pa.nulls(size, pa.string())} | columns
    )


def test_documents_are_matched_by_content_and_those_without_a_translation_are_not(cli, languages):
    src, tgt = languages.documents(60)
    order = random.Random(1).sample(range(10, 60), 50)
    cli.write("a.jsonl", [{"id": f"a{k}", "text": src[k]} for k in range(50)])
    cli.write("b.jsonl", [{"id": f"b{k}", "text": tgt[k]} for k in order])
    summary = cli.ok(
        "align", "a.jsonl", "b.jsonl", *languages.options, "--presplit", "-o", "p.jsonl"
    )
    assert matches(cli) == {(f"a{k}", f"b{k}") for k in range(10, 50)}
    assert summary["rejected"] == {"unmatched_document": 20 * 15}
    assert summary["tables"]["Documents"][0]["matched"] == 40


def test_folders_are_matched_by_file_name_and_the_rest_by_content(cli, languages):
    src, tgt = languages.documents(4)
    for k, (ours, theirs) in enumerate([("1", "1"), ("x/2", "x/2"), ("3", "tatu"), ("4", "nne")]):
        cli.write(f"a/{ours}.txt", src[k])
        cli.write(f"b/{theirs}.txt", tgt[k])
    cli.ok("align", "a", "b", *languages.options, "--presplit", "-o", "p.jsonl")
    assert {(row["file"][:-4], row["tgt_file"][:-4]) for row in cli.records("p.jsonl")} == {
        ("1", "1"), ("x/2", "x/2"), ("3", "tatu"), ("4", "nne"),
    }  # fmt: skip


def test_file_names_match_whatever_their_language_marks_and_endings():
    src = side("eng", file=["law.en.txt", "English/Act 5.docx", "a_en-GB.txt", "only.txt"])
    tgt = side("swa", file=["A_sw-KE.TXT", "Kiswahili/act 5.txt", "law.sw.txt", "peke.txt"])
    assert named_matches(src, tgt) == [(0, 2), (1, 1), (2, 0)]


def test_an_id_that_one_side_repeats_names_no_match():
    assert named_matches(side("eng", id=["x", "x", "y"]), side("swa", id=["y", "x"])) == [(2, 0)]


def test_addresses_and_links_give_candidates():
    src = side("eng", url=["http://a.ke/en/1", "http://a.ke/p?id=2", "http://a.ke/rain", None])
    tgt = side(
        "swa",
        url=[
            "http://a.ke/mvua",
            "http://a.ke/p?id=2&lang=sw",
            "https://sw.a.ke/1/",
            "http://a.ke/9",
        ],
        translations=[["http://a.ke/rain/"], [], None, ["http://b.ke/"]],
    )
    assert hinted_matches(src, tgt) == [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize("stated", [True, False])
def test_one_crawled_corpus_is_enough_even_with_wrong_links(cli, articles, stated):
    rows = [
        {
            "id": f"{code}{k}",
            "text": article[code]["text"],
            "url": f"http://a.ke/{article[code]['slug']}",
            "lang": code if stated else None,
            "translations": [f"http://a.ke/{articles[k if k % 2 else 0][other]['slug']}"],
        }
        for k, article in enumerate(articles)
        for code, other in (("en", "sw"), ("sw", "en"))
    ]
    french = "Les agriculteurs de la région attendent la pluie depuis le début du mois de mars."
    cli.write("site.jsonl", [*rows, {"text": french, "lang": "fra" if stated else None}])
    summary = cli.ok("align", "site.jsonl", *EN_SW, "-o", "p.jsonl")
    assert matches(cli) == {(f"en{k}", f"sw{k}") for k in range(len(articles))}
    assert summary["rejected"]["other_language"] == 1
    assert summary["used"] > 0.95 * summary["read"]


@pytest.fixture
def folders(cli, articles):
    for k, article in enumerate(articles):
        for code in ("en", "sw"):
            cli.write(f"{code}/{k}.txt", article[code]["text"])


def test_swapped_languages_are_noticed_and_named(cli, folders):
    message = cli.refused("align", "sw", "en", *EN_SW, "-o", "p")
    assert "not English (eng). Did you mean --src-lang swa?" in message


def test_one_document_is_judged_by_its_sentences_and_one_sentence_is_too_little(cli, articles):
    for code in ("en", "sw"):
        cli.write(f"{code}.txt", "\n".join(article[code]["text"] for article in articles[:2]))
    assert "--src-lang swa?" in cli.refused("align", "sw.txt", "en.txt", *EN_SW, "-o", "p")
    cli.write("en.txt", "The committee will meet on 12 March 2024 to discuss the annual budget.")
    cli.write("sw.txt", "Committee meeting ya annual budget will be held on 12 March 2024.")
    summary = cli.ok("align", "en.txt", "sw.txt", *EN_SW, "-o", "p", "--min-score", 0)
    assert summary["written"] == 1 and "Did you mean" not in str(summary["notes"])


def test_a_document_in_another_language_is_rejected_as_such(cli, folders):
    cli.write("sw/0.txt", Path("en/0.txt").read_bytes())
    cli.ok("align", "en", "sw", *EN_SW, "-o", "p.jsonl")
    assert "0.txt" not in {row["file"] for row in cli.records("p.jsonl")}
    rejected = cli.records("p.rejected.jsonl")
    assert [row["detail"] for row in rejected if row["reason"] == "other_language"] == ["eng"]


def test_languages_come_from_the_records_or_are_asked_for(cli, articles, folders):
    assert "--src-lang is needed" in cli.refused("align", "en", "sw", "-o", "p")
    assert "With one input" in cli.refused("align", "en", "-o", "p")
    for code in ("en", "sw"):
        cli.write(f"{code}.jsonl", [{"text": articles[0][code]["text"], "lang": code}])
    message = cli.refused("align", "en.jsonl", "sw.jsonl", "--tgt-lang", "zul", "-o", "p")
    assert "no text in Zulu (zul), only in Swahili (swa)" in message
    cli.ok("align", "en.jsonl", "sw.jsonl", "-o", "p")
    assert {(row["src_lang"], row["tgt_lang"]) for row in cli.records("p")} == {("eng", "swa")}


def test_missing_or_empty_input_and_an_existing_output_are_refused(cli, folders):
    assert "does not exist" in cli.refused("align", "en", "nope", *EN_SW, "-o", "p")
    assert "no text" in cli.refused("align", "en", cli.write("e.txt", " \n"), *EN_SW, "-o", "p")
    cli.ok("align", "en", "sw", *EN_SW, "-o", "p")
    assert "--overwrite" in cli.refused("align", "en", "sw", *EN_SW, "-o", "p")


def test_storybooks_are_matched_across_scripts_with_no_names(cli, data):
    stories = data / "align-gold" / "storybooks"
    for code in ("en", "am"):
        rows = [{"id": code + r["file"], "text": r["text"]} for r in cli.convert(stories / code)]
        cli.write(f"{code}.jsonl", rows)
    cli.ok("align", "en.jsonl", "am.jsonl", "--src-lang", "en", "--tgt-lang", "am", "-o", "p.jsonl")
    # Two of the seventeen are versions of one story.
    assert sum(src[2:] == tgt[2:] for src, tgt in matches(cli)) >= 15
