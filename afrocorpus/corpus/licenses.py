"""What a licence asks and forbids, from its name as people write it."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Flag, auto
from functools import lru_cache, reduce
from operator import or_

import pyarrow as pa

from afrocorpus.corpus.schemas import as_strings

NOT_STATED = "not stated"


class Terms(Flag):
    """From the mildest to the strictest, so that a greater value is a stricter licence."""

    NONE = 0
    CREDIT = auto()
    SHARE_ALIKE = auto()
    NON_COMMERCIAL = auto()
    NO_DERIVATIVES = auto()
    UNKNOWN = auto()
    CLOSED = auto()


# Each term's short name, and what it means for the records that it binds.
WORDING = {
    Terms.CLOSED: ("not to be passed on", "They may not be published."),
    Terms.UNKNOWN: ("terms unknown", "Assume no permission until you have checked the source."),
    Terms.NO_DERIVATIVES: (
        "no derivatives",
        "Changed versions may not be shared. Cleaned or aligned text may count as changed, and "
        "so may a model trained on it.",
    ),
    Terms.NON_COMMERCIAL: ("non-commercial", "They may not be used commercially."),
    Terms.SHARE_ALIKE: ("share-alike", "Changed versions must be shared under the same licence."),
    Terms.CREDIT: ("credit", "Name the source and the licence, and say what was changed."),
}
# What stands in the way of each use.
USES = {
    "commercial": Terms.NON_COMMERCIAL | Terms.UNKNOWN | Terms.CLOSED,
    "derivatives": Terms.NO_DERIVATIVES | Terms.UNKNOWN | Terms.CLOSED,
    "sharing": Terms.UNKNOWN | Terms.CLOSED,
}

_CLAUSES = {
    "by": Terms.CREDIT,
    "sa": Terms.SHARE_ALIKE,
    "nc": Terms.NON_COMMERCIAL,
    "nd": Terms.NO_DERIVATIVES,
}
_ABBREVIATIONS = {
    r"^https? (www )?| (deed|legalcode)( [a-z]{2,4})*$| (org )?licen[cs]es?\b|^the ": "",
    r"creative ?commons( org)?": "cc",
    r"\bccby": "cc by",
    r"attribution": "by",
    r"share ?alike": "sa",
    r"non? ?commercial": "nc",
    r"no ?deriv(s|atives?)( works)?": "nd",
    r" (international|unported|generic|universal|version|only|or later|repository)\b": "",
}
_VERSION = r"( ?v?\d)*"
# Each matches a whole name: "CC-BY-4.0, for research" is not CC-BY-4.0.
_KNOWN = {
    r"public ?domain|pd|(cc ?(0|zero)|cc publicdomain (zero|mark)|pddl|unlicense)": Terms.NONE,
    r"mit|apache|isc|bsd( [23] clause)?|odc by|cdla permissive": Terms.CREDIT,
    r"odbl|[al]?gpl|gfdl|cdla sharing": Terms.CREDIT | Terms.SHARE_ALIKE,
}
# After its version, a ported licence has its country: CC-BY-2.5-ZA.
_CREATIVE_COMMONS = re.compile(rf"(cc by( (sa|nc|nd))*{_VERSION}((?<=\d) ([a-z]{{2}}|igo))? ?)+")
_CLOSED = re.compile(r"not redistributable|all rights reserved|proprietary")


@lru_cache(maxsize=4096)
def terms_of(license: str | None) -> Terms:
    """All of `A AND B` apply, and the milder of `A OR B`. What is not recognised is UNKNOWN."""
    choices = (map(_terms_of_one, part.split(" OR ")) for part in _parts(license or ""))
    return reduce(or_, (min(terms, key=lambda found: found.value) for terms in choices))


def _parts(license: str) -> list[str]:
    return [part.strip() for part in license.split(" AND ")]


def _terms_of_one(license: str) -> Terms:
    name = " ".join(re.findall(r"[^\W_]+", license.lower()))
    for pattern, short in _ABBREVIATIONS.items():
        name = re.sub(pattern, short, name)
    for pattern, terms in _KNOWN.items():
        if re.fullmatch(f"({pattern}){_VERSION}", name):
            return terms
    named = reduce(or_, (_CLAUSES.get(word, Terms.NONE) for word in name.split()), Terms.NONE)
    if _CREATIVE_COMMONS.fullmatch(name):
        return named
    if _CLOSED.search(name):
        return Terms.CLOSED
    return Terms.UNKNOWN | (named & ~Terms.CREDIT)


def strictest(licenses: Iterable[str | None]) -> Terms:
    """Whoever takes a whole corpus is bound by each of its licences."""
    return reduce(or_, map(terms_of, licenses), Terms.NONE)


def described(terms: Terms) -> str:
    return ", ".join(name for term, (name, _) in WORDING.items() if term in terms) or "no terms"


def bound_records(licenses: dict[str, int]) -> dict[Terms, int]:
    """For each term that occurs, the strictest first, the records that it binds."""
    return {
        term: sum(count for license, count in licenses.items() if term in terms_of(license))
        for term in WORDING
        if term in strictest(licenses)
    }


def credits(records: pa.Table) -> Counter[tuple[str, str]]:
    """Records by source and licence. An aligned pair counts for the sources of both its sides."""
    names = [name for name in ("license", "source", "tgt_source") if name in records.column_names]
    columns = pa.table({name: as_strings(records[name]) for name in names})
    found: Counter[tuple[str, str]] = Counter()
    for row in (
        columns.group_by(names, use_threads=False).aggregate([([], "count_all")]).to_pylist()
    ):
        for source in filter(None, {row.get("source"), row.get("tgt_source")}):
            found[source, row.get("license") or NOT_STATED] += row["count_all"]
    return found


# The Hub refuses a card whose licence is not on its list. These are the ones that text comes under.
_HUB_IDS = re.compile(
    r"apache-2\.0|mit|cc0-1\.0|odc-by|odbl|pddl|gfdl|unlicense|bsd-[23]-clause|gpl-[23]\.0"
    r"|cc-by-(2\.0|2\.5|3\.0|4\.0|sa-[34]\.0|nc-[234]\.0|nd-4\.0|nc-nd-[34]\.0|nc-sa-[234]\.0)"
    r"|unknown"
)


def hub_ids(licenses: Iterable[str]) -> list[str]:
    """The Hugging Face Hub's names for these licences, the strictest first."""
    parts = {part for license in licenses for part in _parts(license)}
    ranked = sorted(parts, key=lambda part: (-terms_of(part).value, part))
    names = (part.lower().replace(NOT_STATED, "unknown").replace(" ", "-") for part in ranked)
    return list(dict.fromkeys(name if _HUB_IDS.fullmatch(name) else "other" for name in names))
