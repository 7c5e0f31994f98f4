"""A verse a row, after its reference: `JHN 3:16<TAB>text`, or that as a spreadsheet saves it."""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from afrocorpus.formats.bibles.verses import MOST_BIBLE_BYTES, check_size, verse_table
from afrocorpus.formats.columns import is_header
from afrocorpus.formats.delimited import Dialect
from afrocorpus.formats.files import HEAD_BYTES, InputFile, ReadOptions
from afrocorpus.scripture.books import find_book

_ROWS_TO_JUDGE = 20
_REFERENCE = re.compile(r"\s*(.{2,30}?)[\s._]{1,3}\d{1,3}[:.]\d{1,3}[\d a-z:,–-]{0,12}\s*")


def recognises(file: InputFile) -> bool:
    return _separator(file) is not None


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    separator = _separator(file) or "\t"
    content = file.read_text(MOST_BIBLE_BYTES).encode()
    check_size(file, content.count(b"\n"), len(content))
    rows = list(_filled_rows(content, _dialect(content, separator)))
    above = next((at for at, cells in enumerate(rows) if _is_reference(cells[0])), 0)
    rows[:above] = [cells for cells in rows[:above] if not is_header(cells, options)]
    # A row with no reference keeps all that it says as its text, and is rejected.
    split = [
        (first, rest) if rest or _is_reference(first) else ("", [first]) for first, *rest in rows
    ]
    texts = pa.array([separator.join(cells) for _, cells in split], pa.string())
    yield verse_table(file, [ref for ref, _ in split], texts)


def _separator(file: InputFile) -> str | None:
    """The one under which most of the first rows are a reference and one text."""
    if not re.search(r"\d[:.]\d", file.head[:4096]):
        return None
    head = (file.head if "\n" in file.head else file.head.replace("\r", "\n")).encode()
    head = head[: head.rfind(b"\n") + 1] if len(file.head_bytes) == HEAD_BYTES else head + b"\n"
    for separator in "\t" if file.ending == ".txt" else "\t,;":
        rows = list(islice(_filled_rows(head, _dialect(head, separator)), _ROWS_TO_JUDGE))
        verses = [cells for cells in rows if _is_reference(cells[0])]
        if 2 * sum(len(cells) == 2 for cells in verses) >= max(len(rows) - 2, len(verses), 1):
            return separator
    return None


def _dialect(content: bytes, separator: str) -> Dialect:
    """Quotation marks are text, unless they are placed as only a program would place them."""
    quoted = Dialect(separator.encode())
    rest = content[quoted.whole_rows(content) :]
    if separator == "\t":
        cells = re.findall(rb'"(?<![^\t\n]")([^"]*+(?:""[^"]*+)*+)"', content)
        needed = content.startswith(b'"') or any(b'""' in cell or b"\n" in cell for cell in cells)
        if not needed or any(b"\t" in cell for cell in cells):
            return Dialect(b"\t", quoted=False)
    return quoted if not rest else Dialect(separator.encode(), quoted=False)


def _filled_rows(content: bytes, dialect: Dialect) -> Iterator[list[str]]:
    rows = ([cell for cell in cells if cell.strip()] for _, cells in dialect.rows(content))
    return filter(None, rows)


def _is_reference(cell: str) -> bool:
    found = _REFERENCE.fullmatch(cell)
    return bool(found and find_book(found[1]))
