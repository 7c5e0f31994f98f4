"""Made-up inputs under the names that the guides use."""

import csv
import io
import random
import re
import tomllib
import zipfile
from pathlib import Path

import pytest

from afrocorpus.recipe import demo_site

SITE = tomllib.loads(Path(demo_site.__file__).with_name("articles.toml").read_text("utf-8"))
ENGLISH, SWAHILI = (
    re.split(r"(?<=\.)\s+", " ".join(article[code]["text"].strip() for article in SITE["article"]))
    for code in ("en", "sw")
)
SYLLABLES = [
    start + end for start in ("d", "k", "m", "sh", "t", "x", "y") for end in ("aa", "i", "o")
]
ENCODER = "FacebookAI/xlm-roberta-base"


def invented(sentences, language):
    """The sentences, word for word, in a language that does not exist."""

    def word(found):
        chance = random.Random(language + found[0].lower())
        return "".join(chance.choices(SYLLABLES, k=len(found[0]) // 3 + 1))

    return [re.sub(r"[A-Za-z]+", word, sentence).capitalize() for sentence in sentences]


def table(header, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows])
    return text.getvalue()


def labelled(sentences, **columns):
    rows = [[text, *(c[len(text) % len(c)] for c in columns.values())] for text in sentences]
    return table(["text", *columns], rows)


def bible(verses):
    chapters = (verses[:25], verses[25:50], verses[50:75])
    usfm = "\\id JHN\n" + "".join(
        f"\\c {number}\n\\p\n" + "".join(f"\\v {n} {text}\n" for n, text in enumerate(chapter, 1))
        for number, chapter in enumerate(chapters, 1)
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("73-JHN.usfm", usfm)
    return packed.getvalue()


def files():
    kambaata, topics = invented(ENGLISH, "ktb"), ["sport", "health"]
    found = {
        "stories.txt": "\n".join(invented(ENGLISH[80:85], "wal")),
        "raw/news.txt": "\n".join(SWAHILI + ENGLISH),
        "exports/chat.txt": "".join(
            f"12/01/2026, 10:{n:02} - Mteja: {text}\n" for n, text in enumerate(SWAHILI[:50])
        ),
        "news.csv": table(["text"], zip(SWAHILI[50:])),
        "messages.csv": labelled(SWAHILI, intent=["pay", "login", "ask"], urgency=["high", "low"]),
        "inbox.txt": "\n".join(SWAHILI[:3]),
        "zulu.csv": labelled(invented(ENGLISH, "zul"), label=topics),
        "siswati.csv": labelled(invented(SWAHILI, "ssw"), label=topics),
        "trusted.txt": "\n".join(kambaata),
        "collected/pages.txt": "\n".join(kambaata[::2] + ENGLISH[:20]),
        "pairs.tsv": table(["eng", "ktb"], zip(ENGLISH, kambaata, strict=True), "\t"),
    }
    for split, part in {"train": slice(20), "dev": slice(20, 24), "test": slice(24, 28)}.items():
        pairs = zip(ENGLISH[part], SWAHILI[part], strict=True)
        found[f"translation/{split}.csv"] = table(["eng", "swa"], pairs)
        moods = labelled(SWAHILI[40:][part], label=["positive", "negative"])
        found[f"sentiment/swa/{split}.csv"] = moods
    return found


def save_encoder(folder):
    from transformers import XLMRobertaConfig, XLMRobertaForMaskedLM, XLMRobertaTokenizer

    letters = sorted({*"".join(SWAHILI + ENGLISH), "▁"} - {" "})
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *letters, "<mask>"]
    XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(folder)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = XLMRobertaConfig(vocab_size=len(pieces), num_hidden_layers=1, **shape)
    XLMRobertaForMaskedLM(config).save_pretrained(folder)


@pytest.fixture
def inputs(cli, serve, monkeypatch):
    """Writes what some commands name. A folder stands in for the Hub's model."""
    bibles = {"engwebp": ENGLISH, "wal": invented(ENGLISH, "wal")}
    site = serve({f"/Scriptures/{name}_usfm.zip": bible(text) for name, text in bibles.items()})
    monkeypatch.setenv("AFROCORPUS_EBIBLE_URL", site.url)

    def write(commands):
        for name, content in files().items():
            if re.search(rf"[ =]{re.escape(name.partition('/')[0])}\b", commands):
                cli.write(name, content)
        if ENCODER in commands:
            save_encoder(ENCODER)

    return write
