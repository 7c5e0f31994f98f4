"""How many times each record is written: by repeats, temperature and the token budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afrocorpus.corpus.records import SPLITS
from afrocorpus.duplicates.crossing import TRAIN
from afrocorpus.errors import InputError
from afrocorpus.languages import main_code
from afrocorpus.mixing.census import Cell, Census
from afrocorpus.mixing.repeats import MOST_REPEATS

Copies = NDArray[np.int16]
_BLOCK = 1 << 18  # records that are worked on at once


@dataclass(frozen=True)
class Weights:
    """`repeats` has an item for each cell, and `copies` one for each train record or else 0."""

    repeats: NDArray[np.float64]
    copies: Copies


def weights(
    found: Census, repeats: Sequence[float], temperature: float, budget: int | None, seed: int
) -> Weights:
    is_train = found.ranks == TRAIN
    records, tokens = _totals(found, is_train), _totals(found, is_train, found.tokens)
    wanted = np.array([repeats[cell.input] for cell in found.cells], float)
    if temperature != 1:
        wanted *= _tempering(found.cells, wanted * tokens, temperature)
    if budget is not None and (total := wanted @ tokens) > budget:
        wanted *= budget / total
    if wanted.max(initial=0) > MOST_REPEATS:
        raise InputError(
            f"{found.cells[wanted.argmax()].source} would be repeated {wanted.max():,.0f} times, "
            f"and the limit is {MOST_REPEATS:,}. Lower --temperature, or give --max-tokens."
        )
    fractions, whole = np.modf(wanted)
    copies = whole.astype(np.int16)[found.cell] * is_train
    # Rounding the running total keeps each input's count exact, however many cells it has.
    extra = np.zeros(len(wanted), int)
    inputs = np.array([cell.input for cell in found.cells])
    for cells in (inputs == number for number in range(len(repeats))):
        running = np.floor(np.cumsum((fractions * records)[cells]) + 0.5)
        extra[cells] = np.diff(running, prepend=0)
    random = np.random.default_rng([seed, 1])
    allowance = None if budget is None else budget - int(whole @ tokens)
    _add_samples(copies, found, is_train, records.astype(int), extra, allowance, random)
    return Weights(wanted, copies)


def _tempering(cells: list[Cell], tokens: np.ndarray, temperature: float) -> np.ndarray:
    """Factors that make a language's share its size to the power 1/T; the largest's is 1."""
    sizes: Counter[str] = Counter()
    for cell, size in zip(cells, tokens, strict=True):
        sizes[language_of(cell)] += size
    largest = max(sizes.values(), default=0)
    relative = [sizes[language_of(cell)] / max(largest, 1) or 1.0 for cell in cells]
    return np.array(relative) ** (1 / temperature - 1)


def language_of(cell: Cell) -> str:
    return "-".join(sorted(map(main_code, cell.languages)))


def _add_samples(
    copies: Copies,
    found: Census,
    is_train: np.ndarray,
    records: np.ndarray,
    extra: np.ndarray,
    allowance: int | None,
    random: np.random.Generator,
) -> None:
    """One more copy of `extra[cell]` random records of each cell, within an allowance of tokens."""
    if not extra.any():
        return
    sampled = np.zeros(len(copies), bool)
    for start in range(0, len(copies), _BLOCK):
        rows = start + random.permutation(np.flatnonzero(is_train[start : start + _BLOCK]))
        rows = rows[np.argsort(found.cell[rows], kind="stable")]
        cells = found.cell[rows]
        here = np.bincount(cells, minlength=len(records))
        taken = random.hypergeometric(extra, records - extra, here)
        sampled[rows[np.arange(len(rows)) - (np.cumsum(here) - here)[cells] < taken[cells]]] = True
        extra, records = extra - taken, records - here
    # The records that were drawn may be longer than the average.
    if allowance is not None and (excess := found.tokens.sum(where=sampled) - allowance) > 0:
        rows = random.permutation(np.flatnonzero(sampled))
        sampled[rows[: np.searchsorted(np.cumsum(found.tokens[rows]), excess) + 1]] = False
    copies += sampled


def _totals(found: Census, *factors: np.ndarray) -> NDArray[np.float64]:
    """For each cell, the sum over its records of the product of `factors`."""
    totals = np.zeros(len(found.cells))
    for start in range(0, len(found.cell), _BLOCK):
        span = slice(start, start + _BLOCK)
        product = np.prod([factor[span] for factor in factors], axis=0, dtype=np.float64)
        totals += np.bincount(found.cell[span], product, len(totals))
    return totals


def tables(found: Census, weighed: Weights) -> dict[str, list[dict[str, Any]]]:
    """Train as it was read and as it is in the mix, for each source and each language."""
    is_train = found.ranks == TRAIN
    measures = {
        "records": _totals(found, is_train),
        "tokens": _totals(found, is_train, found.tokens),
        "mixed_records": _totals(found, weighed.copies),
        "mixed_tokens": _totals(found, weighed.copies, found.tokens),
        "dev": _totals(found, found.ranks == SPLITS.index("dev")),
    }
    measures["wanted"] = measures["records"] * weighed.repeats
    total = max(measures["mixed_tokens"].sum(), 1)

    def table(column: str, keys: list[tuple[int, str]]) -> list[dict[str, Any]]:
        places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        group = [places[key] for key in keys]
        sums = {name: np.bincount(group, values) for name, values in measures.items()}
        return [
            {
                column: name,
                "records": int(sums["records"][at]),
                "tokens": int(sums["tokens"][at]),
                "repeats": _plain(sums["wanted"][at] / max(sums["records"][at], 1)),
                "share": float(sums["mixed_tokens"][at] / total),
                **{key: int(sums[key][at]) for key in ("mixed_records", "mixed_tokens", "dev")},
            }
            for (_, name), at in places.items()
            if sums["records"][at] or sums["dev"][at]
        ]

    result = {"Sources": table("source", [cell[:2] for cell in found.cells])}
    languages = table("lang", [(0, language_of(cell)) for cell in found.cells])
    return result | {"Languages": languages} if len(languages) > 1 else result


def _plain(number: float) -> float:
    rounded = round(float(number), 3)
    return int(rounded) if rounded.is_integer() else rounded
