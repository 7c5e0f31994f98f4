"""A summary as the terminal shows it."""

import json
import sys
from typing import TYPE_CHECKING, Any, TextIO

from afrocorpus.corpus.summary import Summary, spelled
from afrocorpus.progress import printable
from afrocorpus.reporting.confusion import Confusion

if TYPE_CHECKING:
    from rich.table import Table

Row = dict[str, Any]
_GAP = 3
_LEAST_TEXT_WIDTH = 12
_MOST_UNFOLDED_WIDTH = 40  # A column of numbers may have a long path as its heading.


def show(summary: Summary, *, as_json: bool, quiet: bool) -> None:
    if summary.silent:
        return
    stream = sys.stderr if summary.output == "-" else sys.stdout
    if as_json:
        print(json.dumps(summary.as_dict(), ensure_ascii=False), file=stream)
        return
    for answer in summary.answers:
        print(answer, file=stream)
    if not quiet:
        _tables(summary, sys.stderr if summary.answers else stream)


def _tables(summary: Summary, stream: TextIO) -> None:
    from rich.console import Console

    console = Console(file=stream, markup=False, highlight=False, emoji=False)
    if not stream.isatty():
        console.width = 160
    for title, rows in summary.tables.items():
        matrix = Confusion.of(title, rows)
        if matrix and sum(_widths(rows).values()) > console.width:
            if not (rows := matrix.commonest()):
                print(f"{_cell(title)}: no class is taken for another.", file=stream)
                continue
            title += ": commonest confusions"
        for part, names in enumerate(_columns_that_fit(rows, console.width)):
            console.print(_table(title + " (continued)" * bool(part), rows, names))
    counts = _counts(summary)
    label_width = max((len(label) for label, _ in counts), default=0)
    number_width = max((len(_cell(count)) for _, count in counts), default=0)
    for label, count in counts:
        print(f"{_cell(label):<{label_width}}  {_cell(count):>{number_width}}", file=stream)
    for note in summary.notes:
        print(_cell(note), file=stream)
    if summary.output not in (None, "-"):
        print(f"Saved to {summary.output}", file=stream)


def _columns_that_fit(rows: list[Row], room: int) -> list[list[str]]:
    """Those of each part of a table: all of its text, and as many numbers as fit whole.

    Left to itself, rich breaks numbers over lines, and then drops columns in silence.
    """
    widths = _widths(rows)
    texts = [name for name in widths if not _is_numeric(rows, name)]
    room -= sum(min(widths[name], _LEAST_TEXT_WIDTH + _GAP) for name in texts)
    parts: list[list[str]] = [[]]
    for name in (name for name in widths if name not in texts):
        if parts[-1] and sum(widths[each] for each in (*parts[-1], name)) > room:
            parts.append([])
        parts[-1].append(name)
    return [[name for name in widths if name in texts or name in part] for part in parts]


def _table(title: str, rows: list[Row], names: list[str]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(title=_cell(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.min_width = len(title) + 2
    widths = _widths(rows)
    for name in names:
        if _is_numeric(rows, name):
            is_short = widths[name] <= _MOST_UNFOLDED_WIDTH
            table.add_column(_cell(name), justify="right", no_wrap=is_short, overflow="fold")
        else:
            table.add_column(_cell(name), overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(name)) for name in names))
    return table


def _is_numeric(rows: list[Row], name: str) -> bool:
    return any(isinstance(row.get(name), int | float) for row in rows)


def _widths(rows: list[Row]) -> dict[str, int]:
    """Of each column, unfolded and with its gap. A tone mark takes no room."""
    from rich.cells import cell_len

    return {
        name: _GAP + max(cell_len(_cell(cell)) for cell in (name, *(r.get(name) for r in rows)))
        for name in dict.fromkeys(name for row in rows for name in row)
    }


def _counts(summary: Summary) -> list[tuple[str, int]]:
    if not summary.read:
        return []
    return [
        ("read", summary.read),
        ("used", summary.used),
        *((f"rejected: {rule}", count) for rule, count in summary.rejected.most_common()),
        *((f"changed: {what}", count) for what, count in summary.changed.most_common() if count),
        *([("written", summary.written)] if summary.written else []),
    ]


def _cell(value: Any) -> str:
    return printable(spelled(value))
