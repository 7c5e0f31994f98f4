"""What a rule is. An edit changes text; a filter scores it, and its limits give the verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.corpus.records import Kind

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_]

EVERY_KIND = frozenset(Kind)
# An instruction's answer may well be a number, a label or a line of code.
PROSE = EVERY_KIND - {Kind.INSTRUCTION}
PAIRS = frozenset({Kind.PAIR})


class Group(StrEnum):
    REPAIRS = "repairs"
    MASKS = "masks"
    STRIPS = "strips"
    FILTERS = "filters"


@dataclass(frozen=True)
class Edit:
    """`apply` takes texts, and with `by_profile` their language's profile too.

    It need not be shown a text that does not match `screen`.
    """

    name: str
    apply: Callable[..., pa.Array]
    group: Group
    applies_to: frozenset[Kind] = EVERY_KIND
    by_default: bool = True
    by_profile: bool = False
    screen: str | None = None


@dataclass(frozen=True)
class Limits:
    """The scores that are kept, both ends included. `measure` names a profile's own limits."""

    low: float = -inf
    high: float = inf
    measure: str | None = None
    high_for_documents: float | None = None

    def given(self, numbers: tuple[float, ...]) -> "Limits":
        """A user's limits. One number moves the end that the rule is about."""
        if len(numbers) == 2:
            return Limits(numbers[0], numbers[1])
        return Limits(high=numbers[0]) if self.low == -inf else Limits(low=numbers[0])

    @property
    def is_range(self) -> bool:
        return self.low > -inf and self.high < inf


@dataclass(frozen=True)
class Filter:
    """`score` takes one `Sample`, or two if the rule is for pairs alone. NaN is no opinion."""

    name: str
    score: Callable[..., Scores]
    keep: Limits
    applies_to: frozenset[Kind] = PROSE
    by_default: bool = True
    by_profile: bool = True  # If not, one sample serves all the languages of a batch.
    spares_chat: bool = False
    detail: Callable[..., pa.Array] | None = None
    group: Group = field(default=Group.FILTERS, init=False)


Rule = Edit | Filter


def edit(group: Group, **options: Any) -> Callable[[Callable[..., pa.Array]], Edit]:
    return lambda apply: Edit(apply.__name__, apply, group, **options)


def rule(keep: Limits, **options: Any) -> Callable[[Callable[..., Scores]], Filter]:
    return lambda score: Filter(score.__name__, score, keep, **options)
