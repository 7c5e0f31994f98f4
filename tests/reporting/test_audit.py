import csv
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from afrocorpus.reporting.auditing.estimates import wilson

FORMULAS = ["=1+1", "+1", "-2", "@SUM(1)", "007"]


@pytest.fixture
def pairs(cli):
    """In the large source a pair is wrong if it scores under 0.2. The small one is all wrong."""
    rows = [
        {"src": f"good {n}" if n >= 180 else f"bad {n}", "source": "news", "score": n / 900}
        for n in range(900)
    ]
    rows += [{"src": f"bad {n}", "source": "web", "score": 0.01} for n in range(100)]
    languages = {"tgt": "ሰላም\nነው።", "src_lang": "eng", "tgt_lang": "amh"}
    cli.ok("convert", cli.write("in.jsonl", [row | languages for row in rows]), "-o", "pairs")
    return "pairs"


def rows_of(sheet):
    header, *rows = openpyxl.load_workbook(sheet).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill(sheet, verdict=lambda row: "right" if "good" in row["src"] else "not a translation"):
    book = openpyxl.load_workbook(sheet)
    column = [cell.value for cell in book.active[1]].index("verdict") + 1
    for number, row in enumerate(rows_of(sheet), 2):
        book.active.cell(number, column).value = verdict(row)
    book.save(sheet)
    return rows_of(sheet)


def as_csv(name, rows, encoding="utf-8", **dialect):
    with Path(name).open("w", newline="", encoding=encoding, errors="replace") as file:
        csv.writer(file, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
    return name


def test_the_sample_is_stratified_blind_and_repeatable(cli, pairs):
    summary = cli.ok("audit", pairs, "-o", "a.xlsx")
    assert [list(row.values()) for row in summary["tables"]["Sample"]] == [
        ["eng-amh", "news", 900, 75],
        ["eng-amh", "web", 100, 25],
    ]
    rows = rows_of("a.xlsx")
    assert list(rows[0]) == ["written in", "src", "tgt", "verdict", "your comment", "item"]
    assert (rows[0]["written in"], len({row["item"] for row in rows})) == ("English - Amharic", 100)
    [choices] = openpyxl.load_workbook("a.xlsx").active.data_validations.dataValidation
    assert choices.formula1 == '"right,wrong language,not a translation,not language,offensive"'
    assert (str(choices.sqref), len(choices.prompt) <= 255) == ("D2:D101", True)
    cli.ok("audit", pairs, "-o", "b.xlsx", "--workers", "1")
    cli.ok("audit", pairs, "-o", "c.xlsx", "--seed", "1")
    assert Path("a.xlsx").read_bytes() == Path("b.xlsx").read_bytes()
    assert len({row["item"] for row in rows} & {row["item"] for row in rows_of("c.xlsx")}) < 30


def test_each_language_is_sampled_and_small_sources_are_pooled(cli):
    rows = [
        {"text": f"a {n}", "id": n // 50, "lang": "zul", "source": f"s{n % 50}"} for n in range(200)
    ]
    rows += [{"text": f"b {n}", "lang": "xho"} for n in range(3)]
    summary = cli.ok("audit", cli.write("in.jsonl", rows), "-o", "a.xlsx", "--size", "20")
    assert Counter(row["written in"] for row in rows_of("a.xlsx")) == {"Zulu": 20, "Xhosa": 3}
    assert summary["tables"]["Sample"][-1]["records"] == 172
    fill("a.xlsx", lambda row: "right" if row["written in"] == "Zulu" else None)
    summary = cli.ok("audit", "in.jsonl", "--read", "a.xlsx")
    assert list(summary["tables"]["Audit"][0].values())[:6] == ["zul", "all", 200, 20, 0, 0]
    assert "Rows with no verdict, which do not count: 3." in summary["notes"]
    assert "The rates leave out 3 records" in summary["notes"][-1]


def test_the_interval_is_wilsons():
    # Newcombe (1998), table II.
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=5e-5)


def test_rates_are_of_the_corpus_and_not_of_the_sample(cli, pairs):
    cli.ok("audit", pairs, "-o", "a.xlsx")
    errors = sum(row["verdict"] != "right" for row in fill("a.xlsx")) - 25
    tables = cli.ok("audit", pairs, "--read", "a.xlsx", "--precision", "1")["tables"]
    whole, news, web = tables["Audit"]
    assert (news["errors"], web["errors"], web["error rate"]) == (errors, 25, 1)
    assert (news["low"], news["high"]) == pytest.approx(wilson(errors / 75, 75), abs=1e-4)
    assert whole["error rate"] == pytest.approx(0.9 * errors / 75 + 0.1, abs=1e-4)
    assert whole["low"] < 0.28 < whole["high"]
    [threshold] = tables["Threshold for a precision of 1"]
    assert 0.2 <= threshold["min score"] < 0.26
    assert (threshold["precision"], threshold["judged above"]) == (1, 75 - errors)
    assert threshold["share kept"] == pytest.approx(1 - whole["error rate"], abs=1e-4)


def test_no_threshold_is_made_up_from_a_few_records(cli, pairs):
    cli.ok("audit", pairs, "-o", "a.xlsx", "--size", "8")
    fill("a.xlsx")
    summary = cli.ok("audit", pairs, "--read", "a.xlsx")
    assert summary["tables"]["Threshold for a precision of 0.95"][0]["min score"] is None
    assert "Judge more" in " ".join(summary["notes"])


def test_the_verdict_goes_on_the_card_and_spares_its_owners_words(cli, pairs):
    cli.ok("audit", pairs, "-o", "a.xlsx")
    card = Path(pairs, "README.md")
    card.write_bytes(card.read_bytes() + "\nThanks to Ṣadé.\n".encode())
    for verdict in ("right", "offensive"):
        fill("a.xlsx", lambda row, verdict=verdict: verdict)
        rates = cli.ok("audit", pairs, "--read", "a.xlsx", "--by", "<b>Abebe")["tables"]["Audit"]
    text = card.read_text(encoding="utf-8")
    assert (text.count("## Audit"), text.count("Thanks to Ṣadé.")) == (1, 1)
    assert "| eng-amh | web | 100 | 25 | 25 | 100.0% | 86.7% to 100.0% |" in text
    assert r"judged by \<b\>Abebe" in text
    assert cli.ok("report", pairs, "-o", "page.html")["tables"]["Audit"] == rates
    assert "100% errors (" in Path("page.html").read_text(encoding="utf-8")
    cli.ok("dedupe", pairs, "--exact", "-o", "next")
    assert "audit" not in json.loads(Path("next/manifest.json").read_bytes())


@pytest.mark.parametrize(
    "saved",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252", "delimiter": ";"},
        {"encoding": "utf-16", "delimiter": "\t"},
    ],
)
def test_a_sheet_reads_back_however_it_was_sorted_typed_and_saved(cli, pairs, saved):
    cli.ok("audit", pairs, "-o", "a.xlsx")
    rows = [
        {"Item": row["item"], "Verdict": f" {row['verdict'].title()}", "tgt": "é" + row["tgt"]}
        for row in reversed(fill("a.xlsx"))
    ]
    as_csv("a.csv", [*rows, dict.fromkeys(rows[0])], **saved)
    first, second = (cli.ok("audit", pairs, "--read", name) for name in ("a.xlsx", "a.csv"))
    assert first == second


def test_two_judges_count_a_record_once_and_an_objection_stands(cli, pairs):
    cli.ok("audit", pairs, "-o", "a.xlsx")
    rows = fill("a.xlsx", lambda row: "right")
    as_csv("b.csv", [rows[0] | {"verdict": "offensive"}, rows[1]])
    for sheets in (("a.xlsx", "b.csv"), ("b.csv", "a.xlsx")):
        summary = cli.ok("audit", pairs, "--read", sheets[0], "--read", sheets[1])
        assert (
            summary["tables"]["Audit"][0]["judged"],
            summary["tables"]["Audit"][0]["errors"],
        ) == (100, 1)


def test_what_cannot_be_counted_is_refused(cli, pairs):
    assert "either -o sheet.xlsx" in cli.refused("audit", pairs)
    assert "ends in .xlsx" in cli.refused("audit", pairs, "-o", "a.csv")
    cli.ok("audit", pairs, "-o", "a.xlsx")
    assert "has no verdicts" in cli.refused("audit", pairs, "--read", "a.xlsx")
    row = fill("a.xlsx")[0]
    assert "already exists" in cli.refused("audit", pairs, "-o", "a.xlsx")
    assert "no such record" in cli.refused("audit", pairs, "--read", "a.xlsx", "--split", "train")
    assert "no such record" in cli.refused("audit", cli.write("b.txt", "b"), "--read", "a.xlsx")
    for change, message in {
        ("verdict", "rigth"): f"item {row['item']}: 'rigth' is no verdict. Did you mean right?",
        ("item", ""): "a row has no item",
        ("item", "12"): "the item 12, which audit did not write",
    }.items():
        assert message in cli.refused(
            "audit", pairs, "--read", as_csv("a.csv", [row | dict([change])])
        )


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_libreoffice_keeps_formulas_as_text_and_its_files_read_back(cli, tmp_path):
    def save_as(ending, *sheets):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        arguments = ["--headless", "--convert-to", ending, "--outdir", "saved", *sheets]
        subprocess.run(["soffice", profile, *arguments], check=True, capture_output=True)

    texts = ["neno " * 100, *FORMULAS, 'ሰላም, "ነው"።\nሁለት', "مرحبا بكم", "Ọkọ́ àti ọkọ̀"]
    cli.ok("convert", cli.write("in.jsonl", [{"text": text} for text in texts]), "-o", "texts")
    cli.ok("audit", "texts", "-o", "a.xlsx")
    shutil.copy("a.xlsx", "filled.xlsx")
    fill("filled.xlsx", lambda row: "not language" if row["text"] in FORMULAS else "right")
    save_as("xlsx", "a.xlsx", "filled.xlsx")
    opened = openpyxl.load_workbook("saved/a.xlsx").active
    assert {(cell.value, cell.data_type) for cell in opened["B"][1:]} == {(t, "s") for t in texts}
    heights = {cell.value: opened.row_dimensions[cell.row].height for cell in opened["B"]}
    assert heights[texts[0]] > 2 * heights["=1+1"]
    assert [cell.value for cell in opened["B"] if cell.alignment.readingOrder == 2] == [texts[-2]]
    assert "wrong language" in opened.data_validations.dataValidation[0].formula1

    save_as("csv", "saved/filled.xlsx")
    for ending in ("xlsx", "csv"):
        [row] = cli.ok("audit", "texts", "--read", f"saved/filled.{ending}")["tables"]["Audit"]
        assert (row["judged"], row["errors"]) == (9, 5)
    assert b",=1+1," in Path("saved/filled.csv").read_bytes()
