"""What web pages carry besides text: menus, notices and code."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.counting import count
from afrocorpus.cleaning.facts import any_of
from afrocorpus.cleaning.rewriting import changed_where, flags, matching, scored_where
from afrocorpus.cleaning.rules import Edit, Flags, Group, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample
from afrocorpus.corpus.records import Kind

_MENU_LIMIT = 0.7
_LONGEST_ITEM, _LONGEST_NOTICE = 40, 400  # bytes
_MOST_FOOTER_STOPS = 8

# A lone bar against a letter may be a click, as in Nama `|gôa`.
_BAR = r" [|»›>•·→/\\~*–—-]+ | :: |\t|[•·]"
_SURE_BAR = r" [|•·→]+ | [»›>] "
_SENTENCE_SIGN = r"[.,;!?።፣፤،؟\"“”«‹<]"
_SECTION = any_of("pages", "navigation")
_TWO_BARS = rf"(?s)(?:{_BAR}|[\n|]).*(?:{_BAR}|[\n|])"
_THREE_SECTIONS = rf"(?i)(?:^| ){_SECTION}\b.* {_SECTION}\b.* {_SECTION}\b"
_NOTICE = (
    rf"(?i)^[\s[:punct:]•»›→]*(?:{any_of('pages', 'notices')}"
    rf"|{any_of('pages', 'buttons')}[\s[:punct:]…»›→]*$)"
)
_RIGHTS = rf"(?i)(?:^|[.,|\d-] ?){any_of('pages', 'rights')}\.?\s*$"
_CODE = any_of("code", "pieces")


def _menu_share(text: str) -> float:
    """The share of words that are in short items between bars, or are names of sections."""
    words = text.split()
    sections = len(re.findall(rf"(?i)(?<!\w){_SECTION}(?!\w)", text))
    is_titled = 2 * sum(word[0].islower() for word in words) < len(words)
    if sections >= max(4, len(words) / 2) and is_titled and not re.search(r"[.?!]", text):
        return 1
    bars = rf"{_BAR}|\n" + (r"|\|" if sections >= 2 else "")
    items = [item for item in re.split(bars, text) if re.search(r"[^\W\d]", item)]
    short = [len(item.split()) for item in items if _is_menu_item(item)]
    # Verse has short lines too, and a list has dashes: those need more to go on.
    is_barred = len(short) >= 3 and len(re.findall(_SURE_BAR, text)) >= 2
    is_terse = len(short) >= 5 and sum(short) <= 1.5 * len(short)
    is_terse = is_terse and not re.search(_SENTENCE_SIGN, text)
    if is_barred or is_terse or (sections >= 3 and len(short) >= 4):
        return sum(short) / sum(len(item.split()) for item in items)
    return 0


def _is_menu_item(item: str) -> bool:
    return len(item.split()) <= 4 and not re.search(_SENTENCE_SIGN, item)


def _menu_shares(texts: pa.Array) -> Scores:
    # Nearly all texts are ruled out by their sentences, before Python sees them.
    stops = count(texts, "stops")
    possible = _among(stops <= 2 + _sizes(texts) // 400, texts, _TWO_BARS)
    possible |= _among(stops == 0, texts, _THREE_SECTIONS)
    return scored_where(texts, possible, lambda some: list(map(_menu_share, some.to_pylist())))


def _are_notices(lines: pa.Array) -> Flags:
    short = _sizes(lines) <= _LONGEST_NOTICE
    return _among(short, lines, _NOTICE) | _among(short, lines, _RIGHTS)


def _are_stacked_menus(lines: pa.Array, starts: np.ndarray) -> Flags:
    """A menu with an item a line: a run of short lines, most of which name a section."""
    short = _sizes(lines) <= _LONGEST_ITEM
    sections = _among(short, lines, rf"(?i)^[\s*•-]*{_SECTION}(?: {_SECTION})*\s*$")
    if not sections.any():
        return sections
    items = short & ~_among(short, lines, rf"{_SENTENCE_SIGN}|(?:\S+\s+){{3}}\S|^\s*$")
    begins = ~items | ~np.roll(items, 1)
    begins[starts[:-1]] = True
    runs = np.cumsum(begins)
    named = np.bincount(runs, sections)[runs]
    is_menu = items & (named >= np.maximum(3, np.bincount(runs)[runs] / 2))
    # The last short line before the text may be its title.
    return is_menu & (sections | ~np.roll(begins, -1))


def _sizes(texts: pa.Array) -> np.ndarray:
    return np.asarray(pc.binary_length(texts))


def _among(chosen: Flags, texts: pa.Array, pattern: str) -> Flags:
    return scored_where(texts, chosen, lambda some: matching(some, pattern)) > 0


def _lines(documents: pa.Array) -> tuple[pa.Array, np.ndarray, Flags, Flags]:
    """The lines, each document's first, which are boilerplate, and which documents have more."""
    split = pc.split_pattern(documents, "\n")
    lines, starts = split.values, split.offsets.to_numpy()
    junk = (
        _are_notices(lines)
        | (_menu_shares(lines) > _MENU_LIMIT)
        | _are_stacked_menus(lines, starts)
    )
    has_text = ~junk & (_sizes(lines) > 0) & ~flags(pc.utf8_is_space(lines))
    return lines, starts, junk, np.logical_or.reduceat(has_text, starts[:-1])


def _without_boilerplate(texts: pa.Array) -> pa.Array:
    def cut(documents: pa.Array) -> pa.Array:
        lines, starts, junk, has_text = _lines(documents)
        # A document that has nothing else stays whole, for its rejection to show.
        stays = ~(junk & np.repeat(has_text, np.diff(starts)))
        offsets = np.append(0, np.cumsum(stays))[starts].astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, lines.filter(stays)), "\n")

    return changed_where(texts, flags(pc.match_substring(texts, "\n")), cut)


@rule(Limits(high=_MENU_LIMIT), by_profile=False, spares_chat=True)
def menu(sample: Sample) -> Scores:
    """The share of words that are items of a menu."""
    return _menu_shares(sample.texts)


@rule(Limits(high=0), by_profile=False, spares_chat=True)
def boilerplate(sample: Sample) -> Scores:
    """1 for a text of nothing but buttons, notices and menus."""
    texts = sample.texts
    has_lines = flags(pc.match_substring(texts, "\n"))
    footers = scored_where(
        texts,
        has_lines & (count(texts, "stops") <= _MOST_FOOTER_STOPS),
        lambda some: ~_lines(some)[3],
    )
    return footers + scored_where(texts, ~has_lines, _are_notices)


@rule(Limits(high=0.12), by_profile=False)
def code(sample: Sample) -> Scores:
    """Pieces of program code or markup, for each word."""

    def density(texts: pa.Array) -> Scores:
        words = sample.part(np.flatnonzero(suspect), sample.language).words
        return np.asarray(pc.count_substring_regex(texts, _CODE)) / np.maximum(words, 1)

    suspect = matching(sample.prose, _CODE)
    return scored_where(sample.prose, suspect, density)


CUT = Edit("boilerplate", _without_boilerplate, Group.FILTERS, frozenset({Kind.DOCUMENT}))
RULES = (CUT, menu, boilerplate, code)
