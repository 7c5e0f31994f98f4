"""Which languages are kin. Sisters share so much that one sentence may not tell them apart."""

import csv
from functools import cache
from pathlib import Path

from afrocorpus.languages import main_code


@cache
def _kinship() -> dict[str, tuple[str, str]]:
    with Path(__file__).with_name("relatives.tsv").open(encoding="utf-8", newline="") as file:
        return {
            main_code(code): (row["family"], row["sisters"])
            for row in csv.DictReader(file, delimiter="\t")
            for code in row["languages"].split()
        }


def family(code: str) -> str | None:
    return _kinship().get(main_code(code), (None, ""))[0]


def sisterhood(code: str) -> str:
    """The name of a language's group of sisters, or its own code if it has none."""
    return _kinship().get(main_code(code), ("", ""))[1] or main_code(code)
