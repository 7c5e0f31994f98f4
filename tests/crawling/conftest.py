"""Pages to serve on loopback, and crawling them."""

import random
from dataclasses import dataclass

import pytest

WORDS = """serikali wananchi mkutano elimu afya kilimo mvua soko barabara wanafunzi walimu kijiji
    mji rais waziri habari leo jana kesho maji chakula watoto wakulima biashara fedha mradi kazi
    alisema walisema imetangaza wamepata ameeleza kwamba katika kwa na ya wa za kuhusu pamoja
    baada kabla mpya mkubwa nyingi sana pia lakini hivyo ambao zaidi nchini mwaka wiki""".split()  # noqa: SIM905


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
