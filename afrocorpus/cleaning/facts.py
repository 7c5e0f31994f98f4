"""The word lists of `facts.toml`, and the shape of a mask."""

import tomllib
from pathlib import Path

FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))

MASK = r"\[(PHONE|EMAIL|CARD|ACCOUNT|ID|NAME)\]"
