"""Whether two texts state different numbers, allowing for how translators rightly change them."""

import re
from functools import lru_cache

from afrocorpus.cleaning.phones import ascii_digits

# A digit between letters spells a sound, as in Wolaytta `sa7aa`.
_NUMBER = re.compile(
    r"(?=\d)(?:(?<=[a-zA-Z])\d\d?(?=[a-z])|(\d++(?:[ ,.]\d{3}(?!\d))*+(?:[.,:፡h]\d++)*+))"
)
# These are converted, or written in numerals that are not read here.
_BEYOND_COMPARING = re.compile(
    r"(?i)\d[ -]?(?:miles?|mph|feet|foot|ft|inch(?:es)?|yards?"
    r"|pounds?|lbs?|acres?|gallons?|cubits?)\b|[°፩-፼]"
)
_CLOCK = re.compile(r"(?i)\d ?(?:[ap]\.?m\b|o.clock|h\d|heures)|\d[:፡]\d\d|\bsaa\b|ሰዓት|ሰአት")
_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b")

Forms = frozenset[str]


def contradicted_share(src: str, tgt: str, may_be_ethiopian: bool) -> float:
    numbers = [set(_NUMBER.findall(text)) - {""} for text in (src, tgt)]
    both = f"{src} {tgt}"
    if numbers[0] <= numbers[1] or numbers[1] <= numbers[0] or _BEYOND_COMPARING.search(both):
        return 0
    has_clock, has_month = (bool(sign.search(both)) for sign in (_CLOCK, _MONTH))
    a, b = (
        {
            _forms(number, has_clock, may_be_ethiopian)
            for number in side
            # Ethiopia's months begin on other days.
            if not (may_be_ethiopian and has_month and len(number) <= 2)
        }
        for side in numbers
    )
    return min(_unmatched(a, b), _unmatched(b, a)) / max(min(len(a), len(b)), 1)


def _unmatched(ours: set[tuple[Forms, Forms]], theirs: set[tuple[Forms, Forms]]) -> int:
    written, meant = (frozenset().union(*(number[at] for number in theirs)) for at in (0, 1))
    return sum(written.isdisjoint(a | b) and meant.isdisjoint(a) for a, b in ours)


@lru_cache(maxsize=1 << 14)
def _forms(number: str, has_clock: bool, may_be_ethiopian: bool) -> tuple[Forms, Forms]:
    """A number's digits less its zeros, so that 1.5 million is 1,500,000, and its equivalents."""
    parts = [ascii_digits(part) for part in re.findall(r"\d+", number)]
    written, first = {"".join(parts)}, int(parts[0][:9])
    if not re.fullmatch(r"\d+(?:[ ,.]\d{3})+", number):
        written.update(parts)
    equivalents = []
    if has_clock and first <= 24:
        # East African hours count from dawn.
        equivalents += [(first + shift - 1) % 24 + 1 for shift in (6, 12, 18)]
    if 1800 <= first <= 2100:
        equivalents += [first % 100] * (first % 10 == 0)
        equivalents += [first - 7, first - 8] * may_be_ethiopian
    a, b = (
        frozenset(str(form).strip("0") for form in forms) - {""} for forms in (written, equivalents)
    )
    return a or frozenset("0"), b
