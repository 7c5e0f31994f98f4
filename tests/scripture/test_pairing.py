import random
from itertools import pairwise

import pyarrow as pa

from afrocorpus.scripture.pairing import pair_verses


def pair(src, tgt):
    return pair_verses(pa.array(src, pa.string()), pa.array(tgt, pa.string()))


def test_a_chain_of_merged_verses_is_one_pair_in_reading_order():
    pairs = pair(["JHN 3:18", "JHN 3:16-17"], ["JHN 3:16", "JHN 3:17-18"])
    assert pairs.refs.to_pylist() == ["JHN 3:16-18"]
    assert pairs.src.join(pa.chunked_array([["second"], ["first"]])).to_pylist() == ["first second"]
    assert pairs.src.first_rows().to_pylist() == [1]


def test_a_span_runs_on_into_the_next_chapter():
    pairs = pair(["JOL 2:27-3:1"], ["JOL 2:27", "JOL 3:1"])
    assert (pairs.refs.to_pylist(), pairs.tgt.groups.to_pylist()) == (["JOL 2:27-3:1"], [[0, 1]])


def test_the_parts_of_a_verse_pair_with_the_whole():
    assert pair(["GEN 2:4", "GEN 2:4"], ["GEN 2:4"]).src.groups.to_pylist() == [[0, 1]]


def test_each_unpaired_verse_has_its_reason():
    pairs = pair(["GEN 1:1-3", "GEN 1:4", None, "GEN 1:5"], ["GEN 1:1", "GEN 1:3", "GEN 1:5"])
    assert pairs.src.unpaired.to_pylist() == ["incomplete_span", "no_partner", "bad_ref", None]
    assert pairs.tgt.unpaired.to_pylist() == ["incomplete_span", "incomplete_span", None]


def test_an_empty_side_leaves_everything_unpaired():
    assert pair([], ["GEN 1:1"]).tgt.unpaired.to_pylist() == ["no_partner"]


def plain_groups(src, tgt):
    groups = []
    for verses in [*src, *tgt]:
        touching = [group for group in groups if group & verses]
        groups = [group for group in groups if not group & verses] + [verses.union(*touching)]
    rows = [
        (group, *([n for n, verses in enumerate(side) if verses <= group] for side in (src, tgt)))
        for group in sorted(groups, key=min)
    ]
    return [
        (left, right)
        for group, left, right in rows
        if {v for n in left for v in src[n]} == group == {v for n in right for v in tgt[n]}
    ]


def test_pairs_agree_with_a_plain_reference():
    chance = random.Random(0)

    def translation():
        cuts = [1, *sorted(chance.sample(range(2, 31), 20)), 32]
        spans = [set(range(start, stop)) for start, stop in pairwise(cuts)]
        return [verses for verses in spans if chance.random() < 0.85]

    for _ in range(100):
        sides = translation(), translation()
        pairs = pair(*([f"GEN 1:{min(v)}-{max(v)}" for v in side] for side in sides))
        found = zip(pairs.src.groups.to_pylist(), pairs.tgt.groups.to_pylist(), strict=True)
        assert list(found) == plain_groups(*sides)
