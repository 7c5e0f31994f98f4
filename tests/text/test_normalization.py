import random
import unicodedata

import pyarrow as pa
import pytest

from afrocorpus.text.normalization import to_nfc


def nfc(texts):
    return [unicodedata.normalize("NFC", text) for text in texts]


def test_it_agrees_with_the_standard_library(awkward_texts):
    assert to_nfc(pa.array(awkward_texts)).to_pylist() == nfc(awkward_texts)
    assert to_nfc(pa.array(awkward_texts)[1234:]).to_pylist() == nfc(awkward_texts[1234:])


def test_each_character_that_decomposes_is_composed_again():
    changing = [c for c in map(chr, range(0x30000)) if not unicodedata.is_normalized("NFD", c)]
    texts = changing + [unicodedata.normalize("NFD", c) for c in changing]
    assert to_nfc(pa.array(texts)).to_pylist() == nfc(texts)


def test_marks_are_found_in_dense_ethiopic_and_arabic():
    choose = random.Random(0)
    letters = [*"ሀሰጸፘ።ابيو" * 20, *"\u135d\u0323\u0653\u0654\u064e\u0651\u0610"]
    texts = ["".join(choose.choices(letters, k=12)) for _ in range(20000)]
    assert to_nfc(pa.array(texts)).to_pylist() == nfc(texts) != texts


@pytest.mark.parametrize("pair", ["e\u0301", "ሀ\u135d\u0323", "ا\u0653", "\u2000"])
def test_a_character_is_found_wherever_a_screened_block_ends(pair):
    for filling in ("a", "ሀ"):
        start = filling * (2**20 // len(filling.encode()) - 9)
        for size in range(2**20 - 8, 2**20 + 2):
            before = start + "a" * (size - len(start.encode()))
            assert to_nfc(pa.array([before, pair])).to_pylist() == [before, *nfc([pair])]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_nulls_types_and_compatibility_forms_are_kept(kind):
    texts = pa.chunked_array([["e\u0301", None], [], ["ﬁ²", ""]], kind)
    assert to_nfc(texts).to_pylist() == ["é", None, "ﬁ²", ""]
    assert to_nfc(texts).type == kind


def test_text_in_nfc_is_not_copied():
    texts = pa.array(["ọkọ́ ẹ̀", "ሰላም።", "plain"])
    assert to_nfc(texts) is texts


def test_a_mark_that_opens_a_text_leaves_the_text_before_it_alone():
    texts = ["e", "\u0301e", "", "\u0301\u0323", "o\u0301", "\u0323"]
    assert to_nfc(pa.array(texts)).to_pylist() == nfc(texts)
