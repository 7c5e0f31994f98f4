"""A verse a row, after its reference: `JHN 3:16<TAB>text`, or that as a spreadsheet saves it."""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import with_columns
from afrocorpus.formats.bibles.verses import MOST_BIBLE_BYTES, check_size, verse_table
from afrocorpus.formats.columns import is_header
from afrocorpus.formats.delimited import Dialect
from afrocorpus.formats.files import HEAD_BYTES, InputFile, ReadOptions
from afrocorpus.scripture.books import find_book

_ROWS_TO_JUDGE = 20
_REFERENCE = re.compile(r"\s*(.{2,30}?)[\s._]{1,3}\d{1,3}[:.]\d{1,3}(?!\d)[\d a-z:,–-]{0,12}\s*")


def recognises(file: InputFile) -> bool:
    return _separator(file) is not None


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    separator = _separator(file) or "\t"
    content = file.read_text(MOST_BIBLE_BYTES).encode()
    check_size(file, content.count(b"\n"), len(content))
    rows = list(_rows(content, separator))
    above = next((at for at, (ref, _) in enumerate(rows) if ref), 0)
    rows[:above] = [row for row in rows[:above] if not is_header(row[1], options)]
    texts = pa.array([separator.join(cells) for _, cells in rows], pa.string())
    table = verse_table(file, [ref for ref, _ in rows], texts)
    # A further cell may be the rest of the verse or a remark on it.
    crowded = pa.array([len(cells) > 1 for _, cells in rows], pa.bool_())
    reasons = pc.coalesce(table["_reason"], pc.if_else(crowded, "extra_cells", None))
    yield with_columns(table, _reason=reasons)


def _separator(file: InputFile) -> str | None:
    """The one under which most of the first rows are a reference and one text."""
    if not re.search(r"\d[:.]\d", file.head[:4096]):
        return None
    head = (file.head if "\n" in file.head else file.head.replace("\r", "\n")).encode()
    head = head[: head.rfind(b"\n") + 1] if len(file.head_bytes) == HEAD_BYTES else head + b"\n"
    for separator in "\t" if file.ending == ".txt" else "\t,;":
        rows = list(islice(_rows(head, separator), _ROWS_TO_JUDGE))
        verses = [cells for ref, cells in rows if ref]
        if 2 * sum(len(cells) == 1 for cells in verses) >= max(len(rows) - 2, len(verses), 1):
            return separator
    return None


def _dialect(content: bytes, separator: str) -> Dialect:
    """Quotation marks are text, unless they are placed as only a program would place them."""
    quoted = Dialect(separator.encode())
    rest = content[quoted.whole_rows(content) :]
    if separator == "\t":
        cells = re.findall(rb'"(?<![^\t\n]")([^"]*+(?:""[^"]*+)*+)"', content)
        needed = content.startswith(b'"') or any(re.search(rb'["\t\n]', cell) for cell in cells)
        spans_rows = any(b"\t" in cell and b"\n" in cell for cell in cells)
        if spans_rows or not needed:
            return Dialect(b"\t", quoted=False)
    return quoted if not rest else Dialect(separator.encode(), quoted=False)


def _rows(content: bytes, separator: str) -> Iterator[tuple[str, list[str]]]:
    """For each row that is not empty: its reference, or else "", and its other filled cells."""
    for _, row in _dialect(content, separator).rows(content):
        cells = [cell for cell in row if cell.strip()]
        at = next((at for at, cell in enumerate(cells[:2]) if _is_reference(cell)), None)
        if cells:
            yield "" if at is None else cells.pop(at), cells


def _is_reference(cell: str) -> bool:
    found = _REFERENCE.fullmatch(cell)
    return bool(found and find_book(found[1]))
