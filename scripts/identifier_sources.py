"""The text that the bundled identifier is trained on: permissive and share-alike sources only."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import regex

from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.languages import main_code, resolve

LICENCE_CLASSES = ("permissive", "share-alike")
MOST_BYTES = 1_500_000  # From one source.

# Sources differ in which variety, if any, they name. These are learnt as one language.
MERGED = {"fuv": "ful", "fub": "ful", "dik": "din", "knc": "kau"}
# A family, not a language: its sentences are Kabyle under another name.
LEFT_OUT = ("ber",)

# Each is CC0, CC BY, CC BY-SA or in the public domain.
BIBLES = {
    "amh_Ethi": "usfm/amh-ulb",
    "eng_Latn": "ebible/eng-engwebp.txt.gz",
    "ewe_Latn": "ebible/ewe-ewe.txt.gz",
    "gmv_Latn": "ebible/gmv-gmvggm.txt.gz",
    "gof_Latn": "ebible/gof-gofwftw.txt.gz",
    "hau_Latn": "ebible/hau-hausa.txt.gz",
    "kab_Latn": "ces-xml/Kabyle-NT.xml.gz",
    "luo_Latn": "ebible/luo-luo.txt.gz",
    "nde_Latn": "ebible/nde-nde.txt.gz",
    "por_Latn": "ebible/por-porblt.txt.gz",
    "sna_Latn": "ebible/sna-sna.txt.gz",
    "swa_Latn": "ebible/swh-swhonen.txt.gz",
    "tsn_Latn": "ebible/tsn-tsn.txt.gz",
    "twi_Latn": "ebible/twi-twi.txt.gz",
    "wal_Latn": "ces-xml/Wolaytta-NT.xml.gz",
    "zul_Latn": "ces-xml/Zulu-NT.xml.gz",
}


@dataclass(frozen=True)
class Source:
    name: str
    code: str
    script: str
    african: bool
    lines: pa.Array


def training_sources(data: Path) -> Iterator[Source]:
    with (data / "mono" / "INDEX.tsv").open(encoding="utf-8", newline="") as file:
        index = list(csv.DictReader(file, delimiter="\t"))
    tests = _nchlt_test_sentences(data)
    for row in index:
        if row["licence_class"] not in LICENCE_CLASSES or row["language"] in LEFT_OUT:
            continue
        text = gzip.decompress((data / "mono" / row["path"]).read_bytes()).decode()
        lines = pc.unique(pc.utf8_trim_whitespace(pa.array(text.split("\n"))))
        if row["source"] == "nchlt":
            lines = _without(lines, tests[row["language"]])
        if row["script"] != "Latn":  # Some tweets in these files are in Latin letters.
            latin = pc.count_substring_regex(lines, "[A-Za-z]")
            lines = lines.filter(pc.less(pc.multiply(latin, 3), pc.utf8_length(lines)))
        code = resolve(f"{MERGED.get(row['language'], row['language'])}_{row['script']}")
        code = main_code(code) if row["african"] == "no" else code
        yield Source(row["source"], code, row["script"], row["african"] == "yes", _thinned(lines))
    for tag, path in BIBLES.items():
        verses = Records([data / "bible" / path], ReadOptions()).table()["text"].combine_chunks()
        african = tag not in ("eng_Latn", "por_Latn")
        yield Source("bible", resolve(tag), tag[-4:], african, _thinned(verses))


def _thinned(lines: pa.Array) -> pa.Array:
    return lines[:: max(1, round(lines.nbytes / MOST_BYTES))]


def _nchlt_test_sentences(data: Path) -> dict[str, set[str]]:
    folder = data / "tasks" / "nchlt-lid" / "lid_task_2017a"
    long = gzip.decompress((folder / "test_full_1k.csv.gz").read_bytes()).decode()
    short = (folder / "test_15_1k.csv").read_text(encoding="utf-8")
    tests: dict[str, set[str]] = {}
    rows = csv.reader(f"{long}\n{short}".splitlines(), skipinitialspace=True)
    for code, text in filter(None, rows):
        tests.setdefault(code, set()).add(text)
    return tests


def _without(lines: pa.Array, sentences: set[str]) -> pa.Array:
    """The lines that hold none of the sentences, nor the first 60 characters of one."""
    pattern = "|".join(regex.escape(text[:60], literal_spaces=True) for text in sorted(sentences))
    return lines.filter(pc.invert(pc.match_substring_regex(lines, pattern)))
