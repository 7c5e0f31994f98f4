import datetime
from pathlib import Path

import openpyxl
import pytest

from afrocorpus.formats.xlsx import writer

SHEET = "xl/worksheets/sheet1.xml"


def workbook(hidden=(), formats=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, code in (formats or {}).items():
            sheet[cell].number_format = code
    book.remove(book.worksheets[0])
    book.save("book.xlsx")
    return Path("book.xlsx")


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        ("007", "General", "007"),
        (7, "000", "007"),
        (254712345678, "General", "254712345678"),
        (0.1 + 0.2, "General", "0.3"),
        (2.5, "0.00", "2.50"),
        (2.125, "0.0", "2.125"),
        (0.07, "0%", "7%"),
        (1500, '#,##0 "days"', "1500"),
        (datetime.date(2024, 2, 1), "dd/mm/yyyy", "2024-02-01"),
        (datetime.datetime(2024, 2, 1, 9, 30), "m/d/yy h:mm", "2024-02-01 09:30:00"),
        (datetime.time(3, 16), "h:mm", "3:16"),
        (1e30, "dd/mm/yyyy", "1e+30"),
        (True, "General", "TRUE"),
        ("nan", "General", "nan"),
        ("=) asante", "General", "=) asante"),
    ],
)
def test_a_cell_stays_as_typed(cli, value, code, text):
    [record] = cli.convert(workbook(formats={"B2": code}, one=[["text", "x"], ["a", value]]))
    assert record["x"] == text


def test_a_title_gaps_and_a_stray_note_do_not_shift_the_columns(cli):
    rows = [[], [None, "Our sentences"], [], [None, "English", "isiZulu"], [None, "Yes", "Yebo"]]
    rows += [[], [None, "No", "Cha", None, "check"]]
    records = cli.convert(workbook(one=rows))
    assert [(r["src"], r["tgt"], r["tgt_lang"]) for r in records] == [
        ("Yes", "Yebo", "zul"),
        ("No", "Cha", "zul"),
    ]
    assert records[1]["column_5"] == "check"


def test_each_sheet_is_read_or_rejected(cli):
    path = workbook(
        Notes=[["Fill in every row, please"]],
        Train=[["text"], ["moja"]],
        Test=[["Tweet"], ["mbili"]],
        Pairs=[["src", "tgt"], ["three", "tatu"]],
        Old=[["text"], ["nne"]],
        Empty=[],
        hidden=["Old"],
    )
    summary = cli.ok("convert", path, "-o", "o.jsonl")
    assert [(r["text"], r["split"], r["sheet"]) for r in cli.records("o.jsonl")] == [
        ("moja", "train", "Train"),
        ("mbili", "test", "Test"),
    ]
    assert summary["rejected"] == {"no_header": 1, "hidden_sheet": 2, "other_columns": 2}


def test_unknown_columns_are_listed(cli):
    path = workbook(one=[["maneno", "alama"], ["a", "b"]])
    assert "maneno, alama" in cli.refused("convert", path, "-o", "o")
    assert cli.convert(path, "--column", "text=alama")[0]["text"] == "b"


def test_runs_of_a_string_are_joined(cli, zipped, unzipped):
    parts = unzipped(workbook(one=[["text"], ["WORD"]]).read_bytes())
    runs = "<r><t>ƙa</t></r><r><rPr><b/></rPr><t>sa_x000A_2</t></r><rPh><t>guide</t></rPh>"
    parts = {name: part.replace(b"<t>WORD</t>", runs.encode()) for name, part in parts.items()}
    assert cli.convert(cli.write("a.xlsx", zipped(parts)))[0]["text"] == "ƙasa\n2"


def test_writing_then_reading_is_the_identity(cli, awkward_pairs):
    path = cli.write("in.jsonl", awkward_pairs)
    cli.ok("convert", path, "-o", "o.xlsx")
    assert cli.convert("o.xlsx") == cli.convert(path)


def test_written_cells_are_text_and_never_formulas(cli):
    texts = ['=HYPERLINK("http://example.org")', "+1", "-1", "@A1", "007", " ọ́ "]
    cli.ok("convert", cli.write("in.jsonl", [{"text": text} for text in texts]), "-o", "o.xlsx")
    cells = openpyxl.load_workbook("o.xlsx").active["B"][1:]
    assert [(c.value, c.data_type, c.number_format) for c in cells] == [
        (t, "s", "@") for t in texts
    ]


def test_a_row_is_tall_enough_for_its_lines(cli):
    texts = ["moja", "moja\nmbili\ntatu", "neno " * 50, "ሰላምታ " * 50, "neno\n" * 99]
    cli.ok("convert", cli.write("in.jsonl", [{"text": text} for text in texts]), "-o", "o.xlsx")
    rows = openpyxl.load_workbook("o.xlsx").active.row_dimensions
    assert [rows[number].height for number in range(2, 7)] == [None, 56, 72, 104, 409]


def test_a_sheet_that_holds_no_records_has_tall_rows_too(cli):
    cli.ok("templates", "swa", "-o", "swa.xlsx")
    sheet = openpyxl.load_workbook("swa.xlsx").active
    longest = max(sheet["C"], key=lambda cell: len(cell.value or ""))
    assert sheet.row_dimensions[longest.row].height >= 40


def test_what_passes_excels_limits_is_continued_and_reported(cli, monkeypatch):
    monkeypatch.setattr(writer, "MOST_ROWS", 4)
    texts = ["a", "ሰላም " * 20_000, "b", "𞤀" * 20_000, "ሀ" * 32_767]
    path = cli.write("in.jsonl", [{"text": text} for text in texts])
    assert cli.ok("convert", path, "-o", "o.xlsx")["changed"] == {
        "long texts continued in further columns": 2,
        "rows continued on a further sheet": 2,
    }
    book = openpyxl.load_workbook("o.xlsx")
    assert [sheet.max_row for sheet in book] == [4, 3]
    cells = [cell for sheet in book for row in sheet.values for cell in row if cell]
    assert max(len(cell.encode("utf-16-le")) for cell in cells) == 2 * 32_767
    assert cli.convert("o.xlsx") == cli.convert(path)


def test_bombs_are_refused(cli, zipped, unzipped):
    parts = unzipped(workbook(one=[["text"], ["WORD"]]).read_bytes())
    entities = b'<!DOCTYPE worksheet [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><worksheet'
    rows = b'<row><c t="s"><v>0</v></c></row>' * 5000 + b"</sheetData>"
    kind = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    link = b'<Relationship Id="s" Type="%b" Target="long.xml"/><Relationship ' % kind
    links = "xl/_rels/workbook.xml.rels"
    for message, changes in [
        ("unpacks to over", {SHEET: b" " * 40_000_000}),
        ("entities", {SHEET: parts[SHEET].replace(b"<worksheet", entities)}),
        ("1,000 columns", {SHEET: parts[SHEET].replace(b'r="A2"', b'r="XFD2"')}),
        (
            "unpacks to over",
            {
                SHEET: b'<w xmlns="x"><sheetData><row><c t="str"><v>text</v></c></row>%b</w>'
                % rows,
                "xl/long.xml": b'<sst xmlns="x"><si><t>%b</t></si></sst>' % (b"a" * 1_000_000),
                links: parts[links].replace(b"<Relationship ", link, 1),
            },
        ),
    ]:
        path = cli.write("bomb.xlsx", zipped(parts | changes))
        assert message in cli.refused("convert", path, "-o", "o")


def test_a_locked_or_old_workbook_is_explained(cli):
    path = cli.write("a.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "password" in cli.refused("convert", path, "-o", "o")


def test_damaged_workbooks_give_only_clear_errors(cli, fuzz):
    rows = [["text", "day"], *([f"neno {n}", datetime.date(2024, 1, n)] for n in range(1, 30))]
    fuzz("a.xlsx", workbook(one=rows, two=[["a note"]]).read_bytes())
