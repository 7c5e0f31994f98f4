"""README.md of a run folder: a Hugging Face model card."""

import json
from typing import Any

from afrocorpus.corpus.card import MOST_ROWS, plain
from afrocorpus.training.preparation import Plan
from afrocorpus.training.run import Outcome

_CONTINUING = 'inputs = tokenizer("The start of a text", return_tensors="pt")'
_ASKING = """messages = [{"role": "user", "content": "The instruction: the inputs"}]
inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")"""


def model_card(
    name: str, plan: Plan, outcome: Outcome, steps: list[dict[str, Any]], remarks: list[str]
) -> str:
    languages = sorted({code[:3] for code in plan.language_bytes})
    last = outcome.history.rows[-1]
    purpose = "follows instructions" if plan.instructions else "continues a text"
    paragraphs = [
        f"---\nlanguage: {json.dumps(languages)}\nlibrary_name: transformers\n"
        "pipeline_tag: text-generation\n---",
        f"# {plain(name)}",
        f"A Llama-shaped causal model that {purpose}, trained from scratch with afrocorpus. "
        "It knows only its training text, and what it writes may be false or offensive.",
        "## Use",
        "```python\nfrom transformers import AutoModelForCausalLM, AutoTokenizer\n\n"
        'tokenizer = AutoTokenizer.from_pretrained(".")\n'
        'model = AutoModelForCausalLM.from_pretrained(".")\n'
        f"{_ASKING if plan.instructions else _CONTINUING}\n"
        "print(tokenizer.decode(model.generate(**inputs, max_new_tokens=100)[0]))\n```",
        plan.example_instruction and f"One of its instructions: {plain(plan.example_instruction)}",
        "## Training",
        f"{plain(outcome.model)}. It took {last['step']:,} steps ({last['epoch']:.2f} epochs) "
        f"in {last['seconds']:,.0f} seconds. Losses are in nats per token.",
        _table(
            ("Checkpoint", "Step", "Train loss", "Dev loss"),
            [tuple(row.values()) for row in outcome.losses()],
        ),
        "## Data",
        *map(plain, remarks),
        _table(("Language", "Bytes"), list(plan.language_bytes.items())),
        _table(("Source", "Records"), list(plan.sources.items())),
        _table(("Licence", "Records"), list(plan.licenses.items())),
        f"Made by {', '.join(plain(step['command']) for step in steps)}; "
        "`manifest.json` has each option.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _table(headings: tuple[str, ...], rows: list[tuple[Any, ...]]) -> str:
    lines = [f"| {' | '.join(headings)} |", "|---" + "|--:" * (len(headings) - 1) + "|"]
    for label, *numbers in rows[:MOST_ROWS]:
        lines.append(f"| {plain(label)} | {' | '.join(f'{number:,}' for number in numbers)} |")
    if others := rows[MOST_ROWS:]:
        lines.append(f"| {len(others):,} others | {sum(row[1] for row in others):,} |")
    return "\n".join(lines)
