"""What a model is for. Asking this of a linear classifier needs no torch."""

import json
from pathlib import Path
from typing import Any

from afrocorpus.errors import InputError

FORMAT_VERSION = 1
LINEAR_TYPE = "afrocorpus-linear"
DESCRIPTIONS = {
    "lm": "a causal language model",
    "mlm": "a masked language model",
    "translate": "a translator",
    "classify": "a classifier",
    "encode": "an encoder with no head that afrocorpus runs",
}


def linear_settings(model: str | Path) -> dict[str, Any] | None:
    """What a linear classifier keeps in its config.json, or None for any other model."""
    try:
        config = json.loads(Path(model, "config.json").expanduser().read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(config, dict) or config.get("model_type") != LINEAR_TYPE:
        return None
    require_known_format(model, config["afrocorpus"])
    return config["afrocorpus"]


def write_linear_settings(folder: Path, settings: dict[str, Any]) -> None:
    own = {"format": FORMAT_VERSION, "task": "classify", **settings}
    config = json.dumps({"model_type": LINEAR_TYPE, "afrocorpus": own}, ensure_ascii=False)
    (folder / "config.json").write_text(config, encoding="utf-8")


def require_known_format(model: str | Path, settings: dict[str, Any]) -> None:
    if settings.get("format", 0) > FORMAT_VERSION:
        raise InputError(f"{model} was written by a newer afrocorpus. Upgrade to use it.")
