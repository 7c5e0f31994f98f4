"""PDF files: the text of each page or, where a page is only a picture, what Tesseract reads."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pyarrow as pa
import pypdfium2 as pdfium
import pypdfium2.raw as api

from afrocorpus import progress
from afrocorpus.corpus.records import with_columns
from afrocorpus.errors import InputError
from afrocorpus.formats.files import MOST_RECORD_BYTES, InputFile, ReadOptions
from afrocorpus.formats.printed import layout, tesseract
from afrocorpus.formats.printed.glyphs import page_lines
from afrocorpus.formats.printed.images import unread_page
from afrocorpus.formats.text import documents

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe on several threads
_SCAN_DPI = 300
_SCAN_PIXELS = 25_000_000


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    with file.seekable() as stream, _ONE_AT_A_TIME:
        try:
            with closing(pdfium.PdfDocument(stream)) as document:
                tables = list(_records(document, file, options))
        except pdfium.PdfiumError as error:
            if error.err_code == api.FPDF_ERR_PASSWORD:
                raise file.error("it has a password. Save a copy that has none.") from None
            raise file.error("this is not a whole PDF file. Copy or download it again.") from None
    if file.on_read and file.path and not file.compression:
        file.on_read(file.size)
    yield from tables


def _records(document: Any, file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    pages, size = [], 0
    for number in range(len(document)):
        with closing(document[number]) as page:
            pages.append(page_lines(page))
        if (size := size + sum(len(line.text) for line in pages[-1] or ())) > MOST_RECORD_BYTES:
            raise file.too_large()
    garbled = [lines is None for lines in pages]
    # A scanner's stamp goes as a footer does, and leaves the page with no text.
    body = layout.without_furniture([lines or [] for lines in pages])
    model, unread = None, []
    for number in _counted([number for number, lines in enumerate(body) if not lines]):
        with closing(document[number]) as page:
            if not (garbled[number] or _has_drawing(page)):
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


def _counted(numbers: list[int]) -> Iterator[int]:
    if numbers:
        with progress.bar("reading scans", len(numbers), "pages") as bar:
            for number in numbers:
                yield number
                bar.update(1)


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
