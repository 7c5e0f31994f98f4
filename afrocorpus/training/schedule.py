"""When a run ends, and the learning rate on the way there."""

import math
from dataclasses import dataclass

from afrocorpus.errors import InputError

LONGEST_WARMUP = 200
TIMED_WARMUP = 30
DECAY_SHARE = 0.5


@dataclass(frozen=True)
class Bound:
    """A run ends at whichever of these it reaches first."""

    steps: float = math.inf
    epochs: float = math.inf
    minutes: float = math.inf

    def __str__(self) -> str:
        limits = [(value, unit) for unit, value in vars(self).items() if value < math.inf]
        return " or ".join(f"{n:,.10g} {unit[:-1] if n == 1 else unit}" for n, unit in limits)


DEFAULT_BOUND = Bound(epochs=10, minutes=60)


def bound_of(steps: int | None, epochs: float | None, minutes: float | None) -> Bound:
    limits = {"steps": steps, "epochs": epochs, "minutes": minutes}
    given = {name: value for name, value in limits.items() if value is not None}
    if len(given) > 1:
        raise InputError(f"Give only one of --{' and --'.join(given)}.")
    for name, value in given.items():
        require_positive(name, value)
    return Bound(**given) if given else DEFAULT_BOUND


def require_positive(option: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"--{option} must be above 0, not {value:g}.")


@dataclass(frozen=True)
class Schedule:
    """Warm up, hold, and fall to zero at the bound (Hägele et al., 2024)."""

    steps: float
    seconds: float
    warmup: float = 0.0  # A share of the run; 0 leaves it to us.

    @classmethod
    def fitting(cls, bound: Bound, steps_per_epoch: int, warmup: float = 0.0) -> "Schedule":
        steps = min(bound.steps, bound.epochs * steps_per_epoch)
        return cls(math.ceil(steps) if steps < math.inf else steps, bound.minutes * 60, warmup)

    def progress(self, step: int, seconds: float) -> float:
        """The share of the run that is done. Every run takes at least one step."""
        return min(1.0, max(step / self.steps, seconds / self.seconds)) if step else 0.0

    def lr_factor(self, step: int, seconds: float) -> float:
        warmup = TIMED_WARMUP if self.steps == math.inf else min(self.steps / 10, LONGEST_WARMUP)
        rising = (
            self.progress(step + 1, seconds) / self.warmup if self.warmup else (step + 1) / warmup
        )
        return min(1.0, rising, (1 - self.progress(step, seconds)) / DECAY_SHARE)
