import csv
import re

import pytest

from afrocorpus.formats import files

NER = '-DOCSTART- O\n\nuCyril B-PER\nRamaphosa I-PER\n# O\n\n\n\n2 001 O\neCape Town I-LOC\n" O\n'
UNIVERSAL = """\
# newdoc
# sent_id = s1
# text = ቤቱ ሄደ።
1-2\tቤቱ\t_\t_\t_\t_\t_\t_\t_\t_
1\tቤት\tቤት\tNOUN\t_\t_\t3\tobl\t_\t_
2\tኡ\tኡ\tDET\t_\t_\t1\tdet\t_\t_
2.1\tነው\t_\tAUX\t_\t_\t_\t_\t_\t_
3\tሄደ\tሄደ\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
4\t።\t።\tPUNCT\t_\t_\t3\tpunct\t_\t_

1\t10 000\t_\tNUM\t_\t_\t0\troot\t_\t_
"""


def tagged(records):
    return [list(zip(record["tokens"], record["tags"], strict=True)) for record in records]


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv", "train"])
@pytest.mark.parametrize(
    "content",
    [
        NER,
        NER.replace("\n", "\r"),
        "\ufeff" + NER.replace("\n", " \r\n"),
        "token\ttag\n" + re.sub(r" (?=\S+\n)", "\t", NER).replace("\n\n", "\n\t\n"),
        re.sub(r" (?=\S+\n)", "\t", NER).replace('"', '""""').rstrip(),
    ],
)
def test_sentences_are_read_however_they_were_saved(cli, name, content):
    records = cli.convert(cli.write(name, content))
    assert tagged(records) == [
        [("uCyril", "B-PER"), ("Ramaphosa", "I-PER"), ("#", "O")],
        [("2 001", "O"), ("eCape Town", "B-LOC"), ('"', "O")],
    ]
    assert records[0]["text"] == "uCyril Ramaphosa #"


@pytest.mark.parametrize("line", ["Kano", "New York", "Kano\t"])
def test_no_tag_is_invented_for_a_line_that_has_none(cli, line):
    path = cli.write("a.txt", f"Ya O\nje O\n\nA O\n{line}\nne O\n\nAudu B-PER\n")
    assert cli.ok("convert", path, "-o", "o.jsonl")["rejected"] == {"missing_tag": 1}
    [rejected] = cli.records("o.rejected.jsonl")
    assert (rejected["text"], rejected["detail"]) == (f"A {line.strip()} ne", "line 5")
    assert [record["text"] for record in cli.records("o.jsonl")] == ["Ya je", "Audu"]


def test_a_span_begins_where_the_type_changes_or_a_sentence_starts(cli):
    path = cli.write("a.conll", "a I-PER\nb I-PER\nc I-LOC\n\nd I-LOC\n O\ne B-LOC\nf I-LOC\n")
    assert [record["tags"] for record in cli.convert(path)] == [
        ["B-PER", "I-PER", "B-LOC"],
        ["B-LOC", "B-LOC", "I-LOC"],
    ]


def test_the_last_of_several_columns_is_the_tag(cli):
    [record] = cli.convert(cli.write("a.txt", "1 Abuja NNP B-LOC\n2 ce VBZ O\n\n"))
    assert tagged([record]) == [[("Abuja", "B-LOC"), ("ce", "O")]]
    assert record["column_3"] == ["NNP", "VBZ"]


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_gives_words_and_the_stated_text(cli, name):
    first, second = cli.convert(cli.write(name, UNIVERSAL))
    assert (first["id"], first["text"]) == ("s1", "ቤቱ ሄደ።")
    assert tagged([first]) == [[("ቤት", "NOUN"), ("ኡ", "DET"), ("ሄደ", "VERB"), ("።", "PUNCT")]]
    assert (second["tokens"], second["deprels"]) == (["10 000"], ["root"])


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("words.tsv", "word\tlabel\nkitabu\tNOUN\nsoma\tVERB\nnyumba\tNOUN\n", 3),
        ("poem.txt", "Mama wangu\nBaba yangu\n\nDada yangu\n", 3),
        ("pidgin.txt", "I no sabi o\nWahala dey o\n\nCome o\n", 3),
        ("list.txt", "Thumela i-imeyili\nVula i-akhawunti\n\nThenga i-airtime\n", 3),
    ],
)
def test_other_text_is_not_taken_for_conll(cli, name, content, count):
    records = cli.convert(cli.write(name, content))
    assert len(records) == count
    assert "tokens" not in records[0]


def test_a_sentence_may_straddle_blocks(cli, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 23)
    records = cli.convert(cli.write("a.conll", "Ya O\nje O\nBirnin B-LOC\nKebbi I-LOC\n\n" * 40))
    assert [record["tags"] for record in records] == [["O", "O", "B-LOC", "I-LOC"]] * 40


def test_published_files_have_their_stated_sentences(cli, data):
    with (data / "tasks/FILES.tsv").open(encoding="utf-8") as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    rows = [row for row in rows if re.match("masakhane-(ner|pos)/|hausa-voa-ner/", row["path"])]
    assert len(rows) > 60
    for row in rows:
        summary = cli.ok("convert", data / "tasks" / row["path"], "-o", "o.parquet", "--overwrite")
        assert summary["read"] == summary["written"] == int(row["rows"]), row["path"]


def test_damaged_conll_gives_only_clear_errors(fuzz):
    fuzz("a.conll", NER)
    fuzz("a.conllu", UNIVERSAL)


@pytest.mark.parametrize("end", ["o", "O", "."])
def test_lines_that_all_end_in_one_particle_or_stop_are_text(cli, end):
    lines = [f"E kaaro {end}", f"E kaasan {end}", "", f"O dabo {end}"]
    cli.write("in.txt", "\n".join(lines))
    assert [row["text"] for row in cli.convert("in.txt")] == list(filter(None, lines))


def test_a_table_with_parts_of_speech_and_an_empty_row_stays_a_table(cli):
    cli.write("in.tsv", "en\tzu\tpos\nwater\tamanzi\tNOUN\nand\tfuthi\tCONJ\n\neat\tdla\tVERB\n")
    assert [row["tgt"] for row in cli.convert("in.tsv")] == ["amanzi", "futhi", "dla"]


def test_a_dictionary_in_sections_is_not_joined_into_sentences(cli):
    cli.write("in.txt", "aga\tnoun\naba\tnoun\n\nbi\tverb\nbo\tverb\n")
    assert len(cli.convert("in.txt")) == 4
