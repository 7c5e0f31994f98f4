"""From stored pages to documents: each text once, without its site's template.

The result depends on which pages were fetched, never on the order in which they came.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from afrocorpus.crawling.addresses import host_of, path_of, shape_of, target_of
from afrocorpus.crawling.frontier import Frontier
from afrocorpus.crawling.missing import SHORT_NOTICE, page_name, says_missing, wordings
from afrocorpus.crawling.responses import MOST_REDIRECTS
from afrocorpus.crawling.templates import Sample, template_lines
from afrocorpus.crawling.traps import digest, without_digits

Identify = Callable[[list[str]], list[str]]

_COPIES_OF_A_NOTICE = 3


@dataclass(frozen=True)
class Document:
    """With a `reason`, it is rejected."""

    url: str
    paragraphs: list[str] = field(default_factory=list)
    title: str | None = None
    date: str | None = None
    canonical: str | None = None
    license: str | None = None
    category: str | None = None
    translations: list[str] = field(default_factory=list)
    reason: str | None = None
    detail: str | None = None
    duplicate_of: str | None = None
    template_lines: int = 0

    @property
    def text(self) -> str:
        return "\n".join(self.paragraphs)

    @property
    def source(self) -> str:
        return host_of(self.url)


class _Copy(NamedTuple):
    """Of pages with the same text, the one that sorts first is kept."""

    is_version: bool
    is_unclaimed: bool  # it does not call itself the canonical one
    url_length: int
    url: str
    size: int


def id_of(url: str) -> str:
    return digest(url.encode())


class Documents:
    """Each site is read three times, so that only hashes stay in memory."""

    def __init__(self, frontier: Frontier, identify: Identify, most_pages: int | None) -> None:
        self._frontier, self._identify, self._most_pages = frontier, identify, most_pages
        self._copy_of: dict[str, str] = {}
        self._rejected: dict[str, str] = {}
        self._languages: dict[str, list[str]] = {}

    def __iter__(self) -> Iterator[Document]:
        run = self._frontier.run
        sites = [site for (site,) in run("SELECT DISTINCT site FROM pages ORDER BY site")]
        for site in sites:
            self._judge(site)
        for site in sites:
            template = template_lines(
                Sample.of(document.title, document.paragraphs, _sections(document))
                for document in map(self._judged, self._of_site(site))
                if not document.reason
            )
            for document in map(self._judged, self._of_site(site)):
                yield document if document.reason else self._finished(document, template)
        yield from self._failures()

    def _failures(self) -> Iterator[Document]:
        """Each under the address that was linked or typed, wherever that redirected to."""
        run = self._frontier.run
        for url, facts in run(
            """SELECT url, facts FROM addresses WHERE (status = 'failed' OR redirect NOT NULL)
            AND hops = 0 AND role != 'probe' ORDER BY site, url"""
        ):
            end = self._redirected(url)
            query = "SELECT reason, detail FROM addresses WHERE url = ? AND status = 'failed'"
            failure = run(query, (end,)).fetchone()
            if failure and not json.loads(facts).get("guess") and not self._frontier.has_page(end):
                reason, detail = failure
                yield Document(url, reason=reason, detail=detail or (end if end != url else None))

    def _of_site(
        self, site: str, kinds: str = "kind NOT IN ('probe', 'chapter')"
    ) -> Iterator[Document]:
        is_bible = self._frontier.one(
            "SELECT 1 FROM pages WHERE site = ? AND kind = 'chapter'", site
        )
        query = (
            f"SELECT url, kind, number, article FROM pages WHERE site = ? AND {kinds} ORDER BY url"
        )
        for url, kind, number, stored in self._frontier.run(query, (site,)):
            article = json.loads(stored)
            columns = article.pop("columns", None)
            document = Document(url, **article)
            if kind in ("no_article", "noindex"):
                yield replace(document, reason=kind)
            elif is_bible and self._beside_chapters(url):
                yield replace(document, reason="not_scripture")
            elif kind == "post" and number > (self._most_pages or number):
                yield replace(document, reason="max_pages")
            else:
                yield from self._versions(document, columns) if columns else [document]

    def _beside_chapters(self, url: str) -> bool:
        folder = url.partition("?")[0].rpartition("/")[0]
        query = "SELECT 1 FROM pages WHERE url > ? AND url < ? AND kind = 'chapter' LIMIT 1"
        return bool(self._frontier.one(query, f"{folder}/", f"{folder}0"))

    def _versions(self, document: Document, columns: list[list[int]]) -> Iterator[Document]:
        """A text set beside its translations is a document for each language."""
        texts = [[document.paragraphs[i] for i in column] for column in columns]
        if document.url not in self._languages:
            self._languages[document.url] = self._identify(["\n".join(text) for text in texts])
        langs = self._languages[document.url]
        distinct = {tuple(text): lang for text, lang in zip(texts, langs, strict=True)}
        if len(distinct) == len(texts) and len(set(langs) - {"und"}) < 2:
            yield document
            return
        own, *others = map(list, distinct)
        urls = [f"{document.url}#version-{number}" for number in range(2, len(others) + 2)]
        yield replace(document, paragraphs=own, translations=[*document.translations, *urls])
        for url, text in zip(urls, others, strict=True):
            yield replace(
                document, url=url, paragraphs=text, title=None, translations=[document.url]
            )

    def _judge(self, site: str) -> None:
        """Find the site's copies, and its pages that only say that there is nothing."""
        is_notice = self._notices_of(site)
        query = "SELECT url FROM addresses WHERE site = ? AND reason = 'trap'"
        traps = {shape_of(url) for (url,) in self._frontier.run(query, (site,))}
        same_text: dict[str, list[_Copy]] = defaultdict(list)
        same_words: dict[str, list[str]] = defaultdict(list)
        for document in self._of_site(site):
            url, text = document.url, document.text
            if document.reason:
                continue
            if is_notice(document):
                self._rejected[url] = "soft_404"
                continue
            if traps:
                same_words[digest(without_digits(text))].append(url)
            copy = _Copy("#" in url, document.canonical != url, len(url), url, len(text))
            same_text[digest(text.encode())].append(copy)
        for copies in same_text.values():
            best, *others = sorted(copies)
            names = (
                {page_name(copy.url) for copy in copies if not copy.is_version} if others else ()
            )
            if len(names) >= _COPIES_OF_A_NOTICE and best.size < SHORT_NOTICE and best.is_unclaimed:
                self._rejected |= {copy.url: "soft_404" for copy in copies}
            else:
                self._copy_of |= {copy.url: best.url for copy in others}
        for urls in same_words.values():
            alike = [url for url in urls if url not in self._copy_of]
            if len(alike) > 1 and any(shape_of(url) in traps for url in urls):
                self._rejected |= dict.fromkeys(urls, "trap")

    def _notices_of(self, site: str) -> Callable[[Document], bool]:
        """A test for soft 404s, from what the site gave for an address that cannot exist."""
        probes = self._of_site(site, "kind = 'probe'")
        known = {wording for probe in probes for wording in wordings(probe.url, probe.text)}
        query = "SELECT redirect FROM addresses WHERE site = ? AND role = 'probe'"
        landings = {url for (url,) in self._frontier.run(query, (site,))}
        # Many sites answer any address with their front page.
        fronts = ["/", *self._frontier.noted("folders", site, [])]

        def is_notice(page: Document) -> bool:
            text = page.text
            if says_missing(page.title, text):
                return True
            if target_of(page.url) in fronts:
                return False
            if page.url in landings:
                return len(text) < SHORT_NOTICE
            return bool(known and known & wordings(page.url, text))

        return is_notice

    def _judged(self, document: Document) -> Document:
        if reason := self._rejected.get(document.url):
            return replace(document, reason=reason)
        if original := self._copy_of.get(document.url):
            return replace(document, reason="duplicate", duplicate_of=id_of(original))
        return document

    def _finished(self, document: Document, template: set[int]) -> Document:
        own = [line for line in document.paragraphs if hash(line) not in template]
        if not own:
            return replace(document, reason="template_only")
        links = dict.fromkeys(map(self._kept_at, document.translations))
        return replace(
            document,
            paragraphs=own,
            translations=[link for link in links if link != document.url],
            template_lines=len(document.paragraphs) - len(own),
        )

    def _kept_at(self, url: str) -> str:
        """The address under which the page at `url` is in the corpus, if it is."""
        url = self._redirected(url)
        return self._copy_of.get(url, url)

    def _redirected(self, url: str) -> str:
        for _ in range(MOST_REDIRECTS + 1):
            target = self._frontier.one("SELECT redirect FROM addresses WHERE url = ?", url)
            if not target:
                break
            url = target
        return url


def _sections(document: Document) -> tuple[str, ...]:
    folders = path_of(document.url).split("/")[1:-1]
    places = ["/".join(folders[:depth]) for depth in range(1, min(len(folders), 4) + 1)]
    return (*places, f"category {document.category}")
