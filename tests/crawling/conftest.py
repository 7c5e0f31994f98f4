"""Real HTTP servers on loopback, and pages to serve from them."""

import gzip
import hashlib
import mimetypes
import random
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

HTML = "text/html; charset=utf-8"
WORDS = """serikali wananchi mkutano elimu afya kilimo mvua soko barabara wanafunzi walimu kijiji
    mji rais waziri habari leo jana kesho maji chakula watoto wakulima biashara fedha mradi kazi
    alisema walisema imetangaza wamepata ameeleza kwamba katika kwa na ya wa za kuhusu pamoja
    baada kabla mpya mkubwa nyingi sana pia lakini hivyo ambao zaidi nchini mwaka wiki""".split()  # noqa: SIM905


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
        site = self.server.site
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


class Pages:
    """A newspaper's pages. The text is Kiswahili words in random order."""

    @staticmethod
    def story(key, paragraphs=4):
        chance = random.Random(str(key))
        return [" ".join(chance.choices(WORDS, k=25)).capitalize() + "." for _ in range(paragraphs)]

    @classmethod
    def text(cls, key):
        return "\n".join(cls.story(key))

    @classmethod
    def article(cls, key, links=(), head="", paragraphs=None):
        body = "".join(f"<p>{line}</p>" for line in paragraphs or cls.story(key))
        return cls.page(
            f"Habari {key}", f"<article><h1>Habari {key}</h1>{body}</article>", links, head
        )

    @classmethod
    def index(cls, links, head=""):
        items = "".join(f'<li><a href="{link}">Soma habari hii</a></li>' for link in links)
        return cls.page("Gazeti", f"<ul>{items}</ul>", head=head)

    @staticmethod
    def page(title, main, links=(), head=""):
        menu = "".join(f'<a href="{link}">Kiungo</a> ' for link in ["/", *links])
        return (
            f"<!doctype html><html lang=en><head><title>{title} | Gazeti</title>{head}</head><body>"
            f"<nav>{menu}</nav><main>{main}</main><footer>Haki zote zimehifadhiwa.</footer>"
            "</body></html>"
        )

    @staticmethod
    def sitemap(entries, index=False):
        root, tag = ("sitemapindex", "sitemap") if index else ("urlset", "url")
        pairs = entries.items() if isinstance(entries, dict) else ((url, "") for url in entries)
        rows = "".join(f"<{tag}><loc>{u}</loc><lastmod>{day}</lastmod></{tag}>" for u, day in pairs)
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'

    @classmethod
    def newspaper(cls, count):
        paths = [f"/habari/{number}" for number in range(count)]
        return {"/": cls.index(paths)} | {path: cls.article(n) for n, path in enumerate(paths)}


@pytest.fixture
def pages():
    return Pages


@dataclass
class Crawled:
    summary: dict
    records: list
    rejected: list

    def by_path(self, column="text"):
        return {_target(record["url"]): record[column] for record in self.records}

    @property
    def reasons(self):
        return {_target(record["url"]): record["reason"] for record in self.rejected}


def _target(url):
    return "/" + url.split("/", 3)[3]


@pytest.fixture
def crawl(cli):
    def run(*arguments, output="out"):
        summary = cli.ok("crawl", "--delay", "0", *arguments, "-o", output)
        assert summary["read"] == summary["written"] + sum(summary["rejected"].values())
        return Crawled(summary, cli.records(output), cli.records(f"{output}.rejected"))

    return run
