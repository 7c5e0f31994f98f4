"""A language's templates as the rows of a spreadsheet, and back."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from afrocorpus.errors import suggestion
from afrocorpus.formats.files import ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.instructions.templates import FORMAT_VERSION, SAME, TASKS, Templates, name_code
from afrocorpus.languages import language_name, main_code

ENDINGS = (".xlsx", ".csv", ".tsv")
_COLUMNS = ("part", "key", "english", "text")
_PARTS = ("about", *TASKS, "names", "labels")


def as_sheet(lang: str, own: Templates | None, english: Templates, codes: list[str]) -> pa.Table:
    """Each text beside the English one. A language with no templates has `text` left to fill."""
    blank = Templates(lang, "", "", {}, {}, "{name}", {})
    own = own or blank
    rows: list[tuple[str | None, ...]] = [
        ("about", "format_version", "Leave this as it is.", str(FORMAT_VERSION)),
        ("about", "language", "The language of the text column.", lang),
        ("about", "origin", "Ends the card's sentence: The prompts are ...", own.origin),
        ("about", "reviewed_by", "The speaker who has checked every row.", own.reviewed_by),
        ("about", "other_name", "How to name a language that has no row.", own.other_name),
    ]
    for task in TASKS:
        both = zip_longest(english.prompts[task], own.prompts.get(task, ()))
        rows += [(task, str(number), *texts) for number, texts in enumerate(both, 1)]
    for code in dict.fromkeys([name_code(lang), *own.names, *codes]):
        rows.append(("names", code, language_name(code), own.names.get(code)))
    for key in english.labels | own.labels:
        word = own.labels.get(key)
        same = word == key and main_code(lang) != "eng"
        rows.append(("labels", key, key, f"{word}{SAME}" if same else word))
    return pa.table(
        [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)], list(_COLUMNS)
    )


def sheet_content(path: Path, encoding: str) -> dict[str, Any]:
    """What a sheet holds, under the keys of a TOML file, and `language`."""
    content: dict[str, Any] = {}
    for batch in Records([path], ReadOptions(encoding=encoding, keep_empty=True)):
        if batch.rejected:
            raise ValueError("a row does not fit the header. Put a text that has commas in quotes.")
        for record in batch.records.to_pylist():
            row = {name.strip().lower(): str(cell or "").strip() for name, cell in record.items()}
            if not {"part", "key", "text"} <= row.keys():
                raise ValueError("it needs the columns part, key and text.")
            if row["text"]:
                _add(content, row["part"].lower(), row["key"], row["text"])
    return content


def _add(content: dict[str, Any], part: str, key: str, text: str) -> None:
    if part in TASKS:
        content.setdefault(part, []).append(text)
    elif part == "about":
        content[key.lower()] = text
    elif part in _PARTS:
        content.setdefault(part, {})[key] = text
    else:
        raise ValueError(f"the part of {text!r} cannot be {part!r}. {suggestion(part, _PARTS)}")
