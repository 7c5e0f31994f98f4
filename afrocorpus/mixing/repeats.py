"""An input with the times that it is repeated: `news=3`."""

import math
import os
import re
from typing import Any

from afrocorpus.errors import InputError

MOST_REPEATS = 10_000
_REPEATED = re.compile(r"(?s)(?P<path>.*\S)\s*=\s*(?P<repeats>[^=/\\]*|\d+/\d+)")


def without_repeats(given: Any) -> tuple[Any, str]:
    """The input and what follows its `=`, which is empty if it has none."""
    is_path = isinstance(given, str | os.PathLike)
    # A file's own name may have a = in it.
    if not is_path or os.path.exists(given):  # noqa: PTH110
        return given, ""
    found = _REPEATED.fullmatch(os.fspath(given))
    return (found["path"], found["repeats"].strip()) if found else (given, "")


def with_repeats(given: Any) -> tuple[Any, float]:
    """An input and its repeats, from `PATH`, `PATH=REPEATS`, or in Python `(input, repeats)`."""
    source, spelled = given if isinstance(given, tuple) else without_repeats(given)
    above, _, below = str(spelled).strip("xX×").partition("/")
    try:
        repeats = float(above) / float(below or 1) if spelled != "" else 1.0
    except (ValueError, ZeroDivisionError):
        repeats = math.nan
    if not 0 < repeats <= MOST_REPEATS:
        raise InputError(
            f"Repeats are a number above 0 and up to {MOST_REPEATS:,}, as in news=3 or wiki=0.5, "
            f"not {spelled}."
        )
    return source, repeats
