"""Columns of text made safe to write into XML."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import flat
from afrocorpus.formats.text import holds_any
from afrocorpus.text.buffers import Texts

NOT_XML = "[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\ufffe\uffff]"
# A parser reads a bare CR as LF, and in an attribute any white space as a space.
_IN_TEXT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_IN_ATTRIBUTES = _IN_TEXT | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}


def escaped(texts: Texts, escapes: dict[str, str] = _IN_TEXT) -> Texts:
    for character, escape in escapes.items():
        if holds_any(texts, character.encode()):
            texts = pc.replace_substring(texts, character, escape)
    return texts


def attribute(texts: Texts) -> Texts:
    return escaped(texts, _IN_ATTRIBUTES)


def rewritten(
    texts: Texts, rare: str, replacement: Callable[[re.Match[str]], str]
) -> tuple[Texts, int]:
    """The texts with each match of a rare pattern replaced, and how many of them had one."""
    texts = flat(texts)
    found = pc.match_substring_regex(texts, rare).fill_null(False)
    if not found.true_count:
        return texts, 0
    mended = [re.sub(rare, replacement, text) for text in texts.filter(found).to_pylist()]
    return pc.replace_with_mask(texts, found, pa.array(mended, texts.type)), found.true_count
