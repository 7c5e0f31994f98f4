"""Files in which line n translates line n, or is meant to."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.alignment.checking import check_pairs
from afrocorpus.alignment.pairs import pair_records
from afrocorpus.alignment.settings import Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import flat
from afrocorpus.errors import InputError
from afrocorpus.formats.text import is_blank

DRIFTED = "drifted"


def align_lines(src: pa.Table, tgt: pa.Table, settings: Settings) -> Batch:
    size = min(len(src), len(tgt))
    # Blank lines at the end of a file are an editor's, and shift nothing.
    if any(flat(is_blank(side["text"][size:])).false_count for side in (src, tgt)):
        raise InputError(
            f"{src['source'][0]} has {len(src):,} lines but {tgt['source'][0]} has {len(tgt):,}, "
            "so they cannot be paired line by line.\nUse --by sentence --presplit to align them."
        )
    src, tgt = src[:size], tgt[:size]
    texts = [side["text"].fill_null("") for side in (src, tgt)]
    scores, reasons = check_pairs(texts[0], texts[1], np.array([0, size]), DRIFTED, settings)
    reasons = pc.if_else(pc.or_(*map(is_blank, texts)), "empty", reasons)
    lines = pa.ListArray.from_arrays(np.arange(size + 1), np.arange(size))
    pairs = pair_records(
        src, tgt, scores, doc_id=src["id"], tgt_doc_id=tgt["id"], src_index=lines, tgt_index=lines
    )
    return Batch(pairs).reject(reasons.is_valid(), reasons, value=scores)
