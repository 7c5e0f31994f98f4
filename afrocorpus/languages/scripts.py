"""Writing systems, by ISO 15924 code."""

from functools import cache
from pathlib import Path


@cache
def script_names() -> dict[str, str]:
    table = Path(__file__).with_name("iso15924.tsv").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in table.splitlines()[1:])
