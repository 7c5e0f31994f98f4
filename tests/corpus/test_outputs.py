import hashlib
import json
import os
import sys
from pathlib import Path

import pytest

from afrocorpus.corpus.staging import staged

ROWS = [
    {"text": "moja", "lang": "swa", "split": "train", "license": "CC-BY-4.0"},
    {"text": "mbili", "lang": "swa", "split": "dev", "source": "<b>|site"},
    {"text": "tatu", "lang": "swa"},
    {"text": " ", "lang": "swa", "value": "mine"},
]


@pytest.fixture
def corpus(cli):
    cli.ok("convert", cli.write("in.jsonl", ROWS).resolve(), "-o", "out")
    return Path("out")


def test_datasets_loads_a_corpus_folder(corpus, tmp_path):
    import datasets

    loaded = datasets.load_dataset(str(corpus), cache_dir=str(tmp_path / "cache"))
    assert {name: list(part["text"]) for name, part in loaded.items()} == {
        "train": ["moja", "tatu"],
        "dev": ["mbili"],
    }


def test_the_folder_holds_only_what_may_be_published(cli, corpus, tmp_path):
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out", "out.rejected"]
    manifest = json.loads((corpus / "manifest.json").read_bytes())
    assert manifest["counts"]["splits"] == {"dev": 1, "not stated": 1, "train": 1}
    for file in manifest["files"]:
        assert hashlib.sha256((corpus / file["path"]).read_bytes()).hexdigest() == file["sha256"]
    card = (corpus / "README.md").read_text(encoding="utf-8")
    assert r"| \<b\>\|site | 1 |" in card
    assert tmp_path.name not in card + json.dumps(manifest)
    assert [row["split"] for row in cli.convert(corpus)] == ["train", None, "dev"]


def test_rejections_keep_the_whole_record(cli, corpus):
    [row] = cli.records("out.rejected")
    assert (row["reason"], row["text"], row["original_value"]) == ("empty", " ", "mine")


def test_the_manifest_lists_each_step(cli, corpus):
    cli.ok("dedupe", corpus, "--exact", "-o", "next")
    steps = json.loads(Path("next/manifest.json").read_bytes())["steps"]
    assert [(step["command"], step["inputs"]) for step in steps] == [
        ("convert", ["in"]),
        ("dedupe", ["out"]),
    ]
    assert steps[1]["options"]["exact"] is True


def test_an_existing_output_is_refused_with_what_differs(cli, corpus):
    assert "already exists and is finished" in cli.refused("convert", "in.jsonl", "-o", corpus)
    message = cli.refused("convert", "in.jsonl", "-o", corpus, "--lang", "zul")
    assert "--lang was left out and is now zul" in message


def test_overwrite_replaces_only_our_own_and_only_once_whole(cli, corpus):
    cli.write("broken.jsonl", '{"text": "a"}\n{')
    cli.refused("convert", "broken.jsonl", "-o", corpus, "--overwrite")
    assert "holds an input" in cli.refused("convert", corpus, "-o", corpus, "--overwrite")
    assert "holds an input" in cli.refused("convert", "in.jsonl", "-o", "in.jsonl", "--overwrite")
    assert "holds an input" in cli.refused("convert", "out.rejected", "-o", corpus, "--overwrite")
    cli.write("thesis/chapter.txt", "years of work")
    assert "did not write it" in cli.refused("convert", "in.jsonl", "-o", "thesis", "--overwrite")
    cli.ok("convert", cli.write("new.txt", "nne"), "-o", corpus, "--overwrite")
    assert [row["text"] for row in cli.records(corpus)] == ["nne"]


def test_one_file_does_not_replace_the_rejections_of_its_namesake(cli):
    cli.ok("convert", cli.write("in.jsonl", ROWS), "-o", "pairs.jsonl")
    cli.ok("convert", "pairs.jsonl", "-o", "pairs.tsv")
    assert len(cli.records("pairs.rejected.jsonl")) == 1


def test_nothing_kept_is_an_error_that_names_the_rule(cli):
    result = cli("convert", cli.write("in.jsonl", ROWS[3:]), "-o", "out")
    assert (result.code, Path("out").exists()) == (2, False)
    assert "1 by empty" in result.err
    assert len(cli.records("out.rejected")) == 1


@pytest.mark.parametrize("name", ["out.json", "out.xls", "out.parquet.gz", "out.txt.bz2"])
def test_another_format_is_refused(cli, name):
    assert "does not write" in cli.refused("convert", cli.write("in.txt", "a"), "-o", name)


def test_a_damaged_or_newer_corpus_is_refused(cli, corpus):
    shard = corpus / "data" / "dev-00000.parquet"
    whole = shard.read_bytes()
    shard.write_bytes(whole.replace(b"mbili", b"mbali"))
    assert "dev-00000.parquet" in cli.refused("convert", corpus, "-o", "copy")
    shard.write_bytes(whole.replace(b"lang", b"mang"))  # A column's name, in the footer.
    assert "dev-00000.parquet is damaged" in cli.refused("convert", corpus, "-o", "copy")
    shard.write_bytes(whole[:5] + b"\x02" + whole[6:])  # The first page is no longer of data.
    assert "rows are missing" in cli.refused("convert", corpus, "-o", "copy")
    shard.unlink()
    assert "is missing" in cli.refused("convert", corpus, "-o", "copy")
    manifest = json.loads((corpus / "manifest.json").read_bytes())
    cli.write(corpus / "manifest.json", json.dumps(manifest).replace('"bytes"', '"bites"'))
    assert "manifest.json is damaged" in cli.refused("convert", corpus, "-o", "copy")
    cli.write(corpus / "manifest.json", json.dumps(manifest | {"format_version": 99}))
    assert "Upgrade afrocorpus" in cli.refused("convert", corpus, "-o", "copy")


def test_an_input_in_the_work_folder_is_not_tidied_away(cli):
    cli.write("out.work/afrocorpus.lock", "")
    rescued = cli.write("out.work/new/rescued.txt", "habari")
    assert "holds an input" in cli.refused("convert", rescued, "-o", "out")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_name_that_is_not_utf8_is_read_but_not_written(cli):
    name = os.fsdecode(b"caf\xe9")
    cli.write(f"{name}/{name}.txt", "habari")
    assert [(row["text"], row["source"]) for row in cli.convert(name)] == [("habari", "caf?")]
    assert "is not UTF-8" in cli.refused("convert", name, "-o", f"{name}-out")


def test_an_output_set_aside_by_a_killed_overwrite_comes_back(cli, corpus):
    cli.write("out.work/afrocorpus.lock", "")
    Path("out.work/old").mkdir()
    corpus.rename("out.work/old/out")
    assert "already exists" in cli("convert", "in.jsonl", "-o", "out").err
    assert len(cli.records("out")) == 3


def test_two_runs_cannot_share_an_output(cli):
    with staged(Path("out")):
        process = cli.process("convert", cli.write("in.txt", "a"), "-o", "out")
        assert b"Another run is writing" in process.communicate()[1]
