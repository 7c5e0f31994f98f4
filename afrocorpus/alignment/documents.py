"""One language's documents, and the sentences in them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import offsets_of, ranges
from afrocorpus.alignment.sides import is_scripture
from afrocorpus.corpus.ids import child_ids
from afrocorpus.corpus.records import flat, groups, with_columns
from afrocorpus.languages import Profiles
from afrocorpus.text.buffers import Offsets

_BLANK_LINES = r"\n(?:[ \t\r]*\n)+"


@dataclass(frozen=True)
class Documents:
    """Document `d` has the sentences from `offsets[d]` up to `offsets[d + 1]`."""

    records: pa.Table  # Without their text.
    sentences: pa.Array
    offsets: Offsets
    numbers: Offsets  # Of each sentence, within its document.
    ends_paragraph: NDArray[np.bool_]

    @classmethod
    def split(cls, records: pa.Table, profiles: Profiles | None) -> "Documents":
        """With no profiles each line is a sentence, and keeps its number if others are blank."""
        if is_scripture(records):
            records = _as_running_text(records)
        if profiles:
            from afrocorpus.text.sentences import split_sentences

            profile = profiles.get(records["lang"][0].as_py())
            paragraphs = pc.split_pattern_regex(flat(records["text"]), _BLANK_LINES)
            lists = split_sentences(paragraphs.flatten(), profile)
            inside = pc.list_parent_indices(lists).to_numpy()
            owners = pc.list_parent_indices(paragraphs).to_numpy()[inside]
            sentences, offsets = lists.flatten(), offsets_of(owners, len(records))
            numbers = np.arange(len(owners)) - offsets[owners]
            ends_paragraph = np.diff(inside, append=-1) != 0
        else:
            lists = pc.split_pattern(flat(records["text"]), "\n")
            lines = pc.utf8_trim_whitespace(lists.flatten())
            kept = np.flatnonzero(pc.binary_length(lines).to_numpy())
            owners = pc.list_parent_indices(lists).to_numpy()[kept]
            sentences, offsets = lines.take(kept), offsets_of(owners, len(records))
            numbers = kept - lists.offsets.to_numpy()[owners]
            ends_paragraph = np.diff(kept, append=-1) != 1
        return cls(records.drop_columns("text"), sentences, offsets, numbers, ends_paragraph)

    def runs(self, starts: Offsets, stops: Offsets) -> tuple[pa.Table, pa.ListArray]:
        """Each run of sentences as its document's record with that text, and their numbers."""
        owners, members = ranges(starts, stops)
        offsets = offsets_of(owners, len(starts))
        texts = pc.binary_join(pa.ListArray.from_arrays(offsets, self.sentences.take(members)), " ")
        records = self.records.take(self.owners(starts)).add_column(1, "text", texts)
        return records, pa.ListArray.from_arrays(offsets, self.numbers[members])

    def sentence_records(self, sentences: Offsets) -> pa.Table:
        records, numbers = self.runs(sentences, sentences + 1)
        ids, index = records["id"], numbers.flatten()
        return with_columns(records, id=child_ids(ids, index), parent_id=ids, index=index)

    def owners(self, sentences: Offsets) -> Offsets:
        return self.offsets.searchsorted(sentences, "right") - 1


def _as_running_text(verses: pa.Table) -> pa.Table:
    """One document for each split, with a verse a line."""
    parts = [verses if rows is None else verses.take(rows) for _, rows in groups(verses["split"])]
    lines = [pc.replace_substring(part["text"], "\n", " ").to_pylist() for part in parts]
    firsts = pa.concat_tables(part[:1] for part in parts)
    firsts = firsts.select([name for name in firsts.column_names if "ref" not in name.split("_")])
    return with_columns(firsts, text=["\n".join(own) for own in lines])
