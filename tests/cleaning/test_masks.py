import json
import random
from pathlib import Path

import phonenumbers
import pytest

PHONES = [
    "0712345678", "0712 345 678", "+254 712 345 678", "+254712345678", "254712345678",
    "+254 (0) 712 345678", "(+229) 62 58 04 49", "00212633136210", "0803 123 4567", "072-828-9942",
    "(011) 877-3600", "0911 23 45 67", "07 12 34 56 78", "77 562 14 73", "699040928", "84 123 4567",
    "٠١٠٠١٢٣٤٥٦٧", "0712\xa0345\u200b678", "\u202a+27 82 123‑4567", "(480)218-7000", "0700 000 000",
    "07.08.09.10.11", "05 06 07 08 09",
]  # fmt: skip
OTHER_NUMBERS = [
    "mwaka 2019-2020", "1990 1991 1992", "12.05.2010 10:30", "2013-02-12 10:04", "17 03 2011",
    "Ksh 1,500,000", "R1 050 000 000", "755 000 000 000 FCFA", "watu 39 384 223", "N712345678",
    "250000000", "watu 216.061 (2002)", "Yohana 3:16-18", "(Luka 22.21-23) 21", "0.123456789",
    "ISBN 0-470-37911-1", "ISBN 9781869194970", "192.168.10.254", "2 - 21 - 27 - 33 - 39",
    "22 23 24 25 26 27 28 29 30 31 1 2", "simu 1500000 ziliuzwa", "account 50000", "till 2020",
    "https://gazeti.example/2020/01/71234567-habari", "አዋጅ ቁጥር 1097/2011", "43.703479, -1.292066",
    "(97 039/1 617 204)", "+2 500 000", "@user.Habari", "1900 1950 2000 2050",
    "01 02 03 04 05 06 07 08", "idadi ni 722 123 456", "nambari 250 000 000",
    "41 265 988 523 497 414 940 802 849 310 9 27 712 345 678 12 5",
]  # fmt: skip


def test_phone_numbers_are_masked_however_they_are_written(edited):
    masked = edited([f"Yeye ni {number}, asante." for number in PHONES], "--skip", "repairs")
    assert [text.replace("\u202a", "") for text in masked] == ["Yeye ni [PHONE], asante."] * len(
        PHONES
    )


def test_the_mobile_numbers_of_each_african_country_are_masked(edited):
    texts = []
    for code, regions in phonenumbers.COUNTRY_CODE_TO_REGION_CODE.items():
        if str(code).startswith("2") and code not in (246, 247, 290, 297, 298, 299):
            number = phonenumbers.example_number_for_type(
                regions[0], phonenumbers.PhoneNumberType.MOBILE
            )
            texts += [f"Tel: {phonenumbers.format_number(number, form)}." for form in range(3)]
    assert len(texts) > 150
    assert [a for a, b in zip(texts, edited(texts), strict=True) if b != "Tel: [PHONE]."] == []


def test_numbers_beside_other_numbers_and_words(edited):
    cases = {
        "0712345678/0723456789 0734567890": "[PHONE]/[PHONE] [PHONE]",
        "Tuma 500 0712345678 2 leo": "Tuma 500 [PHONE] 2 leo",
        "ku-0800 110 443 noma pa0777 636 119": "ku-[PHONE] noma pa[PHONE]",
        "በ0911234567ይደውሉ": "በ[PHONE]ይደውሉ",
        "https://wa.me/254712345678": "https://wa.me/[PHONE]",
        "Mogala: 5922191 kgotsa 5922192": "Mogala: [PHONE] kgotsa [PHONE]",
        "Piga 0712345678 ulipe 1500250": "Piga [PHONE] ulipe 1500250",
        "12/05/2020 0712345678": "12/05/2020 [PHONE]",
        "Appelez au 722 123 456.": "Appelez au [PHONE].",
        "joignable au 677 123 456": "joignable au [PHONE]",
        "mon numéro est le 677 123 456": "mon numéro est le [PHONE]",
        "namba yangu ni 722 123 000": "namba yangu ni [PHONE]",
        "Tél. 70 71 72 73": "Tél. [PHONE]",
        "250788123456 n'abandi": "[PHONE] n'abandi",
    }
    assert edited(list(cases)) == list(cases.values())


def test_years_prices_and_verses_are_left_alone(edited):
    texts = [f"Habari {numbers} leo" for numbers in OTHER_NUMBERS]
    assert edited(texts) == texts


def test_other_personal_details(edited):
    cases = {
        "andika a.b+c@mfano.co.ke.": "andika [EMAIL].",
        "በinfo@mfano.et, juma [at] mfano [dot] com": "በ[EMAIL], [EMAIL]",
        "kadi 4111 1111 1111 1111 au 5500000000000004": "kadi [CARD] au [CARD]",
        "yena 8001015009087 no GHA-123456789-0": "yena [ID] no [ID]",
        "ID no. 23456789, NIN: 12345678901": "ID no. [ID], NIN: [ID]",
        "BVN dina 22123456789, asusun banki: 2034567891": "BVN dina [ID], asusun banki: [ACCOUNT]",
        "akaunti ya benki 2034567891": "akaunti ya benki [ACCOUNT]",
        "compte bancaire n° 203456789012": "compte bancaire n° [ACCOUNT]",
        "passport A1234567": "passport [ID]",
        "Paybill 247247 acc. no: 3987679809": "Paybill [ACCOUNT] acc. no: [ACCOUNT]",
        "QGH7XK9P2L Confirmed. Ksh2,500.00 sent": "[ACCOUNT] Confirmed. Ksh2,500.00 sent",
        "kwa GB82 WEST 1234 5698 7654 32 leo": "kwa [ACCOUNT] leo",
    }
    assert edited(list(cases)) == list(cases.values())


def test_the_word_after_an_address_survives_a_missing_space(edited):
    cases = {
        "x@gmail.com.Asante": "[EMAIL].Asante",
        "x@gmail.com.na wewe": "[EMAIL].na wewe",
        "x@mfano.org.asante": "[EMAIL].asante",
        "x@mfano.co.ke.Na wewe": "[EMAIL].Na wewe",
        "x@yahoo.frMerci": "[EMAIL]Merci",
        "x@Mfano.Co.Ke": "[EMAIL]",
        "x@edu.mfano.sn": "[EMAIL]",
        "x@idara.edu.mfano.sn": "[EMAIL]",
        "x@mfano.com.ng": "[EMAIL]",
    }
    assert edited(list(cases)) == list(cases.values())


@pytest.mark.parametrize("column", ["Sender", "author", "From", "sender_id"])
def test_the_senders_of_a_chat_saved_as_a_table_are_masked(cli, column):
    senders = ["+254 712 345 678", "254712345678", "447911123456", "2.54712E+11", "0712345678"]
    others = ["Amina", "17", "1710234567", "1234567890123456789"]
    rows = [f"12/03/2024;09:15;{sender};Habari za asubuhi" for sender in senders + others]
    cli.write("chat.csv", "\r\n".join([f"Date;Time;{column};Message", *rows]))
    cli.ok("clean", "chat.csv", "-o", "out.jsonl")
    assert [row[column] for row in cli.records("out.jsonl")] == ["[PHONE]"] * 5 + others


def test_a_sender_that_a_spreadsheet_made_a_number_is_masked(clean):
    kept = clean([{"text": "Habari", "sender": n} for n in (254712345678, 712345678)])[0]
    assert [row["sender"] for row in kept] == ["[PHONE]"] * 2


def test_a_number_is_found_anywhere_in_a_long_document(edited):
    chance = random.Random(1)
    pieces = chance.choices(
        ["neno " * 7, "mwaka 2019-2020 ", "ni 0712 345 678, ", "x" * 149 + " "], k=400
    )
    text = "".join(pieces).strip()
    assert edited([text]) == [text.replace("0712 345 678", "[PHONE]")]


def test_no_output_holds_a_number_in_any_column(cli):
    row = {
        "src": "Call me on 0712345678 today.", "tgt": "Nipigie 0712345678 leo.",
        "title": "0712345678",
        "notes": ["0712345678"], "author": {"contact": "a 0712345678"}, "phone": 254712345678,
        "url": "https://wa.me/254712345678", "sender_id": "+254712345678",
    }  # fmt: skip
    cli.write("a.jsonl", [row, row | {"tgt": row["src"]}, row | {"tgt": ""}])
    # A batch that holds only what its reader rejected.
    cli.write("b.jsonl", [{"src": "0712345678", "tgt": ""}])
    summary = cli.ok("clean", "a.jsonl", "b.jsonl", "-o", "out.jsonl")
    assert summary["rejected"] == {"empty": 2, "untranslated": 1}
    assert summary["changed"] == {"phones": 2}
    written = b"".join(path.read_bytes() for path in Path().glob("out*.jsonl"))
    assert written.count(b"[PHONE]") == 8 + 8 + 7 + 1
    assert b"712345678" not in written + json.dumps(summary).encode()


def test_identifiers_are_not_phone_numbers(clean):
    row = {"id": "0712345678", "text": "Habari", "user_id": "712345678", "likes": 712345678}
    [kept] = clean([row])[0]
    assert {name: kept[name] for name in row} == row


def test_tokens_keep_their_tags(clean):
    tokens = ["Mpigie", "OrbÃ¡n", "\u200b", "0712", "345", "678", "leo"]
    tags = ["O", "B-PER", "O", "B-TEL", "I-TEL", "I-TEL", "O"]
    [kept] = clean([{"tokens": tokens, "tags": tags}])[0]
    assert kept["tokens"] == ["Mpigie", "Orbán", "\u200b", "[PHONE]", "[PHONE]", "[PHONE]", "leo"]
    assert (kept["tags"], kept["text"]) == (tags, " ".join(kept["tokens"]))


def test_stripping_tagged_tokens_is_refused(cli):
    cli.write("in.jsonl", [{"tokens": ["mwaka", "2020"], "tags": ["O", "B-DATE"]}])
    message = cli.refused("clean", "in.jsonl", "-o", "out", "--rule", "strip_numerals=true")
    assert "strip_numerals would remove tokens" in message


def test_answers_keep_their_place(clean):
    context = " Piga\u200b 0712 345 678 umpate OrbÃ¡n huko Nairobi."
    answers = ["0712 345 678", "OrbÃ¡n", "Nairobi"]
    starts = list(map(context.index, answers))
    row = {
        "question": "Wapi?",
        "context": context,
        "answers": {"text": answers, "answer_start": starts},
    }
    [kept] = clean([row])[0]
    assert kept["context"] == "Piga [PHONE] umpate Orbán huko Nairobi."
    assert kept["answers"] == {"text": ["[PHONE]", "Orbán", "Nairobi"], "answer_start": [5, 20, 31]}


def test_spans_keep_their_place(clean):
    spans = [{"start": 5, "end": 15, "label": "TEL"}, {"start": 16, "end": 21, "label": "DATE"}]
    rows = [
        {"text": text, "spans": spans}
        for text in ("Piga 0712345678 kesho", "Piga simu kwetu kesho")
    ]
    kept = clean(rows)[0]
    quoted = [[row["text"][span["start"] : span["end"]] for span in row["spans"]] for row in kept]
    assert quoted == [["[PHONE]", "kesho"], ["simu kwetu", "kesho"]]
