import gzip
import re
from difflib import SequenceMatcher
from functools import cache
from xml.etree import ElementTree

import pytest

from afrocorpus.corpus.schemas import concatenated
from afrocorpus.formats.bibles import usfm, usx
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.scripture.pairing import pair_verses


@cache
def read(path):
    """The kept and the rejected verses."""
    batches = list(Records([path], ReadOptions()))
    rejected = [row for batch in batches for table in batch.rejected for row in table.to_pylist()]
    return concatenated([batch.records for batch in batches]), rejected


@pytest.mark.parametrize(
    ("path", "count", "misfits"),
    [
        ("ebible/wal-wal.txt.gz", 26_940, []),
        ("ebible/amh-amh.txt.gz", 7_366, []),
        ("tsv/yor-biblica.tsv.gz", 29_695, []),
        ("tsv/yor-bsn-nt.tsv.gz", 7_931, []),
        ("usfm/amh-ulb", 31_084, []),
        ("usfm/eng-web-classic", 7_741, ["TOB 7"]),
        ("usfm/fra-ostervald", 31_107, ["PSA 30", "PSA 66"]),  # both are off by one verse
        ("usx/web-dbl", 132, []),
        ("ces-xml/Kabyle-NT.xml.gz", 7_935, []),
        ("ces-xml/Tuareg-PART.xml.gz", 2_768, []),
        ("ces-xml/Zulu-NT.xml.gz", 7_975, ["EPH 3", "ROM 12"]),  # each repeats the chapter before
        ("xml/swa-swahili.osis.xml.gz", 7_815, []),
        ("xml/eng-us-oeb.osis.xml.gz", 11_722, []),
        ("xml/eng-ylt.zefania.xml.gz", 7_957, []),
        ("xml/chr-cherokee.usfx.xml.gz", 7_957, []),
        ("html/eng-kjv", 166, []),
    ],
)
def test_every_verse_of_a_published_bible_is_accounted_for(data, path, count, misfits):
    kept, rejected = read(data / "bible" / path)
    assert len(kept) + len(rejected) == count
    assert sorted({row["printed_ref"].split(":")[0] for row in rejected if row["text"]}) == misfits


def test_lines_are_the_verses_that_ebible_lists(cli, data):
    listed = (data / "bible/ebible/vref.txt").read_text(encoding="utf-8")
    found = cli.convert(cli.write("bible.txt", listed))
    assert [verse["ref"] for verse in found] == listed.splitlines()


def words(path):
    found = {}
    for verse in read(path)[0].to_pylist():
        found.setdefault(verse["ref"], []).extend(re.findall(r"\w+", verse["text"]))
    return found


def test_usfm_and_verse_per_line_have_the_same_words_under_the_same_reference(data):
    books = words(data / "bible/usfm/eng-web-classic")
    lines = words(data / "bible/ebible/eng-engwebp.txt.gz")
    shared = [ref for ref in books if ref in lines]
    assert len(shared) == 7_282
    # The verse-per-line file has the heading of each stanza of Psalm 119 in the verse above it.
    stanza_ends = [f"PSA 119:{verse}" for verse in range(8, 176, 8)]
    assert [ref for ref in shared if books[ref] != lines[ref]] == stanza_ends


def test_pages_of_an_older_revision_put_each_verse_under_the_same_reference(data):
    pages = words(data / "bible/html/eng-web")
    books = words(data / "bible/usfm/eng-web-classic")
    shared = [ref for ref in pages if ref in books]
    assert len(shared) == 2_107
    assert min(SequenceMatcher(None, pages[ref], books[ref]).ratio() for ref in shared) > 0.5


@pytest.mark.parametrize(
    ("ref", "english", "french", "amharic"),
    [
        ("PSA 13:2", "How long, LORD", "Jusques à quand, ô Éternel", "እስከ መቼ"),
        ("PSA 51:3", "Have mercy on me", "aie pitié de moi", "ማረኝ"),
        ("PSA 51:21", "bulls on your altar", "taureaux sur ton autel", "ኮርማዎችን"),
        ("JOL 3:1", "pour out my Spirit", "je répandrai mon Esprit", "መንፈሴን"),
        ("JOL 4:2", "valley of Jehoshaphat", "vallée de Josaphat", "ሸለቆ"),
        ("MAL 3:23", "Elijah", "Élie", "ኤልያስ"),
    ],
)
def test_translations_pair_rightly_where_numberings_differ(data, ref, english, french, amharic):
    src, _ = read(data / "bible/ebible/eng-engwebp.txt.gz")
    for name, phrase in (("fra-ostervald", french), ("amh-ulb", amharic)):
        tgt, _ = read(data / "bible/usfm" / name)
        pairs = pair_verses(src["ref"], tgt["ref"])
        at = pairs.refs.index(ref).as_py()
        assert english in pairs.src.join(src["text"])[at].as_py()
        assert phrase in pairs.tgt.join(tgt["text"])[at].as_py()


HEADINGS = re.compile(r"(rem|h|toca?|mte?|ms|mr|s|sr|r|sp|sd|qa|c[lpd]|d|i\w+)[1-4]?")


def expected_verses(usx):
    """A plain reading of USX: what lies between a verse's milestones, less notes and headings."""
    verses = []

    def visit(element, hidden):
        if element.tag in ("note", "figure", "sidebar") or element.get("style") in ("rq", "vp"):
            return
        if element.tag == "verse":
            verses.append([] if element.get("number") else None)
        if element.tag == "para":
            hidden = HEADINGS.fullmatch(element.get("style")) and element.find("verse") is None
        gap = " " if element.tag in ("para", "cell", "optbreak") else ""
        for child in [None, *element]:
            if child is not None:
                visit(child, hidden)
            if verses and verses[-1] is not None and not hidden:
                verses[-1].append(gap + (element.text or "") if child is None else child.tail or "")

    visit(ElementTree.fromstring(usx), False)
    return [re.sub(r"[ \n]+", " ", "".join(parts)).strip() for parts in verses if parts is not None]


def test_the_cases_of_the_usfm_specification_give_the_text_of_their_usx(data):
    total = 0
    for source in sorted((data / "bible/usfm-spec-cases").rglob("origin.usfm*")):
        xml = next(source.parent.glob("origin.xml*"))
        content = xml.read_bytes()
        expected = expected_verses(gzip.decompress(content) if xml.suffix == ".gz" else content)
        for reader, path in ((usfm, source), (usx, xml)):
            tables = reader.read(InputFile.at(path), ReadOptions())
            assert [text for t in tables for text in t["text"].to_pylist()] == expected, path
        total += len(expected)
    assert total == 11_463
