"""Pair records, which carry what is known of both their sides."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.ids import derived_ids, name_hash
from afrocorpus.corpus.records import SPLITS, flat, with_columns
from afrocorpus.text.buffers import Texts

COPY = "untranslated_copy"
LOW_SCORE = "low_score"
NO_PARTNER = "no_partner"

_SHARED = ("license", "split")
_SPENT = ("id", "text", "lang")


def pair_records(src: pa.Table, tgt: pa.Table, scores: np.ndarray, **columns: Any) -> pa.Table:
    """Row by row. The source's other columns keep their names, and the target's gain `tgt_`."""
    texts = [flat(src["text"]), flat(tgt["text"])]
    origins = " ".join(str(side["source"][0]) for side in (src, tgt) if len(side))
    ours = {
        "id": derived_ids(name_hash(origins) + np.arange(len(src), dtype=np.uint64), texts),
        "src": texts[0],
        "tgt": texts[1],
        "src_lang": src["lang"],
        "tgt_lang": tgt["lang"],
        "score": scores.round(4),
        **columns,
    }
    spent = (*_SPENT, "ref") if "ref" in columns else _SPENT
    theirs = {name: src[name] for name in src.column_names if name not in spent}
    for name in tgt.column_names:
        if name not in spent + _SHARED:
            theirs[f"tgt_{name}"] = tgt[name]
    carried = {f"original_{name}" if name in ours else name: theirs[name] for name in theirs}
    return with_columns(
        pa.table(ours | carried),
        license=_both_licenses(flat(src["license"]), flat(tgt["license"])),
        split=_most_held_out(src["split"], tgt["split"]),
    )


def _both_licenses(src: pa.Array, tgt: pa.Array) -> pa.Array:
    first, second = src.fill_null("unknown"), tgt.fill_null("unknown")
    both = pc.binary_join_element_wise(first, second, " AND ")
    return pc.if_else(pc.equal(first, second), src, both)


def _most_held_out(src: Texts, tgt: Texts) -> pa.Array:
    """A pair with one side in test is in test, so that nothing leaks into training."""
    splits = pa.array(SPLITS)
    return splits.take(pc.max_element_wise(pc.index_in(src, splits), pc.index_in(tgt, splits)))
