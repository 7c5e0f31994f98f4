"""What a fetched page holds: an article, a Bible chapter or only links."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from afrocorpus.crawling.addresses import links_from, normalized, resolved
from afrocorpus.crawling.responses import MOST_PAGE_BYTES, Failure, Response
from afrocorpus.formats.html import Article, article_of, parse_html
from afrocorpus.formats.webpage.metadata import Metadata

_LEAST_ROUNDS = 3
_DIRECTIVE_FOR_OTHERS = re.compile(r"(?:^|,)\s*(?!afrocorpus|max-|unavailable)[\w-]+\s*:.*")


@dataclass(frozen=True)
class Page:
    """`kind` is `article`, `chapter`, or why there is no text: `no_article` or `noindex`."""

    kind: str
    article: dict[str, Any]
    links: list[str]
    text: str
    metadata: Metadata


def parse_page(response: Response, content: bytes, listed_translations: list[str]) -> Page:
    if len(content) > MOST_PAGE_BYTES:
        raise Failure("too_large", f"it is over {MOST_PAGE_BYTES >> 20} MB")
    url = response.url
    page = Metadata(parse_html(content, response.charset), url)
    directives = _directives(page, response)
    hrefs = [href for href, link in page.anchors if "nofollow" not in link.get("rel", "")]
    article = article_of(page)
    offered = [*article.translations, *listed_translations]
    translations = [link for link in links_from(url, offered) if link != url]
    base = normalized(page.base) or url
    links = [] if {"nofollow", "none"} & directives else links_from(base, hrefs + offered)
    if {"noindex", "none"} & directives:
        kind = "noindex"
    elif _is_chapter(url, content):
        kind = "chapter"
    else:
        kind = "no_article" if article.is_listing else "article"
    stored = {
        "paragraphs": article.paragraphs if kind != "chapter" else [],
        "columns": _columns(article),
        "title": article.title,
        "date": article.date,
        "canonical": article.canonical and resolved(url, article.canonical),
        "license": article.license,
        "category": article.category,
        "translations": translations,
    }
    return Page(kind, stored, links, f"{article.title}\n{article.text}", page)


def _directives(page: Metadata, response: Response) -> set[str]:
    header = _DIRECTIVE_FOR_OTHERS.sub("", response.headers.get("x-robots-tag", "").lower())
    stated = f"{page.names.get('robots', '')},{page.names.get('afrocorpus', '')},{header}"
    return set(re.split(r"[\s,;]+", stated.lower().replace("afrocorpus:", "")))


def _is_chapter(url: str, content: bytes) -> bool:
    if b"verse" not in content[: 64 << 10]:
        return False
    from afrocorpus.formats.bibles.chapter_pages import recognises
    from afrocorpus.formats.files import InputFile

    return recognises(InputFile.of("page.htm", content))


def _columns(article: Article) -> list[list[int]]:
    """Paragraph numbers by style, if most of the text is two or more styles that take turns.

    That is how a page sets a text beside its translation, and also how it sets an interview.
    """
    styles = article.styles
    counts = Counter(styles)
    for rounds in sorted({count for count in counts.values() if count >= _LEAST_ROUNDS})[::-1]:
        turns = [i for i, style in enumerate(styles) if counts[style] == rounds]
        period = len(turns) // rounds
        regular = all(styles[a] == styles[b] for a, b in zip(turns, turns[period:], strict=False))
        size = sum(len(article.paragraphs[i]) for i in turns)
        if period > 1 and regular and 2 * size > len(article.text):
            return [turns[first::period] for first in range(period)]
    return []
