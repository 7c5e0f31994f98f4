"""Fixtures for every test: the command line, the real corpora and servers on loopback."""

import gzip
import hashlib
import json
import mimetypes
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pyarrow.parquet as pq
import pytest

from afrocorpus.cli.app import run

# Tests run side by side, and import torch before any command can set this.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")

HTML = "text/html; charset=utf-8"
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


@dataclass
class Request:
    target: str
    headers: dict
    moment: float


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.requests.append(Request(self.path, dict(self.headers), time.monotonic()))
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        route = site.routes.get(self.path, site.routes.get(urlsplit(self.path).path, site.missing))
        site.on_request()
        if callable(route):
            route(self)
        elif route is None:
            self.reply(b"missing", status=404)
        else:
            guessed = mimetypes.guess_type(urlsplit(self.path).path)[0]
            self.serve(route, guessed or HTML)

    do_HEAD = do_GET

    def serve(self, body, kind=HTML):
        """As a static server does: with a tag, ranges and compression."""
        body = body.encode() if isinstance(body, str) else body
        tag = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"'}
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if self.headers.get("If-None-Match") == tag["ETag"]:
            self.reply(b"", status=304, **tag)
        elif wanted and self.headers.get("If-Range", tag["ETag"]) == tag["ETag"]:
            start = int(wanted[1]) if wanted[1] else max(0, len(body) - int(wanted[2]))
            span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
            self.reply(body[start:], kind, 206, **tag, **span)
        elif self.server.site.compresses and "gzip" in self.headers.get("Accept-Encoding", ""):
            self.reply(gzip.compress(body), kind, **tag, **{"Content-Encoding": "gzip"})
        else:
            self.reply(body, kind, **tag)

    def reply(self, body=b"", kind=HTML, status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        site, body = self.server.site, body * (self.command != "HEAD")
        if site.breaks_after is not None and len(body) > site.breaks_after:
            body, self.close_connection = body[: site.breaks_after], True
        site.sent += len(body)
        self.wfile.write(body)

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Site:
    """`routes` maps a path to a body, or to a function of the request handler."""

    def __init__(self, routes):
        self.routes, self.requests, self.sent = dict(routes), [], 0
        self.missing = self.breaks_after = None
        self.compresses = False
        self.on_request = lambda: None
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.site = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def targets(self):
        return [request.target for request in self.requests]

    def add_folder(self, folder, under):
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            target = under + path.relative_to(folder).as_posix()
            self.routes[target] = path.read_bytes()
            if target.endswith("/index.html"):
                self.routes[target.removesuffix("index.html")] = path.read_bytes()
                self.redirect(target.removesuffix("/index.html"), target.removesuffix("index.html"))

    def redirect(self, path, location):
        self.routes[path] = lambda handler: handler.reply(status=301, Location=location)


@pytest.fixture
def serve(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    sites = []

    def start(routes=()):
        sites.append(Site(routes))
        return sites[-1]

    yield start
    for site in sites:
        site.server.shutdown()
        site.server.server_close()
