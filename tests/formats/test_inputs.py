import json
import os
import tracemalloc
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest

import afrocorpus
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records


def test_a_folder_gives_its_text_and_not_what_describes_it(cli):
    for name in ["b.txt", "sub/a.txt", "README.md", "LICENSE", ".hidden.txt", "site.css"]:
        cli.write(f"in/{name}", name)
    cli.write("in/x.rejected.jsonl", [{"text": "rejected"}])
    cli.write("in/x.work/half.txt", "unfinished")
    summary = cli.ok("convert", "in", "-o", "out")
    assert [row["text"] for row in cli.records("out")] == ["b.txt", "sub/a.txt"]
    assert "site.css" in summary["notes"][0]


def test_globs_and_zips_read_as_folders_do(cli):
    cli.write("in/a.txt", "moja")
    cli.write("in/b.txt", "mbili")
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name in ("b.txt", "a.txt"):
            archive.write(f"in/{name}", name)
    assert cli.convert("in/*.txt") == cli.convert("in.zip") == cli.convert("in")


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("train.zu", "train"),
        ("yor_dev.txt", "dev"),
        ("Validation.txt", "dev"),
        ("test/part1.txt", "test"),
        ("new-testament.txt", None),
        ("The night train.txt", None),
        ("rural_development.txt", None),
    ],
)
def test_a_file_name_states_its_split(cli, name, split):
    cli.write(f"in/{name}", "sawubona")
    assert cli.convert("in")[0]["split"] == split


def test_derived_ids_are_unique_and_stay_when_a_file_moves_or_grows(cli):
    cli.write("a/x.txt", "Amen.\nAmen.\n")
    cli.write("b/x.txt", "Amen.\nAmen.\nAmina.\n")
    cli.write("c/x.txt", "Other.\n")
    ids = [row["id"] for row in cli.convert("a/x.txt", "b/x.txt")]
    assert len(set(ids)) == 5
    assert [row["id"] for row in cli.convert("b/x.txt")][:2] == ids[:2]
    assert cli.convert("c/x.txt")[0]["id"] not in ids


def test_languages_become_codes_and_lang_fills_the_gaps(cli):
    rows = [{"text": "a", "lang": lang} for lang in ["isiZulu", "sw-KE", None, "und"]]
    found = cli.convert(cli.write("a.jsonl", rows), "--lang", "Hausa")
    assert [row["lang"] for row in found] == ["zul", "swa", "hau", "hau"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<a>b</a>"),
        ("a.rss", "<?xml version='1.0'?>"),
        ("a.rtf", r"{\rtf1 a}"),
        ("a.xls", "a\0\0"),
    ],
)
def test_an_unknown_format_is_not_taken_for_text(cli, name, content):
    assert "does not read this format" in cli.refused(
        "convert", cli.write(name, content), "-o", "o"
    )


def test_kinds_do_not_mix(cli):
    cli.write("a.txt", "text")
    cli.write("b.jsonl", [{"src": "a", "tgt": "b"}])
    assert "b.jsonl holds pair records" in cli.refused("convert", "a.txt", "b.jsonl", "-o", "out")


def test_functions_take_tables_and_datasets(cli):
    import datasets

    table = pa.table({"sentence": pa.array(["moja", "mbili", "tatu"], pa.large_string())})
    assert afrocorpus.convert(table, "a.jsonl", lang="sw").written == 3
    afrocorpus.convert(datasets.Dataset(table).select([2, 0]), output="b.jsonl")
    assert [row["text"] for row in cli.records("b.jsonl")] == ["tatu", "moja"]


def test_a_dash_is_standard_input_and_output(cli):
    Path("temporary").mkdir()
    variables = os.environ | {"TMPDIR": str(Path("temporary").resolve())}
    process = cli.process("dedupe", "-", "--exact", "-o", "-", stdin=-1, env=variables)
    out, err = process.communicate("ሰላም\nሰላም\nhabari\n".encode())
    assert [json.loads(line)["text"] for line in out.splitlines()] == ["ሰላም", "habari"]
    assert b"rejected: duplicate" in err
    assert not list(Path("temporary").iterdir())


def test_folders_given_by_the_names_of_splits_are_those_splits(cli):
    cli.write("train/a.txt", "moja\n")
    cli.write("test/a.txt", "mbili\n")
    assert [row["split"] for row in cli.convert("train", "test")] == ["train", "test"]


def test_corpus_files_with_unknown_endings_are_read_beside_known_formats(cli):
    for name in ("notes.txt", "train.zu", "zul.devtest", "train.py", "test.sh"):
        cli.write(f"set/{name}", f"{name}\n")
    assert [row["text"] for row in cli.convert("set")] == ["notes.txt", "train.zu", "zul.devtest"]


def test_a_glob_works_in_a_folder_with_brackets_in_its_name(cli):
    cli.write("stories [new]/a.txt", "moja\n")
    assert [row["text"] for row in cli.convert("stories [new]/*.txt")] == ["moja"]


def test_a_zip_member_has_no_absolute_path(cli, zipped):
    cli.write("in.zip", zipped({"/stories/a.txt": "moja\n"}))
    assert [row["file"] for row in cli.convert("in.zip", "--unit", "file")] == ["stories/a.txt"]


def test_a_damaged_zstd_member_is_a_clear_error(cli):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("a.txt", "habari\n")
    assert cli.convert("a.zip")[0]["text"] == "habari"
    cli.write("a.zip", Path("a.zip").read_bytes().replace(b"\x28\xb5\x2f\xfd", b"xxxx"))
    assert "damaged" in cli.refused("convert", "a.zip", "-o", "out")


def test_finding_a_folder_s_files_keeps_none_of_their_text(cli):
    for number in range(100):
        cli.write(f"texts/{number}.txt", "Habari za asubuhi. " * 3000)
    Records(["texts"], ReadOptions())  # The readers' imports are not counted.
    tracemalloc.start()
    records = Records(["texts"], ReadOptions())
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < sum(file.size for file in records.files) / 10
