"""From verdicts on a stratified sample to error rates of the corpus, and a score to cut at."""

from collections import Counter
from collections.abc import Sequence
from math import floor, isnan, sqrt
from typing import NamedTuple

from afrocorpus.reporting.auditing.items import Found
from afrocorpus.reporting.auditing.sheet import RIGHT, VERDICTS
from afrocorpus.reporting.auditing.strata import Strata, Stratum, by_language
from afrocorpus.reporting.sizes import Row

ALL = "all"
FEWEST_ABOVE = 10  # judged records, for a threshold to mean anything
_Z = 1.959964  # for 95%


class Judged(NamedTuple):
    stratum: Stratum
    score: float
    verdict: str
    weight: float  # the records of the corpus that it stands for


def weighed(found: Sequence[tuple[Found, str]], strata: Strata) -> list[Judged]:
    counts = Counter(item.stratum for item, _ in found)
    return [
        Judged(*item, verdict, strata.sizes[item.stratum] / counts[item.stratum])
        for item, verdict in found
    ]


def wilson(share: float, size: float) -> tuple[float, float]:
    """The score interval of Wilson (1927), which stays sound at a share of 0 or 1."""
    centre = share + _Z**2 / (2 * size)
    spread = _Z * sqrt(share * (1 - share) / size + (_Z / (2 * size)) ** 2)
    scale = 1 + _Z**2 / size
    return max((centre - spread) / scale, 0.0), min((centre + spread) / scale, 1.0)


def _error_rate(weight: float, wrong: float, squares: float) -> tuple[float, float, float]:
    """With its interval, at the effective sample size of Kish (1965)."""
    rate = min(wrong / weight, 1.0)
    return rate, *wilson(rate, weight**2 / squares)


def rates(judged: Sequence[Judged], strata: Strata) -> list[Row]:
    """A row for each source of each language, each language of several sources, and the whole."""
    seen = {item.stratum for item in judged}
    languages = by_language({s: size for s, size in strata.sizes.items() if s in seen})
    rows = []
    for language, own in languages.items():
        items = [item for item in judged if item.stratum.lang == language]
        if len(own) > 1:
            rows.append(_rate(language, ALL, items))
        rows += [_rate(*s, [item for item in items if item.stratum == s]) for s in own]
    return [*rows, _rate(ALL, ALL, judged)] if len(languages) > 1 else rows


def _rate(language: str, source: str, judged: Sequence[Judged]) -> Row:
    wrong = [item for item in judged if item.verdict != RIGHT]
    weight = sum(item.weight for item in judged)
    rate, low, high = _error_rate(
        weight, sum(item.weight for item in wrong), sum(item.weight**2 for item in judged)
    )
    counts = {"records": round(weight), "judged": len(judged), "errors": len(wrong)}
    interval = {"error rate": round(rate, 4), "low": round(low, 4), "high": round(high, 4)}
    return {"lang": language, "source": source} | counts | interval


def verdict_counts(judged: Sequence[Judged]) -> list[Row]:
    counts = Counter((item.stratum.lang, item.verdict) for item in judged)
    return [
        {"lang": language} | {verdict: counts[language, verdict] for verdict in VERDICTS}
        for language in sorted({language for language, _ in counts})
    ]


def thresholds(judged: Sequence[Judged], precision: float) -> list[Row]:
    """For each language with scores, the lowest from which this share of the records is right."""
    scored = [item for item in judged if not isnan(item.score)]
    return [
        {"lang": language}
        | _threshold([item for item in scored if item.stratum.lang == language], precision)
        for language in sorted({item.stratum.lang for item in scored})
    ]


def _threshold(judged: Sequence[Judged], precision: float) -> Row:
    # A cut is at a score as it is printed, so that what is printed keeps what was counted.
    ranked = sorted(((floor(i.score * 1000 + 1e-4) / 1000, i) for i in judged), reverse=True)
    total = sum(item.weight for item in judged)
    weight = wrong = squares = 0.0
    best: Row = {"min score": None}
    for count, (score, item) in enumerate(ranked, 1):
        weight, squares = weight + item.weight, squares + item.weight**2
        wrong += item.weight * (item.verdict != RIGHT)
        rate, low, high = _error_rate(weight, wrong, squares)
        is_cut = count == len(ranked) or ranked[count][0] < score
        if is_cut and count >= FEWEST_ABOVE and 1 - rate >= precision - 1e-9:
            best = {"min score": score, "judged above": count, "share kept": weight / total}
            best |= {"precision": 1 - rate, "low": 1 - high, "high": 1 - low}
    return best
