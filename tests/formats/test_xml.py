import pytest

from afrocorpus.errors import InputError
from afrocorpus.formats import xml
from afrocorpus.formats.files import InputFile

VERSE = '<usx><book code="JUD"/><para style="p"><verse number="1"/>{}</para></usx>'
LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"<!DOCTYPE usx [{LAUGHS}]>" + VERSE.format("&a12;"), "defines entities"),
        (f'<!DOCTYPE usx [{LAUGHS}]><usx version="&a12;"/>', "defines entities"),
        ('<!DOCTYPE usx [<!ENTITY x SYSTEM "own.txt">]>' + VERSE.format("&x;"), "defines entities"),
        ('<!DOCTYPE usx SYSTEM "own.dtd">\n' + VERSE.format("&x;"), "line 2: the XML cannot"),
        (VERSE.format("<a/>" * 300_000), "far more markup than verses"),
        ("<usx>" * 10_000, "depth"),
        (VERSE.format("\n\n<char>"), "line 3: the XML cannot be read"),
        (VERSE.format("Yuda")[:-9], "line 1: the XML cannot be read"),
        (VERSE.format("\né").encode("cp1252"), "line 2: these bytes are not UTF-8"),
        ('<?xml version="1.0" encoding="hex"?>' + VERSE, "its encoding, hex, is unknown"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_unsafe_or_broken_xml_is_refused(cli, content, message):
    cli.write("own.txt", "private")
    cli.write("own.dtd", '<!ENTITY x "private">')
    assert message in cli.refused("convert", cli.write("jude.usx", content), "-o", "out")


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("utf-8", "utf-8-sig"), ("utf-8", "utf-16"), ("utf-16", "utf-8"), ("ISO-8859-1", "latin-1")],
)
def test_the_bom_comes_before_the_declared_encoding(cli, declared, actual):
    content = f'\n<?xml version="1.0" encoding="{declared}"?><!-- <osis> -->' + VERSE.format(
        "Jésus"
    )
    assert cli.convert(cli.write("jude.xml", content.encode(actual)))[0]["text"] == "Jésus"


def test_elements_come_whole_and_earlier_ones_are_freed():
    units = "".join(f"<unit>a<!-- note -->{n}<b/></unit>" for n in range(20_000))
    file = InputFile.of("units.xml", f'<all xmlns="urn:x" lang="zu">{units}</all>'.encode())
    seen = [
        (unit.text, len(unit), unit.getparent().get("lang"), unit.getparent().index(unit) < 2)
        for unit in xml.elements(file, ["unit"])
    ]
    assert seen == [(f"a{n}", 1, "zu", True) for n in range(20_000)]


def test_an_element_past_the_limit_is_refused():
    file = InputFile.of("big.xml", b"<unit>" + b"<b>%b</b>" % (b"a" * 1000) * 17_000 + b"</unit>")
    with pytest.raises(InputError, match="over the limit of 16 MB"):
        list(xml.elements(file, ["unit"]))
