import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest

LINES = ["Ọkọ́ mi dà?", "ሰላም ነው።", "ƙasa 'ya"]
CONTENT = "\n".join(LINES) + "\n"


def texts(rows):
    return [row["text"] for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CONTENT.encode("utf-8-sig"),
        CONTENT.encode("utf-16"),
        b"\xfe\xff" + CONTENT.encode("utf-16-be"),
        CONTENT.replace("\n", "\r\n").encode(),
        CONTENT.replace("\n", "\r").encode(),
        CONTENT.replace("\n", "\n\n \t\n").encode(),
        CONTENT.rstrip().encode(),
        CONTENT.replace("Ọ", "O\u0323").encode(),
    ],
)
def test_however_it_was_saved_a_file_gives_the_same_records(cli, content):
    clean = cli.convert(cli.write("clean/a.txt", CONTENT))
    assert texts(clean) == LINES
    assert cli.convert(cli.write("saved/a.txt", content)) == clean


def test_only_lf_ends_a_line(cli):
    lines = ["a\u2028b", "c\x85d", "e\x0cf", "g\rh"]
    assert texts(cli.convert(cli.write("a.txt", "\n".join(lines)))) == lines


def test_paragraphs_and_whole_files_are_units_too(cli):
    cli.write("in/story.txt", "one\r\ntwo\r\n \r\n\r\nthree\r\n")
    assert texts(cli.convert("in", "--unit", "paragraph")) == ["one\ntwo", "three"]
    [whole] = cli.convert("in", "--unit", "file")
    assert (whole["text"], whole["file"]) == ("one\ntwo\n \n\nthree", "story.txt")


def test_a_bad_byte_is_named_by_its_line_and_an_encoding_reads_it(cli):
    cli.write("a.txt", b"fine\n" * 1_000_000 + "déjà\n".encode("cp1252"))
    assert "a.txt, line 1,000,001" in cli.refused("convert", "a.txt", "-o", "out")
    cli.write("b.txt", "déjà\n".encode("cp1252"))
    assert texts(cli.convert("b.txt", "--encoding", "cp1252")) == ["déjà"]


def test_utf16_with_no_bom_is_not_read_as_nonsense(cli):
    cli.write("a.txt", "habari za asubuhi\n".encode("utf-16-le"))
    assert "--encoding utf-16" in cli.refused("convert", "a.txt", "-o", "out")


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}


@pytest.mark.parametrize("ending", PACKERS)
def test_compressed_files_are_read_whole_or_refused(cli, ending):
    packed = PACKERS[ending](CONTENT.encode())
    assert texts(cli.convert(cli.write(f"a.txt.{ending}", packed + packed))) == LINES * 2
    cli.write(f"cut.txt.{ending}", packed[:-6])
    assert "cut short" in cli.refused("convert", f"cut.txt.{ending}", "-o", "out")


def test_bombs_and_endless_records_are_refused(cli):
    endless = b"a" * (70 << 20)
    cli.write("bomb.txt.gz", gzip.compress(endless))
    assert "unpacks to over" in cli.refused("convert", "bomb.txt.gz", "-o", "out")
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", endless)
    assert "unpacks to over" in cli.refused("convert", "bomb.zip", "-o", "out")
    cli.write("long.txt", b"fine\n" + endless)
    assert "line 2: a record is over the limit" in cli.refused("convert", "long.txt", "-o", "out")


def test_a_line_format_keeps_rows_aligned_and_says_so(cli):
    cli.write("a.jsonl", [{"text": "one\r\ntwo", "split": "train"}, {"text": "x", "split": "test"}])
    summary = cli.ok("convert", "a.jsonl", "-o", "out.txt")
    assert summary["changed"] == {"line breaks turned to spaces": 1}
    assert Path("out.train.txt").read_bytes() == b"one two\n"
    assert [row["split"] for row in cli.convert("out.*.txt")] == ["test", "train"]
    assert "already exists" in cli.refused("convert", "a.jsonl", "-o", "out.txt")


def test_sentences_have_ids_of_their_own_and_a_parent(cli):
    cli.write("a.jsonl", [{"id": "d", "text": "ሰላም ነው። ደህና ነኝ።", "lang": "am", "topic_id": 7}])
    rows = cli.convert("a.jsonl", "--sentences")
    assert [(r["id"], r["parent_id"], r["text"], r["topic_id"]) for r in rows] == [
        ("d.0", "d", "ሰላም ነው።", 7),
        ("d.1", "d", "ደህና ነኝ።", 7),
    ]


def test_a_page_can_be_read_by_paragraph(cli):
    texts = [
        f"Mvua kubwa imenyesha {day} usiku mjini Mombasa, na watu wengi wamehama makazi yao."
        for day in ("jana", "leo")
    ]
    cli.write("a.html", f"<article><p>{texts[0]}</p><p>{texts[1]}</p></article>")
    assert [row["text"] for row in cli.convert("a.html", "--unit", "paragraph")] == texts


def test_a_doubled_carriage_return_is_part_of_the_line_end(cli):
    assert [row["text"] for row in cli.convert(cli.write("a.txt", "a\r\r\nb\r\r\n"))] == ["a", "b"]
