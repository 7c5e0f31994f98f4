"""A news site on loopback for the crawl benchmarks: real text inside a real newspaper's page."""

import gzip
import json
import random
import threading
from collections.abc import Callable
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import lxml.html

PLAIN_SHELL = (
    "<!doctype html><html><head><meta charset=utf-8><title>@TITLE@</title></head><body><nav>"
    + '<a href="@LINK@">Habari</a> ' * 10
    + "</nav><article><h1>@TITLE@</h1>@BODY@</article><footer>Gazeti</footer></body></html>"
)


def stories(data: Path, count: int) -> list[list[str]]:
    """Articles in Kiswahili, isiZulu, Hausa and Yoruba. No line is used twice."""
    found: list[list[str]] = []
    for lang in ("swa", "zul", "hau", "yor"):
        lines: dict[str, None] = {}
        for path in sorted((data / "mono").glob(f"*/{lang}_Latn.txt.gz")):
            text = gzip.decompress(path.read_bytes()).decode()
            lines |= dict.fromkeys(" ".join(line.split()) for line in text.splitlines())
        usable = [line for line in lines if 60 < len(line) < 600]
        pairs = [" ".join(usable[i : i + 2]) for i in range(0, len(usable) - 1, 2)]
        found += [pairs[i : i + 8] for i in range(0, len(pairs) - 7, 8)]
    random.Random(0).shuffle(found)
    return found[:count]


def newspaper_shell(data: Path) -> str:
    """A Tanzanian newspaper's page, with slots for a title, an article and each link."""
    folder = data / "html" / "african-news"
    page = lxml.html.fromstring(gzip.decompress(next(folder.glob("HabariLeo_*")).read_bytes()))
    expected = json.loads((folder / "HabariLeo.json").read_text(encoding="utf-8"))["V1"]
    starts = {line[:20] for part in expected["body"]["sections"] for line in part["paragraphs"]}
    own = [p for p in page.iter("p") if " ".join(p.text_content().split())[:20] in starts]
    own[0].tail = "@BODY@"
    for element in [*own, *page.iter("link")]:
        element.drop_tree()
    for anchor in page.iter("a", "area"):
        anchor.set("href", "@LINK@")
    markup = lxml.html.tostring(page, encoding="unicode").replace("%40", "@")
    return markup.replace(expected["title"], "@TITLE@").replace("/wp-content/", "/files/")


def paragraphs(story: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in story)


def site_pages(shell: str, articles: list[list[str]]) -> dict[str, bytes]:
    """Each page links to the next and to random others."""
    chance, pages = random.Random(0), {}
    menu = [chance.randrange(len(articles)) for _ in range(shell.count("@LINK@") * 2 // 3)]
    for number, story in enumerate(articles):
        first, *rest = shell.split("@LINK@")
        targets = [(number + 1) % len(articles), *menu]
        targets += [chance.randrange(len(articles)) for _ in rest[len(targets) :]]
        page = first + "".join(f"/habari/{n}/{part}" for n, part in zip(targets, rest, strict=True))
        page = page.replace("@TITLE@", escape(story[0][:50])).replace("@BODY@", paragraphs(story))
        pages[f"/habari/{number}/"] = page.encode()
    return pages | {"/": b'<html><body><a href="/habari/0/">Habari</a></body></html>'}


class Server(ThreadingHTTPServer):
    """`answer` gives the body and the extra headers for a path, or None."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer: Callable[[str], tuple[bytes | None, dict[str, str]]] = lambda _: (None, {})
        self.compresses = False
        self.requests: list[str] = []
        self.sent = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, pages: dict[str, bytes]) -> None:
        self.answer = lambda path: (pages.get(path), {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        body, extra = self.server.answer(self.path)
        status, body = (404, b"") if body is None else (200, body)
        kind = "application/xml" if self.path.endswith(".xml") else "text/html; charset=utf-8"
        headers = {"Content-Type": kind, **extra}
        if self.server.compresses and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, 6), "gzip"
        lines = [f"HTTP/1.1 {status} -", f"Content-Length: {len(body)}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        response = "\r\n".join([*lines, "", ""]).encode() + body
        self.server.sent += len(response)
        self.wfile.write(response)

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass
