"""README.md of a run folder: a Hugging Face model card."""

import json
import tomllib
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from afrocorpus.corpus.card import MOST_ROWS, plain, terms_section
from afrocorpus.formats.writing import Provenance
from afrocorpus.training.emissions import emissions, watts
from afrocorpus.training.plan import Plan, Survey

if TYPE_CHECKING:
    from afrocorpus.training.export import Outcome

Tables = dict[str, list[dict[str, Any]]]


def model_card(name: str, plan: Plan, outcome: "Outcome", made: Provenance, tables: Tables) -> str:
    data, spent, settings = plan.survey, outcome.history.device_seconds, outcome.settings
    kind = "instructions" if data.instructions and plan.task == "lm" else plan.task
    words, last = _wording("variant" if outcome.is_variant else kind), outcome.history.rows[-1]
    origin = "from scratch"
    if plan.base:
        origin = f"onward from {plain(plan.base)}, whose own licence applies too,"
    languages, directions = settings.get("languages", []), settings.get("directions", [])
    blanks = {"option": f" --lang {languages[0]}" if languages else ""}
    if directions:
        blanks["source"], blanks["target"] = (settings["tags"][code] for code in directions[0])
    body = [
        f"{words['what']}, trained {origin} with afrocorpus. {words['caution']}",
        "## Use",
        Template(words["use"]).substitute(blanks),
        languages and f"It has weights only for {', '.join(languages)}.",
        directions and f"Its directions: {plain(', '.join(map('-'.join, directions)))}.",
        len(settings.get("classes", {}).get("columns", ())) > 1 and words["heads"],
        data.example_instruction and f"One of its instructions: {plain(data.example_instruction)}",
        "## Training",
        f"{plain(outcome.model)}. It took {last['step']:,} steps ({last['epoch']:.2f} epochs) "
        f"in {last['seconds']:,.0f} seconds. Losses are in nats per label.",
        _table(
            ("Checkpoint", "Step", "Train loss", "Dev loss"),
            [tuple(row.values()) for row in outcome.losses()],
        ),
        *_scores(tables),
        "## Compute",
        f"About {outcome.operations:.1e} floating-point operations (6 a weight and token).",
        _table(
            ("Device", "Hours, all devices together", "Assumed watts"),
            [(name, round(seconds / 3600, 4), watts(name)) for name, seconds in spent.items()],
        ),
        emissions(spent),
    ]
    return _card(name, words, body, data, made)


def linear_card(name: str, description: str, data: Survey, made: Provenance, tables: Tables) -> str:
    words = _wording("linear")
    opening = f"This is {description}, trained with afrocorpus. {words['caution']}"
    return _card(name, words, [opening, "## Use", words["use"], *_scores(tables)], data, made)


def _wording(kind: str) -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("card.toml").read_text(encoding="utf-8"))[kind]


def _card(name: str, words: dict[str, str], body: list[Any], data: Survey, made: Provenance) -> str:
    languages = sorted({code[:3] for code in data.language_bytes})
    paragraphs = [
        f"---\nlanguage: {json.dumps(languages)}\nlibrary_name: {words['library']}\n"
        f"pipeline_tag: {words['pipeline']}\n---",
        f"# {plain(name)}",
        *body,
        "## Data",
        *map(plain, made.remarks),
        _table(("Language", "Bytes"), list(data.language_bytes.items())),
        _table(("Source", "Records"), list(data.sources.items())),
        "\n".join(terms_section(data.licenses)).replace("Terms of use", "Terms of its data", 1),
        f"Made by {', '.join(plain(step['command']) for step in made.steps)}; "
        "`manifest.json` has each option.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _scores(tables: Tables) -> list[str]:
    figures = ("records", "accuracy", "weighted_f1", "macro_f1")
    return [
        f"## {plain(title)} on dev\n\n"
        + _table(
            ("Language", "Records", "Accuracy", "Weighted F1", "Macro F1"),
            [
                (
                    ", ".join(row[key] for key in ("lang", "model") if key in row),
                    *map(row.get, figures),
                )
                for row in rows
            ],
        )
        for title, rows in tables.items()
        if title.startswith("Classification")
    ]


def _table(headings: tuple[str, ...], rows: list[tuple[Any, ...]]) -> str:
    lines = [f"| {' | '.join(headings)} |", "|---" + "|--:" * (len(headings) - 1) + "|"]
    for label, *numbers in rows[:MOST_ROWS]:
        lines.append(f"| {plain(label)} | {' | '.join(f'{number:,}' for number in numbers)} |")
    if others := rows[MOST_ROWS:]:
        lines.append(f"| {len(others):,} others | {sum(row[1] for row in others):,} |")
    return "\n".join(lines)
