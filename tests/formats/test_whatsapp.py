import json
import re
from pathlib import Path

import pytest

STAMPS = [
    "12/03/2024, 14:05 - ",
    "3/12/24, 2:05\u202fPM - ",
    "2024-03-12, 2:05 p.m. - ",
    "12.03.24 14.05 - ",
    "12/03/2024, 2:05 alasiri - ",
    "12/03/2024 ከሰዓት 2:05 - ",
    "١٢\u200f/٣\u200f/٢٠٢٤، ٢:٠٥ م - ",
    "[12/03/2024, 14:05:09] ",
    "[3/12/24, 2:05:09\u202fPM] ",
    "[2024/03/12 14:05:09] ",
    "[14:05, 12/03/2024] ",
]
ANDROID = """\
{0}Ujumbe na simu zimefumbwa mwisho hadi mwisho.
{0}Wanjiku Kamau changed the subject to "Chama: 2024"
{0}Wanjiku Kamau added Zawadi Mutiso
{0}Wanjiku Kamau: Niaje @254712345678, saa 10:30: sawa?

Mstari wa pili
{0}+254 712 345678: <Média omis>
{0}+254 712 345678: Poa wanjiku <This message was edited>
{0}Wanjiku Kamau: Zawadi Mutiso.vcf (faili limeambatishwa)
{0}Wanjiku Kamau: IMG-20240312-WA0001.jpg (file attached)
Picha ya leo
{0}Wanjiku Kamau: This message was deleted
"""
TEXTS = ["Niaje @[PHONE], saa 10:30: sawa?\n\nMstari wa pili", "Poa [NAME]", "Picha ya leo"]
IOS = """\
[12/03/2024, 14:05:09] Familia Yetu: \u200eMessages and calls are end-to-end encrypted.
[12/03/2024, 14:05:10] ~\u202fWanjiku: Familia ni muhimu @\u2068Zawadi Mutiso\u2069
\u200e[12/03/2024, 14:05:11] Kamau: \u200eimage omitted
\u200e[12/03/2024, 14:05:11] Kamau: Tazama \u200e<attached: 00000012-PHOTO-2024-03-12.jpg>
\u200e[12/03/2024, 14:05:12] Kamau: Zawadi CV.pdf • \u200e2 pages \u200edocument omitted
[12/03/2024, 14:05:13] \u202a+254\xa0712\xa0345678\u202c: Kamau na Zawadi \u200e<Ujumbe umehaririwa>
"""
PRIVATE = re.compile("(?i)wanjiku|kamau|zawadi|mutiso|712.?345")


@pytest.mark.parametrize("stamp", STAMPS)
def test_each_layout_gives_the_same_messages(cli, stamp):
    records = cli.convert(cli.write("chat.txt", ANDROID.format(stamp).replace("\n", "\r\n")))
    assert [record["text"] for record in records] == TEXTS
    assert [record["speaker"] for record in records] == [1, 2, 1]


def test_ios_notices_are_rejected_and_a_groups_name_is_no_persons(cli):
    summary = cli.ok("convert", cli.write("_chat.txt", "Our group\n" + IOS), "-o", "o.jsonl")
    texts = [record["text"] for record in cli.records("o.jsonl")]
    assert texts == ["Familia ni muhimu @[NAME]", "Tazama", "[NAME] na [NAME]"]
    assert summary["rejected"] == {"no_sender": 1, "system_message": 1, "attachment": 2}


@pytest.mark.parametrize(
    ("sender", "text", "masked"),
    [
        (
            "Thabo Mokoena",
            "Ngibone uThabo nothabo, MOKOENA's car",
            "Ngibone u[NAME] no[NAME], [NAME]'s car",
        ),
        ("Adébáyọ̀", "Ẹ kú àárọ̀ Adebayo, ADÉBÁYỌ̀!", "Ẹ kú àárọ̀ [NAME], [NAME]!"),
        ("አበበ በቀለ", "ለአበበ፡ንገረው። በቀለን አየሁ", "ለ[NAME]፡ንገረው። [NAME]ን አየሁ"),
        ("Ngugi wa Thiong'o", "Mtoto wa Thiong’o na thiongo", "Mtoto wa [NAME] na [NAME]"),
        ("John Kamau", "john.kamau9@example.org #JohnKamau", "[NAME].[NAME]9@example.org #[NAME]"),
        ("Amina 🌸", "Amina 🌸 ana vitamina, d'Amina", "[NAME] ana vitamina, d'[NAME]"),
        ("Mo", "Mo, mo ti dé", "[NAME], mo ti dé"),
        ('Ali "JJ" (Fundi)', "Mwite Ali au JJ", "Mwite [NAME] au [NAME]"),
        ("Name", "[NAME] name", "[NAME]"),
        (".", "Sawa. Asante.", "Sawa. Asante."),
        ("+254 712 345678", "0712-345-678 au 712345678", "[PHONE] au [PHONE]"),
        ("Juma", "+234 (803) 555 0101, 082 555 0101", "[PHONE], [PHONE]"),
        ("Juma", "Ksh 1 500 000, 01.02.2024 10:00", "Ksh 1 500 000, 01.02.2024 10:00"),
    ],
)
def test_a_sender_is_masked_however_the_chat_spells_them(cli, sender, text, masked):
    path = cli.write("a.txt", f"{STAMPS[0]}Otieno: {text}\n{STAMPS[0]}{sender}: 👍\n")
    assert [record["text"] for record in cli.convert(path)] == [masked, "👍"]


@pytest.mark.parametrize("form", ["text", "zip", "folder", "zips", "glob"])
@pytest.mark.parametrize("command", ["convert", "clean"])
def test_no_name_or_number_reaches_anything_written(cli, zipped, form, command):
    name = "WhatsApp Chat with Wanjiku Kamau"
    export = {
        f"{name}.txt": ANDROID.format(STAMPS[0])
        + f"{STAMPS[0]}Wanjiku Kamau: {'Habari za leo ' * 3}",
        "Zawadi Mutiso.vcf": "TEL:+254712345678",
        "notes of Kamau.txt": "Wanjiku anadaiwa",
    }
    for member, content in export.items():
        cli.write(f"in/{name}/{member}", content)
    cli.write(f"in/zips/{name}.zip", zipped(export))
    given = {
        "text": f"in/{name}/{name}.txt",
        "zip": f"in/zips/{name}.zip",
        "folder": f"in/{name}",
        "zips": "in/zips",
        "glob": f"in/{name}/*",
    }[form]
    result = cli(command, given, "-o", "out/o", "--json")
    assert result.code == 0, result.err
    written = [path.read_text("utf-8") for path in Path("out").glob("*/*.*")]
    records = cli.records("out/o") + cli.records("out/o.rejected")
    assert len(records) == 10
    assert not PRIVATE.search(json.dumps([written, records, result.out, result.err], default=str))


def test_a_sender_of_one_chat_is_masked_in_the_others(cli):
    cli.write("in/a.txt", f"{STAMPS[0]}Juma: Neema yuko wapi?\n")
    cli.write("in/b.txt", f"Our chat\n{STAMPS[7]}Neema: Niko hapa\n")
    assert [(r["text"], r["chat"]) for r in cli.convert("in")] == [
        ("[NAME] yuko wapi?", 1),
        ("Niko hapa", 2),
    ]


def test_damaged_chats_give_only_clear_errors(fuzz):
    fuzz("a.txt", ANDROID.format(STAMPS[1]))
    fuzz("_chat.txt", IOS)


def test_an_unknown_layout_is_refused_and_never_read_unmasked(cli):
    path = cli.write("WhatsApp Chat with Juma.txt", "Tue 12th of March 14:05 - Juma: Habari\n")
    assert "could not be masked" in cli.refused("convert", path, "-o", "o")
