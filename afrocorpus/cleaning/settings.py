"""Which rules run, and with what limits: the meaning of --skip and --rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan

from afrocorpus.cleaning import filters, language, masks, pages, pairs, repairs, stripping
from afrocorpus.cleaning.rules import Edit, Filter, Group, Limits, Rule
from afrocorpus.corpus.records import Kind
from afrocorpus.errors import InputError, suggestion

# In the order in which they run. A record is rejected by the first filter that it fails.
RULES: tuple[Rule, ...] = (
    *repairs.RULES, *masks.RULES, *stripping.RULES, *filters.FIRST, *pages.RULES, *filters.SHAPE,
    pairs.untranslated, *language.RULES, *filters.LAST, pairs.length_ratio, pairs.numbers,
)  # fmt: skip
# No rule, but the statement that each record is a chat message.
CHAT = "chat"
_NAMES = [*dict.fromkeys(rule.name for rule in RULES), CHAT]
_EVERYTHING = "all"
_SWITCHES = dict.fromkeys(("true", "on", "yes"), True) | dict.fromkeys(
    ("false", "off", "no"), False
)


@dataclass(frozen=True)
class Settings:
    """Names and numbers alone, so that it can be sent to another machine."""

    running: frozenset[str]
    limits: Mapping[str, Limits]

    @classmethod
    def of(cls, skip: Sequence[str] = (), values: Mapping[str, str] | None = None) -> "Settings":
        skipped = {_known(name, [*_NAMES, *Group, _EVERYTHING]) for name in _listed(skip)}
        running = {
            rule.name
            for rule in RULES
            if rule.by_default and not skipped & {rule.name, rule.group, _EVERYTHING}
        }
        limits = {}
        for given, value in (values or {}).items():
            name, switch = _known(given, _NAMES), _SWITCHES.get(value.lower())
            if switch is None:
                limits[name] = _limits(name, value)
            if switch is False:
                running.discard(name)
            elif name in skipped:
                raise InputError(f"{name} is both skipped and set. Leave out one of the two.")
            else:
                running.add(name)
        return cls(frozenset(running), limits)

    def edits(self, kind: Kind, *groups: Group) -> list[Edit]:
        return [r for r in self._rules(kind) if isinstance(r, Edit) and r.group in groups]

    def filters(self, kind: Kind) -> list[Filter]:
        chosen = [rule for rule in self._rules(kind) if isinstance(rule, Filter)]
        return [replace(rule, keep=self.limits.get(rule.name, rule.keep)) for rule in chosen]

    def _rules(self, kind: Kind) -> list[Rule]:
        return [r for r in RULES if r.name in self.running and kind in r.applies_to]


def _listed(names: Sequence[str]) -> list[str]:
    return [name for several in names for name in several.split(",") if name.strip()]


def _known(given: str, names: list[str]) -> str:
    name = given.strip().lower().replace("-", "_")
    if name not in names:
        raise InputError(f"There is no rule {given}. {suggestion(name, names)}")
    return name


def _limits(name: str, value: str) -> Limits:
    rule = next((r for r in RULES if r.name == name and isinstance(r, Filter)), None)
    if rule is None:
        raise InputError(f"{name} is true or false, not {value}.")
    try:
        numbers = tuple(map(float, value.split(":")))
    except ValueError:
        numbers = ()
    fits = len(numbers) == 2 or (len(numbers) == 1 and not rule.keep.is_range)
    if not fits or any(isnan(n) or n < 0 for n in numbers) or numbers[0] > numbers[-1]:
        wanted = "LOW:HIGH" if rule.keep.is_range else "a number from 0"
        raise InputError(f"{rule.name} takes {wanted}, true or false, not {value}.")
    return rule.keep.given(numbers)
