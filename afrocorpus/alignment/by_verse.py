"""Bibles paired by reference, then checked by what the verses say."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.alignment.checking import check_pairs
from afrocorpus.alignment.pairs import pair_records
from afrocorpus.alignment.settings import Settings
from afrocorpus.corpus.batch import Batch, rejections
from afrocorpus.corpus.records import flat, groups, with_columns
from afrocorpus.errors import InputError
from afrocorpus.scripture.pairing import PairedRows, pair_verses

MISNUMBERED = "misnumbered"
_MOST_REPEATS = 0.2  # One translation repeats a few references, for the parts of a verse.


def align_verses(src: pa.Table, tgt: pa.Table, settings: Settings) -> Batch:
    paired = pair_verses(src["ref"], tgt["ref"])
    sides = (src, paired.src), (tgt, paired.tgt)
    sources, targets = (
        with_columns(verses.take(rows.first_rows()), text=rows.join(verses["text"]))
        for verses, rows in sides
    )
    books = pc.run_end_encode(pc.utf8_slice_codeunits(paired.refs, 0, 3)).run_ends.to_numpy()
    scores, reasons = check_pairs(
        sources["text"], targets["text"], np.append(0, books), MISNUMBERED, settings
    )
    pairs = pair_records(sources, targets, scores, ref=paired.refs).filter(reasons.is_null())
    rejected = tuple(_left_over(verses, rows, scores, reasons) for verses, rows in sides)
    return Batch(pairs, rejected, read=len(src) + len(tgt))


def translations(verses: pa.Table) -> Iterator[pa.Table]:
    """One language's verses, parted by their source if they are of several translations."""
    if not _repeats(verses):
        yield verses
        return
    for source, rows in groups(verses["source"]):
        translation = verses if rows is None else verses.take(rows)
        if _repeats(translation):
            raise InputError(
                f"{source} has the same verses more than once, so it seems to hold several "
                "translations. Give each as an input of its own."
            )
        yield translation


def _repeats(verses: pa.Table) -> bool:
    refs = verses["ref"].drop_null()
    return len(refs) - len(refs.unique()) > max(_MOST_REPEATS * len(refs), 2)


def _left_over(
    verses: pa.Table, rows: PairedRows, scores: np.ndarray, reasons: pa.Array
) -> pa.Table:
    pair_of_row = np.full(len(verses), -1)
    pair_of_row[rows.groups.flatten()] = pc.list_parent_indices(rows.groups)
    pairs = pa.array(pair_of_row, mask=pair_of_row < 0)
    reasons = flat(pc.coalesce(rows.unpaired, reasons.take(pairs)))
    left = pc.indices_nonzero(reasons.is_valid())
    return rejections(
        verses.take(left), reasons.take(left), pa.array(scores).take(pairs.take(left))
    )
