"""Which verses of two translations belong together."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.scripture.references import Keys, Spans, format_refs, original_verses, parse_refs

NO_PARTNER = "no_partner"
INCOMPLETE_SPAN = "incomplete_span"
BAD_REF = "bad_ref"


@dataclass(frozen=True)
class PairedRows:
    """What became of the rows of one translation."""

    groups: pa.ListArray
    """For each pair, its row numbers in reading order."""
    unpaired: pa.StringArray
    """For each row: null if it is in a pair, else `NO_PARTNER`, `INCOMPLETE_SPAN` or `BAD_REF`."""

    def first_rows(self) -> pa.Int64Array:
        """For each pair, its first row."""
        return pc.list_element(self.groups, 0)

    def join(self, texts: pa.Array | pa.ChunkedArray, separator: str = " ") -> pa.StringArray:
        """For each pair, the texts of its rows as one."""
        ordered = texts.take(self.groups.values).cast(pa.string())
        if isinstance(ordered, pa.ChunkedArray):
            ordered = ordered.combine_chunks()
        return pc.binary_join(pa.ListArray.from_arrays(self.groups.offsets, ordered), separator)


@dataclass(frozen=True)
class VersePairs:
    refs: pa.StringArray
    """For each pair, in the order of the Bible, the whole span that it covers."""
    src: PairedRows
    tgt: PairedRows


def pair_verses(
    src_refs: pa.Array | pa.ChunkedArray, tgt_refs: pa.Array | pa.ChunkedArray
) -> VersePairs:
    """Group the rows whose references overlap, directly or through a chain of merged verses.

    A group is a pair if each side has every verse of it. Each side must be one translation:
    rows with the same reference are taken for the parts of one verse, in the order given.
    """
    sides = parse_refs(src_refs), parse_refs(tgt_refs)
    # Counting along the known verses makes the end of a chapter and the next one neighbours.
    verses = _distinct(original_verses(), *(keys[side.valid] for side in sides for keys in side))
    places = [
        Spans(*(np.searchsorted(verses, keys[side.valid]) for keys in side)) for side in sides
    ]
    has = [_covered(place.first, place.last + 1, len(verses)) for place in places]
    continues = np.logical_or(*(_covered(p.first + 1, p.last + 1, len(verses)) for p in places))
    starts = np.flatnonzero(~continues)
    ends = np.append(starts[1:], len(verses)) - 1
    group_of_verse = np.cumsum(~continues) - 1
    paired = np.logical_and.reduceat(has[0] & has[1], starts)

    def rows_of(side: int) -> PairedRows:
        rows, first = np.flatnonzero(sides[side].valid), places[side].first
        group = group_of_verse[first]
        other_has_some = np.logical_or.reduceat(has[1 - side], starts)
        outcomes = np.full(len(sides[side].first), 3)
        outcomes[rows] = np.where(paired[group], 0, 1 + other_has_some[group])
        kept = paired[group]
        ordered = rows[kept][np.argsort(first[kept], kind="stable")]
        sizes = np.bincount(group[kept], minlength=len(starts))[paired]
        return PairedRows(
            pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes)), ordered.astype(np.int64)),
            pa.array([None, NO_PARTNER, INCOMPLETE_SPAN, BAD_REF]).take(outcomes),
        )

    refs = format_refs(verses[starts[paired]], verses[ends[paired]])
    return VersePairs(refs, rows_of(0), rows_of(1))


def _distinct(*arrays: Keys) -> Keys:
    # A stable sort merges runs that are already in order, which np.unique would not notice.
    keys = np.sort(np.concatenate(arrays), kind="stable")
    return keys[np.append(True, keys[1:] != keys[:-1])]


def _covered(starts: Keys, stops: Keys, size: int) -> NDArray[np.bool_]:
    """Whether each of `size` places is in some range `start <= place < stop`."""
    changes = np.bincount(starts, minlength=size + 1) - np.bincount(stops, minlength=size + 1)
    return np.cumsum(changes[:size]) > 0
