import csv
import io
import json
import random
import unicodedata
from pathlib import Path

import pytest

from afrocorpus.formats import files

ROWS = [["007", "nan", "NA"], ["008", 'Ya ce "a\'a", sai ya tafi', "null"], ["9", "a;b\nc", "x"]]
HEADER = ["id", "text", "label"]


def written(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return stream.getvalue()


def cells(rows, names=HEADER):
    return [[row[name] for name in names] for row in rows]


SAVED = {
    "plain.csv": written([HEADER, *ROWS]),
    "semicolons.csv": written([HEADER, *ROWS], delimiter=";"),
    "tabs.csv": written([HEADER, *ROWS], delimiter="\t"),
    "quoted.tsv": written([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "hinted.csv": "sep=;\n" + written([HEADER, *ROWS], delimiter=";"),
    "windows.csv": "\ufeff" + written([HEADER, *ROWS]).replace("\n", "\r\n"),
    "titled.csv": written(
        [["Hausa", "", ""], ["", "", ""], HEADER, ROWS[0], [], *ROWS[1:], [""] * 3]
    ),
    "shouted.csv": written([[" ID", "TEXT ", "Label"], *ROWS]),
    "wide.csv": written([[*row, "", ""] for row in [HEADER, *ROWS]]),
    "typed.csv": 'id, text, label\n007, nan, NA\n008, "Ya ce ""a\'a"", sai ya tafi", null\n'
    '9, "a;b\nc", x',
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(cli, name):
    assert cells(cli.convert(cli.write(name, SAVED[name]))) == ROWS


def test_quotes_in_unquoted_tsv_are_text(cli):
    pairs = [['"Come here,', '"Woza lapha,'], ['he said."', "kusho yena."], ['"Yes"', '"Yebo"']]
    cli.write("a.tsv", "en\tzu\n" + "".join(f"{src}\t{tgt}\n" for src, tgt in pairs))
    rows = cli.convert("a.tsv")
    assert cells(rows, ["src", "tgt"]) == pairs
    assert (rows[0]["src_lang"], rows[0]["tgt_lang"]) == ("eng", "zul")


def test_a_row_that_does_not_fit_is_named(cli):
    cli.write("a.csv", 'text,label\n"a\nb",x\nhabari, rafiki,y\n')
    assert "a.csv, line 4: this row has 3 cells" in cli.refused("convert", "a.csv", "-o", "out")
    cli.write("b.csv", 'text,label\na,x\n"open,y\nc,z\n')
    assert "b.csv, line 3: a cell opens with a quote" in cli.refused("convert", "b.csv", "-o", "o")


def test_usual_column_names_are_recognised(cli):
    [row] = cli.convert(cli.write("a.tsv", "category\theadline\nsports\tAbafana\n"))
    assert (row["text"], row["label"], row["category"]) == ("Abafana", "sports", "sports")
    [row] = cli.convert(cli.write("b.csv", "No,English,Yoruba\n1,Water,Omi\n"))
    assert (row["src"], row["tgt"], row["tgt_lang"], row["No"]) == ("Water", "Omi", "yor", "1")


def test_unknown_columns_are_listed_and_can_be_named(cli):
    cli.write("a.csv", "kichwa,habari_kamili\nMvua,Mvua imenyesha\n")
    message = cli.refused("convert", "a.csv", "-o", "out")
    assert "kichwa, habari_kamili" in message
    assert "--column" in message
    [row] = cli.convert("a.csv", "--column", "text=habari_kamili")
    assert (row["text"], row["kichwa"]) == ("Mvua imenyesha", "Mvua")


def test_a_table_with_no_header_loses_no_row(cli):
    cli.write("a.tsv", "Good morning\tHabari za asubuhi\nThank you\tAsante sana\n")
    rows = cli.convert("a.tsv", "--column", "eng=1", "--column", "swa=2")
    assert cells(rows, ["src", "tgt_lang"]) == [["Good morning", "swa"], ["Thank you", "swa"]]


def test_naming_a_column_keeps_the_one_that_had_its_name(cli):
    cli.write("a.csv", "headline,text\nShort,Long\n")
    [row] = cli.convert("a.csv", "--column", "text=headline")
    assert (row["text"], row["original_text"]) == ("Short", "Long")


def test_several_languages_give_pairs_with_the_first(cli):
    rows = [{"translation": {"en": "a", "zul": "b"}}, {"translation": {"en": "c", "xho": "d"}}]
    pairs = cli.convert(cli.write("a.json", rows))
    assert cells(pairs, ["src", "tgt", "tgt_lang"]) == [["a", "b", "zul"], ["c", "d", "xho"]]
    assert pairs[0]["id"] != pairs[1]["id"]


@pytest.mark.parametrize(
    "layout",
    [
        json.dumps,
        lambda rows: json.dumps(rows, indent=2),
        lambda rows: json.dumps({"data": rows}, indent=2),
        lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
    ],
)
def test_json_in_any_layout(cli, layout, monkeypatch):
    rows = [{"text": f"sentensi ya {n} ሰላም", "n": n} for n in range(3000)]
    monkeypatch.setattr(files, "BLOCK_BYTES", 1000)
    assert cells(cli.convert(cli.write("a.json", layout(rows))), ["text", "n"]) == cells(
        rows, ["text", "n"]
    )


def test_json_values_stay_what_they_were(cli):
    row = {"text": "2020-01-02", "when": {"at": ["2020-01-02 10:00:00"]}, "big": 2**70, "none": {}}
    [found] = cli.convert(cli.write("a.jsonl", [row]))
    assert (found["text"], found["when"]) == (row["text"], row["when"])
    assert (found["big"], found["none"]) == (str(2**70), "{}")


@pytest.mark.parametrize("output", ["corpus", "out.parquet", "out.tsv"])
def test_columns_may_appear_or_change_type_late(cli, monkeypatch, output):
    monkeypatch.setattr(files, "BLOCK_BYTES", 4096)
    rows = [{"text": f"t{n}", "year": n, "split": "test" if n < 9 else None} for n in range(2000)]
    rows += [{"text": None}, {"year": 1}, {"text": "last", "year": "c. 1990", "late": "yes"}]
    summary = cli.ok("convert", cli.write("a.jsonl", rows), "-o", output)
    assert (summary["read"], summary["rejected"], summary["written"]) == (2003, {"empty": 2}, 2001)
    found = {row["text"]: (row["year"], row["late"]) for row in cli.convert(output)}
    assert (found["t1"], found["last"]) == (("1", None), ("c. 1990", "yes"))


@pytest.mark.parametrize(
    "line", ['{"text": "cut', "null", "[1]", '{"text": "\\ud83d"}', '{"a": ' + "[" * 100_000]
)
def test_a_broken_json_line_is_named(cli, line):
    cli.write("a.jsonl", f'{{"text": "a"}}\n\n{line}\n{{"text": "b"}}\n')
    assert "a.jsonl, line 3: " in cli.refused("convert", "a.jsonl", "-o", "out")


def awkward_text(rng):
    pieces = [
        '"',
        '""',
        ",",
        ";",
        "\t",
        "\n",
        "\r\n",
        "\r",
        "\\",
        " ",
        "\u2028",
        "\x00",
        "ọ́",
        "ሰ",
        "=1",
        "nan",
    ]
    middle = "".join(rng.choices(pieces, k=rng.randrange(6)))
    return unicodedata.normalize("NFC", rng.choice(["", "a"]) + middle + "b" + rng.choice(pieces))


@pytest.mark.parametrize("output", ["o", "o.jsonl.zst", "o.parquet", "o.tsv", "o.csv.gz"])
@pytest.mark.parametrize("seed", range(3))
def test_write_then_read_is_the_identity(cli, monkeypatch, output, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(files, "BLOCK_BYTES", 5000)
    pairs = [
        {
            "src": awkward_text(rng),
            "tgt": awkward_text(rng),
            "score": rng.random(),
            "src_index": [n],
        }
        for n in range(300)
    ]
    expected = cli.convert(cli.write("in.jsonl", pairs))
    assert cells(expected, list(pairs[0])) == cells(pairs, list(pairs[0]))
    cli.ok("convert", "in.jsonl", "-o", output)
    assert cli.convert(output) == expected


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.txt", "a.parquet"])
def test_damaged_files_give_records_or_a_clear_error(cli, name):
    rng = random.Random(name)
    cli.write("in.csv", SAVED["plain.csv"])
    if name == "a.json":
        cli.write(name, json.dumps(cli.convert("in.csv"), indent=1))
    else:
        cli.ok("convert", "in.csv", "-o", name)
    sound = Path(name).read_bytes()
    codes = set()
    for _ in range(120):
        content = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content) + 1)
            content[at : at + rng.choice([0, 1, 9])] = rng.choice(
                [b'"', b"\n", b",", b"\t", b"\xff", b"{", b"]", b"", b"\\"]
            )
        result = cli("convert", cli.write(name, bytes(content)), "-o", "-", "--quiet")
        assert result.code == 0 or (result.code == 2 and result.err.startswith("error: ")), content
        codes.add(result.code)
    assert 2 in codes


def test_real_tsv_with_line_breaks_in_quotes_equals_its_json(cli, data):
    mafand = data / "parallel" / "mafand"
    from_tsv = cli.convert(mafand / "tsv_files/en-zul/dev.tsv.gz")
    from_json = cli.convert(mafand / "json_files/en-zul/dev.json.gz")
    assert len(from_tsv) == 1239
    assert cells(from_tsv, ["src", "tgt", "split"]) == cells(from_json, ["src", "tgt", "split"])


@pytest.mark.parametrize("others", ["geo,lat,lon", "fav,ret,x", "tokens,x,y"])
def test_columns_of_counts_and_places_do_not_displace_the_text(cli, others):
    cli.write("in.csv", f"tweet,{others}\nHabari yako,1,2,3\n")
    assert [row["text"] for row in cli.convert("in.csv")] == ["Habari yako"]


@pytest.mark.parametrize("start", ["yes\tndiyo\nno\thapana", "dog\taja\ncat\tologbo", "omi\nile"])
def test_the_first_word_of_a_word_list_is_not_taken_for_a_language(cli, start):
    cli.write("in.tsv", start + "\n")
    assert "--column" in cli.refused("convert", "in.tsv", "-o", "out")


def test_a_lone_header_in_a_language_with_no_profile_is_read_when_expected(cli):
    cli.write("in.csv", "Kpelle\nya\n")
    assert [row["text"] for row in cli.convert("in.csv", "--lang", "kpe")] == ["ya"]


def test_a_language_that_no_column_has_is_refused(cli):
    cli.write("in.csv", "Hausa,English\nruwa,water\n")
    assert "no column is in yor" in cli.refused("convert", "in.csv", "--tgt-lang", "yor", "-o", "x")


def test_a_column_called_src_survives_beside_language_columns(cli):
    cli.write("in.csv", "English,Yoruba,src\nwater,omi,radio\n")
    [row] = cli.convert("in.csv")
    assert (row["src"], row["original_src"]) == ("water", "radio")


def test_input_and_output_beside_an_instruction_are_its_inputs_and_targets(cli):
    cli.write("in.csv", "instruction,input,output\nTafsiri,water,maji\n")
    [row] = cli.convert("in.csv")
    assert (row["inputs"], row["targets"]) == ("water", "maji")


def test_blank_ids_are_derived(cli):
    cli.write("in.jsonl", [{"id": "", "text": "a"}, {"id": " ", "text": "b"}])
    assert [len(row["id"]) for row in cli.convert("in.jsonl")] == [16, 16]


def test_json_that_pandas_saved_by_columns_gives_its_rows(cli):
    cli.write("in.json", '{"text":{"0":"a","1":"b"},"label":{"0":"x","1":"y"}}')
    rows = cli.convert("in.json")
    assert [(row["text"], row["label"]) for row in rows] == [("a", "x"), ("b", "y")]


def test_a_list_of_texts_does_not_become_one_text_in_brackets(cli):
    cli.write("in.json", '{"text": ["a", "b"]}')
    assert "holds lists" in cli.refused("convert", "in.json", "-o", "out")


def test_dates_are_no_verse_references(cli):
    cli.write("in.csv", "date,text\nMar 3.2020,Habari\nMar 4.2020,Nyingine\n")
    assert [row["date"] for row in cli.convert("in.csv")] == ["Mar 3.2020", "Mar 4.2020"]


def test_words_for_a_missing_value_state_no_language(cli):
    cli.write("in.csv", "text,lang\na,NA\nb,unknown\nc,sw\n")
    assert [row["lang"] for row in cli.convert("in.csv", "--lang", "hau")] == ["hau", "hau", "swa"]


@pytest.mark.parametrize("word", ["run", "post", "Zulu"])
def test_a_word_down_a_list_is_not_its_header(cli, word):
    cli.write("in.csv", f"ruwa\ngida\n{word}\nkare\n")
    assert "--column" in cli.refused("convert", "in.csv", "-o", "out")
    assert len(cli.convert("in.csv", "--column", "text=1")) == 4


@pytest.mark.parametrize("top", ["My list\ntext", "My list\n\nHausa"])
def test_one_column_may_have_a_title(cli, top):
    assert [row["text"] for row in cli.convert(cli.write("in.csv", f"{top}\nruwa\n"))] == ["ruwa"]


def test_a_title_is_not_taken_for_the_article_beside_it(cli):
    story = "Mvua kubwa imenyesha jana usiku mjini Mombasa na kuleta mafuriko"
    cli.write("in.csv", f"title,habari\nMvua,{story}\n")
    assert "--column text=habari" in cli.refused("convert", "in.csv", "-o", "out")
    assert cli.convert("in.csv", "--column", "text=title")[0]["text"] == "Mvua"


@pytest.mark.parametrize(
    "header",
    [
        "English sentence,Swahili translation,n",
        "English (source),Swahili (target),n",
        "Kiingereza,Kiswahili,n",
        "English,Translation,n",
        "English,Swahili,Tel",
    ],
)
def test_headers_of_pairs_as_people_write_them(cli, header):
    cli.write("in.csv", f"{header}\nwater,maji,0712 345\nfire,moto,+254\n")
    assert cells(
        cli.convert("in.csv", "--lang", "swa"), ["src", "tgt", "src_lang", "tgt_lang"]
    ) == [
        ["water", "maji", "eng", "swa"],
        ["fire", "moto", "eng", "swa"],
    ]


def test_excels_unicode_text_is_a_table(cli):
    cli.write("in.txt", "English\tYoruba\r\nfire\tiná\r\n".encode("utf-16"))
    assert cells(cli.convert("in.txt"), ["src", "tgt"]) == [["fire", "iná"]]
    assert len(cli.convert("in.txt", "--unit", "line")) == 2


def test_a_text_file_with_tabs_and_no_header_is_a_table_only_when_told(cli):
    cli.write("in.txt", "message\tujumbe\nfire\tmoto\n")
    assert [row["text"] for row in cli.convert("in.txt")] == ["message\tujumbe", "fire\tmoto"]
    cli.write("in.txt", "water\tmaji\nfire\tmoto\n")
    assert [row["text"] for row in cli.convert("in.txt", "--column", "text=2")] == ["maji", "moto"]


def test_a_markdown_fence_is_no_record(cli):
    assert len(cli.convert(cli.write("in.csv", "```csv\ntext,label\nsawa,x\n```\n"))) == 1


@pytest.mark.parametrize(
    ("row", "prompt"),
    [
        ({"instruction": "a", "output": "c"}, ["a", ""]),
        ({"inputs": "b", "targets": "c"}, ["", "b"]),
        ({"instruction": "a", "context": "b", "response": "c"}, ["a", "b"]),
        ({"instruction": "a", "input": "b", "output": "c", "text": "a b c"}, ["a", "b"]),
    ],
)
def test_the_usual_shapes_of_instructions(cli, row, prompt):
    found = cli.convert(cli.write("in.jsonl", [row]))
    assert cells(found, ["instruction", "inputs", "targets"]) == [[*prompt, "c"]]


@pytest.mark.parametrize(
    "saved",
    [
        {"columns": ["text", "label"], "index": [0, 1], "data": [["a", "x"], ["b", "y"]]},
        {"0": {"text": "a", "label": "x"}, "1": {"text": "b", "label": "y"}},
    ],
)
def test_the_other_layouts_of_pandas(cli, saved):
    rows = cli.convert(cli.write("in.json", json.dumps(saved)))
    assert cells(rows, ["text", "label"]) == [["a", "x"], ["b", "y"]]


def test_squad_gives_a_record_for_each_question(cli):
    answers = [{"text": "Mombasa", "answer_start": 5}]
    questions = [{"id": name, "question": name, "answers": answers} for name in ("Wapi?", "Mji?")]
    article = {"title": "Mvua", "paragraphs": [{"context": "Mvua Mombasa", "qas": questions}]}
    rows = cli.convert(cli.write("in.json", json.dumps({"version": "1.1", "data": [article]})))
    assert cells(rows, ["question", "context", "answers", "title"]) == [
        [name, "Mvua Mombasa", answers, "Mvua"] for name in ("Wapi?", "Mji?")
    ]


def test_long_whole_numbers_beside_fractions_are_a_clear_error(cli):
    cli.write("in/a.jsonl", [{"text": "a", "n": 1234567890123456789}])
    cli.write("in/b.jsonl", [{"text": "b", "n": 1.5}])
    assert "The column n" in cli.refused("convert", "in", "-o", "out")


def test_the_languages_of_pairs_are_not_ignored_for_documents(cli):
    files = [cli.write("a.en", "water\n"), cli.write("a.sw", "maji\n")]
    assert "align --by line" in cli.refused("convert", *files, "--tgt-lang", "sw", "-o", "out")


def test_files_joined_end_to_end_do_not_gain_a_label(cli):
    cli.write("in.csv", ",text,label\n0,text,x\n,text,label\n0,b,y\n")
    assert cells(cli.convert("in.csv"), ["text", "label"]) == [["text", "x"], ["b", "y"]]
