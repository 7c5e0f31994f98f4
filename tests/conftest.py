"""Fixtures for every test: the command line and the real corpora."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from afrocorpus.cli.app import run

# Tests run side by side, and import torch before any command can set this.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")

DATA = Path(os.environ.get("AFROCORPUS_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora that data/README.md describes."""
    if not DATA.is_dir():
        pytest.skip("the real corpora are absent: see data/README.md")
    return DATA


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def summary(self):
        return json.loads(self.out)


class CommandLine:
    """Runs afrocorpus in the test's own folder."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments):
        self._capture.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *self._capture.readouterr())

    def ok(self, *arguments):
        """The summary of a command that must succeed."""
        result = self(*arguments, "--json")
        assert result.code == 0, result.err
        return result.summary

    def refused(self, *arguments):
        """The message of a command that must refuse its input and leave every file as it was."""
        before = _snapshot()
        result = self(*arguments)
        assert result.code == 2, result.out + result.err
        assert _snapshot() == before
        return result.err

    def process(self, *arguments, **options):
        """A real process, for what needs one: signals, pipes, start-up."""
        command = [sys.executable, "-m", "afrocorpus", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, **pipes | options)

    @staticmethod
    def write(name, content):
        """A file of text, of bytes, or of JSON Lines for a list of records."""
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @staticmethod
    def records(name):
        """The rows of a corpus folder or a JSON Lines file, read without afrocorpus."""
        path = Path(name)
        if path.is_dir():
            shards = sorted(path.glob("data/*.parquet"))
            return [row for shard in shards for row in pq.read_table(shard).to_pylist()]
        return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]

    def convert(self, *arguments):
        """The records that these inputs hold."""
        result = self("convert", *arguments, "-o", "-", "--quiet")
        assert result.code == 0, result.err
        return [json.loads(line) for line in result.out.split("\n") if line]


def _snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return CommandLine(capfd)
