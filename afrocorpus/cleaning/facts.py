"""The word lists of `facts.toml`, and the shape of a mask."""

import tomllib
from pathlib import Path

FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))

MASK = r"\[(PHONE|EMAIL|CARD|ACCOUNT|ID|NAME)\]"
URL = r"(?:https?://|www\.)[^\s<>\"]+"


def any_of(table: str, name: str) -> str:
    """A group that matches any entry of a list, for Python's `re` and for RE2."""
    return "(?:" + "|".join(sorted(FACTS[table][name], key=len, reverse=True)) + ")"
