"""What `clean` keeps of good text, and rejects of planted junk.

Usage: python benchmarks/clean_accuracy.py [DATA] [--on ntrex|dev] [--show N]

The rules were developed on `dev` (SIB-200 and HornMT), and NTREX is only reported on. The junk is
model-written, or made from the language's own words so that the language rule cannot find it.
"""

import argparse
import csv
import random
import string
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import DATA

import afrocorpus
from afrocorpus.languages import resolve

EACH = 40
FOREIGN = ("eng", "fra", "por", "arb")
CODE = (
    "function NAME(a, b) { return a + b; }",
    "var NAME = document.getElementById('main'); NAME.style.display = 'none';",
    ".NAME { margin: 0 auto; padding: 12px; color: #333; }",
    '<div class="NAME"><a href="/news">WORDS</a></div>',
    "for i in range(10):\n    NAME += values[i]\nprint(NAME)",
    "def NAME(path):\n    with open(path) as file:\n        return file.read()",
    "SELECT id, NAME FROM users WHERE age > 18 ORDER BY id;",
    '{"id": 17, "NAME": "WORDS", "active": true}',
    "if (NAME != null && NAME.length > 0) { count++; }",
    "<?php echo $NAME; ?>",
    "#include <stdio.h>\nint main() { int NAME = 0; return NAME; }",
    "window.dataLayer = window.dataLayer || []; gtag('config', 'NAME');",
)
SECTIONS = "Home,News,Sport,About Us,Contact,Login,Jobs,Events,Podcasts,Culture,Privacy Policy,Shop"

Texts = dict[str, list[str]]


def lines(path: Path) -> list[str]:
    return path.read_bytes().decode().replace("\r", "").rstrip("\n").split("\n")


def ntrex(data: Path) -> tuple[Texts, list[str]]:
    folder = data / "parallel/ntrex"
    files = {path.name.split(".")[1][:3]: path for path in sorted(folder.glob("newstest*"))}
    files["sot"] = files.pop("nso")  # The file is Sesotho.
    return {code: lines(path) for code, path in files.items()}, lines(folder / "DOCUMENT_IDS.tsv")


def dev(data: Path) -> tuple[Texts, list[str]]:
    texts = {path.stem: lines(path)[:700] for path in sorted(data.glob("parallel/hornmt/*.txt"))}
    for path in sorted(data.glob("tasks/sib-200/**/train.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = [row["text"] for row in csv.DictReader(file, delimiter="\t")]
        texts.setdefault(resolve(path.parent.name), rows[:700])
    return texts, [str(row // 12) for row in range(700)]


def junk(own: list[str], foreign: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    words = [word for line in own for word in line.split() if word.isalpha() and len(word) > 2]
    for _ in range(EACH):
        yield "wrong language", chance.choice(foreign)
        items = chance.choice([SECTIONS.split(","), [word.title() for word in words]])
        bar = chance.choice([" | ", " | ", " » ", " · ", " - ", "\n"])
        yield "menu", bar.join(chance.sample(items, chance.randint(5, 10)))
        phrase = " ".join(chance.sample(words, chance.randint(1, 6)))
        yield "spam", " ".join([phrase] * chance.randint(8, 30))
        signs = (
            string.punctuation * 3 + "★♦►§¤±" + string.ascii_letters[::2] + string.digits + " " * 15
        )
        yield "symbols", "".join(chance.choices(signs, k=chance.randint(25, 200)))
        program = chance.choice(CODE).replace("NAME", chance.choice(["total", "item", "nav"]))
        yield "code", program.replace("WORDS", " ".join(chance.sample(words, 3)))


def rejected(table: pa.Table) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        afrocorpus.clean([table], Path(folder, "out"), workers=1)
        shards = Path(folder, "out.rejected/data").glob("*.parquet")
        return [row for shard in shards for row in pq.read_table(shard).to_pylist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--on", choices=["ntrex", "dev"], default="ntrex")
    parser.add_argument("--show", type=int, default=0, help="mistakes to print for each language")
    options = parser.parse_args()
    texts, documents = {"ntrex": ntrex, "dev": dev}[options.on](options.data)
    # A fragment is too short to be in any language.
    foreign = [line for code in ("eng", "fra") for line in texts[code] if len(line) > 40]
    chance, planted, caught = random.Random(0), Counter(), Counter()
    print("lang  sentences  documents  junk rejected")
    for code in sorted(texts.keys() - set(FOREIGN)):
        numbered = groupby(zip(documents, texts[code], strict=False), lambda pair: pair[0])
        rows = [("sentence", line) for line in texts[code]]
        rows += [("document", "\n".join(line for _, line in run)) for _, run in numbered]
        rows += junk(texts[code], foreign, chance)
        kinds, samples = zip(*rows, strict=True)
        ids = list(map(str, range(len(rows))))
        out = rejected(pa.table({"id": ids, "text": samples, "lang": [code] * len(rows)}))
        reasons = {int(row["id"]): row["reason"] for row in out}
        given, lost = Counter(kinds), Counter(kinds[row] for row in reasons)
        kept = [1 - lost.pop(kind, 0) / given.pop(kind) for kind in ("sentence", "document")]
        print(f"{code:<4}  {kept[0]:9.2%}  {kept[1]:9.2%}  {lost.total() / given.total():13.1%}")
        planted, caught = planted + given, caught + lost
        mistakes = [row for row, kind in enumerate(kinds) if (kind in given) != (row in reasons)]
        for row in chance.sample(mistakes, min(options.show, len(mistakes))):
            print("     ", kinds[row], reasons.get(row, "kept"), repr(samples[row][:150]))
    for kind, count in planted.items():
        print(f"{kind:<15} {caught[kind] / count:6.1%} of {count:,} rejected")


if __name__ == "__main__":
    main()
