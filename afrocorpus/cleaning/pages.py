"""What web pages carry besides text: menus, notices and code."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.facts import any_of
from afrocorpus.cleaning.rewriting import changed_where, flags, matching, scored_where
from afrocorpus.cleaning.rules import Edit, Flags, Group, Limits, Scores, rule
from afrocorpus.cleaning.sample import Sample
from afrocorpus.corpus.records import Kind
from afrocorpus.languages import Profile

_MENU_LIMIT = 0.7
_LONGEST_NOTICE = 400  # bytes

# A lone bar against a letter may be a click, as in Nama `|gôa`.
_BAR = r" [|»›>•·→/\\~*–—-]+ | :: |\t|[•·]"
_SURE_BAR = r" [|•·→]+ | [»›>] "
_SENTENCE_SIGN = r"[.,;!?።፣፤،؟\"“”«‹<]"
_NAVIGATION = any_of("pages", "navigation")
_MAY_BE_MENU = (
    rf"(?s)(?:{_BAR}|\n).*(?:{_BAR}|\n)|\pL\|+\pL.*\|.*\||"
    rf"(?i:(?:^| ){_NAVIGATION},? (?:\S+ ){{0,2}}{_NAVIGATION},? (?:\S+ ){{0,2}}{_NAVIGATION}(?: |$))"
)
_NOTICE = (
    rf"(?i)^[^\pL\d©]*(?:{any_of('pages', 'buttons')}[^\pL\d]*$|{any_of('pages', 'notices')})"
    rf"|(?:^|[.,|\d-] ?){any_of('pages', 'rights')}\.?\s*$"
)
_CODE = "|".join(
    (
        r"</[a-zA-Z]\w*>|<[a-zA-Z]\w* [\w-]+=|<(?:div|li|ul|td|tr|html|head|body|script|style|\?php|!DOCTYPE|!--)|/>",
        r"[\w-]=[\"'][^\"']*[\"']|[\"']\w+[\"'] ?: ?(?:[\"'\[{]\S|\d+[,}]|true|false|null)",
        r"[a-z]: ?(?:[\d.]+(?:px|em|rem|pt)|#[0-9a-fA-F]{3,6}|none|auto|block|center|0) ?[;}]|!important|@media",
        r"\) ?\{|[;}] ?\}|\}\)|\w\(\)|\b[a-z_]\w*\([\"'$]|[a-z)]\.[a-zA-Z_]+\(|\$[(a-z_{]|\w\[[a-z0'\"]\w*['\"]?\][ .;)]|(?m:[{}]$)",
        r" (?:===?|!==?|\+=|-=|&&|\|\||:=|<=) |\) =>|\w\+\+|[a-z]->[a-z]|[a-z]::[a-z]|(?m:^\s*[a-z_][\w.]* = \S)",
        r"\b(?:var|let|const|int) \w+ ?=|\bfunction ?\w*\(|\bdef \w+\(|\b(?:if|for|while) ?\([a-z!]\w* ?[=<>.)]",
        r"#include|#!/|\bpublic (?:static|class|void)|\breturn [^ ]+;|\bin range\(|\b(?:print|printf|len)\(",
        r"(?m:^(?:from [\w.]+ )?import [\w.]+(?: as \w+)?(?:;|$))|\bSELECT [\w*(][^\n]{0,60} FROM [a-z]|\bWHERE [a-z]|\bINSERT INTO\b|\b(?:ORDER|GROUP) BY [a-z]",
    )
)


def _menu_share(text: str) -> float:
    """The share of words that are in short items between bars, or are names of sections."""
    words = text.split()
    if not words:
        return 0
    sections = len(re.findall(rf"(?i)(?<!\w){_NAVIGATION}(?!\w)", text))
    is_titled = 2 * sum(word[0].islower() for word in words) < len(words)
    if sections >= 4 and is_titled and 2 * sections >= len(words) and not re.search(r"[.?!]", text):
        return 1
    sure = len(re.findall(_SURE_BAR, text))
    bars = rf"{_BAR}|\n" + (r"|\|" if sections >= 2 else "")
    items = [item for item in re.split(bars, text) if re.search(r"[^\W\d]", item)]
    short = [len(item.split()) for item in items if _is_menu_item(item)]
    # Verse has short lines too, and a list has dashes: those need more to go on.
    is_terse = (
        len(short) >= 5 and sum(short) <= 1.5 * len(short) and not re.search(_SENTENCE_SIGN, text)
    )
    if len(short) < 3 or not (sure >= 2 or is_terse or (sections >= 3 and len(short) >= 4)):
        return 0
    return sum(short) / sum(len(item.split()) for item in items)


def _is_menu_item(item: str) -> bool:
    return len(item.split()) <= 4 and not re.search(_SENTENCE_SIGN, item)


def _menu_shares(texts: pa.Array) -> Scores:
    # Most documents are ruled out by their sentences, before Python sees them.
    possible = matching(texts, _MAY_BE_MENU)
    stops = scored_where(texts, possible, lambda some: pc.count_substring_regex(some, r"[.።؟?!]"))
    possible &= stops * 400 <= np.asarray(pc.binary_length(texts)) + 800
    return scored_where(texts, possible, lambda some: list(map(_menu_share, some.to_pylist())))


def _are_notices(lines: pa.Array) -> Flags:
    short = flags(pc.less_equal(pc.binary_length(lines), _LONGEST_NOTICE))
    return scored_where(lines, short, lambda some: matching(some, _NOTICE)) > 0


def _without_boilerplate(texts: pa.Array, profile: Profile) -> pa.Array:
    """Menus, buttons and notices among a document's lines."""

    def cut(documents: pa.Array) -> pa.Array:
        split = pc.split_pattern(documents, "\n")
        lines, starts = split.values, split.offsets.to_numpy()
        goes = _are_notices(lines) | (_menu_shares(lines) > _MENU_LIMIT)
        has_text = ~goes & matching(lines, r"\S")
        # A document that has nothing else stays whole, for its rejection to show.
        goes &= np.repeat(np.logical_or.reduceat(has_text, starts[:-1]), np.diff(starts))
        if not goes.any():
            return documents
        offsets = np.append(0, np.cumsum(~goes))[starts].astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(offsets, lines.filter(~goes)), "\n")

    return changed_where(texts, flags(pc.match_substring(texts, "\n")), cut)


@rule(Limits(high=0.99), spares_chat=True)
def boilerplate(sample: Sample) -> Scores:
    """The share of lines that are buttons, notices or menus, if any is a button or a notice."""
    split = pc.split_pattern(sample.texts, "\n")
    lines, starts = split.values, split.offsets.to_numpy()[:-1]
    notices = _are_notices(lines)
    if not notices.any():
        return np.zeros(len(split))
    suspect = np.repeat(np.logical_or.reduceat(notices, starts), pc.list_value_length(split))
    junk = notices | (scored_where(lines, suspect, _menu_shares) > _MENU_LIMIT)
    filled = matching(lines, r"\S")
    return np.add.reduceat(junk, starts) / np.maximum(np.add.reduceat(filled, starts), 1)


@rule(Limits(high=_MENU_LIMIT), spares_chat=True)
def menu(sample: Sample) -> Scores:
    """The share of words that are items of a menu."""
    return _menu_shares(sample.texts)


@rule(Limits(high=0.12))
def code(sample: Sample) -> Scores:
    """Pieces of program code or markup, for each word."""
    suspect = matching(sample.prose, _CODE)
    pieces = scored_where(sample.prose, suspect, lambda some: pc.count_substring_regex(some, _CODE))
    return pieces / np.maximum(sample.words, 1)


CUT = Edit("boilerplate", _without_boilerplate, Group.FILTERS, frozenset({Kind.DOCUMENT}))
RULES = (CUT, boilerplate, menu, code)
