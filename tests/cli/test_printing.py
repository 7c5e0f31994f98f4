"""What a terminal of 80 columns is shown."""

import io
import re
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from afrocorpus import progress
from afrocorpus.cli.printing import show
from afrocorpus.corpus.summary import Summary

MARKUP = "[/b] [red]:smile:"
RETITLING = "\x1b]0;title\x07"


class Terminal(io.StringIO):
    def isatty(self):
        return True

    @property
    def text(self):
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", self.getvalue())


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    return Terminal()


def printed(terminal, tables):
    with redirect_stdout(terminal):
        show(Summary("evaluate", tables=tables), as_json=False, quiet=False)
    return terminal.text


@pytest.mark.parametrize("count", [4, 7, 24])
def test_a_wide_table_keeps_each_number_whole_beside_its_label(terminal, count):
    figures = {f"figure_{n}": 1_000_000 + n for n in range(count)}
    text = printed(terminal, {"Bits": [{"lang": "zul", "model": "runs/" * 9} | figures]})
    rows = [line.split()[2:] for line in text.splitlines() if "zul" in line]
    assert [cell for row in rows for cell in row] == [f"{n:,}" for n in figures.values()]
    assert re.findall(r"figure_\d+", text) == list(figures)
    assert max(map(len, text.splitlines())) <= 80


def test_a_long_heading_is_folded_and_pushes_nothing_out(terminal):
    text = printed(terminal, {"Tokens": [{"lang": "zul", "runs/" * 20: 1.5}]})
    assert text.split()[-2:] == ["zul", "1.500"]


def test_text_in_a_table_is_neither_markup_nor_a_command(terminal):
    text = printed(terminal, {MARKUP: [{MARKUP: MARKUP + RETITLING}]})
    assert text.count(MARKUP) == 3 and "\x1b" not in text


def test_nor_is_text_in_a_bar_or_under_it(terminal):
    path = "/".join(["folder"] * 20)
    with redirect_stderr(terminal), progress.shown(), progress.bar("Crawling") as bar:
        bar.update(status=RETITLING)
        bar.display.refresh()
        progress.notice(f"{path} {RETITLING}")
        print(MARKUP, end="", file=sys.stderr, flush=True)
    assert path in terminal.text and MARKUP in terminal.text and "\x1b" not in terminal.text
