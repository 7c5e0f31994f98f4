import gzip
import textwrap

import pyarrow as pa
import pytest

from afrocorpus.languages import Profiles
from afrocorpus.text.sentences import split_sentences


def split(code, text):
    return split_sentences(pa.array([text]), Profiles().get(code))[0].as_py()


# A bar marks each boundary, and is not part of the text.
@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("amh", "ሰላም ነው።|ደህና ነው፡፡|መጣ::|ሄደ፧|አዎ። |በቃ ፡፡ |እሺ"),
        ("amh", "በ2010 ዓ.ም. ዶ/ር. አበበ እ.ኤ.አ. በኤች.አይ.ቪ ጉዳይ መጡ። |ሄዱ።"),
        ("amh", "“እመጣለሁ።” ብለዋል። |“አልመጣም።” |ሰዎች ሄዱ።"),
        ("tir", "ሰላም፡እዩ፡ ሰዓት 3፡30 መጺኡ። |ጽቡቕ።"),
        ("ary", "واش جيتي؟|جيت اليوم. |د. أحمد هنا."),
        ("nqo", "ߒ ߓߘߊ߫ ߣߊ߬. |ߊ߬ ߕߊ߯ ߘߊ߫߹ |ߌ ߣߌ߫ ߗߋ"),
        ("zgh", "ⴰⵣⵓⵍ ⴼⵍⵍⴰⵡⵏ. |ⵎⴰⵏⵣⴰⴽⵉⵏ?"),
        ("ful_Adlm", "𞤀𞤣𞤤𞤢𞤥. |𞤆𞤵𞤤𞤢𞤪."),
        ("zul", "UMnu. Zuma noDkt. Mkhize bathole u-R2.5 million. |uRamaphosa uthe. |i-ANC ithe."),
        ("zul", "Kusho uJ. G. Zuma. |iANC ithe."),
        ("swa", "Dkt. Ali na Bi. Asha walinunua maembe n.k. sokoni. |Mhe. Juma alikuja."),
        ("wol", "Dem na ci dëkk bi. |Ñëw na."),
        ("und", "Nkk. Dube came. |Dr. Dube left."),
        ("afr", "Mnr. Botha het gekom.|’n Man het geloop. |'n Vrou ook."),
        ("eng", "See https://a.org/X.Html?Q=Yes or www.Gov.Za or A.Bello@un.org now. |Go on."),
        ("eng", "Edwin P. Wilson left the U.S. Army at 5 p.m. today. |He is in the U.S. |The end."),
        ("eng", "It is No. 5 in the Alps. |It is SARS-CoV. |Cases rose."),
        ("eng", '"Why?" he asked. |"Stop." |(He did.) |Well... maybe. |Wait... |No!'),
        ("eng", 'He said "Go."|Then he left.|"Why?" she said.'),
        ("eng", "1. First item. |2.1. Second item. |It was 2020. |Then std::map came."),
        ("eng", "It grew.[12] |It fell! 😀 |Fine."),
        ("fra", "« Viens ici ! » |M. Diop est venu. |Pourquoi ? |Voilà."),
        ("som", "Wuu yimid magaalada. |dadka ayaa arkay."),
        ("naq", "Ti ge !Gâi ǂan!nâ. |Sa ge."),
        ("zul", "Siyabonga kakhulu.|USomlomo ukhona.|Imali ye-HIV.|Yebo.\xa0|uThabo uthe."),
    ],
)
def test_boundaries(code, marked):
    assert split(code, marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Kichwa\n \nhabari njema. Asante", ["Kichwa", "habari njema.", "Asante"]),
        ("Kichwa cha habari\nRais amefika leo.", ["Kichwa cha habari", "Rais amefika leo."]),
        ("Hii ni sentensi\n  ndefu sana. Nyingine.", ["Hii ni sentensi ndefu sana.", "Nyingine."]),
        ("Nunua:\n- maembe\n- ndizi.", ["Nunua:", "- maembe", "- ndizi."]),
        ("niko poa\nuko wapi\nnakuja", ["niko poa", "uko wapi", "nakuja"]),
        ("Moja\u2028Mbili\u2029Tatu\fNne", ["Moja", "Mbili", "Tatu", "Nne"]),
    ],
)
def test_a_line_break_ends_a_sentence_unless_it_wraps_one(text, sentences, ending):
    assert split("swa", text.replace("\n", ending)) == sentences


@pytest.mark.parametrize("width", [45, 60, 72, 100])
@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("swa", ["Rais wa Kenya William Ruto alikutana na Dkt. Samia Suluhu Hassan Jumatatu."] * 6),
        ("amh", ["ጠቅላይ ሚኒስትሩ ዛሬ ጠዋት በአዲስ አበባ ከተማ ከነዋሪዎች ጋር ተወያይተዋል፡፡"] * 9),
    ],
)
def test_hard_wrapping_changes_no_sentence(code, sentences, width):
    assert split(code, textwrap.fill(" ".join(sentences), width)) == sentences


def test_a_users_abbreviation_and_mark_are_followed(tmp_path):
    (tmp_path / "wal.toml").write_bytes(
        'abbreviations = ["Goda."]\nsentence_marks = ["¶"]'.encode()
    )
    found = split_sentences(pa.array(["Goda. Tooma yiis¶ Biis"]), Profiles(tmp_path).get("wal"))
    assert found.to_pylist() == [["Goda. Tooma yiis¶", "Biis"]]


@pytest.mark.parametrize("code", ["und", "amh", "zul"])
def test_only_white_space_is_lost(awkward_texts, code):
    found = split_sentences(pa.array([*awkward_texts, None])[5:], Profiles().get(code))
    found.validate(full=True)
    for text, sentences in zip([*awkward_texts[5:], ""], found.to_pylist(), strict=True):
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(one.splitlines() == [one.strip()] == [one] for one in sentences)


@pytest.mark.parametrize("piece", [".", "a.", "A. ", ". ", '."', ".[1", "\u0301.", ":", "\n", " "])
def test_a_flood_of_one_piece_is_kept_whole(piece):
    assert "".join(split("und", piece * 200_000)).replace(" ", "") == piece.strip() * 200_000


def test_translations_of_a_speech_on_one_line_have_as_many_sentences(data):
    speeches = sorted((data / "align-gold" / "sona" / "SONA_2023-02-9").glob("*.txt"))
    counts = [len(split(path.stem, path.read_text(encoding="utf-8"))) for path in speeches]
    assert len(counts) == 11 and min(counts) > 360 and max(counts) < 1.03 * min(counts)


def test_private_use_letters_survive_in_ethiopic_dawro(data):
    text = gzip.decompress((data / "bible/ebible/dwr-dwrENT.txt.gz").read_bytes()).decode()
    assert "".join("".join(split("dwr_Ethi", text)).split()) == "".join(text.split())


def test_convert_splits_each_record_by_the_profile_of_its_language(cli):
    cli.write("mine/wal.toml", 'abbreviations = ["Goda."]')
    text = "Goda. Tooma yiis. Biis."
    cli.write("in.jsonl", [{"text": text, "lang": "Wolaytta"}, {"text": text, "lang": "gof"}])
    records = cli.convert("in.jsonl", "--sentences", "--profiles", "mine")
    assert [(record["lang"], record["text"]) for record in records] == [
        ("wal", "Goda. Tooma yiis."),
        ("wal", "Biis."),
        ("gof", "Goda."),
        ("gof", "Tooma yiis."),
        ("gof", "Biis."),
    ]
    cli.write("mine/wal.toml", 'abbreviation = ["Goda."]')
    message = cli.refused("convert", "in.jsonl", "-o", "out", "--sentences", "--profiles", "mine")
    assert "wal.toml" in message and "abbreviations?" in message


def test_lines_that_each_open_with_a_capital_are_not_joined(cli):
    lines = [f"{animal} suna tafiya wajen shan ruwa da safe" for animal in ("Giwa", "Zaki", "Kura")]
    lines.append("Dila suna tafiya wajen shan ruwa da safe.")
    cli.write("story.txt", "\n".join(lines))
    found = cli.convert("story.txt", "--unit", "file", "--sentences", "--lang", "hau")
    assert [row["text"] for row in found] == lines
