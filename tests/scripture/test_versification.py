import json

import numpy as np
import pyarrow as pa
import pytest

from afrocorpus.scripture.books import books
from afrocorpus.scripture.references import BOOK, CHAPTER, parse_refs
from afrocorpus.scripture.schemes import ENGLISH, numbering
from afrocorpus.scripture.verse_lengths import usual_lengths


def chapter(name, verses):
    """Verses whose lengths say nothing, so that only their numbers count."""
    return [(f"{name}:{verse}", "Neno") for verse in range(1, verses + 1)]


def lifelike(name, original_refs):
    """Verses numbered from 1, each about as long as the given Original verse usually is."""
    lengths = usual_lengths(*parse_refs(pa.array(original_refs)))
    noise = np.random.default_rng(0).lognormal(0.2, 0.15, len(lengths))
    return [(f"{name}:{n}", "a" * int(size)) for n, size in enumerate(lengths * noise, 1)]


def saved(cli, verses):
    return cli.write("bible.tsv", "".join(f"{ref}\t{text}\n" for ref, text in verses))


def refs(cli, verses):
    return {verse["printed_ref"]: verse["ref"] for verse in cli.convert(saved(cli, verses))}


@pytest.mark.parametrize(
    ("name", "verses", "verse", "original"),
    [
        ("MAL 4", 6, 1, "MAL 3:19"),
        ("MAL 3", 24, 19, "MAL 3:19"),
        ("JOL 2", 32, 28, "JOL 3:1"),
        ("JOL 3", 21, 1, "JOL 4:1"),
        ("JOL 3", 5, 1, "JOL 3:1"),
        ("PSA 51", 19, 1, "PSA 51:3"),
        ("PSA 51", 20, 1, "PSA 51:1-2"),
        ("PSA 51", 21, 1, "PSA 51:1"),
        ("PSA 118", 176, 1, "PSA 119:1"),
        ("1KI 22", 53, 43, "1KI 22:43-44"),
        ("1SA 20", 43, 43, "1SA 21:1"),
        ("ISA 64", 12, 1, "ISA 63:19"),
        ("ECC 12", 16, 1, "ECC 11:9"),
        ("ACT 19", 41, 41, "ACT 19:40"),
        ("ROM 14", 26, 24, "ROM 16:25"),
        ("2CO 13", 14, 14, "2CO 13:13"),
        ("2CO 13", 13, 13, "2CO 13:13"),
        ("3JN 1", 14, 14, "3JN 1:14-15"),
        ("1MQ 3", 40, 40, "1MQ 3:40"),
    ],
)
def test_where_a_chapter_ends_shows_its_scheme(cli, name, verses, verse, original):
    assert refs(cli, chapter(name, verses))[f"{name}:{verse}"] == original


def test_schemes_may_be_mixed_between_books_and_psalms(cli):
    found = refs(cli, chapter("PSA 3", 9) + chapter("PSA 4", 8) + chapter("MAL 4", 6))
    assert [found[r] for r in ("PSA 3:1", "PSA 4:1", "MAL 4:1")] == [
        "PSA 3:1",
        "PSA 4:2",
        "MAL 3:19",
    ]


@pytest.mark.parametrize(("psalm_3", "original"), [(8, "PSA 51:3"), (9, "PSA 51:1")])
def test_a_fragment_follows_the_rest_of_its_book(cli, psalm_3, original):
    assert refs(cli, chapter("PSA 3", psalm_3) + chapter("PSA 51", 2))["PSA 51:1"] == original


def test_a_guess_is_announced(cli):
    result = cli("convert", saved(cli, chapter("PSA 51", 2)), "-o", "out.jsonl")
    assert "PSA 51" in result.err
    assert "English is assumed" in result.err
    assert cli.records("out.jsonl")[0]["ref"] == "PSA 51:3"


@pytest.mark.parametrize("start", [1, 2])
def test_verse_lengths_show_the_scheme_of_half_a_chapter(cli, start):
    original = [f"GEN 32:{verse}" for verse in range(start, start + 16)]
    assert list(refs(cli, lifelike("GEN 32", original)).values()) == original


def test_a_merged_verse_may_cross_an_original_chapter(cli):
    verses = [*chapter("JOL 2", 26), ("JOL 2:27-28", "Neno"), ("JOL 2:32-3:1", "Neno")]
    found = refs(cli, verses)
    assert (found["JOL 2:27-28"], found["JOL 2:32-3:1"]) == ("JOL 2:27-3:1", "JOL 3:5-4:1")


@pytest.mark.parametrize(
    ("verses", "explanation"),
    [
        (chapter("JHN 3", 40), "JHN 3 runs to verse 40, but known numberings end at 36"),
        (chapter("JHN 22", 3), "no known numbering has a chapter JHN 22"),
        (lifelike("JHN 3", [f"JHN 3:{v}" for v in range(1, 37) if v != 5]), "slipped in JHN 3"),
    ],
)
def test_a_chapter_that_fits_no_scheme_is_rejected_and_the_rest_kept(cli, verses, explanation):
    cli.ok("convert", saved(cli, chapter("JHN 2", 25) + verses), "-o", "out.jsonl")
    rejected = cli.records("out.rejected.jsonl")
    assert len(cli.records("out.jsonl")) == 25
    assert [(row["printed_ref"], row["text"]) for row in rejected] == verses
    assert {(row["reason"], row["ref"]) for row in rejected} == {("unknown_numbering", None)}
    assert explanation in rejected[0]["detail"]


def test_a_chapter_that_lost_verses_but_kept_its_numbers_is_kept(cli):
    verses = lifelike("JHN 3", [f"JHN 3:{verse}" for verse in range(1, 37)])
    kept = verses[:10] + verses[21:30]
    assert list(refs(cli, kept).values()) == [ref for ref, _ in kept]


def test_the_rules_give_the_published_english_chapter_lengths(data):
    published = json.loads((data / "bible/versification/json/eng.json").read_bytes())["maxVerses"]
    published["3JN"] = ["14"]  # as in the King James Version; 15 verses is Original numbering
    for book in books()[:66]:
        chapters = (numbering(ENGLISH, book.number * BOOK + n * CHAPTER) for n in range(1, 152))
        assert [str(found.length) for found in chapters if found] == published[book.code]
