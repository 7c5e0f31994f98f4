"""A workbook in which every cell is text, so that none is ever run as a formula."""

import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.schemas import as_strings
from afrocorpus.formats.escaping import NOT_XML, escaped, rewritten
from afrocorpus.formats.text import joined_bytes
from afrocorpus.text.buffers import Texts

MOST_ROWS = 1_048_576
MOST_CELL_UNITS = 32_767  # of UTF-16, in which an emoji or an Adlam letter takes two
CONTINUED = " (continued "
_LINE, _TALLEST = 16, 409  # in points; Excel allows no taller row

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
# Number format 49 is Text, under which a cell stays text when someone edits it.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill '
    'patternType="gray125"/></fill></fills><borders count="1"><border/></borders><cellStyleXfs '
    'count="1"><xf/></cellStyleXfs><cellXfs count="2"><xf xfId="0"/><xf xfId="0" numFmtId="49" '
    'applyNumberFormat="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>'
    "</cellStyles></styleSheet>"
)
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
    'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)


def save(
    stream: BinaryIO,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    ending: str,
    changed: Counter[str],
    widths: Mapping[str, int] | None = None,
) -> None:
    """`widths`, in characters, are for the first columns. The others are fitted to their text."""
    with zipfile.ZipFile(stream, "w") as archive:
        count = 0
        for count, pieces in groupby(_by_sheet(tables), lambda piece: piece[0]):
            _add_sheet(archive, count, (table for _, table in pieces), changed, dict(widths or {}))
        for name, content in _other_parts(range(1, count + 1)).items():
            archive.writestr(_member(name), _DECLARATION + content)


def _member(name: str, size: int = 0) -> zipfile.ZipInfo:
    """It has no date, so that the same records give the same bytes."""
    member = zipfile.ZipInfo(name)
    member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, size
    return member


def _by_sheet(tables: Iterable[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    written = 0
    for table in tables:
        while len(table):
            full_sheets, used = divmod(written, MOST_ROWS - 1)
            piece = table[: MOST_ROWS - 1 - used]
            yield full_sheets + 1, piece
            table, written = table[len(piece) :], written + len(piece)


def _add_sheet(
    archive: zipfile.ZipFile,
    number: int,
    tables: Iterable[pa.Table],
    changed: Counter[str],
    widths: dict[str, float],
) -> None:
    # The header comes last in time: a long text adds columns.
    with tempfile.TemporaryFile() as body:
        row = 2
        for table in tables:
            columns = _within_cell_limit(table, changed)
            for name, column in columns.items():
                usual = pc.mean(pc.utf8_length(column)).as_py() or 0
                widths.setdefault(name, min(max(usual, len(name), 8) + 2, 70))
            heights = _heights(columns, widths)
            body.write(_rows([columns.get(name) for name in widths], row, changed, heights))
            row += len(table)
        if number > 1:
            changed["rows continued on a further sheet"] += row - 2
        sizes = "".join(
            f'<col min="{n}" max="{n}" width="{width:.0f}" style="1" customWidth="1"/>'
            for n, width in enumerate(widths.values(), 1)
        )
        head = f"{_DECLARATION}<worksheet {_MAIN}>{_FROZEN_HEADER}<cols>{sizes}</cols><sheetData>"
        with archive.open(_member(f"xl/worksheets/sheet{number}.xml", body.tell()), "w") as part:
            part.write(head.encode())
            part.write(_rows([pa.array([name]) for name in widths], 1, changed))
            body.seek(0)
            shutil.copyfileobj(body, part)
            part.write(b"</sheetData></worksheet>")


def _within_cell_limit(table: pa.Table, changed: Counter[str]) -> dict[str, Texts]:
    columns = {name: as_strings(table[name]) for name in table.column_names}
    for name, column in list(columns.items()):
        if (pc.max(pc.binary_length(column)).as_py() or 0) <= MOST_CELL_UNITS:
            continue
        pieces = [_pieces(text) for text in column.to_pylist()]
        if count := sum(len(parts) > 1 for parts in pieces):
            changed["long texts continued in further columns"] += count
        for at in range(max(map(len, pieces))):
            cells = [parts[at] if at < len(parts) else None for parts in pieces]
            columns[f"{name}{CONTINUED}{at})" if at else name] = pa.array(cells, pa.string())
    return columns


def _pieces(text: str | None) -> list[str | None]:
    if text is None or len(text.encode("utf-16-le")) <= 2 * MOST_CELL_UNITS:
        return [text]
    step = MOST_CELL_UNITS if max(text) <= "\uffff" else MOST_CELL_UNITS // 2
    return [text[start : start + step] for start in range(0, len(text), step)]


def _heights(columns: dict[str, Texts], widths: dict[str, float]) -> Texts:
    """Each row's attribute: LibreOffice does not fit a row, and shows only its first line."""

    def lines(name: str) -> np.ndarray:
        texts = columns[name].fill_null("")
        # A letter of more bytes, as an Ethiopic one is, tends to be wider.
        size = (3 * pc.utf8_length(texts).to_numpy() + pc.binary_length(texts).to_numpy()) // 4
        wraps = size // int(widths[name])
        return 1 + wraps + pc.count_substring(texts, "\n").to_numpy()

    most = np.max([lines(name) for name in columns], axis=0)
    roomy = np.minimum(_LINE * most + _LINE // 2, _TALLEST)
    points = pa.array(roomy, mask=most == 1).cast(pa.string())
    return pc.binary_join_element_wise(' ht="', points, '"', "").fill_null("")


def _rows(
    columns: list[Texts | None], first: int, changed: Counter[str], heights: Texts | str = ""
) -> memoryview:
    length = next(len(column) for column in columns if column is not None)
    numbers = pa.array(np.arange(first, first + length)).cast(pa.string())
    pieces = ['<row r="', numbers, '"', heights, ">"]
    for at, column in enumerate(columns):
        if column is not None and column.null_count < length:
            cell = pc.binary_join_element_wise(
                f'<c r="{_letters(at)}',
                numbers,
                '" s="1" t="inlineStr"><is><t xml:space="preserve">',
                _content(column, changed),
                "</t></is></c>",
                "",
            )
            pieces.append(cell.fill_null(""))
    return joined_bytes(*pieces, "</row>\n")


def _content(texts: Texts, changed: Counter[str]) -> Texts:
    """Excel writes what XML cannot hold as _x001B_, so text of that shape is escaped in turn."""

    def escape(found: re.Match[str]) -> str:
        return f"_x{ord(found[0][0]):04X}_{found[0][1:]}"

    texts, _ = rewritten(texts, "_x[0-9A-Fa-f]{4}", escape)
    texts, count = rewritten(texts, NOT_XML, escape)
    changed.update({"control characters written as escapes": count} if count else {})
    return escaped(texts)


def _letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _other_parts(numbers: range) -> dict[str, str]:
    sheets = [("worksheet", f"worksheets/sheet{number}.xml") for number in numbers]
    parts = [*sheets, ("styles", "styles.xml")]
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPES}.{kind}+xml"/>'
        for kind, name in [*parts, ("sheet.main", "workbook.xml")]
    )
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in numbers)
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>'
        ),
        "_rels/.rels": _links([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _links(parts),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_KINDS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{listed}</sheets></workbook>"
        ),
        "xl/styles.xml": _STYLES,
    }


def _links(parts: list[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_KINDS}/{kind}" Target="{name}"/>'
        for number, (kind, name) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
