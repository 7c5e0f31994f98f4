"""Changing the few texts that need it, without touching the rest."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.rules import Flags, Scores


def flags(mask: pa.Array) -> Flags:
    return np.asarray(mask.fill_null(False).to_numpy(zero_copy_only=False))


def matching(texts: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, pattern))


def differing(before: pa.Array, after: pa.Array) -> Flags:
    return np.zeros(len(before), bool) if after is before else flags(pc.not_equal(before, after))


def changed_where(
    texts: pa.Array, chosen: Flags, change: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    if not chosen.any():
        return texts
    if chosen.all():
        return change(texts)
    mask = pa.array(chosen)
    before = texts.filter(mask)
    after = change(before)
    return texts if after is before else pc.replace_with_mask(texts, mask, after)


def rewritten(texts: pa.Array, screen: str, rewrite: Callable[[str], str]) -> pa.Array:
    """Python sees only the texts that match `screen`, which RE2 tests at memory speed."""
    return changed_where(
        texts,
        matching(texts, screen),
        lambda some: pa.array(map(rewrite, some.to_pylist()), texts.type),
    )


def replaced(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return changed_where(
        texts,
        matching(texts, pattern),
        lambda some: pc.replace_substring_regex(some, pattern, replacement),
    )


def scored_where(texts: pa.Array, chosen: Flags, score: Callable[[pa.Array], Any]) -> Scores:
    """The scores of the chosen texts, and 0 for the others."""
    scores = np.zeros(len(texts))
    if chosen.any():
        scores[chosen] = np.asarray(score(texts if chosen.all() else texts.filter(chosen)))
    return scores
