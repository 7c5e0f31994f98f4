import pytest


def by_line(cli, languages, src, tgt):
    inputs = cli.write("train.a", "\n".join(src) + "\n"), cli.write("train.b", "\n".join(tgt))
    return "align", *inputs, *languages.options, "--by", "line", "-o", "p.jsonl"


def lines_of(cli, name):
    return [row["src_index"][0] for row in cli.records(name)]


@pytest.mark.parametrize("dropped", [1, 12])
def test_a_drifted_stretch_is_rejected_and_the_rest_kept(cli, languages, dropped):
    src, tgt = languages.sides(600)
    del src[200 : 200 + dropped], tgt[300 : 300 + dropped]
    summary = cli.ok(*by_line(cli, languages, src, tgt))
    assert lines_of(cli, "p.rejected.jsonl") == list(range(200, 300))
    assert summary["rejected"]["drifted"] >= 95
    assert summary["read"] == 600 - dropped
    assert any("--by sentence" in note for note in summary["notes"])
    assert {row["split"] for row in cli.records("p.jsonl")} == {"train"}


@pytest.mark.parametrize("others", [0, 30])
def test_a_pair_is_kept_however_often_it_is_repeated(cli, languages, others):
    order = [line for other in range(others + 1) for line in (other, *[0] * (3100 // (others + 1)))]
    src, tgt = ([side[k] for k in order] for side in languages.sides(others + 1))
    assert cli.ok(*by_line(cli, languages, src, tgt))["written"] == len(order)


def test_repeats_of_a_drifted_stretch_do_not_vouch_for_it(cli, languages):
    src, tgt = languages.sides(200)
    del src[100], tgt[130]
    cli.ok(*by_line(cli, languages, 8 * src, 8 * tgt))
    assert lines_of(cli, "p.rejected.jsonl") == [k for k in range(8 * 199) if 100 <= k % 199 < 130]


def test_unequal_files_are_refused_with_both_counts(cli, languages):
    src, tgt = languages.sides(20)
    message = cli.refused(*by_line(cli, languages, src, tgt[1:]))
    assert "train.a has 20 lines but train.b has 19" in message
    assert "--by sentence" in message


def test_blank_lines_and_stray_separators_shift_no_line(cli, languages):
    src, tgt = languages.sides(20)
    src[3], src[7], tgt[7], tgt[9] = "", "", " ", tgt[9].replace(" ", "\u2028", 1)
    summary = cli.ok(*by_line(cli, languages, src, [*tgt, "", ""]))
    assert summary["rejected"] == {"empty": 2}
    kept = [(row["src"], row["tgt"]) for row in cli.records("p.jsonl")]
    assert kept == [pair for pair in zip(src, tgt, strict=True) if pair[0]]


def test_one_file_of_pairs_is_checked_by_line(cli, languages):
    src, tgt = languages.sides(100)
    tgt.insert(49, tgt.pop(40))
    rows = [{"src": a, "tgt": b, "note": k} for k, (a, b) in enumerate(zip(src, tgt, strict=True))]
    cli.ok(
        "align", cli.write("in.jsonl", rows), *languages.options, "--by", "line", "-o", "p.jsonl"
    )
    assert [row["note"] for row in cli.records("p.rejected.jsonl")] == list(range(40, 50))
    assert "tgt_note" not in cli.records("p.jsonl")[0]


def bible(cli, name, verses):
    rows = [{"ref": ref, "printed_ref": ref, "text": text} for ref, text in verses.items()]
    return cli.write(f"{name}.jsonl", rows)


@pytest.fixture
def luke(languages):
    refs = [f"LUK {chapter}:{verse}" for chapter in range(1, 11) for verse in range(1, 36)]
    return [dict(zip(refs, texts, strict=True)) for texts in languages.sides(len(refs))]


def test_merged_verses_are_one_pair_and_unpaired_verses_are_rejected(cli, languages, luke):
    src, tgt = luke
    tgt["LUK 2:3-4"] = f"{tgt.pop('LUK 2:3')} {tgt.pop('LUK 2:4')}"
    del src["LUK 5:1"], tgt["LUK 6:2"]
    inputs = bible(cli, "a", src), bible(cli, "b", tgt)
    summary = cli.ok("align", *inputs, *languages.options, "-o", "p")
    pairs = {row["ref"]: row for row in cli.records("p")}
    assert pairs["LUK 2:3-4"]["src"] == f"{src['LUK 2:3']} {src['LUK 2:4']}"
    assert {(row["lang"], row["ref"], row["reason"]) for row in cli.records("p.rejected")} == {
        ("qab", "LUK 5:1", "no_partner"),
        ("qaa", "LUK 6:2", "no_partner"),
    }
    assert (summary["read"], summary["written"]) == (len(src) + len(tgt), 347)


def test_a_misnumbered_chapter_is_caught(cli, languages, luke):
    src, tgt = luke
    chapter = [ref for ref in tgt if ref.startswith("LUK 4:")]
    tgt |= dict(zip(chapter, [languages.pair()[1], *map(tgt.get, chapter)], strict=False))
    inputs = bible(cli, "a", src), bible(cli, "b", tgt)
    summary = cli.ok("align", *inputs, *languages.options, "-o", "p")
    assert {row["ref"] for row in cli.records("p.rejected")} == set(chapter)
    assert summary["rejected"] == {"misnumbered": 70}


@pytest.mark.parametrize("codes", [("qab", "qac"), ("qab",)])
def test_one_bible_is_aligned_against_many(cli, luke, codes):
    src, tgt = luke
    other = {ref: text.replace("a", "ee") for ref, text in tgt.items()}
    inputs = bible(cli, "a", src), bible(cli, "b", tgt), bible(cli, "c", other)
    cli.ok("align", *inputs, "--src-lang", "qaa", "--tgt-lang", ",".join(codes), "-o", "p")
    pairs = cli.records("p")
    assert {(row["tgt_source"], row["tgt_lang"]) for row in pairs} == {
        ("b", "qab"),
        ("c", codes[-1]),
    }
    assert len({row["id"] for row in pairs}) == 700


def test_two_translations_in_one_file_are_refused_and_never_joined(cli, languages, luke):
    twice = cli.write("twice.jsonl", 2 * cli.records(bible(cli, "b", luke[1])))
    message = cli.refused("align", bible(cli, "a", luke[0]), twice, *languages.options, "-o", "p")
    assert "several translations" in message


def test_bibles_with_no_verse_in_common_say_so(cli, languages, luke):
    inputs = bible(cli, "a", luke[0]), bible(cli, "b", {"GEN 1:1": luke[1]["LUK 1:1"]})
    result = cli("align", *inputs, *languages.options, "-o", "p")
    assert (result.code, "351 by no_partner" in result.err) == (2, True)


def test_a_bible_is_aligned_with_plain_text_by_sentence_only(cli, languages, luke):
    inputs = bible(cli, "a", luke[0]), cli.write("b.txt", "\n".join(luke[1].values()))
    command = "align", *inputs, *languages.options, "--presplit", "-o", "p"
    assert "b has no verse references" in cli.refused(*command, "--by", "verse")
    assert cli.ok(*command)["written"] == 350


def test_the_english_and_wolaytta_bibles_give_over_26000_pairs(cli, data):
    inputs = (data / "bible" / "ebible" / f"{name}.txt.gz" for name in ("eng-engwebp", "wal-wal"))
    summary = cli.ok("align", *inputs, "--src-lang", "eng", "--tgt-lang", "wal", "-o", "p")
    assert summary["written"] > 26_800
    assert len(cli.records("p.rejected")) == summary["read"] - summary["used"]


def test_a_table_with_only_ref_and_text_is_scripture_if_the_refs_are_verses(cli, languages, luke):
    for name, verses in zip("ab", luke, strict=True):
        cli.write(f"{name}.jsonl", [{"ref": ref, "text": text} for ref, text in verses.items()])
    cli.ok("align", "a.jsonl", "b.jsonl", *languages.options, "-o", "p")
    assert [row["ref"] for row in cli.records("p")] == list(luke[0])
    cli.ok("align", "p", "--by", "line", "-o", "again")
    assert [row["ref"] for row in cli.records("again")] == list(luke[0])
