import random
import unicodedata

import numpy as np
import pyarrow as pa
import pytest

from afrocorpus.identification.model import BUNDLED
from afrocorpus.identification.passages import LONGEST_PASSAGE, passages_of
from afrocorpus.identification.spelling import (
    ORDER,
    STEP,
    estimate_spelling,
    list_ngrams,
    new_ngrams,
    spelling_cost,
)
from afrocorpus.identification.tables import look_up, pack
from afrocorpus.identification.vocabulary import count_tokens, vocabulary_of
from afrocorpus.text.buffers import text_buffers

PIECES = [*"abnuAẹọ́ɗ'’ሰላም።ب中𞤀😀@.:/\n\t\0 ", "  ", "://", "na ", "the ", "a" * 70, "中" * 200]


@pytest.fixture(scope="module")
def noise():
    chance = random.Random(0)
    sizes = [chance.choice([0, 1, 5, 40, 400]) for _ in range(300)]
    return ["".join(chance.choices(PIECES, k=size)) for size in sizes] + ["a " * 9000, "中" * 9000]


def words_of(identifier, text):
    vocabulary = vocabulary_of(*count_tokens(pa.array([text])), identifier.model.tables.letters)
    return "".join(map(chr, vocabulary.symbols)).split()


def test_words_are_folded_and_addresses_left_out(identifier):
    text = "Ọ̀KỌ́ ƙasa ng’ombe lo''o 'quoted' ሰላም፡ነው a.b@c.org http://x.ke/y 12"
    expected = ["oko", "kasa", "ng'ombe", "lo'o", "quoted", "ሰላም", "ነው"]
    assert words_of(identifier, text) == expected


def test_a_table_gives_back_what_fits_and_little_else():
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, 4000)
    values = np.arange(2000) % 63 + 1
    table = pack(keys[:2000], values, -np.arange(2000.0))
    found = np.array([look_up(table, 0, len(table), key) for key in keys])
    assert np.mean(found[:500] == values[:500]) > 0.99
    assert np.mean(found[:2000] == values) > 0.9
    assert np.mean(found[2000:] != 0) < 0.01


def test_summed_weights_equal_the_interpolated_probability(identifier, sentences):
    texts = pa.array([sentences["swa"]])
    vocabulary = vocabulary_of(*count_tokens(texts), identifier.model.tables.letters)
    table, expected = estimate_spelling(vocabulary, ORDER)
    ngrams, start, found = new_ngrams(), 1, []
    for length in vocabulary.lengths:
        count = list_ngrams(vocabulary.symbols, start, start + length, ORDER, ngrams)
        found.append(-STEP * spelling_cost(ngrams, count, length, table, 0, len(table)))
        start += length + 2
    assert np.median(np.abs(found - expected)) < 0.6


def test_passages_cover_a_text_and_split_no_character(noise):
    offsets, data = text_buffers(pa.array(noise))
    starts, ends, firsts, _ = passages_of(offsets, data, 10_000)
    parts = [bytes(data[start:end]).decode() for start, end in zip(starts, ends, strict=True)]
    assert ["".join(parts[firsts[n] : firsts[n + 1]]) for n in range(len(noise))] == noise
    assert (ends - starts).max() <= LONGEST_PASSAGE


def test_a_verdict_does_not_depend_on_the_other_texts(identifier, noise, sentences):
    texts = [*noise, None, *sentences.values()]
    together = identifier.identify(pa.array(texts))
    alone = [identifier.identify(pa.array([text], pa.string())) for text in texts]
    assert together.codes.to_pylist() == [one.codes[0].as_py() for one in alone]
    assert together.scores == pytest.approx([one.scores[0] for one in alone])
    assert np.all(together.ranking.chances.sum(axis=1) < 1.0001)


def test_decomposed_text_gets_the_same_scores(identifier, sentences):
    texts = [sentences["yor"][:30], sentences["fra"][-30:]]
    composed, decomposed = (
        identifier.identify(pa.array([unicodedata.normalize(form, text) for text in texts]))
        for form in ("NFC", "NFD")
    )
    assert composed.scores == pytest.approx(decomposed.scores)


def test_the_card_lists_the_models_languages(identifier):
    rows = BUNDLED.with_name("MODEL_CARD.md").read_text(encoding="utf-8").split("\n")
    cells = [row.split(" | ") for row in rows if row.startswith("| `")]
    assert [row[0].strip("|` ") for row in cells] == list(identifier.model.codes)
    assert sum(row[2] == "yes" for row in cells) >= 100
    assert BUNDLED.stat().st_size <= 25e6
