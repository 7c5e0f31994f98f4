"""README.md of a corpus folder: a Hugging Face data set card."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from afrocorpus.corpus.licenses import (
    WORDING,
    Terms,
    bound_records,
    described,
    hub_ids,
    strictest,
    terms_of,
)

MOST_ROWS = 50
_HEADINGS = {
    "splits": "Split",
    "languages": "Language",
    "sources": "Source",
    "reasons": "Rejected because",
}
_MAKING = "## How it was made"
_AUDIT_START, _AUDIT_END = "<!-- audit -->", "<!-- end of audit -->"


def card(
    name: str,
    kind: str,
    steps: list[dict[str, Any]],
    counts: dict[str, Any],
    files: list[dict[str, Any]],
    remarks: list[str],
) -> str:
    lines = _front_matter(counts, files)
    lines += [f"# {plain(name)}", "", f"{counts['records']:,} {kind} records.", ""]
    for remark in remarks:
        lines += [plain(remark), ""]
    for key, heading in _HEADINGS.items():
        lines += _table((heading, "Records"), _ranked(counts.get(key, {})))
    lines += terms_section(counts.get("licenses", {}))
    lines += _credit(counts, kind)
    lines += [_MAKING, "", "With afrocorpus; `manifest.json` has each option.", ""]
    for number, step in enumerate(steps, 1):
        inputs = f" of {plain(', '.join(step['inputs'][:5]))}" if step["inputs"] else ""
        lines.append(f"{number}. `{step['command']}`{inputs}")
    return "\n".join(lines) + "\n"


def _front_matter(counts: dict[str, Any], files: list[dict[str, Any]]) -> list[str]:
    languages = sorted({code[:3] for code in counts["languages"] if code != "not stated"})
    lines = ["---", f"language: {json.dumps(languages)}"]
    lines.append(f"license: {json.dumps(hub_ids(counts.get('licenses', {})))}")
    lines += ["configs:", "- config_name: default", "  data_files:"]
    for split in dict.fromkeys(file["split"] for file in files):
        lines += [f"  - split: {split}", f"    path: data/{split}-*.parquet"]
    return [*lines, "---", ""]


def terms_section(licenses: dict[str, int]) -> list[str]:
    """The lines that state the strictest terms of these licences, given each one's records."""
    if not licenses:
        return []
    lines = ["## Terms of use", "", f"Strictest terms: **{described(strictest(licenses))}**.", ""]
    total = sum(licenses.values())
    for term, count in bound_records(licenses).items():
        name, meaning = WORDING[term]
        lines.append(f"- {name.capitalize()} ({count:,} of {total:,} records). {meaning}")
    rows = [
        (name, described(terms_of(name)) if name in licenses else "", count)
        for name, count in _ranked(licenses)
    ]
    lines += ["", *_table(("Licence", "Terms", "Records"), rows)]
    return [*lines, "This is read from the licences' names. The licences themselves decide.", ""]


def _credit(counts: dict[str, Any], kind: str) -> list[str]:
    if strictest(counts.get("licenses", {})) is Terms.NONE:
        return []
    credited = Counter(counts.get("target_sources", {}))
    del credited["not stated"]
    credited.update(counts["sources"])
    sources = ", ".join(plain(name) for name, _ in _ranked(credited))
    sides = " The other side of an aligned pair has `tgt_source` and `tgt_url`."
    return [
        "## Credit",
        "",
        f"Credit is due to: {sources}. Each record has its own `source`, `url` and `license`."
        f"{sides if kind == 'pair' else ''} `afrocorpus report` lists them with their licences.",
        "",
    ]


def with_audit(text: str, about: str, rows: Sequence[dict[str, Any]]) -> str:
    """A card with this audit in the place of any earlier one. What its owner added stays."""
    cells = [
        (
            *(row["lang"], row["source"], row["records"], row["judged"], row["errors"]),
            *(f"{row['error rate']:.1%}", f"{row['low']:.1%} to {row['high']:.1%}"),
        )
        for row in rows
    ]
    headings = ("Language", "Source", "Records", "Judged", "Errors", "Error rate", "95% interval")
    lines = [_AUDIT_START, "", "## Audit", "", plain(about), "", *_table(headings, cells)]
    section = "\n".join([*lines, _AUDIT_END])
    if earlier := re.search(f"{_AUDIT_START}.*?{_AUDIT_END}", text, re.DOTALL):
        return text[: earlier.start()] + section + text[earlier.end() :]
    making = re.search(f"(?m)^{_MAKING}", text)
    at = making.start() if making else len(text)
    return f"{text[:at].rstrip()}\n\n{section}\n\n{text[at:]}"


def _ranked(counts: dict[str, int]) -> list[tuple[str, int]]:
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    if others := ranked[MOST_ROWS:]:
        ranked[MOST_ROWS:] = [(f"{len(others):,} others", sum(count for _, count in others))]
    return ranked


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> list[str]:
    if not rows:
        return []

    def line(cells: Iterable[str | int]) -> str:
        return f"| {' | '.join(plain(c) if isinstance(c, str) else f'{c:,}' for c in cells)} |"

    rule = "".join("|---" if isinstance(cell, str) else "|--:" for cell in rows[0])
    return [line(headings), f"{rule}|", *map(line, rows), ""]


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", " ".join(text.split()))
