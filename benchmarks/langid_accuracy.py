"""The bundled identifier's accuracy on text that it was neither trained nor tuned on.

python benchmarks/langid_accuracy.py [DATA]
"""

import argparse
import csv
import gzip
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pycld2
import regex
from corpora import DATA

from afrocorpus.identification import Identifier, load_identifier
from afrocorpus.languages import find, main_code

Tests = dict[str, list[str]]

# NTREX's `nso` file is Sesotho, and the model has one label for Fula.
NTREX_CODES = {"nso": "sot", "fuc": "ful"}
NOT_AFRICAN = {"ara", "eng", "fra", "por"}
UNHOOKED = str.maketrans("ɓɗƙƴƁƊƘƳ", "bdkyBDKY")
# Languages that the model lacks, and whether it knows a sister of theirs.
LEFT_OUT = {
    "aar": ("parallel/hornmt/aar.txt", False),
    "bbj": ("mono/masakhane-news-text/bbj_Latn.txt.gz", False),
    "sag": ("mono/web-noisy/sag_Latn.txt.gz", False),
    "umb": ("mono/web-noisy/umb_Latn.txt.gz", True),
    "kon": ("mono/web-noisy/kon_Latn.txt.gz", False),
    "mri": ("mono/leipzig-lingua/mri_Latn.txt.gz", False),
    "mos": ("mono/masakhane-news-text/mos_Latn.txt.gz", True),
    "dwr": ("bible/ebible/dwr-dwrNT.txt.gz", True),
}


def lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.strip() for line in data.decode("utf-8-sig").split("\n") if line.strip()]


def ntrex(data: Path) -> Tests:
    paths = sorted((data / "parallel" / "ntrex").glob("newstest*.txt"))
    names = [path.suffixes[0][1:4] for path in paths]
    return {main_code(NTREX_CODES.get(n, n)): lines(p) for n, p in zip(names, paths, strict=True)}


def answers(identifier: Identifier, tests: Tests, among: tuple[str, ...] = ()) -> Tests:
    return {
        code: list(map(main_code, identifier.identify(pa.array(texts), among).codes.to_pylist()))
        for code, texts in tests.items()
    }


def cld2_answers(tests: Tests) -> Tests:
    def answer(text: str) -> str:
        try:
            return main_code(find(pycld2.detect(text)[2][0][1]) or "und")
        except pycld2.error:
            return "und"

    return {code: list(map(answer, texts)) for code, texts in tests.items()}


def f1(said: Tests, code: str) -> float:
    everywhere = sum(codes.count(code) for codes in said.values())
    return 2 * said[code].count(code) / (len(said[code]) + everywhere)


def macro_f1(said: Tests, codes: set[str]) -> float:
    return float(np.mean([f1(said, code) for code in codes]))


def recall(said: Tests) -> float:
    return float(np.mean([codes.count(code) / len(codes) for code, codes in said.items()]))


def without_marks(text: str) -> str:
    return regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", text)).translate(UNHOOKED)


def report_ntrex(identifier: Identifier, tests: Tests) -> None:
    starts = {code: [text[:30] for text in texts] for code, texts in tests.items()}
    ours, theirs = answers(identifier, tests), cld2_answers(tests)
    african = set(tests) - NOT_AFRICAN
    covered = {code for code in african if f1(theirs, code) > 0}
    trained = african & set(map(main_code, identifier.languages))
    print(f"{'NTREX, macro-F1':44}  ours  pycld2")
    for name, codes, both in (
        ("that CLD2 covers", covered, (ours, theirs)),
        ("with training text", trained, (ours, theirs)),
        (
            "with training text, 30 characters",
            trained,
            (answers(identifier, starts), cld2_answers(starts)),
        ),
    ):
        print(f"{len(codes)} {name:41}", *(f"{macro_f1(said, codes):.3f} " for said in both))
    for code in sorted(tests):
        wrong = Counter(said for said in ours[code] if said != code).most_common(3)
        print(f"  {code} {f1(ours, code):.3f}  ", ", ".join(f"{said} {n}" for said, n in wrong))
    for code in ("yor", "hau"):
        plain = {code: list(map(without_marks, tests[code]))}
        print(f"{code} without marks or hooks, recall: {recall(answers(identifier, plain)):.3f}")
    capitals = {code: [text.upper() for text in texts] for code, texts in tests.items()}
    print(f"in capitals, macro-F1: {macro_f1(answers(identifier, capitals), trained):.3f}")


def report_other_sets(identifier: Identifier, data: Path) -> None:
    short: Tests = {}
    rows = lines(data / "tasks" / "nchlt-lid" / "lid_task_2017a" / "test_15_1k.csv")[1:]
    for code, text in csv.reader(rows, skipinitialspace=True):
        short.setdefault(code, []).append(text)
    print(f"NCHLT, 15 characters, accuracy: {recall(answers(identifier, short, tuple(short))):.3f}")
    sib: Tests = {}
    for path in sorted((data / "tasks" / "sib-200").rglob("*.tsv*")):
        texts = [line.split("\t")[-1] for line in lines(path)[1:]]
        sib.setdefault(main_code(path.parent.name), []).extend(texts)
    score = macro_f1(answers(identifier, sib), set(sib))
    print(f"SIB-200, {len(sib)} languages, macro-F1: {score:.3f}")


def report_learning(identifier: Identifier, data: Path, tests: Tests) -> None:
    from afrocorpus import learn

    trained = set(tests) & set(map(main_code, identifier.languages))
    before = macro_f1(answers(identifier, tests), trained)
    print("left out  sister known  und before  recall after  others lose  CPU seconds")
    for code, (path, has_sister) in LEFT_OUT.items():
        parts = [part for line in lines(data / path) for part in regex.split(r"(?<=[.?!]) ", line)]
        count = int(np.searchsorted(np.cumsum([len(part.encode()) + 1 for part in parts]), 50_000))
        rest = {code: [part for part in parts[count:] if len(part) >= 40]}
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            learn(pa.table({"text": parts[:count]}), Path(folder) / "profiles", lang=code)
            seconds = time.process_time() - start
            taught = load_identifier(Path(folder) / "profiles")
        unknown = recall({"und": answers(identifier, rest)[code]})
        lost = before - macro_f1(answers(taught, tests), trained)
        print(
            f"{code:9} {'yes' if has_sister else 'no':13} {unknown:<11.3f} "
            f"{recall(answers(taught, rest)):<13.3f} {lost:<12.4f} {seconds:.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    data, identifier = parser.parse_args().data, load_identifier()
    tests = ntrex(data)
    report_ntrex(identifier, tests)
    report_other_sets(identifier, data)
    report_learning(identifier, data, tests)


if __name__ == "__main__":
    main()
