"""Finding phone numbers among the other numbers of a text: years, dates, prices and verses."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from afrocorpus.cleaning.facts import URL, any_of

Span = tuple[int, int]

# Unrepaired text is searched too, so any space, dash or invisible sign may part the digits.
GAP = "[ \t\x1f\xa0\xad\u2000-\u2015\u202a-\u202f\u2060\u2066-\u2069\u2212\ufeff()./_-]"
FEWEST_DIGITS, _MOST_DIGITS = 7, 15

_YEAR = r"(?:19|20)\d\d"
_DATE_OR_TIME = (
    rf"(?<![\d+])(?:[0-3]?\d[-./][0-3]?\d[-./]{_YEAR}|{_YEAR}[-./][01]?\d[-./][0-3]?\d"
    r"|[0-2]?\d(?::[0-5]\d){1,2})(?!\d)"
)
_DIGEST = r"(?<![0-9a-f])(?=[0-9]*+[a-f]++[0-9]++[a-f])(?:[0-9a-f]{16,}+|[0-9a-f]{8}-[0-9a-f-]{27})"
_NOT_PHONES = re.compile(rf"{_DATE_OR_TIME}|{_DIGEST}|ISBN[-: ]*\d[\d :-]{{8,20}}\d")
_RUN = re.compile(rf"\d++(?:{GAP}{{1,3}}\d++)*+")
_PLUS = re.compile(rf"\(?[+＋]{GAP}{{0,2}}$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[\s.]\d{3})+")
_YEARS = re.compile(r"(?:(?:1\d|20)\d\d\D*)+")
# How numbers are grouped where no 0 comes first: Mali, Senegal, Cameroon, Mozambique and others.
_GROUPINGS = {
    (2, 2, 2, 2), (2, 3, 2, 2), (3, 2, 2, 2), (1, 2, 2, 2, 2), (2, 3, 4), (3, 3, 4), (3, 6), (9,), (10,),
}  # fmt: skip
# Calling codes from 20 to 269, and 27 and 291, are Africa's.
_AFRICAN = re.compile(r"2[0-7]|291")


class _Cues(NamedTuple):
    phone: re.Pattern[str]
    number: re.Pattern[str]
    money_before: re.Pattern[str]
    money_after: re.Pattern[str]


@cache
def _cues() -> _Cues:
    phone, number, link, money = (any_of("cues", n) for n in ("phone", "number", "link", "money"))
    patterns = (
        rf"(?<!\w){phone}(?:\W+[^\W\d]+){{0,3}}\W*$",
        rf"(?<!\w){number}(?:\W+{link}){{0,2}}\W*$",
        rf"(?<![^\W\d]){money}\.?\s?$|[$€£₦₵¢]\s?$",
        rf"\s?(?:{money}(?!\w)|/[=-]|%|[.,]\d\d?(?!\d))",
    )
    return _Cues(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


def phone_spans(text: str) -> Iterator[Span]:
    searched = _NOT_PHONES.sub(lambda found: "#" * len(found[0]), text)
    addresses = (found.span() for found in re.finditer(URL, text))
    address = (0, 0)
    for run in _RUN.finditer(searched):
        if len(run[0]) < FEWEST_DIGITS:
            continue
        while address[1] <= run.start():
            address = next(addresses, (len(text), len(text)))
        groups = [found.span() for found in re.compile(r"\d+").finditer(text, *run.span())]
        # An amount is one number: no part of it is another.
        is_amount = _THOUSANDS.fullmatch(run[0])
        first = 0
        while first < (1 if is_amount else len(groups)):
            following = groups[first : first + _MOST_DIGITS]
            size = _phone_size(
                text, following, in_address=address[0] <= following[0][0] < address[1]
            )
            if size:
                yield _opening(text, following[0][0]), following[size - 1][1]
            first += size or 1


def _opening(text: str, start: int) -> int:
    if plus := _PLUS.search(text, max(start - 4, 0), start):
        start = plus.start() + (plus[0][0] == "(" and ")" not in text[start : start + 5])
    elif text[start - 1 : start] == "(" and ")" in text[start : start + 6]:
        start -= 1
    return start


def _phone_size(text: str, groups: list[Span], in_address: bool) -> int:
    """How many of these groups of digits, from the first, are most surely one phone number."""
    start = groups[0][0]
    before = text[max(start - 60, 0) : start]
    best, parts = (0, 0), []
    for size, (left, right) in enumerate(groups, 1):
        parts.append(ascii_digits(text[left:right]))
        digits = sum(map(len, parts))
        if digits > _MOST_DIGITS + 2 or (in_address and size > 1 and text[left - 1] in "/."):
            break
        if digits >= FEWEST_DIGITS:
            written, after = text[start:right], text[right : right + 12]
            sureness = _dialled(parts, written, before) or _bare(
                parts, written, before, after, in_address
            )
            best = max(best, (sureness, size if sureness else 0))
    return best[1]


def _dialled(parts: list[str], written: str, before: str) -> int:
    """How surely a number that begins with +, 00 or 0 is a phone number, from 0 to 4."""
    digits = "".join(parts)
    has_plus = _PLUS.search(before[-4:])
    if has_plus or (digits.startswith("00") and len(digits) > 10 and digits[2] != "0"):
        digits = digits.removeprefix("00")
        if _is_valid(digits):
            return 4
        is_quantity = re.fullmatch(r"\d+\.\d+", written) or digits.endswith("000")
        if 9 <= len(digits) <= 14 and not is_quantity:
            return 2
    if digits[0] != "0" or digits[1] == "0" or len(parts[0]) < 2 or _counts_up(parts):
        return 0
    if re.search(r"(?<!\d)\d{1,3}[.,]$", before) and len(parts[0]) == 3:
        return 0  # It continues an amount.
    return {10: 4, 11: 3, 9: 2, 12: int(len(parts) < 4)}.get(len(digits), 0)


def _bare(parts: list[str], written: str, before: str, after: str, in_address: bool) -> int:
    """The same for a number with no prefix, which needs a cue or a telling shape."""
    digits, cues = "".join(parts), _cues()
    if len(digits) > 13 or _YEARS.fullmatch(written) or _counts_up(parts):
        return 0
    if (
        "/" in written
        or re.fullmatch(r"\d+\.\d+", written)
        or re.search(r"(?<!\d)\d{1,4}[.,]$", before)
    ):
        return 0
    is_round = digits.endswith("000" if len(digits) < 9 or len(parts) > 1 else "00000")
    if is_round or cues.money_before.search(before) or cues.money_after.match(after):
        return 0
    is_amount = _THOUSANDS.fullmatch(written)
    if len(digits) >= 11 and _AFRICAN.match(digits) and _is_valid(digits):
        return 4
    if cues.phone.search(before) and not (is_amount and len(digits) < 8):
        return 3 if len(digits) <= 10 else 1
    if in_address or is_amount:
        return 0
    if len(digits) >= 8 and cues.number.search(before):
        return 1
    grouping = tuple(map(len, parts))
    if grouping not in _GROUPINGS or digits[0] in "01" or re.search(r"\d\W?$", before):
        return 0
    return 2 if grouping == (3, 3, 4) or _is_african_mobile(digits) else 0


def _counts_up(parts: list[str]) -> bool:
    """Page numbers, verse numbers and tables."""
    steps = {int(b) - int(a) for a, b in pairwise(parts)}
    return len(parts) > 3 and (len(steps) == 1 or sum(len(part) == 1 for part in parts) > 3)


def ascii_digits(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(unicodedata.digit(d)) for d in digits)


@lru_cache(maxsize=1 << 14)
def _is_valid(international: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{international}"))
    except phonenumbers.NumberParseException:
        return False


def _is_african_mobile(national: str) -> bool:
    return bool(_african_mobiles().fullmatch(national))


@cache
def _african_mobiles() -> re.Pattern[str]:
    import phonenumbers

    plans = (
        phonenumbers.PhoneMetadata.metadata_for_region(regions[0])
        for code, regions in phonenumbers.COUNTRY_CODE_TO_REGION_CODE.items()
        if _AFRICAN.match(str(code))
    )
    mobiles = (plan.mobile.national_number_pattern for plan in plans if plan and plan.mobile)
    return re.compile("|".join(filter(None, mobiles)))
