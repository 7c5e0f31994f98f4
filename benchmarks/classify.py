"""Test scores and training time of the classifiers, beside a tuned scikit-learn pipeline.

scikit-learn tries TF-IDF of words, of character n-grams and of both, under a linear SVM with five
costs and with and without class weights, and keeps the best on dev. Its time is given for that
search and for the one best pipeline alone. Ours is a whole `train` call, search included.
"""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
from corpora import DATA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

import afrocorpus

TITLES = "za-isizulu-siswati-news/data/isizulu-titles-all-categories.csv"
SETS = {
    "antc-zul": ("antc/dataset/ANTC/zul", []),
    "titles-zul": (TITLES, ["text=title"]),
    "news-yor": ("masakhane-news/data/yor/*.tsv*", ["label=category"]),
    "news-xho": ("masakhane-news/data/xho/*.tsv*", ["label=category"]),
    "intents-swa": ("masakhane-nlu/InjongoIntent/swa", ["label=intent"]),
}
WORDS = {"ngram_range": (1, 2), "sublinear_tf": True}
CHARACTERS = {"analyzer": "char_wb", "ngram_range": (2, 5), "sublinear_tf": True}


def prepared(name: str, corpus: Path) -> Path:
    path, columns = SETS[name]
    afrocorpus.convert(DATA / "tasks" / path, corpus, column=columns, lang=name[-3:])
    if not any(corpus.glob("data/test-*")):
        afrocorpus.split(corpus, corpus := corpus.with_suffix(".split"), ratio="70:10:20")
    return corpus


def theirs(corpus: Path) -> tuple[float, float, float, float]:
    """Accuracy and weighted F1 on test, and the seconds of the search and of its winner."""
    train, dev, test = (
        pq.read_table(sorted(corpus.glob(f"data/{split}-*"))).to_pydict()
        for split in ("train", "dev", "test")
    )
    tried, began = [], time.process_time()
    for parts in ([WORDS], [CHARACTERS], [WORDS, CHARACTERS]):
        start = time.process_time()
        features = make_union(*(TfidfVectorizer(**options) for options in parts))
        rows, dev_rows = features.fit_transform(train["text"]), features.transform(dev["text"])
        reading = time.process_time() - start
        for cost, weights in product((0.1, 0.3, 1, 3, 10), (None, "balanced")):
            start = time.process_time()
            svm = LinearSVC(C=cost, class_weight=weights, random_state=0).fit(rows, train["label"])
            score = f1_score(dev["label"], svm.predict(dev_rows), average="weighted")
            tried.append((score, features, svm, reading + time.process_time() - start))
    search = time.process_time() - began
    _, features, svm, alone = max(tried, key=lambda found: found[0])
    answers = svm.predict(features.transform(test["text"]))
    f1 = f1_score(test["label"], answers, average="weighted")
    return 100 * accuracy_score(test["label"], answers), 100 * f1, search, alone


def ours(name: str, corpus: Path, run: Path, **options: object) -> None:
    began = time.process_time()
    afrocorpus.train(corpus, run, overwrite=True, **options)
    seconds = time.process_time() - began
    row = afrocorpus.evaluate(run, corpus).tables["Classification"][0]
    print(
        f"  {name:13} accuracy {row['accuracy']:5.1f}, weighted F1 {row['weighted_f1']:5.1f} "
        f"± {row['weighted_f1_ci']:.1f}, {seconds:.1f} CPU s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--encoder", help="Fine-tune this model instead.")
    parser.add_argument("--epochs", type=float)
    parser.add_argument("--set", nargs="+", default=[], help="The encoder's settings.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run")
        afrocorpus.train(prepared("titles-zul", Path(scratch, "warming")), run)
        for name in options.sets:
            corpus = prepared(name, Path(scratch, name))
            print(name)
            if options.encoder:
                tuning = {"from_": options.encoder, "epochs": options.epochs, "set": options.set}
                ours("encoder", corpus, run, **tuning)
                continue
            accuracy, f1, search, alone = theirs(corpus)
            print(
                f"  scikit-learn  accuracy {accuracy:5.1f}, weighted F1 {f1:5.1f}, "
                f"{search:.1f} CPU s ({alone:.1f} for the best alone)"
            )
            ours("linear", corpus, run)


if __name__ == "__main__":
    main()
