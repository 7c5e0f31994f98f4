"""The demo's bilingual news site, served on loopback so that the demo needs no network."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template

from afrocorpus.corpus.manifest import checksum

_LANGUAGES = ("en", "sw")
_TYPES = {"/robots.txt": "text/plain", "/sitemap.xml": "application/xml"}


def _file(name: str) -> Path:
    return Path(__file__).with_name(name)


def digest() -> str:
    return checksum(_file("articles.toml")) + checksum(_file("page.html"))


def _pages(address: str) -> dict[str, str]:
    site = tomllib.loads(_file("articles.toml").read_text(encoding="utf-8"))
    template = Template(_file("page.html").read_text(encoding="utf-8"))
    pages, links = {}, []
    for article in site["article"]:
        paths = {language: f"/{language}/{article[language]['slug']}" for language in _LANGUAGES}
        for language, path in paths.items():
            title, text = escape(article[language]["title"]), article[language]["text"].strip()
            body = "".join(f"<p>{escape(paragraph)}</p>\n" for paragraph in text.split("\n"))
            label = site["label"][language]
            pages[path] = template.substitute(
                paths, lang=language, title=title, body=body, label=label
            )
            links.append(f'<li><a href="{path}">{title}</a></li>')
    urls = "".join(f"<url><loc>{address}{path}</loc></url>" for path in pages)
    return pages | {
        "/": f"<!doctype html><meta charset=utf-8><title>News</title><ul>{''.join(links)}</ul>",
        "/robots.txt": f"User-agent: *\nDisallow: /private/\nSitemap: {address}/sitemap.xml\n",
        "/sitemap.xml": f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>',
    }


@contextmanager
def served() -> Iterator[str]:
    """The site's address, for the length of the block."""
    pages: dict[str, str] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in pages:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            content = pages[self.path].encode()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{_TYPES.get(self.path, 'text/html')}; charset=utf-8")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, format: str, *arguments: object) -> None:
            """The crawl has its own progress bar."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        pages |= _pages(address)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{address}/"
        finally:
            server.shutdown()
