"""The directions in which pairs are learnt."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import languages
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import with_columns
from afrocorpus.errors import InputError
from afrocorpus.evaluation.machine_translation import both_ways
from afrocorpus.tokenization.language_tags import Direction, listed_as


def parse_directions(given: Sequence[str]) -> list[Direction]:
    found = []
    for text in (part for option in given for part in option.split(",")):
        sides = re.split(r"\s*(?:->|[-:>→])\s*", text.strip())
        if len(sides) != 2 or not all(sides):
            raise InputError(f"--direction takes two languages, as in eng-wal, not {text!r}.")
        found.append((languages.resolve(sides[0]), languages.resolve(sides[1])))
    return found


def directions_in(train: Iterable[pa.Table], wanted: Sequence[Direction]) -> list[Direction]:
    """Those that the pairs offer, or as many of them as are wanted, in the pairs' own codes."""
    offered = set[Direction]()
    for pairs in map(both_ways, train):
        rows = pairs.group_by(["src_lang", "tgt_lang"]).aggregate([]).to_pylist()
        offered.update((row["src_lang"], row["tgt_lang"]) for row in rows)
    if any(languages.UNDETERMINED in direction for direction in offered):
        raise InputError(
            "Some pairs state no language, and a translator must be told which to write.\n"
            "Give them src_lang and tgt_lang columns, as align --by line does."
        )
    codes: list[str] = []
    for code in sorted({code for direction in offered for code in direction}):
        codes += [] if listed_as(code, codes) else [code]
    offered = {_spelt(direction, codes) for direction in offered}
    chosen = set[Direction]()
    for direction in wanted:
        alike = {own for own in offered if all(map(languages.same_language, own, direction))}
        if not alike:
            names = ", ".join(sorted(map("-".join, offered)))
            raise InputError(f"The pairs have no {'-'.join(direction)}, only {names}.")
        chosen |= alike & {_spelt(direction, codes)} or alike
    return sorted(chosen or offered)


def _spelt(direction: Direction, codes: list[str]) -> Direction:
    source, target = (listed_as(code, codes) or code for code in direction)
    return source, target


def in_directions(records: pa.Table, directions: Sequence[Sequence[str]]) -> pa.Table:
    """Each pair in each of these directions that it has. `row` says where it came from."""
    pairs, codes = both_ways(records), {code for direction in directions for code in direction}
    for column in ("src_lang", "tgt_lang"):
        found = pc.unique(pairs[column])
        spelt = pa.array([listed_as(code, codes) for code in found.to_pylist()], pa.string())
        pairs = with_columns(pairs, **{column: spelt.take(pc.index_in(pairs[column], found))})
    names = pc.binary_join_element_wise(pairs["src_lang"], pairs["tgt_lang"], "-")
    return pairs.filter(pc.is_in(names, pa.array(map("-".join, directions), pa.string())))


def only_directions(directions: Sequence[Direction], batch: Batch) -> Batch:
    used = in_directions(batch.records, directions)["row"].to_numpy()
    return batch.reject(~np.isin(np.arange(len(batch.records)), used), "other_direction")
