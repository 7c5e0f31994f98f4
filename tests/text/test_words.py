import pyarrow as pa
import pytest

from afrocorpus.languages import Profiles
from afrocorpus.text.words import split_words, word_counts


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("yor", "ọkọ́, ọkọ̀ oko", "ọkọ́ ọkọ̀ oko"),
        ("wal", "lo''o lo’’o loʼʼo.", "lo''o lo’’o loʼʼo"),
        ("orm", "Har'a!", "Har'a"),
        ("swa", "'ng’ombe'", "ng’ombe"),
        ("hau", "'ya da ’Yan 'Ina'", "'ya da ’Yan Ina"),
        ("afr", "’n Man se 'boek'", "’n Man se boek"),
        ("und", "ǃGãi ǀa ǁb ǂc", "ǃGãi ǀa ǁb ǂc"),
        ("naq", "!Gâi //Hui ≠an, tse!", "!Gâi //Hui ≠an tse"),
        ("dwr_Ethi", "ሀ\ue2a1ሰ \ue2a2", "ሀ\ue2a1ሰ \ue2a2"),
        ("amh", "ሰላም፡ነው፡ ደህና።", "ሰላም ነው ደህና"),
        ("ary", "كَتَبَ، الولد؟", "كَتَبَ الولد"),
        ("nqo", "ߒߞߏ ߘߐ߫߸ ߊ߬", "ߒߞߏ ߘߐ߫ ߊ߬"),
        ("und", "ⵜⴰⵎⴰⵣⵉⵖⵜ 𞤀𞤣𞤤𞤢𞥄𞤥", "ⵜⴰⵎⴰⵣⵉⵖⵜ 𞤀𞤣𞤤𞤢𞥄𞤥"),
        ("zul", "u-Thabo R2.5, 1,000. 3…4", "u Thabo R2.5 1,000 3 4"),
        ("swa", "ha\xadba\u200bri\xa0yako 😀", "habari yako"),
        ("swa", "?! ''", ""),
    ],
)
def test_words_follow_the_spelling(code, text, words):
    texts, profile = pa.array([text, None]), Profiles().get(code)
    assert split_words(texts, profile).to_pylist() == [words.split(), []]
    assert word_counts(texts, profile).tolist() == [len(words.split()), 0]


def test_no_letter_or_digit_is_lost_and_counts_agree(awkward_texts):
    texts, profile = pa.chunked_array([awkward_texts[:9], awkward_texts[9:]]), Profiles().get("und")
    found = split_words(texts, profile).to_pylist()
    assert word_counts(texts, profile).tolist() == [len(words) for words in found]

    def letters(text):
        return [c for c in text if c.isalnum() and c not in "ʼـ"]

    assert [letters("".join(words)) for words in found] == [letters(t) for t in awkward_texts]


def test_the_densest_text_and_no_text_fit():
    profile = Profiles().get("und")
    assert split_words(pa.array(["a", "b c"] * 50), profile).to_pylist() == [["a"], ["b", "c"]] * 50
    assert len(split_words(pa.array([], pa.string()), profile)) == 0
