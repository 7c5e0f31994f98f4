"""How right `align` is with default options: links, scores, document matching and drift.

The NTREX cases are made and scored by tools/align_cases.py, which lies beside the data.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import DATA

import afrocorpus
from afrocorpus.errors import InputError

LANGUAGES = "amh,tir,orm,som,hau,yor,swa,zul,xho,ewe,wol"
LEVELS = ("clean", "noisy", "comparable")
STORYBOOKS = ("am", "ha", "om", "so", "sw", "xh", "yo", "zu")
SCORE_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)


def align(src, tgt, src_lang, tgt_lang, **options) -> list[dict]:
    with TemporaryDirectory() as folder:
        output = Path(folder, "pairs.parquet")
        languages = {"src_lang": src_lang, "tgt_lang": tgt_lang.partition("-")[0]}
        try:
            afrocorpus.align(src, tgt, output=output, workers=1, **languages, **options)
        except InputError as error:
            if "Nothing was kept" not in str(error):
                raise
            return []
        return pq.read_table(output).to_pylist()


def link(row: dict) -> tuple:
    return row["doc_id"], tuple(row["src_index"]), tuple(row["tgt_index"])


def f1(gold: set, found: set) -> float:
    return 2 * len(gold & found) / (len(gold) + len(found))


def table(documents: dict[str, list[str]]) -> pa.Table:
    return pa.table({"id": list(documents), "text": list(map("\n".join, documents.values()))})


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")


def ntrex(data: Path, code: str) -> dict[str, list[str]]:
    folder = data / "parallel" / "ntrex"
    name = "newstest2019-src.eng.txt" if code == "eng" else f"newstest2019-ref.{code}.txt"
    rows = zip(lines(folder / "DOCUMENT_IDS.tsv"), lines(folder / name), strict=True)
    return {key: [line for _, line in own] for key, own in groupby(rows, lambda row: row[0])}


def case(data: Path, code: str, level: str, seed: int) -> tuple[dict, dict, set]:
    with TemporaryDirectory() as folder:
        tool = [sys.executable, data.parent / "tools" / "align_cases.py", "make"]
        options = ["--level", level, "--seed", str(seed)]
        subprocess.run([*tool, data / "parallel" / "ntrex", code, folder, *options], check=True)
        src, tgt, gold = (
            list(map(json.loads, lines(Path(folder, f"{name}.jsonl"))))
            for name in ("src", "tgt", "gold")
        )
    sides = ({row["id"]: row["text"].split("\n") for row in side} for side in (src, tgt))
    return *sides, set(map(link, gold))


def sentences(data: Path, codes: list[str], seed: int) -> None:
    print("strict F1 ", *(f"{code:>5}" for code in codes), " mean  precision  at 0.9")
    by_band: Counter[tuple[float, bool]] = Counter()
    for level in LEVELS:
        scores, judged = [], []
        for code in codes:
            src, tgt, gold = case(data, code, level, seed)
            pairs = align(table(src), table(tgt), "eng", code, presplit=True, min_score=0.1)
            judged += [(row["score"], link(row) in gold) for row in pairs]
            scores.append(f1(gold, {link(row) for row in pairs if row["score"] >= 0.5}))
        right = [mean(ok for score, ok in judged if score >= least) for least in (0.5, 0.9)]
        print(f"{level:10}", *(f"{x:.3f}" for x in (*scores, mean(scores))), end="")
        print(f" {right[0]:10.3f} {right[1]:7.3f}")
        by_band.update((max(b for b in SCORE_BANDS if b <= score), ok) for score, ok in judged)
    for band in SCORE_BANDS:
        pairs = by_band[band, True] + by_band[band, False]
        print(f"score from {band}: {by_band[band, True] / max(pairs, 1):.3f} right of {pairs}")


def single_documents(data: Path, codes: list[str], seed: int) -> None:
    """Each pair of documents alone, with nothing else to learn from."""
    for level in LEVELS:
        gold, found = set(), set()
        for code in codes:
            src, tgt, links = case(data, code, level, seed)
            for key in sorted(src, key=lambda key: abs(len(src[key]) - 30))[:3]:
                sides = table({key: src[key]}), table({key: tgt[key]})
                found |= {(code, link(row)) for row in align(*sides, "eng", code, presplit=True)}
                gold |= {(code, right) for right in links if right[0] == key}
        print(f"single documents, {level}: F1 {f1(gold, found):.3f}")


def unrelated(data: Path, codes: list[str], seed: int) -> None:
    english, paired, total = ntrex(data, "eng"), 0, 0
    keys = sorted((key for key in english if len(english[key]) >= 8), key=lambda k: len(english[k]))
    for code in codes:
        other = ntrex(data, code)
        for k in random.Random(f"{code}{seed}").sample(range(len(keys) - 1), 12):
            src, tgt = english[keys[k]], other[keys[k + 1]]
            pairs = align(table({"a": src}), table({"a": tgt}), "eng", code, presplit=True)
            paired += sum(len(row["src_index"] + row["tgt_index"]) for row in pairs)
            total += len(src + tgt)
    print(f"unrelated documents: {paired / total:.2%} of {total} sentences are paired")


def real_text(data: Path, codes: list[str], seed: int, **options) -> None:
    folder = data / "align-gold" / "textberg"
    rows = map(json.loads, lines(folder / "dev.gold.jsonl"))
    gold = {("a", tuple(row["de"]), tuple(row["fr"])) for row in rows if row["de"] and row["fr"]}
    sides = (table({"a": lines(folder / name)}) for name in ("dev.de", "dev.fr"))
    pairs = align(*sides, "deu", "fra", presplit=True, **options)
    print(f"Text+Berg dev: F1 {f1(gold, set(map(link, pairs))):.3f}")


def hidden_matches(src: dict, tgt: dict, code: str, seed: int, **options) -> float:
    """F1 of document matching, with a fifth of each side's shared documents unpaired."""
    rng = random.Random(seed)
    shared = sorted(src.keys() & tgt.keys())
    dropped = rng.sample(shared, 2 * round(len(shared) / 6))
    sides = []
    for prefix, side, gone in (("s", src, dropped[::2]), ("t", tgt, dropped[1::2])):
        keys = rng.sample(sorted(side.keys() - gone), len(side) - len(gone))
        sides.append(table({prefix + key: side[key] for key in keys}))
    found = {(r["doc_id"][1:], r["tgt_doc_id"][1:]) for r in align(*sides, "eng", code, **options)}
    return f1({(key, key) for key in shared if key not in dropped}, found)


def storybooks(data: Path, code: str) -> dict[str, list[str]]:
    with TemporaryDirectory() as folder:
        output = Path(folder, "stories.parquet")
        afrocorpus.convert(data / "align-gold" / "storybooks" / code, output=output)
        return {row["file"]: [row["text"]] for row in pq.read_table(output).to_pylist()}


def matching(data: Path, codes: list[str], seed: int) -> None:
    english = ntrex(data, "eng")
    news = {c: hidden_matches(english, ntrex(data, c), c, seed, presplit=True) for c in codes}
    english = storybooks(data, "en")
    stories = {c: hidden_matches(english, storybooks(data, c), c, seed) for c in STORYBOOKS}
    for name, scores in (("NTREX", news), ("storybooks", stories)):
        each = " ".join(f"{code} {score:.2f}" for code, score in scores.items())
        print(f"matching {name}: F1 {mean(scores.values()):.3f} ({each})")


def drift(data: Path, codes: list[str], seed: int) -> None:
    """One line is dropped from one side, and another from the other side 100 lines later."""
    caught, lost = [], []
    for code in codes:
        src, tgt = ([x for doc in ntrex(data, c).values() for x in doc] for c in ("eng", code))
        start = random.Random(f"{code}{seed}").randrange(len(src) - 100)
        del src[start], tgt[start + 100]
        pairs = align(pa.table({"text": src}), pa.table({"text": tgt}), "eng", code, by="line")
        kept = Counter(start <= row["src_index"][0] < start + 100 for row in pairs)
        caught.append(1 - kept[True] / 100)
        lost.append(1 - kept[False] / (len(src) - 100))
    print(f"drift: rejected {mean(caught):.1%} of shifted pairs (least {min(caught):.0%})", end="")
    print(f" and {mean(lost):.2%} of the others (most {max(lost):.2%})")


def main() -> None:
    parts = {f.__name__: f for f in (sentences, single_documents, unrelated, real_text, matching)}
    parts["drift"] = drift
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--languages", default=LANGUAGES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=parts, action="append")
    given = parser.parse_args()
    for name in given.only or parts:
        parts[name](given.data, given.languages.split(","), given.seed)


if __name__ == "__main__":
    main()
