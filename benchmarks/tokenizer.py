"""InkubaLM's 61,788 pieces beside XLM-R's 250,000, and a round trip of every line.

The tokenizer learns from all the monolingual text, MAFAND's train and the Bibles that the data
folder has in the paper's seven languages. It is measured on NTREX, which is in none of them.
"""

import argparse
import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from corpora import DATA
from transformers import AutoTokenizer

import afrocorpus
from afrocorpus.text.normalization import to_nfc
from afrocorpus.tokenization.counting import own_counter, token_counter
from afrocorpus.tokenization.tokenizer import Tokenizer

AFRICAN = ("hau", "swa", "xho", "yor", "zul")
PEER = "FacebookAI/xlm-roberta-base"
BIBLES = {"hau": "hau-hausa", "swa": "swh-swhonen"}
ETHIOPIC = ("amh-amh", "dwr-dwrENT", "gof-gofENT", "gof-gofwftw", "gmv-gmvNT", "gmv-gmvggm")


def lines(path: Path) -> list[str]:
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode().split("\n")


def training_text(data: Path) -> Iterator[pa.Table]:
    for lang in (*AFRICAN, "eng", "fra"):
        paths = sorted(data.glob(f"mono/*/{lang}_Latn.txt.gz"))
        paths += data.glob(f"parallel/mafand/text_files/*/train.{lang}.gz")
        paths += [data / f"bible/ebible/{BIBLES[lang]}.txt.gz"] if lang in BIBLES else []
        texts = [line for path in paths for line in lines(path) if line.strip()]
        yield pa.table({"text": texts, "lang": [lang] * len(texts)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--algorithm", default="bpe")
    options = parser.parse_args()
    corpus, ntrex = list(training_text(options.data)), options.data / "parallel" / "ntrex"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tokenizer")
        afrocorpus.tokenizer(corpus, folder, vocab_size=61_788, algorithm=options.algorithm)
        ours, twin = Tokenizer.load(folder), AutoTokenizer.from_pretrained(folder)
    print(f"{len(ours):,} pieces from {sum(t['text'].nbytes for t in corpus) / 1e6:.0f} MB")

    counters, totals = (own_counter(ours), token_counter(PEER)), [0, 0]
    print(f"{'tokens':<8}{'ours':>10}{'XLM-R':>10}{'fewer':>8}")
    for lang in AFRICAN:
        path = ntrex / f"newstest2019-ref.{lang}.txt"
        texts = to_nfc(pa.array([line.strip() for line in lines(path)]))
        counts = [int(count(texts).sum()) for count in counters]
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        print(f"{lang:<8}{counts[0]:>10,}{counts[1]:>10,}{1 - counts[0] / counts[1]:>8.1%}")
    print(f"{'all':<8}{totals[0]:>10,}{totals[1]:>10,}{1 - totals[0] / totals[1]:>8.1%}")

    paths = [*ntrex.glob("newstest*")]
    paths += [options.data / f"bible/ebible/{name}.txt.gz" for name in ETHIOPIC]
    texts = [line for path in paths for line in lines(path) if line]
    ids, their_ids = ours.encode(texts), twin(texts, add_special_tokens=False)["input_ids"]
    changed = sum(ours.decode(row) != text for row, text in zip(ids, texts, strict=True))
    differing = sum(row != other for row, other in zip(ids, their_ids, strict=True))
    print(f"Of {len(texts):,} lines, {changed} changed and {differing} differ in AutoTokenizer.")


if __name__ == "__main__":
    main()
