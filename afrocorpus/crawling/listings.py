"""Sitemaps and feeds: lists of a site's addresses."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from lxml import etree

from afrocorpus.crawling.responses import MOST_LISTING_BYTES, unpacked
from afrocorpus.formats.webpage.blocks import Element

_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]")
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
# Hand-made sitemaps leave `&` bare, and a recovering parser would drop what follows it.
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.{0,4000}?\]\]>)|&(?!#?\w+;)", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    href: str
    is_sitemap: bool = False
    changed: str | None = None
    translations: tuple[str, ...] = ()
    # A sitemap lists a whole site; a feed only its latest pages.
    in_sitemap: bool = True


def is_listing(start: bytes) -> bool:
    """Whether a document that starts like this is a sitemap or a feed."""
    root = _ROOT.search(start, 0, 4096)
    return root is not None and root[1] != b"html"


def entries(content: bytes) -> Iterator[Entry]:
    if content.startswith(b"\x1f\x8b"):
        content = unpacked(content, MOST_LISTING_BYTES)
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if content.startswith(b"http"):
        yield from map(Entry, content.decode(errors="replace").split())
    if not is_listing(content):
        return
    if b"&" in content:
        content = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content)
    elements = etree.iterparse(
        io.BytesIO(content), tag=_ENTRIES, recover=True, resolve_entities=False, no_network=True
    )
    with suppress(etree.XMLSyntaxError):
        for _, element in elements:
            if entry := _entry(element):
                yield entry
                element.clear()


def _entry(element: Element) -> Entry | None:
    links = element.findall("{*}link")
    if location := (element.findtext("{*}loc") or "").strip():
        offered = [link for link in links if link.get("hreflang", "x-default") != "x-default"]
        translations = tuple(link.get("href", "") for link in offered)
        changed = (element.findtext("{*}lastmod") or "").strip() or None
        return Entry(location, element.tag.endswith("sitemap"), changed, translations)
    hrefs = [
        link.get("href") or link.text
        for link in links
        if link.get("rel", "alternate") == "alternate"
    ]
    hrefs += [guid.text for guid in element.findall("guid") if guid.get("isPermaLink") != "false"]
    hrefs += [name.text for name in element.findall("{*}id") if (name.text or "")[:4] == "http"]
    found = (Entry(href.strip(), in_sitemap=False) for href in hrefs if href and href.strip())
    return next(found, None)
