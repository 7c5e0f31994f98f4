import gzip

import pyarrow as pa
import pytest

from afrocorpus.identification import other_languages, wrong_language_message


def others(identifier, texts, declared):
    return other_languages(identifier, pa.array(texts), declared).codes.to_pylist()


def test_only_text_plainly_in_another_language_is_named(identifier, sentences, invented):
    texts = [sentences["hau"], sentences["swa"], sentences["amh"], invented[0], "Thank you", None]
    assert others(identifier, texts, "hau") == [None, "swa", "amh", None, None, None]
    assert others(identifier, texts, "und") == [None] * 6


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("swh", [None, "eng"]),  # The same language by another code.
        ("pkb", [None, "eng"]),  # A weakly known sister of Swahili.
        ("suk", [None, "eng"]),  # An unknown Bantu language.
        ("kri", ["swa", None]),  # A weakly known creole of English.
        ("qaa", [None, "eng"]),  # Its relatives cannot be known.
    ],
)
def test_a_relative_of_a_little_known_language_is_spared(identifier, sentences, declared, expected):
    assert others(identifier, [sentences["swa"], sentences["eng"]], declared) == expected


@pytest.mark.parametrize("name", ["dwr-dwrNT", "dwr-dwrENT", "gmv-gmvNT", "gof-gofENT", "wal-wal"])
def test_ometo_bibles_survive_in_both_scripts(identifier, data, name):
    verses = gzip.decompress((data / f"bible/ebible/{name}.txt.gz").read_bytes()).decode()
    assert set(others(identifier, verses.split("\n"), name[:3])) == {None}


def test_a_wrong_language_is_named_only_when_most_texts_say_so():
    assert wrong_language_message("hau", {"swa": 5}, 10) is None
    assert [wrong_language_message("hau", {"swa": n}, n) for n in range(5)] == [None] * 5
    assert wrong_language_message("hau", {"eng": 1, "swa": 8}, 10, "--src-lang") == (
        "8 of 10 texts are in Swahili (swa), not Hausa (hau). Did you mean --src-lang swa?"
    )
