"""Masks for personal details. Years, prices and verse numbers are left alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import pyarrow as pa

from afrocorpus.cleaning.facts import any_of
from afrocorpus.cleaning.phones import FEWEST_DIGITS, GAP, Span, ascii_digits, phone_spans
from afrocorpus.cleaning.rewriting import rewritten
from afrocorpus.cleaning.rules import Group, edit
from afrocorpus.languages import Profile

# Tokens are joined by this while they are masked, and a mask over several covers each of them.
TOKEN_BREAK = "\x1f"

_AT = r"(?:[@＠]|%40|&#64;|\s?[\[(]at[\])]\s?)"
_DOT = r"(?:\.|\s?[\[(]dot[\])]\s?)"
# Latin letters only: an Ethiopic or Arabic prefix is written against the address.
_LOCAL = "[a-z0-9À-ɏḀ-ỿ\u0300-\u036f_.+\xad\u200b-]"
_EMAIL = (
    rf"(?i)(?<!{_LOCAL}){_LOCAL}++(?:'{_LOCAL}++)?"
    rf"(?:{_AT}(?!user\b)(?:[a-z0-9-]{{1,63}}{_DOT}){{1,6}}[a-z]{{2,24}}"
    r"|\s?@\s?(?:gmail|yahoo|hotmail|outlook)\s?[.,]?\s?(?:com|fr|co\.[a-z]{2})\b)"
)
_CARD = r"(?<![\d+/=_-])(?:\d{13,19}|\d{4}(\s|-)(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3}\b)?|\d{6}\1\d{5}))(?!\d)"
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
_IBAN = r"\b[A-Z]{2}\d\d(?:\s?[A-Z0-9]{4}){3,7}(?:\s?\d{1,3})?\b"
_RECEIPT = r"\b(?=[A-Z]*\d)[A-Z]{2}[A-Z0-9]{8}(?=\.?\s(?i:confirmed|imethibitishwa))"


def _digits(count: int) -> str:
    return rf"\p{{Nd}}(?:{GAP}{{0,3}}\p{{Nd}}){{{count - 1}}}"


def _masked(
    texts: pa.Array, screen: str, find: Callable[[str], Iterable[Span]], mask: str
) -> pa.Array:
    return rewritten(texts, screen, partial(_covered, find=find, mask=mask))


def _covered(text: str, find: Callable[[str], Iterable[Span]], mask: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(find(text)):
        if start >= done:
            masks = [mask] * (text.count(TOKEN_BREAK, start, end) + 1)
            pieces += [text[done:start], TOKEN_BREAK.join(masks)]
            done = end
    return "".join(pieces) + text[done:]


def _matches(pattern: str, text: str) -> Iterator[Span]:
    return (found.span() for found in re.finditer(pattern, text))


@cache
def _after_cue(cue: str) -> re.Pattern[str]:
    between = f"(?:{any_of('cues', 'number')}|{any_of('cues', 'link')}|{any_of('cues', 'card')})"
    return re.compile(
        rf"(?i)(?<![\w?&/\[]){any_of('cues', cue)}(?:\W{{1,3}}{between}){{0,4}}[\s:#.፡፦=-]{{0,4}}"
        r"((?-i:[A-Z]{0,2})(?:\d{5,20}|\d{2,4}(?:[\s-]\d{2,7}){2,5})(?:-\d{1,7})*)(?![.,:/]?\d)"
    )


def _cued(cue: str, text: str, fewest: int) -> Iterator[Span]:
    for found in _after_cue(cue).finditer(text):
        digits = re.sub(r"\D", "", found[1])
        is_amount = len(digits) < 10 and digits.endswith("000")
        is_date = re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}", found[1])
        if len(digits) >= fewest and not is_amount and not is_date:
            yield found.span(1)


def _passes_luhn(written: str) -> bool:
    digits = [int(digit) for digit in ascii_digits(re.sub(r"\D", "", written))]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0


@edit(Group.MASKS)
def emails(texts: pa.Array, profile: Profile) -> pa.Array:
    """E-mail addresses."""
    screen = r"(?i)(?:[@＠]|%40|&#64;)[a-z0-9-]+\.[a-z0-9]|[\[(]at[\])]|@.?(?:gmail|yahoo|hotmail|outlook)"
    return _masked(texts, screen, partial(_matches, _EMAIL), "[EMAIL]")


@edit(Group.MASKS)
def id_numbers(texts: pa.Array, profile: Profile) -> pa.Array:
    """National identity, tax and passport numbers."""
    return _masked(texts, rf"{_digits(6)}|C[MF]\d{{5}}", _id_spans, "[ID]")


def _id_spans(text: str) -> Iterator[Span]:
    yield from _matches(rf"(?<![0-9A-Za-z+/=])(?:{'|'.join(_NATIONAL_IDS)})(?![0-9A-Za-z])", text)
    yield from (m.span() for m in re.finditer(_SOUTH_AFRICAN_ID, text) if _passes_luhn(m[0]))
    yield from _cued("identity", text, fewest=6)


@edit(Group.MASKS)
def cards(texts: pa.Array, profile: Profile) -> pa.Array:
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


@edit(Group.MASKS)
def accounts(texts: pa.Array, profile: Profile) -> pa.Array:
    """Bank and mobile-money accounts, till and paybill numbers, and M-Pesa receipts."""
    screen = rf"{_digits(5)}|[A-Z0-9]{{10}}\.?.(?i:confirmed|imethibitishwa)"
    return _masked(texts, screen, _account_spans, "[ACCOUNT]")


def _account_spans(text: str) -> Iterator[Span]:
    for found in re.finditer(_IBAN, text):
        plain = "".join(found[0].split())
        if int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 == 1:
            yield found.span()
    yield from _matches(_RECEIPT, text)
    yield from _cued("account", text, fewest=5)


@edit(Group.MASKS)
def phones(texts: pa.Array, profile: Profile) -> pa.Array:
    """Phone numbers, which are mobile-money numbers too."""
    return _masked(texts, _digits(FEWEST_DIGITS), phone_spans, "[PHONE]")


RULES = (emails, id_numbers, cards, accounts, phones)
