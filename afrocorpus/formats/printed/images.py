"""Scans and photographs of pages."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa

from afrocorpus.corpus.records import with_columns
from afrocorpus.errors import InputError
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.printed import layout, tesseract
from afrocorpus.formats.text import documents

# Tesseract takes anything else for a list of further files and addresses to open.
_IMAGE = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    image = file.read_bytes()
    if not _IMAGE.match(image) or len(image) < 32:
        raise file.error("this is not a PNG, JPEG, TIFF or WebP picture. Save it as one.")
    if _pixels(image) > tesseract.MOST_PIXELS:
        limit = tesseract.MOST_PIXELS // 10**6
        raise file.error(f"it has over {limit} million pixels, the limit. Scan at 300 dpi.")
    try:
        model = tesseract.model_for(options.lang)
        pages = tesseract.recognised(image, model)
    except InputError as error:
        raise file.error(f"this is a picture. {error}") from None
    if text := layout.paragraphs(layout.without_furniture(pages)):
        yield with_columns(documents(text, file, options.unit), ocr=model)
    for number, lines in enumerate(pages or [[]], 1):
        if not lines:
            yield unread_page(file, number, "Tesseract found no legible text.")


def unread_page(file: InputFile, number: int, why: str) -> pa.Table:
    table = documents([], file, "file")
    return with_columns(table, _reason="unread_page", _detail=f"Page {number}: {why}")


def _pixels(image: bytes) -> int:
    """The size that the header states, or 0: a small file can unpack to gigabytes."""
    width = height = 0
    with suppress(struct.error, KeyError):
        if image.startswith(b"\x89PNG"):
            width, height = struct.unpack_from(">II", image, 16)
        elif image.startswith(b"\xff"):
            at = 2
            while (segment := struct.unpack_from(">xBH", image, at))[0] not in _JPEG_FRAMES:
                at += 2 + segment[1]
            height, width = struct.unpack_from(">HH", image, at + 5)
        elif order := {b"II": "<", b"MM": ">"}.get(image[:2]):
            [at] = struct.unpack_from(f"{order}I", image, 4)
            fields = {}
            for place in range(at + 2, at + 50, 12):
                tag, kind = struct.unpack_from(f"{order}HH", image, place)
                [fields[tag]] = struct.unpack_from(order + "IH"[kind == 3], image, place + 8)
            width, height = fields[256], fields[257]
    return width * height
