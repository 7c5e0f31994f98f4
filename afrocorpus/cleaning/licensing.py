"""The rule `license=USE`, which keeps the records whose licence is known to allow that use."""

from functools import partial, reduce
from operator import or_

import pyarrow as pa

from afrocorpus.corpus.batch import Batch, Stage
from afrocorpus.corpus.licenses import USES, Terms, described, terms_of
from afrocorpus.corpus.records import flat
from afrocorpus.errors import InputError, suggestion

RULE = "license"


def license_stages(values: dict[str, str]) -> tuple[list[Stage], dict[str, str]]:
    """The stage that the values of --rule ask for, if any, and the values of the other rules."""
    own = [name for name in values if name.lower() in (RULE, "licence")]
    uses = [use.strip().lower() for name in own for use in values[name].split(",")]
    for use in uses:
        if use not in USES:
            raise InputError(f"{RULE} takes a use, not {use!r}. {suggestion(use, USES)}")
    barred = reduce(or_, (USES[use] for use in uses), Terms.NONE)
    others = {name: value for name, value in values.items() if name not in own}
    return [partial(_licensed, barred=barred)] if barred else [], others


def _licensed(batch: Batch, barred: Terms) -> Batch:
    licenses = flat(batch.records["license"]).dictionary_encode(null_encoding="encode")
    obstacles = (terms_of(license) & barred for license in licenses.dictionary.to_pylist())
    details = pa.array([described(terms) if terms else None for terms in obstacles], pa.string())
    details = details.take(licenses.indices)
    return batch.reject(details.is_valid(), RULE, detail=details)
