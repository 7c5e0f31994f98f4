import itertools
import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from afrocorpus.alignment.aligner import Aligner
from afrocorpus.alignment.band import WIDEST, band_through, heaviest_chain
from afrocorpus.alignment.bitext import TARGET, Bitext, Spans
from afrocorpus.alignment.lattice import LINK, SHAPES, START, forward_backward
from afrocorpus.alignment.lexicon import learn_lexicon
from afrocorpus.alignment.model import TRANSLATED
from afrocorpus.alignment.pieces import cut_pieces
from afrocorpus.alignment.segments import cut_segments
from afrocorpus.alignment.tokens import ethiopic_value, tokenize


def words_of(*sentences):
    tokens = tokenize(pa.array(sentences, pa.string()))
    words = tokens.vocabulary.take(tokens.words).to_pylist()
    return [" ".join(words[a:b]) for a, b in itertools.pairwise(tokens.offsets)]


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("Kuthi uRamaphosa waseGoli?", "kuthi u Ramaphosa wase Goli ?"),
        ("The ANC won 1,500, 1 500 or 1.500 of 07", "the Anc won 1500 , 1500 or 1500 of 7"),
        ("ትራምፕ በ፲፱፻፹፯ ዓ.ም።", "tramp be 1987 a m"),
        ("Ọkọ̀ ɗaya ba’a «٣»", 'oko daya baa " 3 "'),
        ("😀 …", ""),
        ("", ""),
    ],
)
def test_words_are_romanised_and_names_lose_their_prefix(sentence, words):
    assert words_of("x", sentence, "y") == ["x", words, "y"]


@pytest.mark.parametrize(
    ("numeral", "value"),
    [("፩", 1), ("፵፪", 42), ("፻", 100), ("፳፻፲፮", 2016), ("፼", 10_000), ("፲፬፼፵፻", 144_000)],
)
def test_ethiopic_numerals_have_their_value(numeral, value):
    assert ethiopic_value(numeral) == value


def test_any_text_is_cut_the_same_alone_as_among_others():
    rng = random.Random(1)
    alphabet = "aB1 ,.0ሰ፲'é\u0301ß\u00a0ﷺ\U0001f600\U0010ffff\0\ue000"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(150)]
    assert words_of(*texts) == [words_of(text)[0] for text in texts]


@pytest.mark.parametrize(
    ("one", "other"), [("Scotland", "የስኮትላንድ"), ("Philip", "ፊልጶስ"), ("police", "amapolisa")]
)
def test_a_name_or_loan_shares_a_piece_across_scripts_and_prefixes(one, other):
    pieces = cut_pieces(tokenize(pa.array([one, other, "ngiyabonga"])).vocabulary)
    first, second, stranger = (set(pieces.ids[pieces.owners == word]) for word in range(3))
    assert first & second
    assert not first & stranger


def every_path(rows, columns, links, transitions):
    """Each path's weight and links, by plain recursion."""

    def paths(row, column, last):
        if (row, column) == (rows, columns):
            yield 1.0, ()
        steps = [(LINK, shape, *size) for shape, size in enumerate(SHAPES.tolist())]
        steps += [(1, None, 1, 0), (2, None, 0, 1), (3, None, 1, 0), (4, None, 0, 1)]
        for state, shape, down, across in steps:
            end = row + down, column + across
            if end[0] <= rows and end[1] <= columns:
                own = 1 if shape is None else links[shape, end[0] * (columns + 1) + end[1]]
                for weight, rest in paths(*end, state):
                    made = () if shape is None else ((*end, shape),)
                    yield transitions[last, state] * own * weight, made + rest

    return list(paths(0, 0, START))


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (0, 3), (2, 4), (4, 3), (4, 1)])
def test_posteriors_equal_the_sum_over_every_path(rows, columns):
    band = band_through(np.array([(0, 0), (rows, columns)]), margin=2)
    links = np.random.default_rng(rows).lognormal(-2, 2, (len(SHAPES), band.nodes))
    row, column = np.divmod(np.arange(band.nodes), columns + 1)
    links *= (row >= SHAPES[:, :1]) & (column >= SHAPES[:, 1:])
    paths = every_path(rows, columns, links, TRANSLATED.transitions)
    total, expected = sum(weight for weight, _ in paths), Counter()
    for weight, made in paths:
        expected.update(dict.fromkeys(made, weight / total))

    found = forward_backward(band, links, TRANSLATED.transitions)
    assert found.log_ratio == pytest.approx(math.log(total))
    assert dict(zip(map(tuple, found.ends.tolist()), found.probabilities, strict=True)) == (
        pytest.approx({link: p for link, p in expected.items() if p >= 0.05}, abs=1e-4)
    )


def test_a_link_weighs_the_same_in_a_narrow_band_as_in_the_whole_grid(languages):
    bitext = Bitext.of(*map(pa.array, languages.sides(12)))
    model = Aligner(bitext).first_model(Spans(np.array([[0], [12]]), np.array([[12], [24]])))
    slots, weights = np.zeros(len(bitext.pieces.kinds), np.int32), []
    for points in ([(0, 0), (12, 12)], [(k, k) for k in range(13)]):
        band = band_through(np.array(points), margin=2)
        diagonal = band.starts[:-1] + np.arange(13) - band.low
        weights.append(model.weigh_links(bitext.tokens, band, 0, 12, slots)[:8, diagonal])
    assert weights[0][0, 1:].min() > 0
    assert weights[1] == pytest.approx(weights[0], rel=1e-4)
    assert not slots.any()


def test_a_band_is_connected_holds_its_points_and_grows_linearly():
    rng = np.random.default_rng(1)
    for _ in range(100):
        steps = rng.choice([0, 1, 2, 30, 900], size=(rng.integers(1, 8), 2))
        points = np.vstack([(0, 0), steps.cumsum(axis=0)])
        band = band_through(points, margin=2)
        assert (np.diff(band.low) >= 0).all() and (np.diff(band.high) >= 0).all()
        assert (band.low[1:] < band.high[:-1]).all()
        assert all(band.low[row] <= column < band.high[row] for row, column in points)
        assert band.nodes <= 4 * WIDEST * (points[-1].sum() + 1)
        assert band.transposed().nodes == band.nodes


def test_segments_join_up_and_stay_small_however_little_is_known():
    segments = list(cut_segments(0, np.array([(5, 9), (200_005, 150_009)])))
    assert (segments[0].points[0].tolist(), segments[-1].points[-1][0]) == ([5, 9], 200_005)
    assert all((a.points[-1] == b.points[0]).all() for a, b in itertools.pairwise(segments))
    assert max(segment.band().nodes for segment in segments) < 1_000_000


def test_the_heaviest_chain_is_the_best_of_all_increasing_subsets():
    rng = np.random.default_rng(1)
    for _ in range(30):
        points = np.unique(rng.integers(6, size=(9, 2)), axis=0)
        weight = {tuple(point): rng.random() for point in points}
        chains = [
            subset
            for size in range(1, 7)
            for subset in itertools.combinations(weight, size)
            if (np.diff(subset, axis=0) > 0).all()
        ]
        best = max(chains, key=lambda chain: sum(map(weight.get, chain)))
        found = heaviest_chain(points, np.array(list(weight.values())))
        assert tuple(map(tuple, found)) == best


def test_the_lexicon_learns_a_word_seen_often_and_nothing_from_one_link(languages):
    src, tgt = languages.sides(200)
    for k in range(0, 200, 20):
        src[k], tgt[k] = f"{src[k]} yyy", f"{tgt[k]} zzz"
    src[1], tgt[1] = f"{src[1]} yyk", f"{tgt[1]} zzq"
    bitext = Bitext.of(pa.array(src), pa.array(tgt))
    starts = np.arange(400).reshape(2, 200)
    nothing_copied = np.zeros(len(bitext.pieces.kinds))
    entries = learn_lexicon(bitext, Spans(starts, starts + 1), nothing_copied, TARGET).entries

    def stem(word):
        return bitext.pieces.ids[
            bitext.pieces.offsets[bitext.tokens.vocabulary.index(word).as_py()]
        ]

    own = entries.pieces == stem("zzz")
    assert entries.cues[own][entries.chances[own].argmax()] == stem("yyy")
    assert entries.chances[own].max() > 0.6
    assert stem("zzq") not in entries.pieces
