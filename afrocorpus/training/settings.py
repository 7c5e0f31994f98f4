"""--set KEY=VALUE: changes to what a run learns, to how it computes, and to its Slurm job."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from afrocorpus.errors import InputError, suggestion
from afrocorpus.tokenization.tokenizer import FIRST_PIECE
from afrocorpus.training.presets import Preset

SLURM_PREFIX = "slurm."
# The rest of a preset is its shape, which --from brings.
CHANGEABLE_AFTER_PRETRAINING = (
    "context",
    "batch_tokens",
    "lr",
    "optimizer",
    "weight_decay",
    "momentum",
    "adamw_boost",
)
_MUST_BE_POSITIVE = (
    *("context", "batch_tokens", "lr", "layers", "width", "heads", "feed_forward"),
    "most_vocabulary",
)
_LEAST_VOCABULARY = FIRST_PIECE + 16  # the bytes, the special tokens and a few letters
_SWITCHES = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


@dataclass(frozen=True)
class Tuning:
    """How a step is computed. It may change when a run continues. 0 and None leave it to us."""

    micro_batch_tokens: int = 0
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    compile: bool | None = None
    recompute: bool | None = None


@dataclass(frozen=True)
class Settings:
    preset: dict[str, Any] = field(default_factory=dict)
    tuning: Tuning = field(default_factory=Tuning)
    slurm: dict[str, str] = field(default_factory=dict)


def parse_settings(given: Mapping[str, str], pretrained: bool) -> Settings:
    of_preset = {f.name: f.type for f in fields(Preset) if f.name not in ("name", "automatic")}
    of_tuning = {f.name: f.type for f in fields(Tuning)}
    preset, tuning, slurm = {}, {}, {}
    for spelled, text in given.items():
        key = spelled.lower().replace("-", "_")
        if key.startswith(SLURM_PREFIX):
            slurm[key.removeprefix(SLURM_PREFIX).replace("_", "-")] = text
        elif key in of_tuning:
            tuning[key] = _value(key, of_tuning[key], text)
        elif key not in of_preset:
            raise InputError(
                f"train has no setting {key}. {suggestion(key, of_preset | of_tuning)}"
            )
        elif pretrained and key not in CHANGEABLE_AFTER_PRETRAINING:
            raise InputError(f"The model of --from decides {key}, so it cannot be set.")
        else:
            preset[key] = _value(key, of_preset[key], text)
    return Settings(preset, Tuning(**tuning), slurm)


def _value(key: str, kind: Any, text: str) -> Any:
    if kind in (int, float):
        return _number(key, kind, text)
    is_switch = kind in (bool, bool | None)
    choices = _SWITCHES if is_switch else {choice: choice for choice in get_args(kind)}
    if text.lower() not in choices:
        raise InputError(f"{key} cannot be {text}. {suggestion(text, choices)}")
    return choices[text.lower()]


def _number(key: str, kind: type, text: str) -> Any:
    try:
        number = kind(text)
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{key} must be {wanted}, not {text!r}.") from None
    positive = key in _MUST_BE_POSITIVE
    if not 0 <= number < math.inf or (positive and not number):
        raise InputError(f"{key} must be {'above' if positive else 'at least'} 0, not {text}.")
    if key.endswith("vocabulary") and 0 < number < _LEAST_VOCABULARY:
        raise InputError(f"{key} must be at least {_LEAST_VOCABULARY}, not {text}.")
    return number
