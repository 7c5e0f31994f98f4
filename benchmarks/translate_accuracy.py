"""BLEU and chrF of one translator from scratch in eight directions, above a floor.

The floor answers each test verse with the translation of the training verse that is nearest to it,
by TF-IDF of character n-grams. FOLDER keeps the corpus and the model, so a stopped run continues.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

import pyarrow as pa
import pyarrow.parquet as pq
from sacrebleu import corpus_bleu
from sklearn.feature_extraction.text import TfidfVectorizer
from verses import omotic_corpus

import afrocorpus
from afrocorpus.evaluation.machine_translation import both_ways


def by_direction(pairs: pa.Table) -> dict[str, tuple[list[str], list[str]]]:
    found = {}
    for pair in both_ways(pairs).to_pylist():
        sides = found.setdefault(f"{pair['src_lang']}-{pair['tgt_lang']}", ([], []))
        sides[0].append(pair["src"])
        sides[1].append(pair["tgt"])
    return found


def floor(train: tuple[list[str], list[str]], test: tuple[list[str], list[str]]) -> float:
    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True)
    known = features.fit_transform(train[0])
    nearest = (features.transform(test[0]) @ known.T).toarray().argmax(1)
    return corpus_bleu([train[1][row] for row in nearest], [test[1]], force=True).score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=float, default=6)
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--limit", type=int, default=500, help="Test verses of each language.")
    options = parser.parse_args()
    corpus, model = omotic_corpus(options.folder), options.folder / "model"
    if not model.exists():
        afrocorpus.train(corpus, model, epochs=options.epochs, workers=options.workers)
    train, test = (pq.read_table(sorted(corpus.glob(f"data/{s}-*"))) for s in ("train", "test"))
    assert not set(train["ref"].to_pylist()) & set(test["ref"].to_pylist())
    # Ids are hashes, so the lowest are a sample.
    rows = test.sort_by("id").to_pylist()
    codes = sorted({row["tgt_lang"] for row in rows})
    chosen = [[row for row in rows if row["tgt_lang"] == code][: options.limit] for code in codes]
    test = pa.Table.from_pylist([row for own in chosen for row in own], test.schema)

    scored = afrocorpus.evaluate(model, test, workers=options.workers)
    known, asked = by_direction(train), by_direction(test)
    floors = {name: floor(known[name], asked[name]) for name in asked}
    floors["average"] = fmean(floors.values())
    for row in scored.tables["Translation"]:
        print(row, f"floor {floors[row['direction']]:.2f}" if row["direction"] in floors else "")
    last = json.loads((model / "metrics.jsonl").read_text().splitlines()[-1])
    print(f"Trained for {last['seconds'] / 60:.1f} minutes.", *scored.notes, sep="\n")


if __name__ == "__main__":
    main()
