"""Three papers' recipes, run to their tables on a little real text and tiny base models."""

import gzip

import pytest

pytest.importorskip("torch")


def tables_of(cli, recipe, *changes):
    return cli.ok("run", recipe, *(f"--set={change}" for change in changes), "--workers=1")[
        "tables"
    ]


def lines_of(path):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).split(b"\n")


def test_ethiomt_scores_both_translators_both_ways(cli, data, base_model):
    base_model("m2m_100")
    for name in ("eng-engwebp", "wal-wal"):
        verses = enumerate(lines_of(data / f"bible/ebible/{name}.txt.gz"))
        some = [verse if 23_300 < number < 23_400 else b"" for number, verse in verses]
        cli.write(f"d/bible/ebible/{name}.txt.gz", gzip.compress(b"\n".join(some)))
    bibles = 'bibles=[{lang="wal", text="d/bible/ebible/wal-wal.txt.gz", source="eBible"}]'
    quick = ["minutes=0.001", "limit=2", "scores.max_tokens=4"]
    tables = tables_of(cli, "ethiomt", "data=d", bibles, "public=[]", "base=base", *quick)
    rows = [
        (row["direction"], row["model"].split("/")[-1]) for row in tables["scores: Translation"]
    ]
    ways = ("eng-wal", "wal-eng", "average")
    assert rows == [(way, model) for way in ways for model in ("scratch", "tuned")]


def test_afribert_kenya_compares_each_source_and_classifies(cli, data, base_model):
    base_model("xlm-roberta", max_position_embeddings=130)
    lines = [line[:70] for line in lines_of(data / "mono/kenyan-swahili/swa_Latn.txt.gz")]
    texts = [line.decode(errors="ignore") for line in lines[:400]]
    names = ("wiki", "news", "sheng", "chats")
    for number, name in enumerate(names):
        cli.write(f"{name}.txt", "\n".join(texts[number::4]))
    rows = [{"text": t, "intent": t[0] < "N", "urgency": t.count(" ") % 2} for t in texts[:60]]
    cli.write("intents.jsonl", rows)
    changes = [f"{name}={name}.txt" for name in names] + ["base=base", "steps=2", "limit=20"]
    changes += ["intents=intents.jsonl", "labels=[intent, urgency]", "classifier.epochs=1"]
    tables = tables_of(cli, "afribert-kenya", *changes)
    rows = tables["perplexity: Pseudo-perplexity (lower is better)"]
    assert len({row["source"] for row in rows}) == 5 and len(rows) == 10
    assert len(tables["f1: Classification of urgency"]) == 2


def test_dsfsi_news_makes_the_three_tables(cli, data, base_model):
    base_model("bert")
    titles = "tasks/za-isizulu-siswati-news/data/isizulu-titles-all-categories.csv"
    cli.write(f"d/{titles}", b"\n".join(lines_of(data / titles)[:200]))
    header, *zulu = lines_of(data / "tasks/antc/dataset/ANTC/zul/train.tsv")
    cli.write("d/tasks/antc/dataset/ANTC/zul/train.tsv", b"\n".join([header, *zulu[::30]]))
    changes = [
        "data=d",
        "encoder=base",
        'languages=[{name="zul", anew=true}]',
        "steps=1",
        "combined_steps=1",
    ]
    tables = tables_of(cli, "dsfsi-news", *changes, "combined.label_map=[Ezemidlalo=sport]")
    models = [row["model"].split("/")[-1] for row in tables["table-2: Classification"]]
    assert models == ["baseline", "frozen", "augmented", "linear baseline"]
    assert tables["table-2-top-10: Classification"][0]["records"] < 40
    assert len(tables["table-1-zul: Classification"]) == 2
    assert len(tables["table-3: Classification"]) == 4
