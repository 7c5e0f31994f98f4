"""What CSV, TSV and spreadsheets share: finding the header, and cells that are all text."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import with_columns
from afrocorpus.formats.columns import is_header, named
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.text import is_blank

SAMPLE_ROWS = 30
_NUMBERS = ("score", "lang_score")
_LISTS = ("src_index", "tgt_index", "tokens", "tags", "translations")


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def header_row(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Which of the first rows names the columns. Only titles, narrower than it, lie above."""
    widest_above = 0
    is_one_column = max(map(filled, rows), default=0) == 1
    for index, cells in enumerate(rows):
        width = filled(cells)
        below = next((row for row in rows[index + 1 :] if filled(row)), ())
        is_title = width == 1 and filled(below) > 1 and is_header(below, options)
        is_wider = width > widest_above or (is_one_column and _follows_titles(rows, index))
        if is_wider and not is_title and is_header(cells, options):
            return index
        widest_above = max(widest_above, width)
    return None


def _follows_titles(rows: Sequence[Sequence[str]], index: int) -> bool:
    """In a list, a word such as `post` or `run` must not make titles of the words above it."""
    above = ["".join(cells).strip() for cells in rows[:index]]
    return bool(above) and (not above[-1] or "".join(rows[index]).strip().lower() == "text")


def layout(rows: Sequence[Sequence[str]], options: ReadOptions) -> tuple[int, list[str]]:
    """How many rows precede the data, and the names of the columns."""
    index = header_row(rows, options)
    if index is None:
        width = max(map(filled, rows))
        if options.columns and all(name.isdigit() for name in options.columns.values()):
            return 0, _names([""] * max(map(len, rows)))
        # No name is known, so reading will stop and list these.
        index = next(index for index, cells in enumerate(rows) if filled(cells) >= min(width, 2))
    return index + 1, _names(rows[index])


def _names(header: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return names


def from_rows(rows: Sequence[Sequence[str | None]], names: list[str]) -> pa.Table:
    """Rows no longer than `names` as a table. An empty or missing cell is null."""
    columns = [
        [(row[at] or None) if at < len(row) else None for row in rows] for at in range(len(names))
    ]
    return pa.table([pa.array(column, pa.string()) for column in columns], names=names)


def records(cells: pa.Table, file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    """A table of text cells as records, less its empty rows and its empty unnamed columns."""
    # A table copied from Markdown ends in a fence.
    empty = pc.or_kleene(is_blank(cells.column(0)), pc.equal(cells.column(0), "```"))
    if pc.any(empty).as_py():
        for column in cells.columns[1:]:
            empty = pc.and_(empty, is_blank(column))
        cells = cells.filter(pc.invert(empty))
    cells = _without_repeated_header(cells)
    for table in named(cells, file, options):
        unnamed = [name for name in table.column_names if name.startswith("column_")]
        yield _typed(table.drop_columns([n for n in unnamed if table[n].null_count == len(table)]))


def _without_repeated_header(cells: pa.Table) -> pa.Table:
    """Files that were joined end to end have one each."""
    repeats = pa.scalar(cells.num_columns > 1)
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        if not name.startswith("column_"):
            repeats = pc.and_(repeats, pc.equal(column, name).fill_null(False))
            if not pc.any(repeats).as_py():
                return cells
    return cells if isinstance(repeats, pa.Scalar) else cells.filter(pc.invert(repeats))


def _typed(table: pa.Table) -> pa.Table:
    """Our own numbers and lists get their types back. A user's other cells stay text."""
    for name in table.column_names:
        with suppress(ValueError, pa.ArrowException):
            if name == "lang_score" or (name in _NUMBERS and "src" in table.column_names):
                number = pc.replace_substring(table[name], ",", ".").cast(pa.float64())
                table = with_columns(table, **{name: number})
            elif name in ("id", "label"):
                table = with_columns(table, **{name: pc.utf8_trim_whitespace(table[name])})
            elif name in _LISTS:
                values = [cell and json.loads(cell) for cell in table[name].to_pylist()]
                if all(value is None or isinstance(value, list) for value in values):
                    table = with_columns(table, **{name: pa.array(values)})
    return table
