import tomllib
from collections import Counter
from pathlib import Path

import pytest

from afrocorpus.instructions.library import BUNDLED


def pair(src_lang="eng", tgt_lang="swh", **columns):
    return {"src": "Water", "tgt": "Maji", "src_lang": src_lang, "tgt_lang": tgt_lang} | columns


def built(cli, pairs, *options):
    cli.write("pairs.jsonl", pairs)
    cli.ok("build-instruct", "pairs.jsonl", "-o", "out.jsonl", "--overwrite", *options)
    return cli.records("out.jsonl")


def test_a_pair_gives_both_directions_with_its_split_and_other_columns(cli):
    given = pair(id="7", split="test", license="CC0-1.0", source="news", ref="JHN 4:7")
    shared = {"parent_id": "7", "task": "translation", "lang": "swh", "url": None}
    shared |= {name: given[name] for name in ("split", "license", "source", "ref")}
    forward = {"id": "7.forward", "instruction": "Tafsiri kutoka Kiingereza hadi Kiswahili:"}
    forward |= {"inputs": "Water", "targets": "Maji", "src_lang": "eng", "tgt_lang": "swh"}
    reverse = {"id": "7.reverse", "instruction": "Tafsiri kutoka Kiswahili hadi Kiingereza:"}
    reverse |= {"inputs": "Maji", "targets": "Water", "src_lang": "swh", "tgt_lang": "eng"}
    assert built(cli, [given]) == [shared | forward, shared | reverse]


def test_native_prompts_are_in_the_language_opposite_english_or_french(cli):
    pairs = [pair("hau", "eng"), pair("fra", "amh"), pair("eng", "fra"), pair("zul", "swa")]
    assert [row["instruction"] for row in built(cli, [*pairs, pair("wal", "xho")])] == [
        "Fassara daga Hausa zuwa Turanci:",
        "Fassara daga Turanci zuwa Hausa:",
        "ከፈረንሳይኛ ወደ አማርኛ ይተርጉሙ፦",
        "ከአማርኛ ወደ ፈረንሳይኛ ይተርጉሙ፦",
        "Traduisez en français ce texte écrit en anglais :",
        "Traduisez en anglais ce texte écrit en français :",
        "Humushela lo mbhalo wesiZulu olimini lwesiSwahili:",
        "Tafsiri kutoka Kiswahili hadi Kizulu:",
        "Guqulela lo mbhalo wesi-Wolaytta kulwimi lwesiXhosa:",
        "Guqulela lo mbhalo wesiXhosa kulwimi lwesi-Wolaytta:",
    ]


def test_english_prompts_serve_any_language_and_tell_scripts_apart(cli):
    rows = built(cli, [pair("eng", "wal"), pair("dwr_Ethi", "eng")], "--prompts", "english")
    assert [(row["lang"], row["instruction"]) for row in rows[::2]] == [
        ("wal", "Translate from English to Wolaytta:"),
        ("dwr_Ethi", "Translate from Dawro (Ethiopic) to English:"),
    ]


@pytest.mark.parametrize("lang", ["swa", "hau", "yor", "zul", "xho", "amh", "fra", "eng"])
def test_multiple_draws_evenly_from_four_filled_model_written_templates(cli, lang):
    rows = built(cli, [pair("eng", lang)] * 200, "--prompts", "multiple")
    counts = Counter(row["instruction"] for row in rows[::2])
    assert len(counts) == 4 and min(counts.values()) > 25
    assert not set("".join(counts)) & set("{}")
    assert tomllib.loads((BUNDLED / f"{lang}.toml").read_text("utf-8"))["origin"] == "model-written"


def test_the_seed_decides_the_draw_and_the_workers_do_not(cli):
    pairs, multiple = [pair()] * 50, ("--prompts", "multiple")
    first = built(cli, pairs, *multiple, "--workers", 1)
    assert built(cli, pairs, *multiple, "--workers", 3) == first
    assert built(cli, pairs, *multiple, "--seed", 1) != first


def test_braces_in_the_text_stay(cli):
    rows = built(cli, [pair(src="{target} {0} {{", tgt="} {inputs} %s \\1")])
    assert [row["inputs"] for row in rows] == ["{target} {0} {{", "} {inputs} %s \\1"]


def test_the_card_says_that_the_prompts_are_model_written(cli):
    cli.ok("build-instruct", cli.write("pairs.jsonl", [pair()]), "-o", "out")
    assert "The Swahili prompts are model-written." in Path("out/README.md").read_text("utf-8")


@pytest.mark.parametrize("mode", ["native", "multiple"])
def test_a_language_with_no_templates_is_an_error_that_names_the_choices(cli, mode):
    cli.write("pairs.jsonl", [pair(), pair("eng", "wal")])
    message = cli.refused("build-instruct", "pairs.jsonl", "-o", "out", "--prompts", mode)
    assert "no templates in Wolaytta (wal), only in amh, eng, fra, hau, swa, xho, yor" in message
    assert "--prompts english" in message and "--templates DIR" in message


def test_own_templates_add_a_language_and_replace_a_bundled_one(cli):
    own = '\ufefftranslation = ["{source} > {target}"]\r\n[names]\r\nen = "Inggilizetto"\r\n'
    cli.write("mine/wal.toml", own)
    cli.write("mine/Kiswahili.TOML", 'translation = "Kwa {target}:"\nnames = {swh = "Kiswahili"}')
    rows = built(cli, [pair("eng", "wal"), pair("eng", "swa")], "--templates", "mine")
    assert [row["instruction"] for row in rows[::2]] == [
        "Inggilizetto > Wolaytta",
        "Kwa Kiswahili:",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('translation = ["{target} {inputs}"]', "has {inputs}, which nothing would fill"),
        ('translation = ["{target} {"]', "has {, which nothing would fill"),
        ('translation = ["{{target}}"]', "which nothing would fill"),
        ('translation = ["From {source}"]', "lacks {target}"),
        ('translations = ["{target}"]', "Did you mean translation?"),
        ('translation = ["{target}"]\nnames = {engg = "x"}', "'engg' is not a language"),
        ('translation = ["{target}"]\nformat_version = 2', "needs a newer afrocorpus"),
        ("translation = [{target}]", "line 1"),
        ("", "it needs a list"),
    ],
)
def test_a_faulty_template_file_is_refused_with_its_name_and_the_cause(cli, content, cause):
    path = cli.write("mine/wal.toml", content)
    cli.write("pairs.jsonl", [pair("eng", "wal")])
    message = cli.refused("build-instruct", "pairs.jsonl", "-o", "out", "--templates", "mine")
    assert str(path) in message and cause in message


def test_documents_and_pairs_with_no_language_are_refused(cli):
    cli.write("in.txt", "Maji")
    assert "needs the columns src and tgt" in cli.refused("build-instruct", "in.txt", "-o", "out")
    cli.write("pairs.jsonl", [pair(tgt_lang=None)])
    assert "name both languages" in cli.refused("build-instruct", "pairs.jsonl", "-o", "out")
