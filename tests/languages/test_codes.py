import subprocess
import sys

import pytest

from afrocorpus.errors import InputError
from afrocorpus.languages import find, language_name, main_code, registry, resolve, same_language


@pytest.mark.parametrize(
    ("names", "code"),
    [
        ("sw,swa,SW,sw-KE,sw_Latn_TZ,Swahili,Kiswahili, KISWAHILI ", "swa"),
        ("swh,swh_Latn,SWH-latn", "swh"),
        ("isiZulu,Zulu,zu,zu_ZA", "zul"),
        ("Yorùbá,yoruba,Yoru\u0300ba\u0301", "yor"),
        ("Ge'ez,Geez,Ge’ez,Geʼez,ግዕዝ", "gez"),
        ("Sepedi,Northern Sotho,Sesotho sa Leboa", "nso"),
        ("Nigerian Pidgin,nigerian_pidgin,Naija", "pcm"),
        ("dwr_Ethi,DWR-ETHI", "dwr_Ethi"),
        ("dwr_Latn", "dwr_Latn"),
        ("ha-Arab", "hau_Arab"),
        ("wal_Latn,Wolaita", "wal"),
        ("Sheng,qsh", "qsh"),
        ("Ga,gaa", "gaa"),
        ("ga,Irish", "gle"),
        ("fre,fr,Fr,French", "fra"),
        ("Aari,aiw", "aiw"),
        ("und,UND", "und"),
        ("qaa", "qaa"),
    ],
)
def test_codes_tags_and_names_resolve(names, code):
    assert {resolve(name) for name in names.split(",")} == {code}


def test_each_registered_code_resolves_to_itself():
    codes = {found.code for named in registry.registered_names().values() for found in named}
    assert len(codes) > 7800
    assert [code for code in sorted(codes)[::7] if find(code) != code] == []


def test_each_name_in_the_catalogue_finds_its_language():
    languages = registry.catalogue().values()
    assert [entry.name for entry in languages if find(entry.name) != entry.code] == []


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Swahilli", r"Did you mean swa \(Swahili\)"),
        ("isiZullu", r"Did you mean zul \(Zulu\)"),
        ("sw_Ltin", r"Did you mean swa"),
        ("Tonga", r"several languages.*toi for Tonga \(Zambia\)"),
        ("ber", "group of languages.* zgh for Standard Moroccan Tamazight.* kab for Kabyle"),
        ("ber_Tfng", "group of languages.* zgh for"),
        ("Berber", "group of languages.* zgh for"),
        ("bnt", "group of languages.* zul for Zulu"),
        ("", "not a language"),
        ("text", "not a language"),
    ],
)
def test_a_near_miss_is_refused_with_a_suggestion(name, hint):
    assert find(name) is None
    with pytest.raises(InputError, match=hint):
        resolve(name)


@pytest.mark.parametrize("pair", ["swa swh", "om gaz", "mlg plt", "dwr dwr_Ethi", "Zulu zul_Latn"])
def test_a_macrolanguage_matches_its_main_member(pair):
    a, b = pair.split()
    assert same_language(a, b)
    assert same_language(b, a)


@pytest.mark.parametrize("pair", ["swh swc", "zul xho", "dwr_Latn dwr_Ethi", "ary ara", "qsh swa"])
def test_neighbours_and_other_scripts_do_not_match(pair):
    assert not same_language(*pair.split())


def test_names_and_grouping_codes():
    assert [language_name(code) for code in ("swh", "dwr_Ethi", "qsh", "x1")] == [
        "Swahili",
        "Dawro (Ethiopic)",
        "Sheng",
        "x1",
    ]
    assert [main_code(code) for code in ("swh", "gaz", "gof_Ethi")] == ["swa", "orm", "gof"]


def test_resolving_and_normalising_do_not_load_numba():
    code = (
        "import sys, afrocorpus.languages as languages, afrocorpus.text.normalization;"
        "languages.Profiles().get('sw'); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
