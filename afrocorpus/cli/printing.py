"""A summary as the terminal shows it."""

import json
import re
import sys
from typing import TYPE_CHECKING, Any, TextIO

from afrocorpus.corpus.summary import Summary, spelled
from afrocorpus.reporting.confusion import Confusion

if TYPE_CHECKING:
    from rich.table import Table

Row = dict[str, Any]
_GAP = 3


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
        if not matrix or _width(rows) <= console.width:
            console.print(_table(title, rows))
        elif commonest := matrix.commonest():
            console.print(_table(f"{title}: commonest confusions", commonest))
        else:
            print(f"{_cell(title)}: no class is taken for another.", file=stream)
    counts = _counts(summary)
    label_width = max((len(label) for label, _ in counts), default=0)
    number_width = max((len(_cell(count)) for _, count in counts), default=0)
    for label, count in counts:
        print(f"{_cell(label):<{label_width}}  {_cell(count):>{number_width}}", file=stream)
    for note in summary.notes:
        print(_cell(note), file=stream)
    if summary.output not in (None, "-"):
        print(f"Saved to {summary.output}", file=stream)


def _table(title: str, rows: list[Row]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(title=_cell(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.min_width = len(title) + 2
    names = _columns(rows)
    for name in names:
        numeric = any(isinstance(row.get(name), int | float) for row in rows)
        table.add_column(_cell(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(name)) for name in names))
    return table


def _columns(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _width(rows: list[Row]) -> int:
    """Of a table in which nothing is folded."""
    columns = ([name, *(row.get(name) for row in rows)] for name in _columns(rows))
    return sum(max(len(_cell(value)) for value in column) + _GAP for column in columns)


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
    # Text from the web must not drive the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", spelled(value))
