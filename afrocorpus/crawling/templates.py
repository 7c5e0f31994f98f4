"""Lines that a site's template puts into many of its articles."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

_LEAST_PAGES = 3
_SHARE_OF_SITE, _SHARE_OF_SECTION = 0.1, 0.5
_PAGES_ANYWHERE, _PAGES_IN_ONE_PLACE = 50, 8
_EDGE = 3


@dataclass(frozen=True)
class Sample:
    """One article: the hashes of its lines, and the sections of the site that it is in."""

    title: str | None
    lines: list[int]
    longest: int
    sections: tuple[str, ...]

    @classmethod
    def of(cls, title: str | None, paragraphs: list[str], sections: tuple[str, ...]) -> "Sample":
        return cls(title, [*map(hash, paragraphs)], hash(max(paragraphs, key=len)), sections)


def template_lines(samples: Iterable[Sample]) -> set[int]:
    """The hashes of lines that recur across a site, across a section, or at an article's edge.

    A print copy or a second edition shares its title and longest line with the original, and
    counts with it: otherwise three copies of an article would erase it.
    """
    pages = list({(sample.title, sample.longest): sample for sample in samples}.values())
    counts = Counter(line for page in pages for line in set(page.lines))
    recurring = {line for line, count in counts.items() if count >= _LEAST_PAGES}
    least = min(_PAGES_ANYWHERE, _SHARE_OF_SITE * len(pages))
    template = {line for line in recurring if counts[line] >= least}

    sizes = Counter(section for page in pages for section in page.sections)
    in_section: Counter[tuple[int, str]] = Counter()
    in_place: Counter[tuple[int, int]] = Counter()
    for page in pages:
        shared = recurring.intersection(page.lines)
        in_section.update((line, section) for line in shared for section in page.sections)
        edge = min(_EDGE, len(page.lines))
        in_place.update((page.lines[i], i) for i in range(-edge, edge) if page.lines[i] in shared)
    for (line, section), count in in_section.items():
        if count >= max(_LEAST_PAGES, _SHARE_OF_SECTION * sizes[section]):
            template.add(line)
    for (line, _), count in in_place.items():
        if count >= max(_PAGES_IN_ONE_PLACE, 0.9 * counts[line]):
            template.add(line)
    return template
