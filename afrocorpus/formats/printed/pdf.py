"""PDF files: the text of each page or, where a page is only a picture, what Tesseract reads."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from dataclasses import replace
from math import hypot
from typing import Any

import pyarrow as pa
import pypdfium2 as pdfium
import pypdfium2.raw as api

from afrocorpus.corpus.records import with_columns
from afrocorpus.errors import InputError
from afrocorpus.formats.files import MOST_RECORD_BYTES, InputFile, ReadOptions
from afrocorpus.formats.printed import layout, tesseract
from afrocorpus.formats.printed.images import unread_page
from afrocorpus.formats.printed.layout import Line
from afrocorpus.formats.text import documents

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe on several threads
_SCAN_DPI = 300
_SCAN_PIXELS = 25_000_000
_LINE = re.compile("[^\\s\ufffe](?:[^\r\n\ufffe]*\ufffe|[^\r\n]*)")  # U+FFFE: a hyphen ends it
_NO_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-"})
_VOWEL_NAMES = str.maketrans("AUIEO", "አኡኢእኦ")
_NAMED_VOWELS = re.compile("(?<![A-Za-z])[AUIEO]{1,2}(?=[ሀ-ፚ])|(?<=[ሀ-ፚ])[AUIEO]{1,2}(?![A-Za-z])")


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    with file.seekable() as stream, _ONE_AT_A_TIME:
        try:
            with closing(pdfium.PdfDocument(stream)) as document:
                tables = list(_records(document, file, options))
        except pdfium.PdfiumError as error:
            if error.err_code == api.FPDF_ERR_PASSWORD:
                raise file.error("it has a password. Save a copy that has none.") from None
            raise file.error("this is not a whole PDF file. Copy or download it again.") from None
    yield from tables


def _records(document: Any, file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    pages, size = [], 0
    for number in range(len(document)):
        with closing(document[number]) as page:
            pages.append(_lines(page))
        if (size := size + sum(len(line.text) for line in pages[-1] or ())) > MOST_RECORD_BYTES:
            raise file.too_large()
    garbled = [lines is None for lines in pages]
    # A scanner's stamp goes as a footer does, and leaves the page with no text.
    body = _with_ethiopic_vowels(layout.without_furniture([lines or [] for lines in pages]))
    model, unread = None, []
    for number, lines in enumerate(body):
        with closing(document[number]) as page:
            if lines or not (garbled[number] or _has_drawing(page)):
                continue
            try:
                wanted = tesseract.model_for(options.lang)
                [body[number]] = tesseract.recognised(_picture(page), wanted) or [[]]
                why = "Tesseract found no legible text."
                model = wanted if body[number] else model
            except InputError as error:
                why = str(error)
                if not any(body):
                    kind = "its fonts do not name their letters" if any(garbled) else "it is a scan"
                    raise file.error(f"{kind}. {why}") from None
        if not body[number]:
            unread.append(unread_page(file, number + 1, why))
    if any(body) or not unread:
        text = layout.paragraphs(layout.without_furniture(body) if model else body)
        yield with_columns(documents(text, file, options.unit), **{"ocr": model} if model else {})
    yield from unread


def _lines(page: Any) -> list[Line] | None:
    """The lines in reading order, or None if the fonts do not say which letters they draw."""
    with closing(page.get_textpage()) as text_page:
        text, count = text_page.get_text_range(errors="surrogatepass"), text_page.count_chars()
        sample = range(0, count, max(count // 40, 1))
        if (
            sum(api.FPDFText_HasUnicodeMapError(text_page, at) == 1 for at in sample)
            > len(sample) / 3
        ):
            return None
        lines, units, end = [], 0, 0
        for found in _LINE.finditer(text):
            # PDFium counts in UTF-16.
            first = units + _units(text[end : found.start()])
            units, end = first + _units(found[0]), found.end()
            words = _NO_TEXT.sub("\ufffd", " ".join(found[0].split()).translate(_LIGATURES))
            last = first + _units(found[0].rstrip()) - 1
            lines.append(_placed(words, text_page, first, last, page.get_height()))
        return lines


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _placed(text: str, text_page: Any, first: int, last: int, height: float) -> Line:
    ends = [max(api.FPDFText_GetCharIndexFromTextIndex(text_page, at), 0) for at in (first, last)]
    boxes = [text_page.get_charbox(at) for at in ends]
    x, y, matrix = c_double(), c_double(), api.FS_MATRIX()
    api.FPDFText_GetCharOrigin(text_page, ends[0], x, y)
    api.FPDFText_GetMatrix(text_page, ends[0], matrix)
    size = api.FPDFText_GetFontSize(text_page, ends[0]) * hypot(matrix.c, matrix.d)
    left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
    if boxes[0][0] > boxes[-1][2]:  # written from right to left
        left, right = -right, -left
    return Line(text, left, right, height - y.value, max(size, 1.0))


def _with_ethiopic_vowels(pages: list[list[Line]]) -> list[list[Line]]:
    """Some Ethiopic fonts name the glyphs of አ ኡ ኢ እ ኦ after Latin letters, and Acrobat then stores
    those, as in "Iትዮጵያ". Only text that lacks the real letters is repaired: የAU may be meant."""

    def repaired(lines: list[Line]) -> list[Line]:
        text = "\n".join(line.text for line in lines)
        if len(_NAMED_VOWELS.findall(text)) < 3 + text.count("አ") + text.count("እ"):
            return lines
        return [replace(line, text=_NAMED_VOWELS.sub(vowels, line.text)) for line in lines]

    def vowels(found: re.Match[str]) -> str:
        return found[0].translate(_VOWEL_NAMES)

    return list(map(repaired, pages))


def _has_drawing(page: Any) -> bool:
    """A picture, or so many outlines that they may be letters."""
    kinds = [part.type for part in page.get_objects()]
    return api.FPDF_PAGEOBJ_IMAGE in kinds or kinds.count(api.FPDF_PAGEOBJ_PATH) > 100


def _picture(page: Any) -> bytes:
    """The page as a grey Netpbm image."""
    width, height = page.get_size()
    scale = min(_SCAN_DPI / 72, (_SCAN_PIXELS / max(width * height, 1)) ** 0.5)
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        return b"P5 %d %d 255\n%b" % (bitmap.width, bitmap.height, bitmap.to_numpy().tobytes())
