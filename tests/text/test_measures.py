import pyarrow as pa
import pytest

from afrocorpus.languages import Profiles
from afrocorpus.text.look_alikes import repair_look_alikes
from afrocorpus.text.measures import measure, stop_word_share


def test_measures_count_letters_and_not_bytes_or_marks():
    found = measure(pa.array(["ọkọ́ ni 12 ሰላም!", None]), Profiles().get("yor"))
    assert {name: values.tolist() for name, values in found.items()} == {
        "mean_word_length": [10 / 4, 0],
        "symbol_share": [1 / 11, 0],
        "digit_share": [2 / 11, 0],
        "foreign_script_share": [3 / 8, 0],
        "mark_share": [3 / 8, 0],
    }


def test_private_use_letters_and_the_word_space_are_no_symbols():
    found = measure(pa.array(["ሀ\ue2a1፡ሰ\ue2a2"]), Profiles().get("dwr_Ethi"))
    assert (found["symbol_share"][0], found["foreign_script_share"][0]) == (0, 0)


def test_stop_words_count_with_or_without_tones():
    texts = pa.array(["Àwọn kìnnìún, àti erin", "awon kinniun ati erin", "", None])
    assert stop_word_share(texts, Profiles().get("yor")).tolist() == [0.5, 0.5, 0, 0]


@pytest.mark.parametrize(
    ("code", "text", "repaired"),
    [
        ("twi", "εyε dέ sԑ", "ɛyɛ dɛ́ sɛ"),
        ("twi", "sε λόγος ἐν ἀρχῇ εἶ", "sɛ λόγος ἐν ἀρχῇ εἶ"),
        ("ewe", "Ðe η ame ε", "Ɖe ŋ ame ɛ"),
        ("ewe", "η αγάπη", "η αγάπη"),
        ("yor", "e\u0329\u0301 é\u0329 s\u0329", "ẹ́ ẹ́ ṣ"),
        ("ell", "ελπίδα", "ελπίδα"),
        ("isl", "Ðað", "Ðað"),
    ],
)
def test_look_alikes_are_repaired_and_greek_stays_greek(code, text, repaired):
    profile = Profiles().get(code)
    once = repair_look_alikes(pa.chunked_array([[text, None], ["plain"]]), profile)
    assert once.to_pylist() == [repaired, None, "plain"]
    assert repair_look_alikes(once, profile) == once
