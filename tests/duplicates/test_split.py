import random
from collections import Counter


def split(cli, rows, *options):
    cli.ok("split", cli.write("in.jsonl", rows), "-o", "out.jsonl", "--overwrite", *options)
    return cli.records("out.jsonl")


def sizes(rows):
    found = Counter(row["split"] for row in rows)
    return [found[name] for name in ("train", "dev", "test")]


def splits_by(rows, key):
    found = {}
    for row in rows:
        found.setdefault(key(row), set()).add(row["split"])
    return found


def test_the_ratio_holds_in_each_language_and_label(cli):
    strata = [("zul", "a", 1000), ("zul", "b", 20), ("xho", "a", 50)]
    rows = [
        {"text": f"{lang} {label} {n}", "lang": lang, "label": label}
        for lang, label, count in strata
        for n in range(count)
    ]
    found = split(cli, rows)
    for lang, label, count in strata:
        own = [row for row in found if (row["lang"], row["label"]) == (lang, label)]
        assert sizes(own) == [count * 7 // 10, count // 10, count // 5]
    assert sizes(split(cli, rows, "--ratio", "90:10")) == [963, 0, 107]


def test_the_seed_decides_and_the_order_of_the_input_does_not(cli):
    rows = [{"text": f"neno {n}"} for n in range(200)]

    def tested(rows, *options):
        return {row["text"] for row in split(cli, rows, *options) if row["split"] == "test"}

    assert tested(rows) == tested(rows[::-1]) != tested(rows, "--seed", "1")


def test_either_side_of_a_pair_ties_records(cli):
    rng = random.Random(0)
    rows = [
        {"src": f"s{rng.randrange(2000)}", "tgt": f"t{rng.randrange(2000)}."} for _ in range(900)
    ]
    rows += [
        {"src": row["tgt"].upper().strip("."), "tgt": f"x{n}"} for n, row in enumerate(rows[:100])
    ]
    found = split(cli, rows)
    sides = [
        row | {"side": row[side].lower().strip(".")} for row in found for side in ("src", "tgt")
    ]
    assert all(len(splits) == 1 for splits in splits_by(sides, lambda row: row["side"]).values())
    assert sizes(found) == [700, 100, 200]


def test_near_duplicates_stay_together_even_in_a_chain(cli):
    rows = [
        {"story": story, "text": " ".join(f"w{story}x{n}" for n in range(shift, shift + 104))}
        for story in range(60)
        for shift in (0, 16, 8)
    ]
    assert all(
        len(found) == 1 for found in splits_by(split(cli, rows), lambda r: r["story"]).values()
    )


def test_a_verse_has_one_split_in_all_languages_merged_verses_too(cli):
    rows = [{"ref": f"PSA 119:{n}", "text": f"e{n}", "lang": "eng", "n": n} for n in range(1, 161)]
    rows += [
        {"ref": f"PSA 119:{n}-{n + 1}", "text": f"w{n}", "lang": "wal", "n": n}
        for n in range(1, 161, 2)
    ]
    found = split(cli, rows)
    assert all(
        len(splits) == 1 for splits in splits_by(found, lambda r: (r["n"] + 1) // 2).values()
    )
    assert sizes(found) == [168, 24, 48]


def test_documents_stay_whole_unless_they_would_wreck_the_ratio(cli):
    short = split(cli, [{"text": f"s{n}", "parent_id": f"d{n // 10}"} for n in range(1000)])
    assert all(len(found) == 1 for found in splits_by(short, lambda r: r["parent_id"]).values())
    long = split(cli, [{"text": f"s{n}", "parent_id": f"d{n // 500}"} for n in range(1000)])
    assert all(abs(got - due) <= 6 for got, due in zip(sizes(long), [700, 100, 200], strict=True))


def test_one_huge_group_goes_to_train(cli):
    rows = [{"text": "Amina"}] * 500 + [{"text": f"s{n}"} for n in range(500)]
    found = split(cli, rows)
    assert splits_by(found, lambda row: row["text"])["Amina"] == {"train"}
    assert sizes(found) == [700, 100, 200]


def test_a_column_can_tie_records(cli):
    rows = [{"text": f"s{n}", "speaker": n % 20} for n in range(200)]
    found = splits_by(split(cli, rows, "--group", "speaker"), lambda row: row["speaker"])
    assert all(len(splits) == 1 for splits in found.values())
    assert "Did you mean speaker?" in cli.refused(
        "split", "in.jsonl", "-o", "x", "--group", "speakr"
    )


def test_added_data_moves_nothing_and_a_leak_is_rejected(cli):
    before = split(cli, [{"text": f"s{n}"} for n in range(100)])
    tested = next(row for row in before if row["split"] == "test")
    added = [{"text": f"n{n}"} for n in range(99)] + [{"text": tested["text"].upper()}]
    after = split(cli, [*before, *added, {"text": tested["text"] + "!", "split": "train"}])
    assert after[:100] == before
    assert after[-1]["split"] == "test"
    [leak] = cli.records("out.rejected.jsonl")
    assert (leak["reason"], leak["duplicate_of"]) == ("leak", tested["id"])


def test_anew_forgets_the_split_that_a_file_name_gave(cli):
    cli.write("train.txt", "".join(f"s{n}\n" for n in range(10)))
    assert "--anew" in cli.ok("split", "train.txt", "-o", "kept")["notes"][0]
    cli.ok("split", "train.txt", "-o", "anew", "--anew")
    assert (sizes(cli.records("kept")), sizes(cli.records("anew"))) == ([10, 0, 0], [7, 1, 2])


def test_mafand_zulu_shares_no_sentence_between_splits(cli, data):
    cli.ok("split", data / "parallel/mafand/json_files/en-zul", "--anew", "-o", "out")
    sides = [
        row | {"side": row[side].strip().lower()}
        for row in cli.records("out")
        for side in ("src", "tgt")
    ]
    assert len({row["side"] for row in sides}) < len(sides)
    assert all(len(found) == 1 for found in splits_by(sides, lambda row: row["side"]).values())


def test_many_rare_labels_do_not_empty_dev_and_test(cli):
    rows = [{"text": f"s{n}", "label": f"c{n // 2}"} for n in range(1000)]
    found = split(cli, rows)
    assert sizes(found) == [700, 100, 200]
    assert all("train" in splits for splits in splits_by(found, lambda r: r["label"]).values())
    assert [r["split"] for r in split(cli, rows[::-1])] == [r["split"] for r in found[::-1]]


def test_instructions_are_not_grouped_by_their_label(cli):
    answers = ["chanya", "hasi", "O O O B-PER O O"]
    rows = [
        {"instruction": "Jibu", "inputs": f"s{n}", "targets": answers[n % 3]} for n in range(300)
    ]
    found = split(cli, rows)
    assert sizes(found) == [210, 30, 60]
    assert all(len(splits) == 3 for splits in splits_by(found, lambda r: r["targets"]).values())


def test_an_empty_split_is_pointed_out(cli):
    cli.write("a.txt", "".join(f"s{n}\n" for n in range(20)))
    notes = cli.ok("split", "a.txt", "-o", "out", "--ratio", "98:1:1")["notes"]
    assert notes == ["No record is in dev or test, since there are too few records."]


def test_a_sentence_has_one_split_though_a_translation_joins_it_to_the_next(cli):
    def pair(lang, *numbers):
        texts = {"src": " ".join(f"s{n}" for n in numbers), "tgt": f"{lang}{numbers}"}
        return texts | {"tgt_lang": lang, "doc_id": "speech", "src_index": numbers}

    rows = [pair("zul", n) for n in range(200)] + [pair("xho", n, n + 1) for n in range(0, 200, 2)]
    found = split(cli, rows)
    assert all(len(s) == 1 for s in splits_by(found, lambda r: r["src_index"][0] // 2).values())
    assert all(abs(got - due) <= 6 for got, due in zip(sizes(found), [210, 30, 60], strict=True))
