"""Model sizes, and the choice of one for the data, the hardware and the length of the run."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from afrocorpus.errors import InputError, suggestion
from afrocorpus.training.schedule import Bound

# Rough figures, which only have to separate sizes that are several times apart.
BYTES_PER_TOKEN = 4
FLOPS_PER_THREAD = 40e9
FLOPS_PER_GPU = 40e12
LEAST_DATA_PER_PARAMETER = 0.5
LEAST_TRAINING_PER_PARAMETER = 5
MOST_PARAMETERS_ON_CPU = 10e6
_FILES = {"lm": "presets.toml", "translate": "translator_presets.toml"}


@dataclass(frozen=True, kw_only=True)
class Preset:
    """Everything that decides what a run learns. A model given by --from brings its own shape."""

    name: str
    context: int
    batch_tokens: int
    lr: float
    optimizer: Literal["muon", "adamw"] = "muon"
    weight_decay: float = 0.1
    momentum: float = 0.95  # Muon's
    adamw_boost: float = 1.0  # Beside Muon, the embeddings and norms learn at this times `lr`.
    warmup: float = 0.0  # A share of the run; 0 leaves it to us.
    architecture: Literal["llama", "gpt2"] = "llama"
    layers: int = 0
    width: int = 0
    heads: int = 0
    feed_forward: int = 0
    vocabulary: int = 0  # 0 suits it to the text, up to `most_vocabulary`
    most_vocabulary: int = 32000
    tied: bool = True
    shared_mlp: bool = False
    dropout: float = 0.0
    # The UCT study's variants of GPT-2: see docs/uct.md.
    specific_layers: int = 0
    specific_to: Literal["language", "family"] = "language"
    sde_ngrams: int = 0
    sde_transform: bool = False
    sde_latent: int = 0
    # A translator's. Its decoder is like its encoder where these are 0.
    decoder_layers: int = 0
    decoder_heads: int = 0
    label_smoothing: float = 0.0
    # With --from, other than for a causal model.
    trim: bool = False
    freeze: Literal["nothing", "embeddings", "encoder"] = "nothing"
    mask_share: float = 0.15
    # A classifier's.
    batch_records: int = 0
    top_classes: int = 0
    augment: int = 0
    oversample: bool = False
    automatic: bool = False

    @property
    def variant(self) -> dict[str, Any]:
        """The settings of the UCT variants, or none if they change nothing."""
        parts = ("specific_layers", "sde_ngrams", "sde_transform", "sde_latent")
        sizes = {name: getattr(self, name) for name in parts}
        return sizes | {"specific_to": self.specific_to} if any(sizes.values()) else {}

    @property
    def parameters(self) -> int:
        """Those that each token passes through in the layers."""
        return self.layers * self.width * (4 * self.width + 3 * self.feed_forward)

    def check(self) -> None:
        if self.batch_tokens < self.context:
            raise InputError(f"batch_tokens must be at least the context, {self.context}.")
        if any(heads and self.width % (2 * heads) for heads in (self.heads, self.decoder_heads)):
            raise InputError(f"The width, {self.width}, must be a multiple of twice the heads.")
        if max(self.dropout, self.momentum) >= 1:
            raise InputError("dropout and momentum must be below 1.")
        if max(self.label_smoothing, self.mask_share, self.warmup) >= 1:
            raise InputError("label_smoothing, mask_share and warmup must be below 1.")
        if self.shared_mlp and self.architecture != "llama":
            raise InputError("shared_mlp needs architecture=llama.")
        if self.variant and self.architecture != "gpt2":
            raise InputError("specific_layers and the sde_ settings need architecture=gpt2.")
        if self.specific_layers > self.layers:
            raise InputError(f"specific_layers must be at most the layers, {self.layers}.")
        if self.specific_to == "family" and not (self.specific_layers or self.sde_transform):
            raise InputError("specific_to needs specific_layers or sde_transform.")


def presets(task: str = "lm") -> dict[str, Preset]:
    text = Path(__file__).with_name(_FILES[task]).read_text(encoding="utf-8")
    return {name: Preset(name=name, **values) for name, values in tomllib.loads(text).items()}


def named_preset(name: str, task: str = "lm") -> Preset:
    known = presets(task)
    if name.lower() not in known:
        raise InputError(f"There is no preset {name!r}. {suggestion(name, known)}")
    return known[name.lower()]


def check_preset(name: str) -> None:
    """That some task has it."""
    named_preset(name, "translate" if name.lower() in presets("translate") else "lm")


def tokens_of_run(
    preset: Preset, parameters: int, tokens: float, bound: Bound, gpus: int, threads: int
) -> float:
    """About how many a run will train on, when an epoch has `tokens`."""
    flops = FLOPS_PER_GPU * gpus or FLOPS_PER_THREAD * threads
    in_time = bound.minutes * 60 * flops / (6 * parameters)
    return min(bound.steps * preset.batch_tokens, bound.epochs * tokens, in_time)


def suitable_preset(task: str, text_bytes: int, bound: Bound, *, gpus: int, threads: int) -> Preset:
    """The largest model that the text can fill and the run can train."""
    tokens = text_bytes / BYTES_PER_TOKEN

    def suits(preset: Preset) -> bool:
        trained = tokens_of_run(preset, preset.parameters, tokens, bound, gpus, threads)
        return (
            (gpus > 0 or preset.parameters <= MOST_PARAMETERS_ON_CPU)
            and tokens >= LEAST_DATA_PER_PARAMETER * preset.parameters
            and trained >= LEAST_TRAINING_PER_PARAMETER * preset.parameters
        )

    smallest, *larger = (preset for preset in presets(task).values() if preset.automatic)
    return [smallest, *filter(suits, larger)][-1]
