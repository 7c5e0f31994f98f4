"""What a judge needs and a plain workbook lacks: a drop-down list, and each text's direction."""

import io
import re
import zipfile
from collections.abc import Sequence
from string import ascii_uppercase
from typing import BinaryIO

from afrocorpus.reporting.direction import direction

_GUIDE = (
    "right: good text in the language named; for a pair, a true translation. not language: "
    "menus, code, lists of numbers. Choose the worst that applies. Leave it empty if unsure."
)
_RIGHT_TO_LEFT = (
    '<xf xfId="0" numFmtId="49" applyNumberFormat="1" applyAlignment="1">'
    '<alignment vertical="top" wrapText="1" readingOrder="2"/></xf>'
)

Texts = Sequence[Sequence[str]]  # by row


def laid_out(workbook: BinaryIO, texts: Texts, verdicts: Sequence[str]) -> bytes:
    """The workbook's columns are the language, the texts, the verdict, a comment and the item."""
    result = io.BytesIO()
    with zipfile.ZipFile(workbook) as source, zipfile.ZipFile(result, "w") as target:
        for member in source.infolist():
            part = source.read(member).decode()
            if member.filename.endswith("styles.xml"):
                part = part.replace('<cellXfs count="2">', '<cellXfs count="3">')
                part = part.replace("</cellXfs>", f"{_RIGHT_TO_LEFT}</cellXfs>")
            elif member.filename.endswith("sheet1.xml"):
                ending = f"</sheetData>{_drop_down(texts, verdicts)}"
                part = _directed(part, texts).replace("</sheetData>", ending)
            target.writestr(member, part)
    return result.getvalue()


def _drop_down(texts: Texts, verdicts: Sequence[str]) -> str:
    column = ascii_uppercase[1 + len(texts[0])]
    return (
        '<dataValidations count="1"><dataValidation type="list" allowBlank="1" '
        'showInputMessage="1" showErrorMessage="1" error="Choose a verdict from the list." '
        f'prompt="{_GUIDE}" sqref="{column}2:{column}{len(texts) + 1}">'
        f'<formula1>"{",".join(verdicts)}"</formula1></dataValidation></dataValidations>'
    )


def _directed(sheet: str, texts: Texts) -> str:
    reversed_cells = {
        f"{ascii_uppercase[column]}{number}"
        for number, row in enumerate(texts, 2)
        for column, text in enumerate(row, 1)
        if direction(text) == "rtl"
    }

    def styled(cell: re.Match[str]) -> str:
        return f'<c r="{cell[1]}" s="2"' if cell[1] in reversed_cells else cell[0]

    return re.sub(r'<c r="(\w+)" s="1"', styled, sheet)
