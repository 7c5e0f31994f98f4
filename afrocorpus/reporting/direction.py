"""Which way a text runs."""

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{bc=L}")
_NO_LANGUAGE = regex.compile(r"https?://\S+|@\w+|\[[A-Z]+\]")


def direction(text: str) -> str:
    """By most of its letters. A browser goes by the first, which may be a name's or a link's."""
    words = _NO_LANGUAGE.sub("", text)
    is_reversed = len(_RIGHT_TO_LEFT.findall(words)) > len(_LEFT_TO_RIGHT.findall(words))
    return "rtl" if is_reversed else "ltr"
