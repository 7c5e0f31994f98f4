"""Documents that their ids, file names, links or addresses say are translations."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from afrocorpus import languages

Match = tuple[int, int]
Keys = Sequence[Hashable | None]

_WORDS = re.compile(r"[^\W_]+")
_FILLERS = frozenset(("http", "https", "www", "lang", "language", "locale", "hl", "index"))


def named_matches(src: pa.Table, tgt: pa.Table) -> list[Match]:
    """Those that the user paired: the only two, or with the same id, or the same file name."""
    if len(src) == len(tgt) == 1:
        return [(0, 0)]
    namings: list[Callable[[pa.Table], Keys]] = [
        lambda side: _values(side, "id"),
        lambda side: _values(side, "file"),
        lambda side: _unmarked(side, [_stem(name) for name in _values(side, "file")]),
    ]
    matches: dict[int, int] = {}
    for naming in namings:
        if len(matches) < min(len(src), len(tgt)):
            taken = set(matches.values())
            found = _same_keys(naming(src), naming(tgt))
            matches |= {i: j for i, j in found if i not in matches and j not in taken}
    return sorted(matches.items())


def hinted_matches(src: pa.Table, tgt: pa.Table) -> list[Match]:
    """Pages that link to each other, or whose addresses differ only in the language.

    Sites link to a front page where they have no translation, so these are only candidates.
    """
    urls = _values(src, "url"), _values(tgt, "url")
    found = _same_keys(_unmarked(src, urls[0]), _unmarked(tgt, urls[1]))
    found += _linked(src, urls[1])
    found += [(i, j) for j, i in _linked(tgt, urls[0])]
    return sorted(set(found))


def _values(side: pa.Table, column: str) -> list[str | None]:
    if column not in side.column_names or not pa.types.is_string(side[column].type):
        return [None] * len(side)
    return side[column].to_pylist()


def _stem(name: str | None) -> str | None:
    return name and name.removesuffix(PurePosixPath(name).suffix)


def _unmarked(side: pa.Table, names: list[str | None]) -> Keys:
    """The words of each name but those for its language, such as `sw`, `sw-KE` or `kiswahili`."""
    language = side["lang"][0].as_py()
    split = [_WORDS.findall(unquote(name or "").lower()) for name in names]
    marks = {
        word
        for word in {word for words in split for word in words if word.isalpha()}
        if (code := languages.find(word)) and languages.same_language(code, language)
    }
    keys = []
    for words in split:
        kept = [
            word
            for before, word in zip(["", *words], words, strict=False)
            if word not in marks and word not in _FILLERS
            if not (before in marks and len(word) == 2 and word.isalpha())
        ]
        keys.append(tuple(kept) or None)
    return keys


def _same_keys(src: Keys, tgt: Keys) -> list[Match]:
    """A key that one side has twice says nothing."""
    src_counts, tgt_counts = Counter(src), Counter(tgt)
    places = {key: j for j, key in enumerate(tgt) if key is not None and tgt_counts[key] == 1}
    return [(i, places[key]) for i, key in enumerate(src) if key in places and src_counts[key] == 1]


def _linked(pages: pa.Table, other_urls: list[str | None]) -> list[Match]:
    if "translations" not in pages.column_names:
        return []
    places = {url.rstrip("/"): j for j, url in enumerate(other_urls) if url}
    return [
        (i, places[url.rstrip("/")])
        for i, offered in enumerate(pages["translations"].to_pylist())
        for url in (offered if isinstance(offered, list) else ())
        if isinstance(url, str) and url.rstrip("/") in places
    ]
