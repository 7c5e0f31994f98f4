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
DIGIT = "[0-9٠-٩۰-۹߀-߉０-９\U0001e950-\U0001e959]"
FEWEST_DIGITS, _MOST_DIGITS = 7, 15

_YEAR = r"(?:19|20)\d\d"
_DATE_OR_TIME = (
    rf"(?<![\d+])(?:[0-3]?\d[-./][0-3]?\d[-./]{_YEAR}|{_YEAR}[-./][01]?\d[-./][0-3]?\d"
    rf"|(?<![\d)] )(?:[0-3]\d [01]\d {_YEAR}|{_YEAR} [01]\d [0-3]\d)"
    r"|[0-2]?\d(?::[0-5]\d){1,2})(?!\d)"
)
_DIGEST = r"(?<![0-9a-f])(?=[0-9]*+[a-f]++[0-9]++[a-f])(?:[0-9a-f]{16,}+|[0-9a-f]{8}-[0-9a-f-]{27})"
_NOT_PHONES = re.compile(rf"{_DATE_OR_TIME}|{_DIGEST}|ISBN[-: ]*\d[\d :-]{{8,20}}\d")
_RUN = re.compile(rf"\d++(?:{GAP}{{1,3}}\d++)*+")
# Only these can begin a phone number straight after another number.
_START_IN_TABLE = re.compile(r"[0٠۰０]\d|\d{9}|(?<=\()|\d{3}-")
_START_AMONG_NUMBERS = re.compile(rf"{_START_IN_TABLE.pattern}|2\d\d?\D")
_LISTED = re.compile(r" ?[,;/&] ?|,? [^\W\d]{1,7} ")
_PLUS = re.compile(rf"\(?[+＋]{GAP}{{0,2}}$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[\s.]\d{3})+")
_THOUSANDS_BEFORE = r"(?<!\d)\d{1,3}[.,\s]$"
_YEARS = re.compile(r"(?:(?:1\d|20)\d\d\D*)+")
# How numbers are grouped where no 0 comes first: Mali, Senegal, Cameroon, Mozambique and others.
_GROUPINGS = {
    (2, 2, 2, 2), (2, 3, 2, 2), (3, 2, 2, 2), (1, 2, 2, 2, 2), (2, 3, 4), (3, 6), (9,), (10,),
}  # fmt: skip
_IN_PAIRS = re.compile(r"0\d(\W)\d\d(?:\1\d\d){3}")
_NORTH_AMERICAN = re.compile(r"(?:1\W{1,2})?[2-9]\d\d\W{1,2}\d{3}\W\d{4}")
# As a spreadsheet saves a number with its calling code: 2.54712E+11.
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+1[0-2]")
# Africa's calling codes.
_AFRICAN = re.compile(r"2[0-7]|291")


class _Cues(NamedTuple):
    phone: re.Pattern[str]
    phone_itself: re.Pattern[str]
    number: re.Pattern[str]
    money_before: re.Pattern[str]
    money_after: re.Pattern[str]


@cache
def _cues() -> _Cues:
    phone, number, link, money = (any_of("cues", n) for n in ("phone", "number", "link", "money"))
    patterns = (
        rf"(?<![\w\[]){phone}(?:[^\w\[]+[^\W\d]+){{0,3}}\W*$",
        rf"(?<![\w\[]){phone}\W*$",
        rf"(?<!\w){number}(?:\W+{link}){{0,3}}\W*$",
        rf"(?<![^\W\d]){money}\.?\s?$|[$€£₦₵¢]\s?$",
        rf"\s?(?:(?=\w\w|\W){money}(?!\w)|/[=-]|%|[.,]\d\d?(?!\d))",
    )
    return _Cues(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


def phone_spans(text: str) -> Iterator[Span]:
    searched = _NOT_PHONES.sub(lambda found: "#" * len(found[0]), text)
    addresses = (found.span() for found in re.finditer(URL, text))
    address, last = (0, 0), (0, 0)
    for run in _RUN.finditer(searched):
        if len(run[0]) < FEWEST_DIGITS:
            continue
        while address[1] <= run.start():
            address = next(addresses, (len(text), len(text)))
        groups = [found.span() for found in re.compile(r"\d+").finditer(text, *run.span())]
        # An amount is one number: no part of it is another.
        is_amount = _THOUSANDS.fullmatch(run[0])
        later_start = _START_IN_TABLE if len(groups) > _MOST_DIGITS else _START_AMONG_NUMBERS
        first, size = 0, 1
        while first < (1 if is_amount else len(groups)):
            start = groups[first][0]
            if size or later_start.match(text, start):
                following = groups[first : first + _MOST_DIGITS]
                size = _phone_size(text, following, in_address=address[0] <= start < address[1])
                size = size or _size_of_twin(text, following, last)
            if size:
                last = start, groups[first + size - 1][1]
                yield _opening(text, start), last[1]
            first += size or 1


def _size_of_twin(text: str, groups: list[Span], last: Span) -> int:
    """A number that is listed after a phone number, and written just as it is, is another."""
    start, (left, right) = groups[0][0], last
    if not right or not _LISTED.fullmatch(text, right, start):
        return 0
    end = start + right - left
    shapes = {re.sub(r"\d", "0", written) for written in (text[left:right], text[start:end])}
    ends = [group[1] for group in groups]
    return ends.index(end) + 1 if len(shapes) == 1 and end in ends else 0


def _opening(text: str, start: int) -> int:
    if plus := _PLUS.search(text, max(start - 4, 0), start):
        start = plus.start() + (plus[0][0] == "(" and ")" not in text[start : start + 5])
    elif text[start - 1 : start] == "(" and ")" in text[start : start + 6]:
        start -= 1
    return start


class _Number(NamedTuple):
    """`parts` are its groups of digits; `written` has what is between them too."""

    parts: list[str]
    written: str
    before: str
    after: str
    in_address: bool

    @property
    def is_count(self) -> bool:
        """Page numbers, verse numbers and calendars. A phone number's pairs may count up too."""
        steps = sum(abs(int(b) - int(a)) == 1 for a, b in pairwise(self.parts))
        if steps < max(3, len(self.parts) - 2):
            return False
        if re.search(rf"\d{GAP}{{1,3}}$", self.before) or re.match(rf"{GAP}{{1,3}}\d", self.after):
            return True
        return not (_IN_PAIRS.fullmatch(self.written) or _cues().phone.search(self.before))

    @property
    def digits(self) -> str:
        return "".join(self.parts)


def _phone_size(text: str, groups: list[Span], in_address: bool) -> int:
    """How many of these groups of digits, from the first, are most surely one phone number."""
    start = groups[0][0]
    before = text[max(start - 60, 0) : start]
    best, parts, digits = (0, 0), [], 0
    for size, (left, right) in enumerate(groups, 1):
        digits += right - left
        if digits > _MOST_DIGITS + 2 or (in_address and size > 1 and text[left - 1] in "/."):
            break
        parts.append(ascii_digits(text[left:right]))
        if digits >= FEWEST_DIGITS:
            number = _Number(parts, text[start:right], before, text[right : right + 12], in_address)
            if sureness := _international(number) or _national(number) or _bare(number):
                best = max(best, (sureness, size))
    return best[1]


def _international(number: _Number) -> int:
    """How surely a number that begins with + or 00 is a phone number, from 0 to 4."""
    if not (_PLUS.search(number.before[-4:]) or re.match(r"00[1-9]\d{8}", number.digits)):
        return 0
    digits = number.digits.removeprefix("00")
    if _is_valid(digits):
        return 4
    is_quantity = re.fullmatch(r"\d+\.\d+", number.written) or digits.endswith("000")
    return 2 if 9 <= len(digits) <= 14 and not is_quantity else 0


def _national(number: _Number) -> int:
    """The same for one that begins with 0, which no quantity does."""
    parts, digits = number.parts, number.digits
    if digits[0] != "0" or digits[1] == "0" or number.is_count:
        return 0
    if not re.fullmatch(r"(?:\d{3,5}\W?/\W?\d\d)?[^(/]+", number.written):
        return 0
    if _THOUSANDS.fullmatch(f"1 {number.written}") and re.search(_THOUSANDS_BEFORE, number.before):
        return 0
    if len(parts[0]) == 1 and (len(parts) < 4 or not _cues().phone.search(number.before)):
        return 0
    return {10: 4, 11: 3, 9: 2, 12: int(len(parts) < 4)}.get(len(digits), 0)


def _bare(number: _Number) -> int:
    """The same for one with no prefix, which needs a cue or a telling shape."""
    (parts, written, before, after, in_address), digits = number, number.digits
    if len(digits) > 13 or _YEARS.fullmatch(written) or number.is_count:
        return 0
    is_decimal = re.fullmatch(r"\d+\.\d+", written) or re.search(r"(?<!\d)\d{1,4}[.,]$", before)
    if "/" in written or is_decimal:
        return 0
    cues, is_amount = _cues(), _THOUSANDS.fullmatch(written)
    if cues.money_before.search(before) or cues.money_after.match(after):
        return 0
    is_cued = cues.phone.search(before)
    is_round = digits.endswith("000" if is_amount or len(digits) < 9 else "00000")
    has_code = (
        len(digits) >= 11 and _AFRICAN.match(digits) and len(parts[0]) not in (1, *range(4, 9))
    )
    if has_code and (is_cued or not is_round) and _is_valid(digits):
        return 4
    # Straight after a cue, a mobile number may be round, or be grouped as an amount is.
    is_announced = cues.phone_itself.search(before) or cues.number.search(before)
    if is_announced and len(digits) > 8 and digits[-5:] != "00000" and _is_african_mobile(digits):
        return 3
    if is_round:
        return 0
    if is_cued and not (is_amount and len(digits) < 8 and ":" not in before[-3:]):
        return 3 if len(digits) <= 10 else 1
    if in_address or is_amount:
        return 0
    if len(digits) >= 8 and cues.number.search(before) and not _YEARS.fullmatch(parts[0]):
        return 1
    return 2 if _is_shaped_like_one(number) else 0


def _is_shaped_like_one(number: _Number) -> bool:
    if _NORTH_AMERICAN.fullmatch(number.written):
        return True
    gaps = set(re.findall(r"\D+", number.written))
    if len(gaps) > 1 or " - " in gaps or re.search(r"\d\W?$", number.before):
        return False
    grouping = tuple(map(len, number.parts))
    return grouping in _GROUPINGS and number.digits[0] > "1" and _is_african_mobile(number.digits)


def is_phone(cell: str, national: bool) -> bool:
    """Whether a bare number is valid with its calling code, or else as a `national` mobile."""
    if _ROUNDED.fullmatch(cell):
        return True
    if re.search(r"[^\W\d]|[:/,]", cell):
        return False
    digits = ascii_digits(re.sub(r"\D", "", cell))
    if len(digits) > 10:
        return _is_valid(digits)
    return national and digits[:1] > "1" and _is_african_mobile(digits)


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
