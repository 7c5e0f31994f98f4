import pickle
import random
import re
from pathlib import Path

import pyarrow as pa
import pytest

from afrocorpus.cleaning.settings import RULES, Settings
from afrocorpus.cleaning.stages import stages
from afrocorpus.corpus.batch import Batch
from afrocorpus.languages import Profiles

FRAGMENTS = [
    "habari", "za", "leo", "watu", "ọkọ́", "sε", "ሰላም።", "sa7aa", "ng'ombe", "Ã", "¡", "á»",
    "\x8d", "Â", "&amp;", "amp;", "&#8203;", "&#48;", "<b>", "</b>", "\xa0", "\u200b", "\u0301",
    "\n", "\n", "Home\n", "Read more\n", "0712", "345678", "+254", "2019", "-", ".", "@", "x.com",
    "simu", "ID", "[", "]", "|",
]  # fmt: skip


@pytest.mark.parametrize(
    "options", [(), ("strip_numerals=true", "strip_symbols=true", "min_words=5")]
)
def test_cleaning_twice_changes_nothing(clean, options):
    chance = random.Random(7)
    texts = (
        "".join(piece + chance.choice(["", " "]) for piece in chance.choices(FRAGMENTS, k=size))
        for size in chance.choices(range(1, 40), k=3000)
    )
    rows = [{"text": text, "lang": chance.choice(["swa", "twi", "und"])} for text in texts]
    rules = [part for option in options for part in ("--rule", option)]
    once, rejected, _ = clean(rows, *rules)
    assert len(once) > 1500
    assert len(once) + len(rejected) == len(rows)
    twice, _, summary = clean(once, *rules)
    assert (summary["changed"], summary["rejected"], twice) == ({}, {}, once)


def test_the_summary_counts_changes_and_marks(clean):
    rows = [{"text": text, "lang": "hau"} for text in ("ƙasa\xa0ce", "kasa 0712345678\xa0ce")]
    summary = clean([*rows, {"text": "ọkọ́ mi", "lang": "yor"}])[2]
    assert summary["changed"] == {"spaces": 2, "phones": 1}
    hausa, yoruba = summary["tables"]["Share of tone marks and hooks"]
    assert (hausa["with hooks"], hausa["hooks a letter"], hausa["with marks"]) == (0.5, 0.0833, 0)
    assert (yoruba["with marks"], yoruba["marks a letter"]) == (1, 0.6)


def test_rules_are_changed_and_turned_off_by_name(reasons):
    texts = ["moja mbili tatu", "nunua sasa " * 12, "moja"]
    assert reasons(texts) == [None, "repetition", None]
    for options in (
        "--skip repetition",
        "--skip code,Repetition",
        "--rule repetition=0.95",
        "--rule repetition=off",
        "--skip filters",
    ):
        assert reasons(texts, *options.split()) == [None, None, None]
    assert reasons(texts, "--skip", "all", "--rule", "min-words=2") == [None, None, "min_words"]
    assert reasons(texts, "--rule", "min_words=2:3") == [None, "min_words", "min_words"]


def test_limits_come_from_the_users_profile(cli, reasons):
    cli.write("mine/swa.toml", "format = 1\n[sentence_limits]\ndigit_share = [0, 0.1]\n")
    texts = ["Habari za leo", "Mwaka 2019 na 2020 tulivuna"]
    assert reasons(texts, "--lang", "swa") == [None, None]
    assert reasons(texts, "--lang", "swa", "--profiles", "mine") == [None, "digits"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--skip phone", "Did you mean phones?"),
        ("--rule min_words", "NAME=VALUE"),
        ("--rule min_words=five", "min_words takes a number"),
        ("--rule min_words=nan", "min_words takes a number"),
        ("--rule word_length=3", "LOW:HIGH"),
        ("--rule phones=3", "true or false"),
        ("--skip digits --rule digits=0.2", "both skipped and set"),
    ],
)
def test_a_mistaken_rule_is_refused(cli, options, message):
    cli.write("in.txt", "Habari\n")
    assert message in cli.refused("clean", "in.txt", "-o", "out", *options.split())


def test_stages_can_be_sent_to_another_machine():
    chosen = Settings.of(values={"strip_symbols": "true", "min_words": "2"})
    batch = Batch(
        pa.table({"text": ["Piga 0712345678!", "Ee"], "lang": ["swa"] * 2, "source": ["a"] * 2})
    )
    for stage in pickle.loads(pickle.dumps(stages(chosen, Profiles()))):
        batch = stage(batch)
    assert batch.records["text"].to_pylist() == ["Piga [PHONE]"]


def test_phonenumbers_is_loaded_only_for_text_that_needs_it(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    for text, is_loaded in (
        ("Mwaka 2019-2020, Ksh 1 500 250.", False),
        ("Ni +254712345678.", True),
    ):
        cli.write("in.txt", text)
        errors = cli.process("clean", "in.txt", "-o", "-").communicate()[1]
        assert (b"phonenumbers" in errors) == is_loaded


def test_the_manual_lists_each_rule():
    manual = (Path(__file__).parents[2] / "docs/clean.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| `(\w+)` \|", manual)) == {rule.name for rule in RULES}
