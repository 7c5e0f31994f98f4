"""README.md of a corpus folder: a Hugging Face data set card."""

import json
import re
from typing import Any

MOST_ROWS = 50
_HEADINGS = {
    "splits": "Split",
    "languages": "Language",
    "sources": "Source",
    "licenses": "Licence",
    "reasons": "Rejected because",
}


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
        lines += _table(heading, counts.get(key, {}))
    lines += ["## How it was made", "", "With afrocorpus; `manifest.json` has each option.", ""]
    for number, step in enumerate(steps, 1):
        inputs = f" of {plain(', '.join(step['inputs'][:5]))}" if step["inputs"] else ""
        lines.append(f"{number}. `{step['command']}`{inputs}")
    return "\n".join(lines) + "\n"


def _front_matter(counts: dict[str, Any], files: list[dict[str, Any]]) -> list[str]:
    languages = sorted({code[:3] for code in counts["languages"] if code != "not stated"})
    lines = ["---", f"language: {json.dumps(languages)}"]
    lines += ["configs:", "- config_name: default", "  data_files:"]
    for split in dict.fromkeys(file["split"] for file in files):
        lines += [f"  - split: {split}", f"    path: data/{split}-*.parquet"]
    return [*lines, "---", ""]


def _table(heading: str, counts: dict[str, int]) -> list[str]:
    if not counts:
        return []
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    if others := ranked[MOST_ROWS:]:
        ranked[MOST_ROWS:] = [(f"{len(others):,} others", sum(count for _, count in others))]
    rows = [f"| {plain(value)} | {count:,} |" for value, count in ranked]
    return [f"| {heading} | Records |", "|---|--:|", *rows, ""]


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>|&#!~]", r"\\\g<0>", " ".join(text.split()))
