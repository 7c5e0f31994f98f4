import unicodedata

import pyarrow as pa
import pytest

from afrocorpus.languages import Profiles
from afrocorpus.text.hashing import text_hashes
from afrocorpus.text.keys import comparison_keys, key_hashes


def distinct(code, texts, punctuation=True):
    return len(set(key_hashes(pa.array(texts), Profiles().get(code), punctuation).tolist()))


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("swa", ["Habari, yako?", " HABARI ,\u00a0yako ?\r\n", "\ufeffHa\xadbari,ya\u200bko?"]),
        ("swa", ["ng'ombe", "ng’ombe", "Ngʼombe", "ng`ombe"]),
        ("wal", ["lo''o", "lo’’o", "loʼʼo"]),
        ("hau", ["'ya", "’ya", "ʼYa", "ƴa"]),
        ("yor", ["ẹ́", "e\u0329\u0301", "e\u0301\u0329", "é\u0323", "E\u0323\u0301"]),
        ("twi", ["ɛyɛ́", "εyέ", "Ԑyԑ́"]),
        ("ewe", ["Ɖe", "Ðe", "ɖe"]),
        ("amh", ["ሀገር ሰላም አለም ጸሀይ", "ሐገር ሠላም ዓለም ፀሐይ", "ኀገር፡ሰላም፡ዐለም ፡ ፀኃይ"]),
        ("amh", ["ነው።", "ነው፡፡", "ነው ::"]),
        ("eng", ["“No” – so…", '"No" - so...', "«No» — so . . ."]),
        ("ary", ["كتاب", "كتـــاب"]),
        ("und", ["𞤀𞤣", "𞤢𞤣"]),
    ],
)
def test_ways_of_typing_one_text_have_one_key(code, texts):
    assert distinct(code, texts) == distinct(code, texts, punctuation=False) == 1


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("yor", ["ọkọ́", "ọkọ̀", "ọkọ", "oko"]),
        ("hau", ["ƙasa", "kasa", "'ya", "ya"]),
        ("wal", ["lo''o", "lo'o", "loo", "lo o", "de'", "de"]),
        ("tir", ["ሀ", "ሐ", "ኀ", "ሰ", "ሠ", "አ", "ዐ"]),
        ("gez", ["ጸ", "ፀ", "ሀ", "ሐ"]),
        ("ell", ["ε", "ɛ"]),
        ("naq", ["ǃa", "ǀa", "ǁa", "ǂa", "a"]),
        ("gof_Ethi", ["ሀ\ue2a1", "ሀ\ue2a2", "ሀ", "ሀ\U000f0001", "ሀ\U000f0002"]),
        ("und", ["𠀀", "𠀁", "一"]),
        ("zul", ["R2.5", "R25", "R2 5", "R2,5"]),
        ("swa", ["!!!", "???", "😀", "😢", "", "a b", "ab"]),
    ],
)
def test_different_words_have_different_keys(code, texts):
    assert distinct(code, texts) == distinct(code, texts, punctuation=False) == len(texts)


def test_a_question_mark_counts_unless_punctuation_is_off():
    assert distinct("swa", ["Unakuja?", "Unakuja.", "Unakuja"]) == 3
    assert distinct("swa", ["Unakuja?", "Unakuja.", "Unakuja"], punctuation=False) == 1


def test_a_key_is_the_words_and_signs_with_one_space_between():
    texts, profile = pa.array(["  Ng’ombe 2.5,u-Thabo! ", None]), Profiles().get("swa")
    assert comparison_keys(texts, profile).to_pylist() == ["ng'ombe 2.5 , u - thabo !", ""]
    assert comparison_keys(texts, profile, False).to_pylist() == ["ng'ombe 2.5 u thabo", ""]


@pytest.mark.parametrize("code", ["und", "yor", "amh", "twi", "hau", "naq"])
@pytest.mark.parametrize("punctuation", [True, False])
def test_keys_are_equal_under_nfc_and_nfd(awkward_texts, code, punctuation):
    def keys(texts):
        found = comparison_keys(pa.array(texts), Profiles().get(code), punctuation)
        found.validate(full=True)
        return found.to_pylist()

    for form in ("NFC", "NFD"):
        assert keys([unicodedata.normalize(form, t) for t in awkward_texts]) == keys(awkward_texts)


def test_a_hash_is_that_of_the_key_wherever_the_text_lies(awkward_texts):
    texts, profile = pa.array([*awkward_texts, "한" * 100_000, None]), Profiles().get("yor")
    keys, hashes = comparison_keys(texts, profile), key_hashes(texts, profile)
    assert hashes.tolist() == text_hashes(keys).tolist()
    assert hashes[777:].tolist() == key_hashes(texts[777:], profile).tolist()
    assert len(set(hashes.tolist())) == len(keys.unique())
    assert len(key_hashes(texts[:0], profile)) == len(comparison_keys(texts[:0], profile)) == 0
