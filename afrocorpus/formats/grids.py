"""Several tables of text cells in one file: a workbook's sheets, or a document's tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import pyarrow as pa

from afrocorpus.corpus.records import COMMON_COLUMNS, SPLIT_NAMES, text_columns, with_columns
from afrocorpus.formats import sheets
from afrocorpus.formats.files import BLOCK_BYTES, BOMB, InputFile, ReadOptions, is_bomb

Cells = list[str]


@dataclass(frozen=True)
class Grid:
    """`rows` has none that is empty. With a `reason`, they are all rejected."""

    name: str | None
    rows: Iterable[Cells]
    reason: str | None = None


def records(grids: Sequence[Grid], file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    """The records of each grid that has a header. The rows of the others are rejected."""
    samples = [(grid, list(islice(grid.rows, sheets.SAMPLE_ROWS))) for grid in grids]
    samples = [(grid, sample) for grid, sample in samples if sample]
    usable = [(grid, sample) for grid, sample in samples if not grid.reason] or samples
    headed = [entry for entry in usable if sheets.header_row(entry[1], options) is not None]
    by_position = options.columns and all(map(str.isdigit, options.columns.values()))
    chosen = usable if by_position else headed or usable[:1]
    texts: tuple[str, ...] = ()
    others = [
        replace(g, reason=g.reason or "no_header") for g, s in samples if (g, s) not in chosen
    ]
    for grid, sample in chosen:
        for table in _of_grid(grid, sample, len(chosen) > 1, file, options):
            texts = texts or text_columns(table.column_names)
            if text_columns(table.column_names) != texts:
                others.append(replace(grid, reason="other_columns"))
                break
            yield table
    for grid in others:
        for rows in _batches(grid.rows, file):
            table = pa.table({texts[0]: ["\t".join(cells).strip() for cells in rows]})
            blanks = dict.fromkeys(texts[1:])
            yield with_columns(table, **blanks, _reason=grid.reason, _detail=grid.name)


def _of_grid(
    grid: Grid, sample: list[Cells], is_one_of_many: bool, file: InputFile, options: ReadOptions
) -> Iterator[pa.Table]:
    if grid.name:
        file = replace(file, name=f"{file.name}, sheet {grid.name}")
    skipped, names = sheets.layout(sample, options)
    split = SPLIT_NAMES.get((grid.name or "").strip().lower())
    for rows in chain([[]], _batches(islice(grid.rows, skipped, None), file)):
        names += [f"column_{n + 1}" for n in range(len(names), max(map(len, rows), default=0))]
        for table in sheets.records(sheets.from_rows(rows, names), file, options):
            if split and "split" not in table.column_names:
                table = with_columns(table, split=split)
            is_ours = set(COMMON_COLUMNS) <= set(table.column_names)
            if is_one_of_many and grid.name and not is_ours and "sheet" not in table.column_names:
                table = with_columns(table, sheet=grid.name)
            yield table


def _batches(rows: Iterable[Cells], file: InputFile) -> Iterator[list[Cells]]:
    pending: list[Cells] = []
    size = total = 0
    for cells in rows:
        pending.append(cells)
        size += sum(map(len, cells)) + len(cells)
        if size > BLOCK_BYTES // 2 or len(pending) == 10_000:
            # Cells may all refer to one long string, which no size in the zip shows.
            if is_bomb(file.size, total := total + size):
                raise file.error(BOMB)
            yield pending
            pending, size = [], 0
    if pending:
        yield pending
