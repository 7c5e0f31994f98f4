import json
from pathlib import Path

from afrocorpus.languages import Profiles


def learn(cli, lines, lang="qaa", *options):
    cli.write("text.txt", "\n".join(lines))
    return cli.ok("learn", "text.txt", "--lang", lang, "-o", "profiles", *options)


def found(cli, lines, *options):
    cli.write("new.txt", "\n".join(lines))
    cli.ok("langid", "new.txt", "-o", "new.jsonl", "--overwrite", *options)
    return [record["lang"] for record in cli.records("new.jsonl")]


def test_a_learnt_language_is_recognised_and_the_others_still_are(cli, invented, sentences):
    summary = learn(cli, invented[:400])
    rows = {row["lang"]: row for row in summary["tables"]["Held-out sentences were taken for"]}
    assert (rows["qaa"]["before"], rows["qaa"]["after"]) == (0, 1)
    assert rows["und"]["before"] > 0.9
    lines = [*invented[400:], *sentences.values()]
    assert found(cli, lines, "--profiles", "profiles") == ["qaa"] * 100 + list(sentences)
    assert "q" in Profiles(Path("profiles")).get("qaa").alphabet


def test_a_folder_takes_more_languages_and_replaces_one_only_when_told(cli, invented):
    backwards = [line[::-1].lower() for line in invented]
    learn(cli, invented[:300])
    learn(cli, backwards[:300], "qab")
    assert "--overwrite" in cli.refused("learn", "text.txt", "--lang", "qab", "-o", "profiles")
    learn(cli, backwards[:200], "qab", "--overwrite")
    assert found(cli, [invented[-1], backwards[-1]], "--profiles", "profiles") == ["qaa", "qab"]


def test_learning_a_known_language_adds_to_what_is_known(cli, invented, sentences):
    learn(cli, invented[:300], "hau")
    assert found(cli, [invented[-1], sentences["hau"]], "--profiles", "profiles") == ["hau", "hau"]


def test_test_records_addresses_and_other_languages_are_not_learnt(cli, invented):
    rows = [{"text": line, "split": "train"} for line in invented[:50]] + [
        {"text": "Qu secret@example.org 0712345678", "split": "train"},
        {"text": "unseen", "split": "test"},
        {"text": "english", "split": "train", "lang": "eng"},
    ]
    summary = cli.ok("learn", cli.write("in.jsonl", rows), "--lang", "qaa", "-o", "profiles")
    stored = Path("profiles/qaa.words.json").read_text(encoding="utf-8")
    assert not [word for word in ("secret", "0712", "unseen", "english") if word in stored]
    assert (summary["used"], summary["rejected"]) == (51, {"other_language": 1})


def test_only_the_right_side_of_pairs_is_learnt(cli, invented):
    pair = {"src": "english words", "src_lang": "eng", "tgt_lang": "qaa"}
    cli.write("in.jsonl", [pair | {"tgt": line} for line in invented[:50]])
    cli.ok("learn", "in.jsonl", "--lang", "qaa", "-o", "profiles")
    words = json.loads(Path("profiles/qaa.words.json").read_bytes())["words"]
    assert sum(words.values()) == 50 * 12


def test_a_wrong_language_is_named(cli, sentences):
    assert "Did you mean --lang swa?" in " ".join(
        learn(cli, [sentences["swa"]] * 30, "dwr")["notes"]
    )


def test_too_little_text_or_no_language_is_refused(cli, invented):
    cli.write("in.txt", invented[0])
    assert "12 words are too few" in cli.refused("learn", "in.txt", "--lang", "qaa", "-o", "p")
    assert "--lang" in cli.refused("learn", "in.txt", "-o", "p")


def test_a_newer_or_damaged_addition_is_refused_by_name(cli):
    cli.write("in.txt", "Habari za asubuhi")
    for content, cause in (('{"format": 2}', "newer afrocorpus"), ('{"format": 1, "wo', "damaged")):
        cli.write("p/qaa.words.json", content)
        message = cli.refused("langid", "in.txt", "-o", "out", "--profiles", "p")
        assert "qaa.words.json" in message and cause in message
