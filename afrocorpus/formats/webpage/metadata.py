"""What a page says of itself: title, date, category, licence and translations."""

import datetime
import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree

from afrocorpus.formats.webpage.blocks import Element

_DATE_NAMES = (
    *("article:published_time", "datepublished", "dc.date.issued", "dcterms.issued", "dc.date"),
    *("dcterms.created", "dcterms.date", "date", "pubdate", "publishdate", "publish-date"),
    *("parsely-pub-date", "sailthru.date", "og:published_time", "article:published"),
)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.]?(\d\d)[-/.]?(\d\d)(?!\d)")
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[-/]\d\d[-/]\d\d)(?!\d)")
_TITLE_SEPARATOR = re.compile(r"\s+[-|–—·»:]+\s+")
_CREATIVE_COMMONS = re.compile(
    r"creativecommons\.org/(?:licenses|publicdomain)/([a-z-]+)/(\d\.\d)", re.IGNORECASE
)
_LANGUAGE_SEGMENT = re.compile(r"(?<=/)[a-z]{2,3}(?:[-_][A-Za-z]{2,4})?(?:/|$)")
_LANGUAGE_PARAMETER = re.compile(r"(?:^|&)(?:lang|language|locale|hl)=[\w-]*")
_SWITCHER = re.compile(r"(?<![a-z])(?:lang|wpml|translations?(?![a-z]))", re.IGNORECASE)
_SWITCHER_ITEM = re.compile(r"translation-lang|wpml-ls-item|lang(?:uage)?[-_](?:item|link|switch)")
_WITH_HREFLANG: Any = etree.XPath("descendant::a[@hreflang]")
_LANGUAGE_CLASSES: Any = etree.XPath(
    "descendant::*/@class[contains(., 'lang') or contains(., 'wpml')]"
)
_MASTHEAD = re.compile(r"logo|brand|site-|masthead|^nav", re.IGNORECASE)
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)
_CAPTION = re.compile(r"figure|caption|photo|image", re.IGNORECASE)
_SITE_WIDE = re.compile(r"footer|licen[cs]e|copyright|colophon", re.IGNORECASE)


class Metadata:
    """The declarations of one page, gathered in one pass."""

    def __init__(self, root: Element, url: str | None) -> None:
        self.root = root
        self.base = url or ""
        self.names: dict[str, str] = {}
        self.relations: list[tuple[list[str], Element]] = []
        self.linked_data: list[dict[str, Any]] = []
        self.anchors: list[tuple[str, Element]] = []
        self.headings: list[Element] = []
        self.times: list[Element] = []
        self.page_title = ""
        wanted = ("a", "meta", "link", "script", "option", "h1", "time", "title", "base")
        for element in root.iter(*wanted, "frame", "area"):
            self._note(element, element.tag)
        # A saved page has no address but the one that it states.
        self.url = url or self.canonical()
        self.base = self.base or self.url or ""

    def _note(self, element: Element, tag: str) -> None:
        get = element.get
        if tag in ("a", "area", "link"):
            if (href := get("href")) is not None:
                if rel := get("rel"):
                    self.relations.append((rel.lower().split(), element))
                if tag != "link" or rel == "next":
                    self.anchors.append((href, element))
        elif tag == "meta":
            name, content = get("property") or get("name") or get("itemprop"), get("content")
            if name and content:
                self.names.setdefault(name.lower(), content)
            elif content and get("http-equiv", "").lower() == "refresh":
                self.anchors += [(href, element) for href in _REFRESH.findall(content)]
        elif tag == "script":
            if get("type") == "application/ld+json":
                with suppress(ValueError, RecursionError):
                    self.linked_data += _articles(json.loads(element.text or "", strict=False))
        elif tag in ("option", "frame"):
            if (href := get("src")) or (href := get("value", "")).startswith(("/", "http")):
                self.anchors.append((href, element))
        elif tag == "h1":
            self.headings.append(element)
        elif tag == "time":
            self.times.append(element)
        elif tag == "title":
            self.page_title = self.page_title or _text(element)
        elif href := get("href"):
            self.base = self.absolute(href) or self.base

    def absolute(self, href: str) -> str | None:
        try:
            return urldefrag(urljoin(self.base, href.strip())).url
        except ValueError:
            return None

    def related(self, relation: str) -> list[Element]:
        return [element for relations, element in self.relations if relation in relations]

    def _stated(self, key: str) -> Iterator[str]:
        for item in self.linked_data:
            value = item.get(key)
            value = value[0] if isinstance(value, list) and value else value
            if isinstance(value, str):
                yield value

    def claims_article(self) -> bool:
        """`og:type` is no guide: plug-ins put `article` on category pages too."""
        kinds = [str(item.get("@type")) for item in self.linked_data]
        articles = sum("WebPage" not in kind for kind in kinds)
        return articles == 1 or "article:published_time" in self.names

    def canonical(self) -> str | None:
        return next((self.absolute(e.get("href")) for e in self.related("canonical")), None)

    def title(self) -> str | None:
        """The headline, without the site's name."""
        stated = [*self._stated("headline"), self.names.get("og:title", ""), self.page_title]
        stated = [title for title in map(_tidy, stated) if title]
        site = _tidy(self.names.get("og:site_name", ""))
        headings = [text for text in map(_text, self.headings[:20]) if text and text != site]
        if not stated:
            return next(iter(headings), None)
        parts = [part for part in _TITLE_SEPARATOR.split(stated[0]) if part != site] or stated[:1]
        longest = max(parts, key=len)
        confirmed = [text for text in headings if any(text in title for title in stated)]
        heading = max(confirmed, key=len, default="")
        if heading and (stated[0].startswith(heading) or 2 * len(heading) > len(longest)):
            return heading
        if any(text.startswith(parts[0]) for text in headings):
            return parts[0]
        if stated[0] != self.page_title:
            return longest if site and site in stated[0] else stated[0]
        # Many small sites give every page the same <title>.
        own = [_text(h) for h in self.headings[:20] if not _within(h, _MASTHEAD, levels=3)]
        return own[0] if len(own) == 1 and own[0] and not confirmed else longest

    def date(self) -> str | None:
        """The day of publication, as YYYY-MM-DD."""
        stated = [self.names[name] for name in _DATE_NAMES if name in self.names]
        in_url = _DATE_IN_URL.findall(self.url or "")
        times = (
            time.get("datetime") or _text(time)
            for time in self.times
            if next(time.iterancestors("aside", "nav"), None) is None
        )
        return first_date([*self._stated("datePublished"), *stated, *in_url]) or first_date(times)

    def category(self) -> str | None:
        """The section of the site in which the page stands."""
        stated = [self.names.get("article:section", ""), *self._stated("articleSection")]
        stated += [self.names.get(name, "") for name in ("articlesection", "section", "category")]
        stated += [_text(element) for element in self.related("category")[:1]]
        return next(filter(None, map(_tidy, stated)), None)

    def license(self) -> str | None:
        """The page's licence. One that belongs to a photograph does not count."""
        about_rights = re.search(r"/(?:copr|copyright|licen[cs]e)\.html?$", self.url or "")
        links = self.related("license") + [
            element
            for href, element in self.anchors
            if "creativecommons.org/" in href and (about_rights or _within(element, _SITE_WIDE, 8))
        ]
        stated = [e.get("href") for e in links if not _within(e, _CAPTION, levels=4)]
        stated += self._stated("license")
        stated += [self.names[n] for n in ("dcterms.license", "license") if n in self.names]
        for text in [*stated, self.names.get("dc.rights", "")]:
            if known := creative_commons(text):
                return known
        return next((self.absolute(text) if "/" in text else text for text in stated), None)

    def translations(self) -> list[str]:
        """Pages offered as this one in another language: `hreflang`, and language switchers."""
        offered = [e.get("href") for e in self.related("alternate") if _names_language(e)]
        own = _without_language(self.url) if self.url else None
        name = own[0].rpartition("/")[2] if own else ""
        endings = (f"/{name}", f"/{name}/", f"/{name}/index.html")
        marked = [link for link in _WITH_HREFLANG(self.root) if _names_language(link)]
        for classes in _LANGUAGE_CLASSES(self.root):
            if _SWITCHER_ITEM.search(classes):
                item = classes.getparent()
                marked += [item] if item.tag == "a" else item.findall("a")
        offered += filter(None, (link.get("href") for link in marked))
        for href, element in self.anchors if name else ():
            if name in href and (href.endswith(endings) or "?" in href):
                switches = element.tag == "option" or _within(element, _SWITCHER, levels=4)
                if switches and _without_language(self.absolute(href) or "") == own:
                    offered.append(href)
        selves = {url.rstrip("/") for url in (self.url, self.canonical()) if url}
        urls = [url for url in map(self.absolute, offered) if url and url.rstrip("/") not in selves]
        # A switcher with no translation to offer points at the other language's front page.
        if own and any(own):
            urls = [url for url in urls if any(_without_language(url)) or _depth(url) > 1]
        return list(dict.fromkeys(urls))


def creative_commons(text: str) -> str | None:
    """The id of the Creative Commons licence whose address is in `text`."""
    if match := _CREATIVE_COMMONS.search(text):
        kind, version = match[1].upper(), match[2]
        return {"ZERO": "CC0-1.0", "MARK": "public-domain"}.get(kind, f"CC-{kind}-{version}")
    return None


def first_date(texts: Iterable[str]) -> str | None:
    """The first real date among `texts`, written as in ISO 8601 or in mail, as YYYY-MM-DD."""
    for text in texts:
        with suppress(ValueError, OverflowError):
            if match := _DATE.search(text):
                return datetime.date(*map(int, match.groups())).isoformat()
            return parsedate_to_datetime(text).date().isoformat()
    return None


def _articles(data: Any) -> Iterator[dict[str, Any]]:
    """The items of a JSON-LD value that describe the page."""
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict):
            if re.search("Article|Posting|WebPage", str(item.get("@type"))):
                yield item
            yield from _articles(item.get("@graph", []))


def _text(element: Element) -> str:
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return " ".join(text.split())


def _tidy(text: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return " ".join(html.unescape(text).encode(errors="ignore").decode().split())


def _names_language(element: Element) -> bool:
    return element.get("hreflang", "x-default") != "x-default" and (
        "xml" not in element.get("type", "")
    )


def _within(element: Element, names: re.Pattern[str], levels: int) -> bool:
    for _ in range(levels):
        if names.search(f"{element.tag} {element.get('class', '')} {element.get('id', '')}"):
            return True
        if (element := element.getparent()) is None:
            break
    return False


def _without_language(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    path = _LANGUAGE_SEGMENT.sub("", re.sub(r"index\.\w+$", "", parts.path), count=1)
    return path.rstrip("/"), _LANGUAGE_PARAMETER.sub("", parts.query).strip("&")


def _depth(url: str) -> int:
    return len([part for part in urlsplit(url).path.split("/") if part and "index." not in part])
