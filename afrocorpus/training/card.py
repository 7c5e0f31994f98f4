"""README.md of a run folder: a Hugging Face model card."""

import json
from typing import Any

from afrocorpus.corpus.card import MOST_ROWS, plain, terms_section
from afrocorpus.training.emissions import emissions, watts
from afrocorpus.training.export import Outcome
from afrocorpus.training.plan import Plan

_CONTINUING = 'inputs = tokenizer("The start of a text", return_tensors="pt")'
_ASKING = """messages = [{"role": "user", "content": "The instruction: the inputs"}]
inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")"""


def model_card(
    name: str, plan: Plan, outcome: Outcome, steps: list[dict[str, Any]], remarks: list[str]
) -> str:
    data, spent = plan.survey, outcome.history.device_seconds
    languages = sorted({code[:3] for code in data.language_bytes})
    last = outcome.history.rows[-1]
    purpose = "follows instructions" if data.instructions else "continues a text"
    origin = "from scratch"
    if plan.base:
        origin = f"onward from {plain(plan.base)}, whose own licence applies too,"
    library = "afrocorpus" if outcome.is_variant else "transformers"
    paragraphs = [
        f"---\nlanguage: {json.dumps(languages)}\nlibrary_name: {library}\n"
        "pipeline_tag: text-generation\n---",
        f"# {plain(name)}",
        f"A causal model that {purpose}, trained {origin} with afrocorpus. "
        "What it writes may be false or offensive.",
        "## Use",
        _variant_use(outcome.languages) if outcome.is_variant else _stock_use(data.instructions),
        data.example_instruction and f"One of its instructions: {plain(data.example_instruction)}",
        "## Training",
        f"{plain(outcome.model)}. It took {last['step']:,} steps ({last['epoch']:.2f} epochs) "
        f"in {last['seconds']:,.0f} seconds. Losses are in nats per token.",
        _table(
            ("Checkpoint", "Step", "Train loss", "Dev loss"),
            [tuple(row.values()) for row in outcome.losses()],
        ),
        "## Compute",
        f"About {outcome.operations:.1e} floating-point operations (6 a weight and token).",
        _table(
            ("Device", "Hours, all devices together", "Assumed watts"),
            [(name, round(seconds / 3600, 4), watts(name)) for name, seconds in spent.items()],
        ),
        emissions(spent),
        "## Data",
        *map(plain, remarks),
        _table(("Language", "Bytes"), list(data.language_bytes.items())),
        _table(("Source", "Records"), list(data.sources.items())),
        "\n".join(terms_section(data.licenses)).replace("Terms of use", "Terms of its data", 1),
        f"Made by {', '.join(plain(step['command']) for step in steps)}; "
        "`manifest.json` has each option.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _stock_use(instructions: bool) -> str:
    return (
        "```python\nfrom transformers import AutoModelForCausalLM, AutoTokenizer\n\n"
        'tokenizer = AutoTokenizer.from_pretrained(".")\n'
        'model = AutoModelForCausalLM.from_pretrained(".")\n'
        f"{_ASKING if instructions else _CONTINUING}\n"
        "print(tokenizer.decode(model.generate(**inputs, max_new_tokens=100)[0]))\n```"
    )


def _variant_use(languages: list[str]) -> str:
    only = f" It has weights only for {', '.join(languages)}." if languages else ""
    option = f" --lang {languages[0]}" if languages else ""
    return (
        "This is a research variant of GPT-2. It loads with afrocorpus only, not with stock "
        f'transformers.{only}\n\n```\nafrocorpus predict . "A text"{option}\n```'
    )


def _table(headings: tuple[str, ...], rows: list[tuple[Any, ...]]) -> str:
    lines = [f"| {' | '.join(headings)} |", "|---" + "|--:" * (len(headings) - 1) + "|"]
    for label, *numbers in rows[:MOST_ROWS]:
        lines.append(f"| {plain(label)} | {' | '.join(f'{number:,}' for number in numbers)} |")
    if others := rows[MOST_ROWS:]:
        lines.append(f"| {len(others):,} others | {sum(row[1] for row in others):,} |")
    return "\n".join(lines)
