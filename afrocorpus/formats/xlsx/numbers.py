"""A cell's number as the text that was typed: 007, 50%, 3:16 or a date."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

_BUILT_IN = {9: "0%", 10: "0%", 18: "h:mm", 19: "h:mm:ss", 20: "h:mm", 21: "h:mm:ss", 22: "d h:mm"}
_BUILT_IN |= {45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss", 2: "0.00"}
_BUILT_IN |= dict.fromkeys((*range(14, 18), *range(27, 32), *range(50, 59)), "d")
_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\[\]]*\]|general|am/pm')

Spelling = Callable[[float], str]


def spelling(number: int, code: str | None, since_1904: bool) -> Spelling:
    """How to write the values of a number format, given by its own code or a built-in number."""
    code = (code or _BUILT_IN.get(number, ""))[:255]
    bare = _DECORATION.sub("", code.lower()).partition(";")[0].strip()
    if re.search("[dy]", bare) or ("m" in bare and not re.search("[hs]", bare)):
        return partial(_date, since_1904=since_1904, with_time="h" in bare)
    if re.search("[hs]", bare):
        return partial(_clock, code=bare)
    if "%" in bare:
        return lambda value: f"{plain(value * 100)}%"
    if zeros := re.fullmatch(r"(0+)(?:\.(0+))?", bare):
        return partial(_padded, digits=len(zeros[1]), decimals=len(zeros[2] or ""))
    return plain


def plain(value: float) -> str:
    """Excel keeps 15 digits; the rest is the noise of binary fractions."""
    return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"


def _padded(value: float, digits: int, decimals: int) -> str:
    """Zeros are added as the cell shows them, and nothing is rounded away."""
    whole, _, fraction = plain(value).partition(".")
    if "e" in whole + fraction:
        return plain(value)
    return f"{whole.zfill(digits)}.{fraction.ljust(decimals, '0')}".removesuffix(".")


def _date(days: float, since_1904: bool, with_time: bool) -> str:
    # Excel counts a 29 February 1900 that never was.
    start = datetime(1904, 1, 1) if since_1904 else datetime(1899, 12, 30 if days > 60 else 31)
    moment = start + timedelta(seconds=round(days * 86400))
    if not with_time and days.is_integer():
        return moment.date().isoformat()
    return moment.isoformat(" ")


def _clock(days: float, code: str) -> str:
    minutes, seconds = divmod(round(days * 86400), 60)
    if "h" not in code:
        return f"{minutes:02}:{seconds:02}"
    clock = f"{minutes // 60:0{2 if 'hh' in code else 1}}:{minutes % 60:02}"
    return f"{clock}:{seconds:02}" if seconds or "s" in code else clock
