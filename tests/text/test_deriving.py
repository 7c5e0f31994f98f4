import gzip
import random

import pyarrow as pa
import pytest

from afrocorpus.errors import InputError
from afrocorpus.languages import Profiles, save_profile
from afrocorpus.text.deriving import derive_profile
from afrocorpus.text.measures import measure, stop_word_share
from afrocorpus.text.sentences import split_sentences


def invented_text():
    """A language with the stop words `ta` and `ne`, the title `Ato.`, `'d` and ε typed for ɛ."""
    choose = random.Random(1)

    def word():
        return "".join(choose.choices(["ka", "lε", "mɔ", "su", "bi", "'do"], k=3))

    def sentence():
        return f"Ka{word()} ta Ato. Su{word()} ne {word()} {word()} ta {word()} dha."

    return [f"{sentence()} {sentence()}" for _ in range(200)]


def test_spelling_stop_words_and_titles_are_learnt(tmp_path):
    profile = derive_profile("qaa", invented_text())
    assert profile.scripts == ("Latn",)
    assert "".join(profile.alphabet) == "abdehiklmnostuɔɛ"
    assert dict(profile.repairs)["ε"] == "ɛ"
    assert (profile.apostrophe_before, profile.apostrophe_after) == (("d",), ())
    assert set(profile.stop_words[:3]) == {"ta", "ne", "dha"}
    assert split_sentences(pa.array(["Ato. Suka dha. Kabi."]), profile).to_pylist() == [
        ["Ato. Suka dha.", "Kabi."]
    ]
    save_profile(profile, tmp_path)
    assert Profiles(tmp_path).get("qaa") == profile


def test_a_few_lines_set_no_limits_and_do_not_replace_what_is_known():
    assert derive_profile("qaa", ["ሰላም ነው።"]).scripts == ("Ethi",)
    assert derive_profile("qaa", ["ሰላም"]).sentence_limits == Profiles().get("qaa").sentence_limits
    assert derive_profile("swa", ["Habari yako."]) == Profiles().get("swa")


@pytest.mark.parametrize("texts", [[], [None, ""], ["123 !"]])
def test_text_without_words_is_refused(texts):
    with pytest.raises(InputError, match="no words to learn Wolaytta"):
        derive_profile("wal", texts)


def bible(data, name):
    path = data / "bible" / "ebible" / f"{name}.txt.gz"
    return [line for line in gzip.decompress(path.read_bytes()).decode().split("\n") if line][
        -7000:
    ]


def test_private_use_letters_enter_the_alphabet(data):
    profile = derive_profile("dwr_Ethi", bible(data, "dwr-dwrENT"))
    assert profile.scripts == ("Ethi",)
    assert any("\ue200" <= letter <= "\ue2ff" for letter in profile.alphabet)


@pytest.mark.parametrize(("name", "language"), [("amh-amh", "amh"), ("swh-swhonen", "swa")])
def test_limits_learnt_from_a_bible_keep_news(data, name, language):
    profile = derive_profile("qaa", bible(data, name))
    path = data / "parallel" / "ntrex" / f"newstest2019-ref.{language}.txt"
    lines = path.read_text(encoding="utf-8").split("\n")[:1300]
    documents = [" ".join(lines[start : start + 13]) for start in range(0, 1300, 13)]
    for texts, limits in ((lines, profile.sentence_limits), (documents, profile.document_limits)):
        found = measure(pa.array(texts), profile)
        found["stop_word_share"] = stop_word_share(pa.array(texts), profile)
        kept = sum((low <= found[key]) & (found[key] <= high) for key, (low, high) in limits)
        assert (kept == len(limits)).mean() >= 0.99
