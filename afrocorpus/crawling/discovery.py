"""How a crawl spreads from a typed address: WordPress, sitemaps, feeds, and links."""

import re
from collections.abc import Callable

from afrocorpus.crawling import wordpress
from afrocorpus.crawling.addresses import (
    folder_of,
    is_under,
    may_be_page,
    origin_of,
    resolved,
    site_of,
    target_of,
)
from afrocorpus.crawling.frontier import Address, Frontier, Role
from afrocorpus.crawling.listings import entries
from afrocorpus.crawling.pages import Page, parse_page
from afrocorpus.crawling.responses import Failure, Response
from afrocorpus.crawling.robots import Robots
from afrocorpus.crawling.traps import trapped_links

PROBE_NAME = "afrocorpus-checks-for-a-missing-page"
_MOST_SITEMAP_DEPTH = 4
# For one part of a site, more sitemaps than this cost more than following its links.
_MOST_SHARED_SITEMAPS = 20
_MOST_FOREIGN_ENTRIES = 100
_PAGINATION = re.compile(r"(?:page/\d+/?)?(?:index\.\w+)?(?:\?.*)?")
_FEED_TYPE = re.compile(r"rss|atom")


class Discovery:
    def __init__(
        self, frontier: Frontier, robots_of: Callable[[str], Robots | None], most_pages: int | None
    ) -> None:
        self.frontier, self._robots_of, self._most_pages = frontier, robots_of, most_pages
        self._folders: dict[str, list[str]] = dict(frontier.notes("folders"))

    def open_folder(self, site: str, folder: str) -> None:
        """Let the crawl go anywhere under this folder of this site."""
        if folder not in (folders := self._folders.setdefault(site, [])):
            folders.append(folder)
            self.frontier.note("folders", site, folders)

    def follow_move(self, url: str, target: str) -> None:
        """A typed address has redirected: the crawl goes where the site now is."""
        folder = folder_of(url)
        self.open_folder(
            site_of(target), folder if is_under(target, [folder]) else folder_of(target)
        )

    def is_crawled(self, url: str) -> bool:
        return site_of(url) in self._folders or bool(self.frontier.noted("listing", site_of(url)))

    def _in_scope(self, url: str) -> bool:
        folders = self._folders.get(site_of(url))
        return folders is not None and is_under(url, folders)

    def read_page(self, address: Address, response: Response, content: bytes) -> None:
        page = parse_page(response, content, address.facts.get("translations", []))
        if address.role is Role.START and self._start_wordpress(address, response, content, page):
            return
        kind = "probe" if address.role is Role.PROBE else page.kind
        self.frontier.store_page(address.url, kind, address, page.article, counts=kind != "probe")
        if address.role in (Role.SINGLE, Role.PROBE) or address.facts.get("alone"):
            return
        links = [link for link in page.links if self._in_scope(link) and may_be_page(link)]
        if address.role is Role.START:
            self._explore(address.url, page, links)
        if page.kind == "no_article" and self._lists_outward(address.url):
            for link in filter(may_be_page, page.links):
                if site_of(link) == site_of(address.url) and not self._in_scope(link):
                    self.frontier.add(Address(link, Role.LINKED, facts={"alone": True}))
        trapped = trapped_links(self.frontier, address.url, page.text, links)
        for link in links:
            if not self.frontier.knows(link):
                self.frontier.add(Address(link, Role.LINKED))
                if link in trapped:
                    self.frontier.fail(link, Failure("trap", "such addresses repeat one page"))

    def _start_wordpress(
        self, address: Address, response: Response, content: bytes, page: Page
    ) -> bool:
        api = wordpress.api_of(response, content, page.metadata)
        # The API does not link translations, and cannot be limited to a part of the site.
        if (
            api is None
            or page.article["translations"]
            or self.frontier.noted("no_api", address.url)
        ):
            return False
        if not self._in_scope(origin_of(api) + wordpress.home_of(api)):
            return False
        if not self.frontier.noted("wordpress", api):
            facts = {"start": address.url, "license": page.article["license"]}
            wordpress.start(self.frontier, api, facts, self._most_pages)
        return True

    def _explore(self, url: str, page: Page, links: list[str]) -> None:
        folder = self._widest_folder(url)
        is_alone = all(link.rstrip("/") == url.rstrip("/") for link in links)
        inner = [
            link for link in links if not _PAGINATION.fullmatch(target_of(link)[len(folder) :])
        ]
        if folder != "/" and page.kind == "no_article" and not inner:
            self.frontier.note("outward", site_of(url) + folder)
        elif folder != "/" and any(not self._in_scope(link) for link in page.links):
            self.frontier.note("part_of_site", origin_of(url) + folder)
        if is_alone and page.kind == "article" and not url.endswith(origin_of(url) + "/"):
            return
        probe = origin_of(url) + folder + PROBE_NAME
        self.frontier.add(Address(probe, Role.PROBE, facts={"guess": True}))
        self.add_sitemaps(url)
        feeds = [
            resolved(page.metadata.base, link.get("href"))
            for link in page.metadata.related("alternate")
            if _FEED_TYPE.search(link.get("type", "")) and "comments" not in link.get("href")
        ]
        for feed in feeds:
            if feed and self._in_scope(feed) and feed.rstrip("/") != url.rstrip("/"):
                self.frontier.add(Address(feed, Role.LISTING, facts={"guess": True}))

    def _lists_outward(self, url: str) -> bool:
        """Whether this is in a typed section, such as a category, whose articles lie elsewhere."""
        return bool(self.frontier.noted("outward", site_of(url) + self._widest_folder(url)))

    def _widest_folder(self, url: str) -> str:
        folders = self._folders.get(site_of(url), [])
        return min((f for f in folders if is_under(url, [f])), key=len, default=folder_of(url))

    def add_sitemaps(self, url: str) -> None:
        """Queue the sitemaps that robots.txt names for this site, or else the usual ones."""
        origin, folder = origin_of(url), self._widest_folder(url)
        if (robots := self._robots_of(origin)) is None:
            return
        named = (resolved(url, href) for href in robots.sitemaps)
        own = [sitemap for sitemap in named if sitemap and site_of(sitemap) == site_of(url)]
        for sitemap in self._relevant(own):
            self.frontier.add(Address(sitemap, Role.LISTING))
        for place in [] if own else dict.fromkeys([folder, "/"]):
            guess = f"{origin}{place}sitemap.xml"
            self.frontier.add(Address(guess, Role.LISTING, facts={"guess": True}))

    def _relevant(self, sitemaps: list[str]) -> list[str]:
        """Of the sitemaps of one site, those that may list the part being crawled."""
        folders = self._folders.get(site_of(sitemaps[0]), ["/"]) if sitemaps else ["/"]
        if "/" in folders:
            return sitemaps
        names = "|".join(re.escape(folder.split("/")[1]) for folder in folders)
        named = [url for url in sitemaps if re.search(rf"\b(?:{names})\b", target_of(url))]
        return named or (sitemaps if len(sitemaps) <= _MOST_SHARED_SITEMAPS else [])

    def read_listing(self, address: Address, content: bytes) -> None:
        """Queue the entries of a sitemap or feed. A typed one gives its entries and no more."""
        site, depth = site_of(address.url), address.facts.get("depth", 0)
        alone = (
            {"alone": True} if address.role is not Role.LISTING or "alone" in address.facts else {}
        )
        if alone:
            self.frontier.note("listing", site)
        sitemaps: dict[str, str | None] = {}
        foreign = 0
        for entry in entries(content):
            if (url := resolved(address.url, entry.href)) is None:
                continue
            if site_of(url) != site and not self._in_scope(url):
                if (foreign := foreign + 1) <= _MOST_FOREIGN_ENTRIES and not self.frontier.knows(
                    url
                ):
                    self.frontier.add(Address(url, Role.LINKED))
                    self.frontier.fail(url, Failure("off_site", f"{site} lists it"))
            elif entry.is_sitemap:
                sitemaps[url] = entry.changed
            elif may_be_page(url) and (alone or self._in_scope(url)):
                facts = alone | ({"translations": entry.translations} if entry.translations else {})
                self.frontier.add(Address(url, Role.LISTED, version=entry.changed, facts=facts))
                if entry.in_sitemap:
                    self.frontier.note("has_sitemap", site)
        if depth < _MOST_SITEMAP_DEPTH:
            for url in sitemaps if alone else self._relevant(list(sitemaps)):
                facts = alone | {"depth": depth + 1}
                self.frontier.add(Address(url, Role.LISTING, version=sitemaps[url], facts=facts))
