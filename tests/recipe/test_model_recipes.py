"""The recipes that train, with a few steps on a little real text."""

import gzip
import json
from pathlib import Path

import pytest

pytest.importorskip("torch")


def run(cli, recipe, *changes):
    return cli.ok("run", recipe, *(f"--set={change}" for change in changes), "--workers", 1)


def test_uct_scores_each_model_on_its_target_and_no_run_sees_another_s_test(cli, data):
    for code in ("zul", "xho", "nso", "ven"):
        lines = gzip.decompress((data / f"mono/nchlt/{code}_Latn.txt.gz").read_bytes()).split(b"\n")
        cli.write(f"text/{code}_Latn.txt", b"\n".join(lines[:120]))
    runs = [
        '{name="family", auxiliary="family", epochs=0.2, set=[]}',
        '{name="variants", auxiliary="all", epochs=0.1, set=["specific_layers=1", "sde_latent=8"]}',
    ]
    changes = ["text=text", "languages=[zul, xho, nso, ven]", "share=1", "epochs=0.2"]
    tables = run(cli, "uct", *changes, f"runs=[{', '.join(runs)}]")["tables"]
    for target in ("zul", "nso"):
        rows = tables[f"table-{target}: Bits (lower is better)"]
        assert [row["lang"] for row in rows] == [target] * 3
        assert len({row["characters"] for row in rows}) == 1
    tests = {row["text"] for row in cli.records("uct/splits") if row["split"] == "test"}
    languages = {"none": {"zul"}, "family": {"zul", "xho"}, "all": {"zul", "xho", "nso", "ven"}}
    for auxiliary, expected in languages.items():
        rows = cli.records(f"uct/corpus-zul-{auxiliary}")
        assert {row["lang"] for row in rows if row["split"] == "dev"} == {"zul"}
        train = [row for row in rows if row["split"] == "train"]
        assert {row["lang"] for row in train} == expected
        assert tests and tests.isdisjoint(row["text"] for row in train)


def test_inkubalm_pretrains_without_the_test_text_tunes_and_prints_the_tables(cli, data):
    pytest.importorskip("lm_eval")
    tweets = (data / "tasks/afrisenti/data/hau/dev.tsv").read_text("utf-8").splitlines()
    for split, lines in {"train": tweets[1::9], "test": tweets[2::180]}.items():
        cli.write(f"hau/{split}.tsv", "\n".join([tweets[0], *lines]))
    cli.ok("build-instruct", "hau", "--lang", "hau", "-o", "instructions")
    leaked = next(row["inputs"] for row in cli.records("instructions") if row["split"] == "test")
    news = (data / "parallel/ntrex/newstest2019-ref.hau.txt").read_text("utf-8").splitlines()
    cli.ok("convert", cli.write("news.txt", "\n".join([leaked, *news[:80]])), "-o", "corpus")
    changes = ["corpus=corpus", "instructions=instructions", "benchmarks=[hau, ]", "limit=6"]
    tables = run(cli, "inkubalm", *changes, "steps=3", "tuning_steps=3")["tables"]
    assert [row["text"] for row in cli.records("inkubalm/unseen.rejected")] == [leaked]
    for mode in ("native", "english", "multiple"):
        rows = tables[f"tables: Sentiment, {mode} prompts"]
        assert [(row["lang"], row["records"]) for row in rows] == [("hau", 6)] * 2
    steps = json.loads(Path("inkubalm/tuned/manifest.json").read_bytes())["steps"]
    assert steps[-1]["options"]["from"] == "pretrained"
