"""What was chosen and found before the first step, and where a run's files lie."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from afrocorpus.corpus.places import write_whole
from afrocorpus.errors import InputError
from afrocorpus.training.presets import Preset

FORMAT_VERSION = 2
EVALUATIONS = 10  # of dev loss in a run, and more in a long one
PLAN_FILE = "plan.json"
START_FOLDER = "start"  # The config and tokenizer, and with --from the weights.


@dataclass(frozen=True)
class Survey:
    """The train data. `read`, `rejected` and `held_out` count records, dev included."""

    instructions: bool
    example_instruction: str | None
    language_bytes: dict[str, int]
    sources: dict[str, int]
    licenses: dict[str, int]
    read: int
    rejected: dict[str, int]
    held_out: int


@dataclass(frozen=True)
class Plan:
    """It is stored, so that a restart on other hardware agrees.

    `changes` are those of --set, and `origin` is a digest of the tokenizer or model it was given.
    """

    preset: Preset
    changes: dict[str, Any]
    base: str | None
    parameters: int
    survey: Survey
    tokens: int
    cut: int
    dev_tokens: int
    origin: str = ""
    task: str = "lm"
    evaluations: int = EVALUATIONS

    def store(self, folder: Path) -> None:
        content = json.dumps({"format": FORMAT_VERSION} | asdict(self))
        write_whole(folder / PLAN_FILE, content.encode())


def stored_plan(folder: Path) -> Plan | None:
    if not (folder / PLAN_FILE).exists():
        return None
    stored = json.loads((folder / PLAN_FILE).read_text(encoding="utf-8"))
    if stored.pop("format") > FORMAT_VERSION:
        raise InputError(f"A newer afrocorpus began the run in {folder}. Upgrade to continue it.")
    parts = {"preset": Preset(**stored["preset"]), "survey": Survey(**stored["survey"])}
    return Plan(**stored | parts)
