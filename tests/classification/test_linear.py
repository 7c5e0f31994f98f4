"""The linear classifier, and what all classifiers share: labels, augmentation and scores."""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import regex

import afrocorpus
from afrocorpus.classification.augmenting import enlarged
from afrocorpus.classification.classes import Classes
from afrocorpus.classification.ngrams import Sparse, feature_counts
from afrocorpus.classification.scores import Confusions
from afrocorpus.classification.svm import Solver
from afrocorpus.errors import InputError

STEMS = {"sport": "dlal", "health": "gul", "politics": "khetho", "weather": "vula"}


def news(count=200, seed=0, **columns):
    """The class shows only in a stem, inside words that never recur."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        label = chance.choices(list(STEMS), [8, 6, 4, 1])[0]
        noise = ["".join(chance.choices("abeimnosuwz", k=4)) for _ in range(4)]
        text = f"{noise[0]} {noise[1]}{STEMS[label]}{noise[2]} {noise[3]}"
        split = {0: "test", 1: "dev"}.get(number % 5, "train")
        rows.append({"text": text, "label": label, "split": split} | columns)
    return rows


def test_labels_give_a_linear_model_that_needs_no_torch(cli):
    cli.write("in.jsonl", news())
    script = (
        "import sys, afrocorpus; sys.modules['torch'] = None; afrocorpus.train('in.jsonl', 'run');"
        "afrocorpus.evaluate('run', 'in.jsonl', output='scores');"
        "print(*afrocorpus.predict('run', ['UKUDLALA', 'ukugula']).answers)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["sport", "health"], done.stderr
    tables = json.loads(Path("scores/results.json").read_bytes())["tables"]
    assert tables["Classification"][0]["records"] == 40
    assert tables["Classification"][0]["weighted_f1"] > 80
    assert sum(row["records"] for row in tables["By class, in.jsonl"]) == 40


def test_labels_as_people_type_them_are_one_class(cli):
    rows = news()
    typed = [row | {"label": f" {row['label'].upper()} "} for row in rows[:30]] + rows[30:]
    for name, records in (("clean", rows), ("typed", [*typed, {"text": "a", "label": " "}])):
        summary = cli.ok("train", cli.write(f"{name}.jsonl", records), "-o", name)
    assert summary["rejected"] == {"no_label": 1}
    assert Path("typed/linear.npz").read_bytes() == Path("clean/linear.npz").read_bytes()


def test_top_classes_leaves_out_the_rest_in_training_and_scoring(cli):
    rows = news()
    rare = Counter(row["split"] for row in rows if row["label"] in ("politics", "weather"))
    summary = cli.ok("train", cli.write("in.jsonl", rows), "-o", "run", "--set=top_classes=2")
    assert summary["rejected"] == {"other_class": rare["train"] + rare["dev"]}
    assert cli.ok("evaluate", "run", "in.jsonl")["rejected"] == {"other_class": rare["test"]}


def test_a_class_that_train_lacks_counts_as_an_error(cli):
    cli.ok("train", cli.write("in.jsonl", news()), "-o", "run")
    cli.write(
        "test.jsonl", [{"text": "dlala", "category": "sport"}, {"text": "x", "category": "art"}]
    )
    [row] = cli.ok("evaluate", "run", "test.jsonl")["tables"]["Classification"]
    assert (row["records"], row["accuracy"]) == (2, 50)


def test_a_label_map_combines_languages_and_stays_with_the_model(cli):
    zulu = [
        row | {"label": row["label"].replace("sport", "Ezemidlalo")} for row in news(lang="zul")
    ]
    inputs = cli.write("zul.jsonl", zulu), cli.write("som.jsonl", news(seed=1, lang="som"))
    cli.ok("train", *inputs, "-o", "run", "--label-map", "ezemidlalo=sport")
    tables = cli.ok("evaluate", "run", cli.write("both.jsonl", zulu + news(seed=1, lang="som")))[
        "tables"
    ]
    assert [row["lang"] for row in tables["Classification"]] == ["som", "zul", "all"]
    assert {row["class"] for row in tables["By class, both.jsonl"]} == set(STEMS)


def test_with_no_dev_some_records_are_held_out_and_evaluate_finds_them(cli):
    cli.write("in.jsonl", news(split=None))
    summary = cli.ok(
        "train", "in.jsonl", "-o", "run", "--sweep=augment=0,2", "--sweep=oversample=no,yes"
    )
    assert len(summary["tables"]["Sweep"]) == 4
    [dev] = summary["tables"]["Classification"]
    assert dev["records"] == 20
    assert cli.ok("evaluate", "run", "in.jsonl")["tables"]["Classification"] == [dev]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--label lable", "label"),
        ("--label lang", "2 to 2,000 classes"),
        ("--label-map sprot=games", "sport"),
        ("--set freeze=encoder", "--from"),
        ("--task classify --preset tiny", "no preset"),
        ("--sweep top_classes=2,3", "same dev set"),
        ("--direction eng-zul", "translator"),
    ],
)
def test_a_mistake_is_named(cli, options, message):
    cli.write("in.jsonl", news())
    assert message in cli.refused("train", "in.jsonl", "-o", "run", *options.split())


def test_a_test_file_with_no_labels_still_gives_a_classifier(cli):
    cli.write("set/train.jsonl", [{"text": row["text"], "label": row["label"]} for row in news()])
    cli.write("set/test.jsonl", [{"text": "ukudlala"}, {"text": " "}])
    cli.ok("train", "set", "-o", "run")
    cli.ok("predict", "run", "--input", "set", "--split", "test", "-o", "out.jsonl")
    assert [row["prediction"] for row in cli.records("out.jsonl")] == ["sport"]


def test_another_column_or_a_nan_is_no_label(cli):
    topics = pa.table({"text": ["a", "b"] * 9, "topic": [1.0, 2.0, float("nan")] * 6})
    topics = topics.append_column("split", [["train"] * 12 + ["dev"] * 6])
    other = pa.table({"text": ["c"], "sentiment": ["good"]})
    assert afrocorpus.train([topics, other], "run", label="topic").rejected == {"no_label": 7}
    with pytest.raises(InputError, match="has no column topic"):
        afrocorpus.evaluate("run", other)


def test_compared_models_are_scored_on_the_same_records_and_no_path_is_kept(cli):
    data = cli.write("in.jsonl", news()).resolve()
    cli.ok("train", data, "-o", "all")
    cli.ok("train", data, "-o", "top", "--set=top_classes=2")
    summary = cli.ok("evaluate", Path("all").resolve(), data, "--compare=top", "-o", "scores")
    assert [row["records"] for row in summary["tables"]["Classification"]] == [40, 40]
    results = Path("scores/results.json").read_text("utf-8")
    assert "By class, in.jsonl" in results and str(data.parent) not in results


def test_a_damaged_or_newer_model_is_refused(cli):
    cli.ok("train", cli.write("in.jsonl", news()), "-o", "run")
    weights, config = Path("run/linear.npz"), Path("run/config.json")
    whole = weights.read_bytes()
    for place in (len(whole) // 2, whole.index(b"{'descr'"), whole.rindex(b"PK\x01\x02") + 10):
        weights.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert "damaged" in cli.refused("predict", "run", "a")
    weights.write_bytes(whole[:999])
    assert "damaged" in cli.refused("predict", "run", "a")
    config.write_text(config.read_text("utf-8").replace('"format": 1', '"format": 2'), "utf-8")
    assert "newer" in cli.refused("predict", "run", "a")


def test_features_are_counted_as_a_plain_reference_counts_them():
    chance = random.Random(0)
    texts = ["".join(chance.choices("aab ọ́Bሰ.\n😀'", k=chance.randrange(40))) for _ in range(200)]
    found = feature_counts(pa.array(texts))
    assert feature_counts(pa.array([], pa.string())).offsets.tolist() == [0]
    agreeing = 0
    for row, text in enumerate(texts):
        words = [f" {word} " for word in regex.findall(r"[\pL\pM']+|\S", text.lower())]
        grams = [w[i : i + n] for w in words for n in range(2, 6) for i in range(len(w) - n + 1)]
        right = Counter([*grams, *zip(words), *zip([None, *words], words, strict=False)])
        ours = found.values[found.offsets[row] : found.offsets[row + 1]]
        assert ours.sum() == right.total()
        agreeing += sorted(ours) == sorted(right.values())
    assert agreeing >= 198  # Two features may share a bucket.


@pytest.mark.parametrize("classes", [3, 8, 11])
def test_the_solver_finds_liblinears_weights(monkeypatch, classes):
    svm = pytest.importorskip("sklearn.svm")
    monkeypatch.setattr("afrocorpus.classification.svm.TOLERANCE", 1e-4)
    chance = np.random.default_rng(0)
    dense, labels = chance.normal(0, 0.3, (60, 9)).astype(np.float32), np.arange(60) % classes
    rows = Sparse(np.arange(61) * 9, np.tile(np.arange(9, dtype=np.int32), 60), dense.ravel())
    solver = Solver(rows, labels, 9, classes)
    for cost in (0.25, 1.0):
        solver.solve(np.full(60, cost, np.float32), seed=0)
    right = svm.LinearSVC(C=1, fit_intercept=False, tol=1e-8).fit(dense, labels).coef_.T
    np.testing.assert_allclose(solver.weights, right, atol=1e-3)


def test_scores_are_scikit_learns_and_the_interval_is_the_usual_one():
    metrics, chance = pytest.importorskip("sklearn.metrics"), random.Random(0)
    right = chance.choices("abcd", [9, 5, 2, 1], k=900)
    answers = [label if chance.random() < 0.6 else chance.choice("abe") for label in right]
    found = Confusions.of(answers, right)
    row = found.with_intervals(seed=0)
    for kind in ("weighted", "macro"):
        assert row[f"{kind}_f1"] == round(100 * metrics.f1_score(right, answers, average=kind), 2)
    assert found.counts.tolist() == metrics.confusion_matrix(right, answers).tolist()
    share = row["accuracy"] / 100
    assert row["accuracy_ci"] == pytest.approx(196 * (share * (1 - share) / 900) ** 0.5, rel=0.1)


def test_augmenting_levels_classes_and_moves_tone_marks_with_their_letters():
    texts = ["ọkọ̀ ọ̀sán ilẹ̀ àgbẹ̀ ẹ̀kọ́", "ẹ̀", "bàbá ọ̀rẹ́"] * 20
    train = pa.table({"text": texts, "label": ["a", "a", "b"] * 20})
    more = enlarged(train, Classes({"label": ["a", "b"]}), copies=2, level=True, seed=0)
    assert Counter(more["label"].to_pylist()) == {"a": 120, "b": 120}
    sources, copies = more["text"].to_pylist()[:80] * 2, more["text"].to_pylist()[80:]
    assert sources[:60] == texts
    kinds = set()
    for source, copy in zip(sources, copies, strict=True):
        old, new = (Counter(regex.findall(r"\X", text)) for text in (source, copy))
        assert copy and new <= old
        if copy != source:
            kinds.add((new == old, set(copy.split()) <= set(source.split())))
    assert len(kinds) == 4  # swapped or deleted; words or letters
