"""Model sizes, and the choice of one for the data, the hardware and the length of the run."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from afrocorpus.errors import InputError, suggestion
from afrocorpus.training.schedule import Bound

# Rough figures, which only have to separate sizes that are several times apart.
BYTES_PER_TOKEN = 4
FLOPS_PER_THREAD = 40e9
FLOPS_PER_GPU = 20e12
LEAST_DATA_PER_PARAMETER = 0.5
LEAST_TRAINING_PER_PARAMETER = 5
MOST_PARAMETERS_ON_CPU = 10e6


@dataclass(frozen=True)
class Preset:
    name: str
    layers: int
    width: int
    heads: int
    feed_forward: int
    context: int
    vocabulary: int
    batch_tokens: int
    lr: float

    @property
    def parameters(self) -> int:
        """Those of the layers, without the embeddings."""
        return self.layers * self.width * (4 * self.width + 3 * self.feed_forward)


def presets() -> dict[str, Preset]:
    text = Path(__file__).with_name("presets.toml").read_text(encoding="utf-8")
    return {name: Preset(name, **values) for name, values in tomllib.loads(text).items()}


def named_preset(name: str) -> Preset:
    known = presets()
    if name.lower() not in known:
        raise InputError(f"There is no preset {name!r}. {suggestion(name, known)}")
    return known[name.lower()]


def suitable_preset(text_bytes: int, bound: Bound, *, gpu: bool, threads: int) -> Preset:
    """The largest model that the text can fill and the run can train."""
    tokens = text_bytes / BYTES_PER_TOKEN
    flops = FLOPS_PER_GPU if gpu else FLOPS_PER_THREAD * threads

    def suits(preset: Preset) -> bool:
        trained = min(
            bound.steps * preset.batch_tokens,
            bound.epochs * tokens,
            bound.minutes * 60 * flops / (6 * preset.parameters),
        )
        return (
            (gpu or preset.parameters <= MOST_PARAMETERS_ON_CPU)
            and tokens >= LEAST_DATA_PER_PARAMETER * preset.parameters
            and trained >= LEAST_TRAINING_PER_PARAMETER * preset.parameters
        )

    smallest, *larger = presets().values()
    return [smallest, *filter(suits, larger)][-1]
