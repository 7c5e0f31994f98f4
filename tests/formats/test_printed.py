"""PDF files, scans and pictures."""

import re
import shutil
import struct
import subprocess
import zlib
from difflib import SequenceMatcher

import pypdfium2 as pdfium
import pytest

BOOK = "align-gold/pdf/PinocchioAmharic.pdf"
FULL = "Abantu abaningi bahamba ekuseni kakhulu beya"  # a line that reaches the margin


def needs_model(name):
    listed = shutil.which("tesseract") and subprocess.check_output(["tesseract", "--list-langs"])
    return pytest.mark.skipif(name.encode() not in (listed or b"").split(), reason=f"no {name} OCR")


def text_at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def lines_from(y, *lines, x=50):
    return "".join(text_at(x, y - 12 * number, line) for number, line in enumerate(lines))


def pdf(*pages):
    """PDFium finds the objects without a table of them."""
    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    parts = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
    ]
    for page in pages:
        page = page if isinstance(page, bytes) else page.encode()
        box = f"/MediaBox [0 0 600 800] /Resources << {font} >> /Contents {len(parts) + 2} 0 R"
        parts.append(f"<< /Type /Page /Parent 2 0 R {box} >>")
        parts.append(f"<< /Length {len(page)} >>\nstream\n{page.decode('latin-1')}\nendstream")
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF\n".encode("latin-1")


def photographed(content, number=0, rotation=0):
    return pdfium.PdfDocument(content)[number].render(3, rotation, grayscale=True).to_numpy().copy()


def scan_of(pixels):
    height, width = pixels.shape
    image = zlib.compress(pixels.tobytes()).hex()
    shape = f"/W {width} /H {height} /BPC 8 /CS /G /F [/AHx /Fl]"
    return f"q 600 0 0 800 0 0 cm BI {shape} ID {image}> EI Q\n"


def png(pixels, size=None):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIB4x", *(size or pixels.shape[::-1]), 8)
    image = b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, image, b"IEND")))


def paragraphs(cli, content, *options, name="a.pdf"):
    records = cli.convert(cli.write(name, content), "--unit", "paragraph", *options)
    return [record["text"] for record in records]


SENTENCE = "The farmers walked to the market early in the morning."
PRINTED = pdf(
    text_at(40, 700, SENTENCE, 14) + text_at(40, 660, SENTENCE, 14) + text_at(40, 620, SENTENCE, 14)
)


def test_lines_make_paragraphs_across_pages_without_headers_and_numbers(cli):
    bodies = [
        text_at(50, 730, "Isihloko", 20) + lines_from(700, FULL, "eThekwini.", FULL),
        lines_from(700, "emsebenzini.") + lines_from(670, FULL, "khona."),
        lines_from(700, "- Yebo", "- Cha", FULL + "."),
    ]
    pages = [
        text_at(50, 780, "Izindaba") + body + text_at(300, 30, f"Ikhasi {number}")
        for number, body in enumerate(bodies, 1)
    ]
    assert paragraphs(cli, pdf(*pages)) == [
        *("Isihloko", f"{FULL} eThekwini.", f"{FULL} emsebenzini.", f"{FULL} khona."),
        *("- Yebo", "- Cha", f"{FULL}."),
    ]


def test_a_picture_books_refrain_is_no_header(cli):
    assert paragraphs(cli, pdf(*[text_at(50, 100, "Uphi umama?")] * 4)) == ["Uphi umama?"] * 4


def test_a_hyphen_stays_unless_the_text_has_the_word_whole(cli):
    page = lines_from(
        700, f"{FULL} e-", f"Afrika {FULL[7:]} i-", f"akhawunti {FULL[14:]} aba-", "ningi."
    )
    assert paragraphs(cli, pdf(page)) == [
        f"{FULL} e-Afrika {FULL[7:]} i-akhawunti {FULL[14:]} abaningi."
    ]


def test_letters_from_a_second_font_return_to_their_places(cli):
    page = "BT /F 10 Tf 50 700 Td [(Me d) -600 ( wo pa) -600 ( ara)] TJ ET\n"
    page += "BT /F 10 Tf 74 700 Td [(O) -3600 (E)] TJ ET\n"
    assert paragraphs(cli, pdf(page)) == ["Me dO wo paE ara"]


def test_an_amharic_book_gets_back_the_letters_that_acrobat_stored_as_latin(cli, data):
    [book] = cli.convert(data / BOOK)
    assert book["text"].startswith("መቅድም\n\nበኢትዮጵያ ሰዎች ዘንድ")
    assert "የኢጣሊያ ጸሐፊ የጻፈውን" in book["text"]
    assert not re.search("[A-Za-z\ufffd]", book["text"])


def test_a_scan_says_what_to_install(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    scan = scan_of(photographed(PRINTED)) + text_at(400, 10, "Scanned with a phone")
    path = cli.write("a.pdf", pdf(scan, scan))
    assert "--lang" in cli.refused("convert", path, "-o", "o")
    for lang, package in (("amh", "amh"), ("swh", "swa"), ("zul", "script-latn")):
        assert f"tesseract-ocr-{package}." in cli.refused(
            "convert", path, "--lang", lang, "-o", "o"
        )


def test_a_scanned_page_that_cannot_be_read_is_counted(cli):
    path = cli.write("a.pdf", pdf(lines_from(700, FULL), scan_of(photographed(PRINTED)), ""))
    assert cli.ok("convert", path, "-o", "o.jsonl")["rejected"] == {"unread_page": 1}
    assert cli.records("o.rejected.jsonl")[0]["detail"].startswith("Page 2: Name its language")


@needs_model("eng")
def test_scanned_pages_take_their_place_among_the_others(cli):
    content = pdf(
        lines_from(700, "First."), scan_of(photographed(PRINTED)), lines_from(700, "Last.")
    )
    text = " ".join(paragraphs(cli, content, "--lang", "eng"))
    assert text == f"First. {SENTENCE} {SENTENCE} {SENTENCE} Last."


@needs_model("amh")
@pytest.mark.parametrize("rotation", [0, pytest.param(90, marks=needs_model("osd"))])
def test_a_photograph_of_amharic_is_read(cli, data, rotation):
    pixels = photographed(data / BOOK, rotation=rotation)
    pixels = pixels[:, -1000:] if rotation else pixels[:1000]
    [page] = cli.convert(cli.write("a.png", png(pixels)), "--lang", "amh")
    [book] = cli.convert(data / BOOK)
    assert SequenceMatcher(None, page["text"][:400], book["text"][:400], False).ratio() > 0.8
    assert page["ocr"] == "amh"


def test_only_real_pictures_of_a_sane_size_reach_tesseract(cli):
    path = cli.write("a.png", "another-file.png\n" * 9)
    assert "not a PNG" in cli.refused("convert", path, "--lang", "eng", "-o", "o")
    jpeg = b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x11\x08" + struct.pack(">HH", 30_000, 30_000)
    tiff = b"II*\0" + struct.pack("<IH" + "HHII" * 2, 8, 2, 256, 3, 1, 30_000, 257, 4, 1, 30_000)
    for content in (png([], (30_000, 30_000)), jpeg + bytes(40), tiff + bytes(40)):
        path = cli.write("a.png", content)
        assert "million pixels" in cli.refused("convert", path, "--lang", "eng", "-o", "o")


def test_damaged_pdf_gives_only_clear_errors(fuzz):
    fuzz("a.pdf", pdf(*[lines_from(700, FULL, f"{FULL}-", "e.", "1")] * 3))
