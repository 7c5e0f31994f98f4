import pytest

ETHIOMT = ("--rule", "strip_numerals=true", "--rule", "strip_symbols=true")


def misread(text):
    """UTF-8 as a browser shows it in Windows-1252."""
    return "".join(bytes([b]).decode("cp1252", "ignore") or chr(b) for b in text.encode())


def test_mojibake_is_repaired_in_african_letters(edited):
    texts = [
        "Ọmọ náà ń lọ sí ilé-ẹ̀kọ́",
        "Sɛ wɔ ba a",
        "ƴan ƙasa da ɗalibai",
        "ɖe eƒe xɔ me",
        "Zwiṋoni",
        "Yàlla",
        "ሰላም ለዓለም።",
        "ng’ombe “wetu” 🐄",
    ]
    assert edited(list(map(misread, texts))) == texts
    assert edited([text.encode().decode("latin-1") for text in texts]) == texts
    assert edited([misread(misread(text)) for text in texts]) == texts


def test_mojibake_is_repaired_beside_sound_text(edited):
    assert edited(["ሚንስትር OrbÃ¡n አሉ", "d\x92une côte"]) == ["ሚንስትር Orbán አሉ", "d’une côte"]


def test_sound_text_that_resembles_mojibake_stays(edited):
    texts = ["“ILÉ” ni", "Â nwə bə́", "«olá» disse", "IRMÃ” e", "CAFÉ—PARIS", "É’s", "está… bem"]
    assert edited(texts) == texts


def test_spaces_invisibles_entities_and_tags(edited):
    assert edited(
        [
            " a\xa0b \u202f c\u200b\xadd\ufeff ",
            "R&amp;amp;B &#7885; &notable; AT&T",
            "<p><b>Ẹ</b> kú<br>àbọ̀</p>",
        ]
    ) == ["a b cd", "R&B ọ &notable; AT&T", "Ẹ kú àbọ̀"]


def test_joiners_private_letters_and_line_breaks_stay(edited):
    texts = [
        "می\u200cروم",
        "👨\u200d👩 yoo",
        "ኦ\ue232ያ ጎዳ",
        "mstari\n\n  wa pili",
        "the letter <b>",
    ]
    assert edited(texts) == texts


def test_a_mark_parted_from_its_letter_is_composed(edited):
    assert edited(["e\u200b\u0301 ni"]) == ["é ni"]


@pytest.mark.parametrize(
    ("lang", "typed", "meant"),
    [
        ("twi", "wᴐ sε yԑ", "wɔ sɛ yɛ"),
        ("ewe", "Ðe wo", "Ɖe wo"),
        ("yor", "e\u0329 kú", "ẹ kú"),
        ("nuj", "Aῃa", "Aŋa"),
        ("nus", "IFNγ γɔw", "IFNγ ɣɔw"),
        ("twi", "θεός είναι", "θεός είναι"),
        ("hau", "kasa", "kasa"),
    ],
)
def test_look_alikes_follow_the_profile(edited, lang, typed, meant):
    assert edited([typed], "--lang", lang) == [meant]


def test_each_record_is_repaired_by_its_own_language(edited):
    rows = [{"text": "Ðe wo", "lang": lang} for lang in ("ewe", "isl", "ewe")]
    assert edited(rows) == ["Ɖe wo", "Ðe wo", "Ɖe wo"]


@pytest.mark.parametrize(
    ("lang", "text", "stripped"),
    [
        ("wal", "12 Sa7aa, naa77u (3,000) lo''o! 7ashsha", "Sa7aa naa77u lo''o 7ashsha"),
        ("orm", "Har'a ba’e; bara 2014.", "Har'a ba’e bara"),
        ("hau", "'Yan ƙasa 5: ɗaya", "'Yan ƙasa ɗaya"),
        ("yor", "Ọkọ́, ọkọ̀ & ilé-ẹ̀kọ́!", "Ọkọ́ ọkọ̀ ilé-ẹ̀kọ́"),
        ("naq", "ǃGãi ǀgôa, ǂan.", "ǃGãi ǀgôa ǂan"),
        ("dwr", "ኦ\ue232ያ፡ጎዳ። ፲፪", "ኦ\ue232ያ ጎዳ"),
        ("amh", "በ2010 ዓመት፣ ነው።", "በ ዓመት ነው"),
        ("eng", "COVID-19 “news” 0712345678", "COVID news [PHONE]"),
    ],
)
def test_stripping_takes_no_letter(edited, lang, text, stripped):
    assert edited([text], "--lang", lang, *ETHIOMT) == [stripped]


def test_words_are_counted_after_stripping(reasons):
    pairs = [
        {"src": "one two three four five", "tgt": "a1a bb cc dd ee"},
        {"src": "one two three four 5", "tgt": "aa bb cc dd ee"},
    ]
    assert reasons(pairs, *ETHIOMT, "--rule", "min_words=5") == [None, "min_words"]
