"""Masks for personal details. Years, prices and verse numbers are left alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.facts import any_of
from afrocorpus.cleaning.phones import (
    DIGIT,
    FEWEST_DIGITS,
    GAP,
    Span,
    ascii_digits,
    is_phone,
    phone_spans,
)
from afrocorpus.cleaning.rewriting import flags, matching, rewritten
from afrocorpus.cleaning.rules import Flags, Group, edit

# Tokens are joined by this while they are masked, and a mask over several covers each of them.
TOKEN_BREAK = "\x1f"

Finder = Callable[[str], Iterable[Span]]

_MARGIN = 150  # characters
_AT = r"(?:[@＠]|%40|&#64;|\s?[\[(]at[\])]\s?)"
_DOT = r"(?:\.|\s?[\[(]dot[\])]\s?)"
# Latin letters only: an Ethiopic or Arabic prefix is written against the address.
_LOCAL = "[a-z0-9À-ɏḀ-ỿ\u0300-\u036f_.+\xad\u200b-]"
_PROVIDERS = "gmail|yahoo|hotmail|outlook"
_EMAIL = (
    rf"(?i)(?<!{_LOCAL}){_LOCAL}++(?:'{_LOCAL}++)?"
    rf"(?:{_AT}(?!user\b)(?:[a-z0-9-]{{1,63}}{_DOT}){{1,6}}[a-z]{{2,24}}"
    rf"|\s?@\s?(?:{_PROVIDERS})\s?[.,]?\s?(?:com|fr|co\.[a-z]{{2}})\b)"
)
# Where a domain is complete: after a provider, a country, or a generic ending and any country.
_GENERIC = "com|org|net|edu|gov|int|info|biz|africa"
_COMPLETE_DOMAIN = re.compile(
    rf"(?i:@(?:gmail|icloud)\.com|\.(?:{_GENERIC}|co|ac|go|or|ne|sc|gouv)\.[a-z]{{2}})(?=\.)"
    rf"|\.(?:{_GENERIC}|[a-z]{{2}})(?=\.?[A-Z][a-z])"
    rf"|(?i:(?:\.(?:com|org|net|edu|gov)|@(?:{_PROVIDERS})\.fr)(?=\.[a-z]{{3,}}$))"
)
_NEAR_EMAIL = (
    rf"[@＠](?:[A-Za-z0-9-]+(?:\.[A-Za-z0-9]|.?[\[(]dot)|.?(?i:{_PROVIDERS}))"
    r"|%40|&#64;|[\[(](?i:at)[\])]"
)
_CARD = (
    r"(?<![\d+/=_-])(?:\d{13,19}|\d{4}(\s|-)"
    r"(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3}\b)?|\d{6}\1\d{5}))(?!\d)"
)
_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_SOUTH_AFRICAN_ID = rf"(?<![\d+/=]){_BIRTH}\s?\d{{4}}\s?[012]\s?\d\s?\d(?!\d)"
_NATIONAL_IDS = (
    r"GHA-?\d{9}-?\d",  # Ghana
    r"C[MF]\d{5}[0-9A-Z]{7}",  # Uganda
    rf"(?:19|20){_BIRTH}-?\d{{5}}-?\d{{5}}-?\d\d",  # Tanzania
    r"[123]\s?(?:19|20)\d\d\s?[78]\s?\d{7}\s?\d\s?\d\d",  # Rwanda
    r"\d\d[-\s]?\d{6,7}[-\s]?[A-Z][-\s]?\d\d",  # Zimbabwe
    r"\d{6}/\d\d/[1-3]",  # Zambia
    rf"[23]{_BIRTH}(?:[0-3]\d|88)\d{{5}}",  # Egypt
    r"[AP]\d{9}[A-Z]",  # Kenya's tax number
)
_ANY_NUMBER = r"\d(?:\d{4,}+|\d{1,3}(?:[\s-]\d{2,7}){1,5})(?:-\d{1,7}){0,3}(?![.,:/]?\d)"
_DATE_OR_YEARS = r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}|(?:19|20)\d\d\W(?:19|20)?\d\d"
_IBAN = r"\b[A-Z]{2}\d\d(?:\s?[A-Z0-9]{4}){3,7}(?:\s?\d{1,3})?\b"
_CONFIRMED = "(?i:confirmed|imethibitishwa)"
_RECEIPT = rf"\b(?=[A-Z]*\d)[A-Z]{{2}}[A-Z0-9]{{8}}(?=\.?\s{_CONFIRMED})"
_NEAR_RECEIPT = f"[A-Z0-9][.]?.{_CONFIRMED}"


def _digits(count: int) -> str:
    return f"{DIGIT}(?:{GAP}{{0,3}}{DIGIT}){{{count - 1}}}"


def _masked(texts: pa.Array, screen: str, find: Finder, mask: str) -> pa.Array:
    """`screen` is a pattern, for RE2 and Python alike, that matches in whatever `find` finds."""
    return rewritten(texts, screen, partial(_covered, screen=screen, find=find, mask=mask))


def _covered(text: str, screen: str, find: Finder, mask: str) -> str:
    pieces, done = [], 0
    for left, right in _surroundings(text, screen):
        for start, end in sorted(find(text[left:right])):
            if left + start >= done:
                masks = [mask] * (text.count(TOKEN_BREAK, left + start, left + end) + 1)
                pieces += [text[done : left + start], TOKEN_BREAK.join(masks)]
                done = left + end
    return "".join(pieces) + text[done:]


def _surroundings(text: str, screen: str) -> list[Span]:
    """The stretches worth a close look: a long document is mostly far from any number."""
    stretches: list[Span] = []
    for start, end in _matches(screen, text):
        left = max(start - _MARGIN, 0)
        if stretches and left <= stretches[-1][1]:
            left = stretches.pop()[0]
        stretches.append((left, end + _MARGIN))
    return stretches


def _matches(pattern: str, text: str) -> Iterator[Span]:
    return (found.span() for found in re.finditer(pattern, text))


@cache
def _cue(name: str) -> re.Pattern[str]:
    between = "|".join(any_of("cues", words) for words in ("number", "link", "card"))
    return re.compile(
        rf"(?i)(?<![\w?&/\[])(?<!product )(?<!order ){any_of('cues', name)}"
        rf"(?:\W{{1,3}}(?:{between})){{0,4}}[\s:#.፡፦=-]{{0,4}}$"
    )


def _cued(cue: str, text: str, fewest: int) -> Iterator[Span]:
    for found in re.finditer(_ANY_NUMBER, text):
        digits, (start, end) = re.sub(r"\D", "", found[0]), found.span()
        is_amount = len(digits) < 10 and digits.endswith("000")
        if len(digits) < fewest or not re.search(r"[^\W\d]", text[max(start - 6, 0) : start]):
            continue
        if is_amount or re.fullmatch(_DATE_OR_YEARS, found[0]):
            continue
        # A passport number begins with letters.
        series = re.search(r"\b[A-Z]{1,2}$", text[max(start - 3, 0) : start])
        for left in (start, start - len(series[0])) if series else (start,):
            if _cue(cue).search(text, max(left - 60, 0), left):
                yield left, end
                break


def _passes_luhn(written: str) -> bool:
    digits = [int(digit) for digit in ascii_digits(re.sub(r"\D", "", written))]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0


@edit(Group.MASKS, screen=_NEAR_EMAIL)
def emails(texts: pa.Array) -> pa.Array:
    """E-mail addresses."""
    return _masked(texts, _NEAR_EMAIL, _email_spans, "[EMAIL]")


def _email_spans(text: str) -> Iterator[Span]:
    """People leave out the space after a full stop, and the next word is no part of the domain."""
    for start, end in _matches(_EMAIL, text):
        at = text.find("@", start, end)
        complete = _COMPLETE_DOMAIN.search(text, at, end) if at >= 0 else None
        yield start, complete.end() if complete else end


@edit(Group.MASKS, screen=_digits(5))
def id_numbers(texts: pa.Array) -> pa.Array:
    """National identity, tax and passport numbers."""
    return _masked(texts, _digits(5), _id_spans, "[ID]")


def _id_spans(text: str) -> Iterator[Span]:
    yield from _matches(rf"(?<![0-9A-Za-z+/=])(?:{'|'.join(_NATIONAL_IDS)})(?![0-9A-Za-z])", text)
    yield from (m.span() for m in re.finditer(_SOUTH_AFRICAN_ID, text) if _passes_luhn(m[0]))
    yield from _cued("identity", text, fewest=6)


@edit(Group.MASKS, screen=_digits(5))
def cards(texts: pa.Array) -> pa.Array:
    """Payment card numbers."""
    return _masked(texts, _digits(13), _card_spans, "[CARD]")


def _card_spans(text: str) -> Iterator[Span]:
    for found in re.finditer(_CARD, text):
        is_grouped, is_round = found[1] is not None, len(re.findall(r"00(?!\d)", found[0])) > 2
        is_issued = re.match("[3-6]|2[2-7]", found[0]) and not found[0].endswith("0" * 8)
        # Four groups of four are a card even with a digit mistyped.
        if is_issued and (_passes_luhn(found[0]) or is_grouped) and not is_round:
            yield found.span()
    yield from _cued("card", text, fewest=13)


@edit(Group.MASKS, screen=f"{_digits(5)}|{_NEAR_RECEIPT}")
def accounts(texts: pa.Array) -> pa.Array:
    """Bank and mobile-money accounts, till and paybill numbers, and M-Pesa receipts."""
    texts = _masked(texts, _NEAR_RECEIPT, partial(_matches, _RECEIPT), "[ACCOUNT]")
    return _masked(texts, _digits(5), _account_spans, "[ACCOUNT]")


def _account_spans(text: str) -> Iterator[Span]:
    for found in re.finditer(_IBAN, text):
        plain = "".join(found[0].split())
        if int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 == 1:
            yield found.span()
    yield from _cued("account", text, fewest=5)


@edit(Group.MASKS, screen=_digits(5))
def phones(texts: pa.Array) -> pa.Array:
    """Phone numbers, which are mobile-money numbers too."""
    return _masked(texts, _digits(FEWEST_DIGITS), phone_spans, "[PHONE]")


def are_phones(cells: pa.Array, national: bool) -> Flags:
    """Which cells are a phone number, even one whose + or 0 a spreadsheet has dropped."""
    numbers = cells.filter(matching(cells, r"^\PL*(?:\pN\PL*){9}$|\d[eE]\+")).unique()
    chosen = [cell for cell in numbers.to_pylist() if is_phone(cell, national)]
    return flags(pc.is_in(cells, pa.array(chosen, cells.type)))


RULES = (emails, id_numbers, cards, accounts, phones)
