"""Endless calendars and their kin: addresses of one shape that keep giving the same page."""

import hashlib

from afrocorpus.crawling.addresses import shape_of
from afrocorpus.crawling.frontier import Frontier

MOST_REPEATS = 40


def without_digits(text: str) -> bytes:
    return text.encode().translate(None, b"0123456789")


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def trapped_links(frontier: Frontier, url: str, text: str, links: list[str]) -> set[str]:
    """Count this page for or against its shape, and give the links that only lead on into a trap.

    A page repeats another if they differ only in numbers. The links of such a page are refused
    when each new one has a shape that mostly gave repeats, so numbered archive pages that lead
    to articles go on.
    """
    shapes = "\n".join(sorted({shape_of(link) for link in links}))
    fingerprint = digest(without_digits(text) + shapes.encode())
    first = frontier.noted("fingerprint", fingerprint)
    if first == url:
        return set()
    counts = frontier.noted("shape", shape_of(url), [0, 0])
    counts[first is not None] += 1
    frontier.note("shape", shape_of(url), counts)
    if first is None:
        frontier.note("fingerprint", fingerprint, url)
        return set()
    new = {link for link in links if not frontier.knows(link)}
    return new if all(_is_barren(frontier, shape) for shape in set(map(shape_of, new))) else set()


def _is_barren(frontier: Frontier, shape: str) -> bool:
    novel, repeats = frontier.noted("shape", shape, [0, 0])
    return repeats >= max(MOST_REPEATS, 2 * novel)
