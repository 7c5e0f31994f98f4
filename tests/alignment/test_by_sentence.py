import gzip
import json
import random
import subprocess
import sys

import pytest


def run(cli, languages, src, tgt, *options):
    """The links of two lists of sentences, and the summary."""
    inputs = cli.write("a.txt", "\n".join(src)), cli.write("b.txt", "\n".join(tgt))
    summary = cli.ok("align", *inputs, *languages.options, "--presplit", "-o", "p.jsonl", *options)
    return [(row["src_index"], row["tgt_index"]) for row in cli.records("p.jsonl")], summary


def test_merges_and_omissions_are_found_and_every_sentence_is_accounted_for(cli, languages):
    src, tgt = languages.sides(200)
    tgt[150:154] = [" ".join(tgt[150:154])]
    src[100:102] = [" ".join(src[100:102])]
    left_out = src[50]
    del tgt[50]
    links, summary = run(cli, languages, src, tgt)

    assert ([100], [99, 100]) in links
    assert ([149, 150, 151, 152], [149]) in links
    assert len(links) == 195
    (rejected,) = cli.records("p.rejected.jsonl")
    assert (rejected["text"], rejected["index"], rejected["lang"]) == (left_out, 50, "qaa")
    assert rejected["reason"] == "no_partner"
    assert (summary["read"], summary["used"]) == (len(src + tgt), len(src + tgt) - 1)
    for row in cli.records("p.jsonl"):
        assert row["src"] == " ".join(src[k] for k in row["src_index"])
        assert row["tgt"] == " ".join(tgt[k] for k in row["tgt_index"])


@pytest.mark.parametrize("gone", [slice(0, 900), slice(700, 1600), slice(1500, None)])
def test_a_long_untranslated_stretch_shifts_nothing(cli, languages, gone):
    src, tgt = languages.sides(2400)
    numbers = list(range(2400))
    del tgt[gone], numbers[gone]
    links, _ = run(cli, languages, src, tgt)
    right = sum(link == ([numbers[link[1][0]]], link[1][:1]) for link in links)
    assert right >= 0.99 * max(len(tgt), len(links))


def test_a_few_books_are_found_after_many_that_have_no_translation(cli, data):
    """The two sides are cut into sentences differently, so that there are no landmarks at first."""
    english, amharic = (
        gzip.decompress((data / f"bible/ebible/{name}.txt.gz").read_bytes()).decode().split("\n")
        for name in ("eng-engwebp", "amh-amh")
    )
    both = zip(english, amharic, strict=False)
    shared = [pair for pair in both if not {"", "<range>"} & set(pair)][3600:4500]
    src, tgt = zip(*shared, strict=True)
    cli.write("a.txt", " ".join([*english[:5000], *src]))
    cli.write("b.txt", " ".join(tgt))
    cli.ok("align", "a.txt", "b.txt", "--src-lang", "eng", "--tgt-lang", "amh", "-o", "p.jsonl")
    pairs = [(row["src"], row["tgt"]) for row in cli.records("p.jsonl")]
    verses = [pair for pair in pairs if pair[0] in src and pair[1] in tgt]
    assert len(pairs) > 650
    assert sum(pair in shared for pair in verses) > 0.99 * len(verses) > 300


def test_a_refrain_is_paired_each_time_that_it_comes(cli, languages):
    src, tgt = languages.sides(18)
    song = [line for verse in range(2, 18, 2) for line in (verse, verse + 1, 0, 1)]
    links, _ = run(cli, languages, [src[k] for k in song], [tgt[k] for k in song])
    assert links == [([k], [k]) for k in range(32)]


def test_a_line_that_is_repeated_without_end_costs_no_other_pair(cli, languages):
    src, tgt = languages.sides(21)
    order = [*range(10), *[20] * 4000, *range(10, 20)]
    run(cli, languages, [src[k] for k in order], [tgt[k] for k in order])
    found = {(row["src"], row["tgt"]) for row in cli.records("p.jsonl")}
    assert len(found & set(zip(src, tgt, strict=True))) >= max(18, len(found))


def test_documents_of_one_line_over_and_over_are_refused_as_such(cli, languages):
    src, tgt = languages.pair()
    inputs = cli.write("a.txt", f"{src}\n" * 2000), cli.write("b.txt", f"{tgt}\n" * 2000)
    result = cli("align", *inputs, *languages.options, "--presplit", "-o", "p.jsonl")
    assert (result.code, "4,000 by repetitive_document" in result.err) == (2, True)


def test_unrelated_documents_give_no_pairs_and_an_error_that_says_why(cli, languages):
    cli.write("a.txt", "\n".join(languages.sides(40)[0]))
    cli.write("b.txt", "\n".join(languages.sides(40)[1]))
    result = cli("align", "a.txt", "b.txt", *languages.options, "--presplit", "-o", "p.jsonl")
    assert result.code == 2
    assert "80 by no_partner" in result.err


def test_an_untranslated_copy_is_not_a_pair_but_a_transliteration_is(cli, languages):
    src, tgt = languages.sides(30)
    tgt[5] = src[5].upper().replace(".", "!")
    src[10] = "He sang that he would be there when all of the people began to turn it around again."
    tgt[10] = src[10].replace("He sang", "Wacula")
    src[20], tgt[20] = "Selam.", "ሰላም።"
    links, summary = run(cli, languages, src, tgt)
    assert summary["rejected"] == {"untranslated_copy": 4}
    assert links == [([k], [k]) for k in range(30) if k not in (5, 10)]


def test_blank_lines_and_crlf_keep_line_numbers_and_change_no_pair(cli, languages):
    src, tgt = languages.sides(10)
    links, _ = run(cli, languages, src, [f" {line}\r\n\r" for line in tgt])
    assert links == [([k], [2 * k]) for k in range(10)]
    assert [row["tgt"] for row in cli.records("p.jsonl")] == tgt


def test_a_higher_min_score_moves_doubtful_pairs_to_the_rejections(cli, languages):
    src, tgt = languages.sides(12)
    run(cli, languages, src, tgt)
    scores = sorted(row["score"] for row in cli.records("p.jsonl"))
    _, summary = run(cli, languages, src, tgt, "--overwrite", "--min-score", scores[0] + 0.0001)
    assert summary["rejected"]["low_score"] == 2 * scores.count(scores[0])
    assert cli.records("p.rejected.jsonl")[0]["value"] == pytest.approx(scores[0], abs=1e-4)


@pytest.mark.parametrize("reverse", [False, True])
def test_seed_pairs_settle_what_length_cannot(cli, languages, reverse):
    pairs = [pair for pair in zip(*languages.sides(3000), strict=True) if pair[0].islower()]
    alike = [pair for pair in pairs if 70 <= len(pair[0]) <= 76][:24]
    names = ("tgt", "src") if reverse else ("src", "tgt")
    codes = {f"{names[0]}_lang": "qaa", f"{names[1]}_lang": "qab"}
    seeds = [dict(zip(names, pair, strict=True)) | codes for pair in pairs if pair not in alike]
    kept = [k for k in range(24) if k % 3 != 1]
    src, tgt = [pair[0] for pair in alike], [alike[k][1] for k in kept]
    right = [([k], [place]) for place, k in enumerate(kept)]

    assert run(cli, languages, src, tgt, "--seed-pairs", cli.write("s.jsonl", seeds))[0] == right
    cli("align", "a.txt", "b.txt", *languages.options, "--presplit", "-o", "alone.jsonl")
    assert len(cli.records("alone.rejected.jsonl")) > 8


def test_seed_pairs_of_other_languages_or_held_out_are_refused(cli, languages):
    inputs = cli.write("a.txt", "Bada kile."), cli.write("b.txt", "Chaja toru.")
    pair = {"src": "a", "tgt": "b", "src_lang": "qaa", "tgt_lang": "qab"}
    command = "align", *inputs, *languages.options, "-o", "p", "--seed-pairs"
    assert "no pairs of qaa and qab" in cli.refused(
        *command, cli.write("s.jsonl", [pair | {"tgt_lang": "zul"}])
    )
    assert "no train records" in cli.refused(*command, cli.write("test.jsonl", [pair]))
    assert "by verse first" in cli.refused(*command, "a.txt")


def test_pairs_carry_both_licences_the_held_out_split_and_other_columns(cli, languages):
    src, tgt = languages.documents(3)
    facts = [
        [("CC-BY", "train"), ("CC0", None), (None, "dev")],
        [("CC-BY", "test"), ("CC-BY-NC", None), ("CC0", None)],
    ]
    for name, texts, own in zip("ab", (src, tgt), facts, strict=True):
        rows = [
            {"id": f"d{k}", "text": text, "license": fact[0], "split": fact[1], "topic": name}
            for k, (text, fact) in enumerate(zip(texts, own, strict=True))
        ]
        cli.write(f"{name}.jsonl", rows)
    cli.ok("align", "a.jsonl", "b.jsonl", *languages.options, "--presplit", "-o", "p.jsonl")
    pairs = cli.records("p.jsonl")
    assert {row["doc_id"]: (row["license"], row["split"]) for row in pairs} == {
        "d0": ("CC-BY", "test"),
        "d1": ("CC0 AND CC-BY-NC", None),
        "d2": ("unknown AND CC0", "dev"),
    }
    assert {(row["topic"], row["tgt_topic"], row["tgt_source"]) for row in pairs} == {
        ("a", "b", "b")
    }
    assert len({row["id"] for row in pairs}) == len(pairs) == 45


def test_the_result_does_not_depend_on_the_workers(cli, languages):
    src, tgt = languages.sides(2500)
    del src[1000:1100]
    run(cli, languages, src, tgt, "--workers", 1)
    alone = cli.records("p.jsonl")
    run(cli, languages, src, tgt, "--workers", 3, "--overwrite")
    assert cli.records("p.jsonl") == alone


def test_running_text_is_split_into_sentences_first(cli):
    cli.write("en.txt", "Dr. Amina opened the clinic in 2019. It has 40 beds.\n\nWho will pay?\n")
    cli.write("sw.txt", "Dkt. Amina alifungua kliniki mwaka 2019. Ina vitanda 40.\n\nNani atalipa?")
    cli.ok("align", "en.txt", "sw.txt", "--src-lang", "en", "--tgt-lang", "sw", "-o", "p.jsonl")
    assert [(row["src"], row["tgt"], row["tgt_lang"]) for row in cli.records("p.jsonl")] == [
        ("Dr. Amina opened the clinic in 2019.", "Dkt. Amina alifungua kliniki mwaka 2019.", "swa"),
        ("It has 40 beds.", "Ina vitanda 40.", "swa"),
        ("Who will pay?", "Nani atalipa?", "swa"),
    ]


def test_odd_documents_never_crash_or_lose_a_sentence(cli, languages):
    rng = random.Random(1)
    odd = ["!", "7", "😀", "a", "ሰ", "x" * 3000, "a b " * 2000, "Ab Cd 12", "\u200b"]
    for _ in range(12):
        sides = []
        for name in "ab":
            documents = [
                rng.choices(odd, k=rng.choice((1, 2, 60))) for _ in range(rng.randint(1, 3))
            ]
            sides += [line for lines in documents for line in lines]
            cli.write(f"{name}.jsonl", [{"text": "\n".join(lines)} for lines in documents])
        options = *languages.options, "--presplit", "-o", "-", "--json"
        result = cli("align", "a.jsonl", "b.jsonl", *options)
        if result.code:
            assert "Nothing was kept" in result.err
        else:
            pairs = [json.loads(line) for line in result.out.split("\n") if line]
            used = sum(len(row["src_index"] + row["tgt_index"]) for row in pairs)
            summary = json.loads(result.err)
            assert (summary["read"], summary["used"]) == (len(sides), used)
            assert all(0.5 <= row["score"] <= 1 for row in pairs)


@pytest.mark.parametrize(("level", "least"), [("noisy", 0.96), ("comparable", 0.91)])
def test_damaged_amharic_news_is_aligned(cli, data, level, least):
    tool = [sys.executable, data.parent / "tools" / "align_cases.py"]
    case = ["make", data / "parallel" / "ntrex", "amh", ".", "--level", level, "--seed", "5"]
    subprocess.run(tool + case, check=True)
    options = "--src-lang", "eng", "--tgt-lang", "amh", "--presplit", "-o", "p.jsonl"
    cli.ok("align", "src.jsonl", "tgt.jsonl", *options)
    scores = subprocess.check_output([*tool, "score", "gold.jsonl", "p.jsonl"])
    assert float(scores.split()[-1]) > least
