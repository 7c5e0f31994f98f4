"""What cleaning learns of a corpus: how fully it is marked, and whether --lang was right.

The counts travel among a batch's changes, so that they add up on any engine.
"""

from collections import Counter, defaultdict
from typing import SupportsInt

import pyarrow as pa

from afrocorpus.cleaning.counting import count
from afrocorpus.cleaning.language import main_script
from afrocorpus.cleaning.rules import Flags
from afrocorpus.cleaning.sample import Sample
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.summary import Summary
from afrocorpus.languages import UNDETERMINED, same_language

_FIELD = "\x1f"
_SPELLING, _LANGUAGE, _TEXTS = "spelling", "language", "texts"


def with_findings(batch: Batch, sides: dict[str, Sample], kept: Flags, is_chat: Flags) -> Batch:
    for name, side in sides.items():
        option = f"--{name}-lang" if name in ("src", "tgt") else "--lang"
        found = {
            (_SPELLING, side.language, ""): _spelling(side, kept),
            (_LANGUAGE, side.language, option): _languages(side, ~is_chat),
        }
        for subject, counts in found.items():
            for what, number in counts.items():
                batch = batch.with_change(_FIELD.join((*subject, what)), number)
    return batch


def _spelling(side: Sample, kept: Flags) -> dict[str, SupportsInt]:
    marks, hooks = (count(side.prose, what)[kept] for what in ("marks", "hooks"))
    return {
        _TEXTS: kept.sum(),
        "letters": side.letters[kept].sum(),
        "marks": marks.sum(),
        "hooks": hooks.sum(),
        "with marks": (marks > 0).sum(),
        "with hooks": (hooks > 0).sum(),
    }


def _languages(side: Sample, counted: Flags) -> dict[str, SupportsInt]:
    # The identifier is not run for the sake of this count alone.
    others = vars(side).get("other_languages")
    if others is None or not counted.any():
        return {}
    best, confident = (
        _tally(codes.filter(counted)) for codes in (others.verdicts.codes, others.codes)
    )
    counts: dict[str, SupportsInt] = {_TEXTS: counted.sum()}
    for code in best.keys() - {UNDETERMINED}:
        if not same_language(code, side.language):
            # No sister is rejected, but a whole file of one is worth a word.
            is_known = side.identifier.knows_well(
                side.language, main_script(side.profiles.get(code))
            )
            counts[code] = (best if is_known else confident).get(code, 0)
    return counts


def _tally(codes: pa.Array) -> dict[str, int]:
    return {row["values"]: row["counts"] for row in codes.value_counts().to_pylist()}


def report(summary: Summary) -> list[str]:
    """Turn the counts into the summary's table, and give the warnings about languages."""
    subjects: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for key in sorted(key for key in summary.changed if _FIELD in key):
        *subject, what = key.split(_FIELD)
        subjects[tuple(subject)][what] = summary.changed.pop(key)
    warnings = []
    for (topic, language, option), counts in subjects.items():
        texts = counts.pop(_TEXTS)
        if topic == _SPELLING:
            row = {
                "lang": language,
                "texts": texts,
                "with marks": round(counts["with marks"] / texts, 4),
                "with hooks": round(counts["with hooks"] / texts, 4),
                "marks a letter": round(counts["marks"] / max(counts["letters"], 1), 4),
                "hooks a letter": round(counts["hooks"] / max(counts["letters"], 1), 4),
            }
            summary.tables.setdefault("Share of tone marks and hooks", []).append(row)
        else:
            from afrocorpus.identification import wrong_language_message

            warnings.append(wrong_language_message(language, counts, texts, option))
    return list(filter(None, warnings))
