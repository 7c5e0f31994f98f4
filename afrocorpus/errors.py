"""The errors that users see: each names the place, the cause and the way out."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class AfrocorpusError(Exception):
    """A failure with a message fit to show. The command line exits with `exit_code`."""

    exit_code = 1


class InputError(AfrocorpusError):
    """Bad usage or bad input: the user can fix it."""

    exit_code = 2


@contextmanager
def system_errors_as_such() -> Iterator[None]:
    """Libraries written in Rust report a full disk only in the text of an error of their own."""
    try:
        yield
    except Exception as error:
        if not (number := re.search(r"\(os error (\d+)\)$", str(error))):
            raise
        raise OSError(int(number[1]), os.strerror(int(number[1]))) from error


def suggestion(given: str, choices: Iterable[str]) -> str:
    """A sentence naming the nearest choice, or else all of them."""
    names = list(choices)
    nearest = get_close_matches(given, names, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"The choices are {', '.join(names)}."
