"""--set KEY=VALUE: changes to what a run learns, to how it computes, and to its Slurm job."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from itertools import product
from typing import Any, Literal, get_args

from afrocorpus.errors import InputError, suggestion
from afrocorpus.tokenization.tokenizer import FIRST_PIECE
from afrocorpus.training.presets import Preset

SLURM_PREFIX = "slurm."
_OF_LEARNING = ("context", "lr", "optimizer", "weight_decay", "momentum", "adamw_boost", "warmup")
_OF_SIZE = ("layers", "width", "heads", "feed_forward", "dropout", "vocabulary", "most_vocabulary")
_OF_VARIANTS = ("specific_layers", "specific_to", "sde_ngrams", "sde_transform", "sde_latent")
OF_LABELS = ("top_classes", "augment", "oversample")
# What each task lets be set: always, only in a new model, and only in one of --from.
_SETTABLE = {
    "lm": (
        (*_OF_LEARNING, "batch_tokens"),
        (*_OF_SIZE, *_OF_VARIANTS, "architecture", "tied", "shared_mlp"),
        (),
    ),
    "translate": (
        (*_OF_LEARNING, "batch_tokens", "label_smoothing"),
        (*_OF_SIZE, "decoder_layers", "decoder_heads"),
        ("trim", "freeze"),
    ),
    "mlm": ((*_OF_LEARNING, "batch_tokens", "mask_share"), _OF_SIZE, ("trim", "freeze")),
    "classify": (OF_LABELS, (), (*_OF_LEARNING, "batch_records", "trim", "freeze")),
}
MOST_TRIALS = 200
_CHANGING_DEV = ("vocabulary", "most_vocabulary", "trim", "mask_share", "top_classes")
_MUST_BE_POSITIVE = (
    *("context", "batch_tokens", "lr", "layers", "width", "heads", "feed_forward"),
    *("most_vocabulary", "batch_records", "mask_share"),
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


def check_settings(given: Mapping[str, str], several: bool = False) -> None:
    """As far as they can be checked before the task is known. With `several`, values are lists."""
    kinds = {f.name: f.type for f in (*fields(Preset), *fields(Tuning))}
    del kinds["name"], kinds["automatic"]
    for spelled, text in given.items():
        if (key := _key(spelled)).startswith(SLURM_PREFIX):
            continue
        if key not in kinds:
            raise InputError(f"train has no setting {key}. {suggestion(key, kinds)}")
        for value in text.split(",") if several else [text]:
            _value(key, kinds[key], value.strip())


def _key(spelled: str) -> str:
    return spelled.lower().replace("-", "_")


def parse_settings(given: Mapping[str, str], task: str, pretrained: bool) -> Settings:
    always, new, continued = _SETTABLE[task]
    of_preset = {f.name: f.type for f in fields(Preset) if f.name in (*always, *new, *continued)}
    of_tuning = {f.name: f.type for f in fields(Tuning)}
    preset, tuning, slurm = {}, {}, {}
    for spelled, text in given.items():
        key = _key(spelled)
        if key.startswith(SLURM_PREFIX):
            slurm[key.removeprefix(SLURM_PREFIX).replace("_", "-")] = text
        elif key in of_tuning:
            tuning[key] = _value(key, of_tuning[key], text)
        elif key not in of_preset:
            raise InputError(
                f"train has no setting {key} for the task {task}. "
                f"{suggestion(key, of_preset | of_tuning)}"
            )
        elif pretrained and key in new:
            raise InputError(f"The model of --from decides {key}, so it cannot be set.")
        elif not pretrained and key in continued:
            raise InputError(f"{key} is a setting for the model of --from, and there is none.")
        else:
            preset[key] = _value(key, of_preset[key], text)
    if preset.get("freeze") == "encoder" and task != "classify":
        raise InputError("Only a classifier has a head to train on a frozen encoder.")
    return Settings(preset, Tuning(**tuning), slurm)


def parse_sweep(given: Mapping[str, str], task: str, pretrained: bool) -> list[dict[str, Any]]:
    """The changes of each trial: every combination of the values."""
    choices = [[(key, value.strip()) for value in text.split(",")] for key, text in given.items()]
    if (count := math.prod(map(len, choices))) > MOST_TRIALS:
        raise InputError(f"--sweep asks for {count:,} trials, and the most is {MOST_TRIALS}.")
    trials = [parse_settings(dict(trial), task, pretrained).preset for trial in product(*choices)]
    # A shorter context drops a translator's long pairs, and moves a masked model's windows.
    barred = [*_CHANGING_DEV, *["context"] * (task in ("translate", "mlm"))]
    if len(trials[0]) < len(given) or trials[0].keys() & barred:
        raise InputError(
            "--sweep compares runs on the same dev set, so it takes only settings of what a run "
            f"learns, and none of {', '.join(barred)}."
        )
    return trials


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
