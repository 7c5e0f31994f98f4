from dataclasses import replace

import pytest

from afrocorpus.errors import InputError
from afrocorpus.languages import Profiles, resolve, save_profile
from afrocorpus.languages.store import BUNDLED

OF_THE_PAPERS = """
    hau yor swa zul xho eng fra
    aar orm awn amh bst dwr dsh gez gmv gof sgw hdy kbr kxc mpe mdy mur nus moy sid som tir wal
    afr nbl nso sot ssw tsn tso ven lin mlg pcm qsh
"""


def test_each_language_of_the_papers_has_a_file_with_its_name_script_and_family():
    for code in OF_THE_PAPERS.split():
        profile = Profiles().get(code)
        assert (BUNDLED / f"{code}.toml").exists()
        assert profile.name != code and profile.scripts and profile.family


def test_each_bundled_profile_loads_and_credits_its_text():
    for path in BUNDLED.glob("*.toml"):
        profile = Profiles().get(path.stem)
        assert resolve(path.stem) == path.stem
        assert profile.is_generic == (not profile.sources)
        assert not any("NC" in source or "ND" in source for source in profile.sources)


def test_a_main_member_takes_the_profile_of_its_macrolanguage_and_back():
    profiles = Profiles()
    assert "kwa" in profiles.get("swh_Latn").stop_words
    assert profiles.get("aka").alphabet == profiles.get("twi").alphabet != ()


def test_a_profile_never_serves_another_script():
    profiles = Profiles()
    assert not profiles.get("gof_Latn").is_generic
    assert profiles.get("gof_Ethi").is_generic and profiles.get("hau_Arab").is_generic
    assert profiles.get("gof").scripts == ("Latn", "Ethi")


def test_an_unseen_language_gets_a_generic_hashable_profile():
    profile = Profiles().get("Aari")
    assert (profile.code, profile.name, profile.is_generic) == ("aiw", "Aari", True)
    assert "።" in profile.sentence_marks
    assert hash(profile) == hash(Profiles().get("aiw"))
    assert Profiles().get(None).code == "und"


def test_a_users_file_overrides_only_what_it_sets(tmp_path):
    text = 'abbreviations = ["Ndg."]\r\n[sentence_limits]\r\ndigit_share = [0, 0.9]\r\n'
    (tmp_path / "Swahili.TOML").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "notes.txt").write_bytes(b"not a profile")
    own, bundled = Profiles(tmp_path).get("swh"), Profiles().get("swh")
    assert {"Ndg.", "prof."} <= set(own.abbreviations) and "Mhe." not in own.abbreviations
    assert dict(own.sentence_limits) == dict(bundled.sentence_limits) | {"digit_share": (0, 0.9)}
    assert own.stop_words == bundled.stop_words


def test_a_users_file_serves_the_scripts_that_it_names(tmp_path):
    (tmp_path / "dwr.toml").write_bytes(b'scripts = ["Latn"]\nstop_words = ["ta"]')
    assert Profiles(tmp_path).get("dwr_Latn").stop_words == ("ta",)
    assert Profiles(tmp_path).get("dwr_Ethi").stop_words == ()


@pytest.mark.parametrize("code", ["amh", "yor", "ewe", "nqo", "dwr_Ethi", "qaa"])
def test_a_saved_profile_reads_back_the_same(tmp_path, code):
    profile = replace(
        Profiles().get(code), autonym='a "b" \\ c', alphabet=("\ue2a1", "\u0301", "𞤢"), repairs=()
    )
    assert save_profile(profile, tmp_path / "new").name == f"{code}.toml"
    assert Profiles(tmp_path / "new").get(code) == profile


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'stop_words = ["na"\nname = 1', r"not valid TOML.*line 2"),
        (b'stopwords = ["na"]', "Did you mean stop_words"),
        (b'stop_words = "na"', "stop_words must be a list"),
        (b'abbreviations = ["a b"]', "but it has 'a b'"),
        (b'abbreviations = [""]', "but it has ''"),
        (b'sentence_marks = ["::"]', "single signs"),
        (b'scripts = ["Latin"]', "ISO 15924"),
        (b'[repairs]\n"ab" = "c"', "one letter"),
        (b'[repairs]\nstop_words = ["na"]', "Move it above"),
        (b"[sentence_limits]\ndigit_share = [1, 0]", "lowest, highest"),
        (b"[sentence_limits]\ndigits_share = [0, 1]", "Did you mean digit_share"),
        (b"format = 2", "Upgrade afrocorpus"),
        (b'name = "\xe9"', "not UTF-8"),
    ],
)
def test_a_mistake_in_a_profile_names_the_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "zul.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"zul\.toml.*{message}"):
        Profiles(tmp_path)


def test_a_wrong_folder_or_file_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        Profiles(tmp_path / "missing")
    (tmp_path / "zu.toml").touch()
    (tmp_path / "zul.toml").touch()
    with pytest.raises(InputError, match="both profiles of zul"):
        Profiles(tmp_path)
    (tmp_path / "zu.toml").rename(tmp_path / "Swahilli.toml")
    with pytest.raises(InputError, match="Did you mean swa"):
        Profiles(tmp_path)
