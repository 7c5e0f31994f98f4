"""Checking texts against the language that they are said to be in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from afrocorpus.identification.identifier import Identifier
from afrocorpus.identification.relatives import family, sisterhood
from afrocorpus.identification.verdicts import Mask, Verdicts, sister_groups
from afrocorpus.identification.vocabulary import Floats
from afrocorpus.languages import UNDETERMINED, language_name, main_code
from afrocorpus.languages.store import generic_profile
from afrocorpus.text.buffers import Texts

# The least score and letters for a text to count as another language's.
_NEVER = (np.inf, np.inf)
_UNRELATED = (0.9, 20)
_WEAKLY_KNOWN = (0.99, 80)
_SISTER = (0.98, 150)
_AGAINST_UNKNOWN = (0.98, 40)
_MOST_DECLARED_SHARE = 0.15
_WORLD_LANGUAGES = ("eng", "fra")
# Fewer may be quotations, or the identifier's own mistakes.
_FEWEST_TELLING_TEXTS = 5


@dataclass(frozen=True)
class OtherLanguages:
    """`codes` is null, and `scores` 0, where `mask` is false. `verdicts` is None if no language
    was declared, so that nothing was identified."""

    mask: Mask
    codes: pa.Array
    scores: Floats
    verdicts: Verdicts | None = None

    def counts(self) -> Counter[str]:
        codes, counts = self.codes.drop_null().value_counts().flatten()
        return Counter(dict(zip(codes.to_pylist(), counts.to_pylist(), strict=True)))


def other_languages(identifier: Identifier, texts: Texts, declared: str | None) -> OtherLanguages:
    """Which texts are confidently in another language than `declared`, and in which.

    Never one that is `und`, that has a fair share of the declared language, or that looks like a
    relative of a declared language that the model knows weakly or not at all.
    """
    if declared is None or declared in (UNDETERMINED, "mul"):
        count = len(texts)
        return OtherLanguages(np.zeros(count, bool), pa.nulls(count, pa.string()), np.zeros(count))
    verdicts = identifier.identify(texts)
    bars = np.full((len(identifier.languages), 2), np.inf)
    for label in np.unique(verdicts.labels):
        bars[label] = _bar(identifier, declared, identifier.languages[label])
    least_score, least_letters = bars[verdicts.labels].T
    # Doubt between isiZulu and isiXhosa is no doubt that a text is not Hausa.
    labels, chances = verdicts.ranking.labels, verdicts.ranking.chances
    groups = sister_groups((*identifier.languages, declared))
    alike = (groups[labels] == groups[labels[:, :1]]) & (groups[labels] != groups[-1])
    scores = np.maximum(verdicts.scores, (chances * alike).sum(axis=1).clip(max=1))
    mask = (scores >= least_score) & (verdicts.ranking.letters >= least_letters)
    kin = (groups[labels] == groups[-1]) & (labels != labels[:, :1])
    mask &= (verdicts.ranking.shares * kin).sum(axis=1) < _MOST_DECLARED_SHARE
    codes = pa.array(identifier.languages).take(pa.array(verdicts.labels, mask=~mask))
    return OtherLanguages(mask, codes, scores * mask, verdicts)


def _bar(identifier: Identifier, declared: str, found: str) -> tuple[float, float]:
    if found == UNDETERMINED or main_code(found) == main_code(declared):
        return _NEVER
    # Gamo is known in Latin letters only, so nothing is known of how it looks beside Amharic.
    script = identifier.model.scripts[identifier.model.codes.index(found)]
    if identifier.knows_well(declared, script):
        if sisterhood(found) != sisterhood(declared):
            return _UNRELATED if identifier.knows_well(found) else _WEAKLY_KNOWN
        return _SISTER if identifier.knows_well(found) else _NEVER
    # Beyond Latin, too few languages are known for an unknown one to stand out as `und`.
    if script != "Latn" and (
        script in generic_profile(declared).scripts or not identifier.knows_well(declared)
    ):
        return _NEVER
    if family(declared) is None:
        return _AGAINST_UNKNOWN if found in _WORLD_LANGUAGES else _NEVER
    if family(found) == family(declared) or not identifier.knows_well(found):
        return _NEVER
    return _AGAINST_UNKNOWN


def wrong_language_message(
    declared: str, counts: Mapping[str, int], total: int, option: str = "--lang"
) -> str | None:
    """A sentence if most of `total` texts are in other languages, as `counts` has them."""
    if max(counts.values(), default=0) < _FEWEST_TELLING_TEXTS or 2 * sum(counts.values()) <= total:
        return None
    found = max(counts, key=counts.__getitem__)
    return (
        f"{counts[found]:,} of {total:,} texts are in {language_name(found)} ({found}), not "
        f"{language_name(declared)} ({declared}). Did you mean {option} {found}?"
    )
