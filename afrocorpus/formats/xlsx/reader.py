"""Each sheet's cells as text, a row at a time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import with_columns
from afrocorpus.formats import grids
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.jsonl import MOST_COLUMNS
from afrocorpus.formats.office import Package, attribute, package
from afrocorpus.formats.xlsx.numbers import Spelling, plain, spelling
from afrocorpus.formats.xlsx.writer import CONTINUED
from afrocorpus.formats.xml import Element, elements, local_name

MOST_SHARED_BYTES = 512 << 20  # any cell may refer to any shared string, so all stay in memory
MOST_SHEETS = 1000
_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")


@dataclass(frozen=True)
class _Sheet:
    """Can be read more than once."""

    part: InputFile
    strings: list[str]
    spellings: dict[str, Spelling]

    def __iter__(self) -> Iterator[grids.Cells]:
        for row in elements(self.part, ("row",)):
            cells: grids.Cells = []
            at = -1
            for cell in row:
                place = cell.get("r")
                try:
                    at = _column_number(place.rstrip("0123456789")) if place else at + 1
                    text = self._text(cell) if len(cell) else ""
                except (ValueError, IndexError):
                    raise self.part.error(f"cell {place} is damaged. Save it again.") from None
                if text and at >= MOST_COLUMNS:
                    raise self.part.error(f"it has over {MOST_COLUMNS:,} columns, the limit.")
                if text:
                    cells += [""] * (at + 1 - len(cells))
                    cells[at] = text
            if any(map(str.strip, cells)):
                yield cells

    def _text(self, cell: Element) -> str:
        kind, value, formula = cell.get("t", "n"), "", None
        for child in cell:
            if child.tag.endswith("}v"):
                value = child.text or ""
            elif child.tag.endswith("}is"):
                return _string(child)
            elif child.tag.endswith("}f"):
                formula = child.text
        # Text that began with =, + or - was taken for a formula, which has no value.
        if formula and (value == "#NAME?" or (not value and kind != "str")):
            return formula if formula.startswith(("-", "+")) else f"={formula}"
        if not value:
            return ""
        if kind == "s":
            return self.strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind != "n":
            return _unescaped(value.removesuffix("T00:00:00") if kind == "d" else value)
        spell = self.spellings.get(cell.get("s", "0"), plain)
        if spell is not plain or not value.isdigit():
            with suppress(ValueError, OverflowError):
                return spell(float(value))
        return value


@lru_cache(maxsize=1 << 14)
def _column_number(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**n for n, letter in enumerate(reversed(letters))) - 1


def _string(item: Element) -> str:
    """The runs of a string, less any pronunciation guide."""
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return _unescaped(item[0].text or "")
    runs = (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t"))
    return _unescaped("".join(run.text or "" for run in runs))


def _unescaped(text: str) -> str:
    def characters(found: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", found[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(characters, text) if "_x" in text else text


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    with package(file) as parts:
        for table in grids.records(_grids(parts), file, options):
            yield _rejoined(table)


def _grids(parts: Package) -> list[grids.Grid]:
    workbook = parts.main
    links, listed, since_1904 = parts.links(workbook), {}, False
    for element in elements(parts.part(workbook), ("sheet", "workbookPr")):
        kind, part = links.get(attribute(element, "id") or "", ("", ""))
        since_1904 |= element.get("date1904") in ("1", "true")
        if kind == "worksheet":
            hidden = element.get("state", "visible") != "visible"
            listed[part.lower()] = (element.get("name"), "hidden_sheet" if hidden else None)
    if len(listed) > MOST_SHEETS:
        raise parts.file.error(f"it has over {MOST_SHEETS:,} sheets, the limit.")
    strings = _shared_strings(parts, parts.linked(workbook, "sharedStrings"))
    styles = parts.linked(workbook, "styles")
    spellings = _spellings(parts.part(styles), since_1904) if styles else {}
    return [
        grids.Grid(name, _Sheet(parts.part(part), strings, spellings), reason)
        for part, (name, reason) in listed.items()
    ]


def _shared_strings(parts: Package, name: str | None) -> list[str]:
    if name is None:
        return []
    if (part := parts.part(name)).size > MOST_SHARED_BYTES:
        limit = MOST_SHARED_BYTES >> 20
        raise parts.file.error(f"its text is over the limit of {limit} MB. Save it as CSV.")
    return [_string(item) for item in elements(part, ("si",))]


def _spellings(styles: InputFile, since_1904: bool) -> dict[str, Spelling]:
    codes, numbers = {}, []
    for element in elements(styles, ("numFmts", "cellXfs")):
        if local_name(element) == "numFmts":
            codes = {child.get("numFmtId"): child.get("formatCode") for child in element}
        else:
            numbers = [child.get("numFmtId", "0") for child in element]
    known = {
        number: spelling(
            int(number[:9]) if number.isdecimal() else 0, codes.get(number), since_1904
        )
        for number in set(numbers)
    }
    return {str(style): known[number] for style, number in enumerate(numbers)}


def _rejoined(table: pa.Table) -> pa.Table:
    """Our writer continues a text that is too long for one cell in further columns."""
    for name in table.column_names:
        start, continues, _ = name.rpartition(CONTINUED)
        if continues and start in table.column_names and table[start].type == pa.string():
            whole = pc.binary_join_element_wise(table[start], table[name].fill_null(""), "")
            table = with_columns(table.drop_columns(name), **{start: whole})
    return table
