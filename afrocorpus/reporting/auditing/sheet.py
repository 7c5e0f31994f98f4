"""The spreadsheet that a speaker fills in, and the verdicts read back from it."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from afrocorpus.errors import InputError, suggestion
from afrocorpus.formats import xlsx
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.reporting.auditing.items import Drawn
from afrocorpus.reporting.auditing.layout import laid_out
from afrocorpus.reporting.sizes import named

RIGHT = "right"
VERDICTS = (RIGHT, "wrong language", "not a translation", "not language", "offensive")
_BY_LETTERS = {verdict.replace(" ", ""): verdict for verdict in VERDICTS}
# The letter keeps a spreadsheet from taking the name for a number.
_ITEM = re.compile(r"r([0-9a-f]{16})")
_TEXTS_WIDTH = 104  # in characters, so that a laptop shows the verdict beside them


class Judgement(NamedTuple):
    key: int
    verdict: str | None
    place: str  # for messages


def write_sheet(path: Path, items: Sequence[Drawn]) -> None:
    """Sources and scores are left out, since they would sway the judge."""
    table = pa.Table.from_pylist(
        [
            {"written in": named(item.stratum.lang.split("-"))["name"], **item.texts}
            | {"verdict": None, "your comment": None, "item": f"r{item.key:016x}"}
            for item in items
        ]
    )
    texts = len(items[0].texts)
    sizes = [18, *[min(_TEXTS_WIDTH // texts, 80)] * texts, 18, 24, 20]
    widths, plain = dict(zip(table.column_names, sizes, strict=True)), io.BytesIO()
    xlsx.save(plain, table.schema, [table], ".xlsx", Counter(), widths)
    path.write_bytes(laid_out(plain, [list(item.texts.values()) for item in items], VERDICTS))


def read_verdicts(sheets: Sequence[Path], notes: list[str]) -> dict[int, tuple[str, str]]:
    """By key, each item's verdict and where it was given. Any judge's objection stands."""
    judgements = [judgement for sheet in sheets for judgement in _judgements(sheet)]
    verdicts: dict[int, tuple[str, str]] = {}
    disputed = set()
    for key, verdict, place in judgements:
        if verdict and verdicts.setdefault(key, (verdict, place))[0] != verdict:
            disputed.add(key)
            if verdict != RIGHT:
                verdicts[key] = verdict, place
    if not verdicts:
        names = ", ".join(map(str, sheets))
        raise InputError(f"{names} has no verdicts. Fill in the verdict column, and save it.")
    if blank := len({judgement.key for judgement in judgements}) - len(verdicts):
        notes.append(f"Rows with no verdict, which do not count: {blank:,}.")
    if disputed:
        notes.append(f"Rows on which judges differ, counted as errors: {len(disputed):,}.")
    return verdicts


def _judgements(path: Path) -> list[Judgement]:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        raise InputError(f"{path} is no sheet that can be read. Save it as XLSX or CSV.")
    judgements = []
    for row in _rows(path):
        name, given = row.get("item", ""), row.get("text", "")
        if item := _ITEM.fullmatch(name.lower()):
            place = f"{path}, item {name}"
            judgements.append(Judgement(int(item[1], 16), _verdict(given, place), place))
        elif name or (given and _BY_LETTERS.get(_letters(given))):
            problem = f"the item {name}, which audit did not write" if name else "no item"
            raise InputError(f"{path}: a row has {problem}. Restore the item column as it was.")
    return judgements


def _rows(path: Path) -> Iterator[dict[str, str]]:
    """The verdict comes as `text`."""
    # Items and verdicts are ASCII, so this reads them in whichever code page a CSV was saved.
    options = ReadOptions(columns={"text": "verdict"}, encoding="latin-1", keep_empty=True)
    for batch in Records([path], options):
        for record in batch.records.to_pylist():
            row = {name.strip().lower(): str(cell or "").strip() for name, cell in record.items()}
            yield row | {"text": (record["text"] or "").strip()}


def _letters(verdict: str) -> str:
    return re.sub("[^a-z]", "", verdict.lower())


def _verdict(given: str, place: str) -> str | None:
    if given and _letters(given) not in _BY_LETTERS:
        shown = repr(given) if given.isascii() else "this"
        raise InputError(f"{place}: {shown} is no verdict. {suggestion(given.lower(), VERDICTS)}")
    return _BY_LETTERS.get(_letters(given))
