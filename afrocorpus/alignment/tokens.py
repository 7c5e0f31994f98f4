"""Sentences as romanised words, numbers and marks, so that any two scripts can be compared."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from numpy.typing import NDArray

from afrocorpus.engine import map_ordered
from afrocorpus.text.buffers import Bytes, Offsets, Texts, string_array, text_buffers
from afrocorpus.text.compiling import kernel

Ids = NDArray[np.int32]

_SENTENCES_A_PART = 16_384
_LONGEST_SPELLING = 4
_ETHIOPIC_NUMBER = "[፩-፼]+"
_TELLING_MARKS = '?!:;,"(%$'
_LOWER, _UPPER, _DIGIT, _MARK = 1, 2, 3, 4
_SPACE, _COMMA, _STOP, _ZERO = b" ,.0"


class Tokens(NamedTuple):
    """Sentence `i` is `words[offsets[i]:offsets[i + 1]]`, as numbers into `vocabulary`.

    A word is in lower case, but for a first capital that does not begin the sentence.
    """

    offsets: Offsets
    words: Ids
    vocabulary: pa.Array
    folded: Ids  # For each word, a number that ignores its case; -1 for a mark.
    ordinary: NDArray[np.bool_]  # For each word, whether it is neither capitalised nor a number.
    latin: NDArray[np.bool_]  # For each sentence, whether it had a Latin letter to begin with.


def tokenize(sentences: Texts, workers: int = 1) -> Tokens:
    starts = range(0, max(len(sentences), 1), _SENTENCES_A_PART)
    slices = (sentences.slice(start, _SENTENCES_A_PART) for start in starts)
    counts, parts = zip(*map_ordered(_split, slices, workers), strict=True)
    encoded = pa.chunked_array(parts).dictionary_encode().combine_chunks()
    offsets = np.concatenate([[0], *counts]).cumsum(dtype=np.int64)
    vocabulary = encoded.dictionary
    folded = pc.ascii_lower(vocabulary).dictionary_encode().indices
    return Tokens(
        offsets,
        np.array(encoded.indices, np.int32),
        vocabulary,
        np.array(pc.if_else(pc.ascii_is_alnum(vocabulary), folded, -1), np.int32),
        np.array(pc.ascii_is_lower(vocabulary), np.bool_),
        np.array(pc.match_substring_regex(sentences, "[A-Za-z]"), np.bool_),
    )


def ethiopic_value(numeral: str) -> int:
    """The value of an Ethiopic numeral: ፲፱፻፹፯ is 1987."""
    total = hundreds = units = 0
    for sign in numeral:
        value = int(unicodedata.numeric(sign))
        if value == 10_000:
            total, hundreds, units = max(total + hundreds + units, 1) * value, 0, 0
        elif value == 100:
            hundreds, units = hundreds + max(units, 1) * value, 0
        else:
            units += value
    return total + hundreds + units


def _split(sentences: Texts) -> tuple[Offsets, pa.Array]:
    if pc.any(pc.match_substring_regex(sentences, _ETHIOPIC_NUMBER)).as_py():
        sentences = pa.array(map(_with_digits, sentences.to_pylist()), pa.string())
    text = text_buffers(sentences)[1].tobytes().decode("utf-8")
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    present = np.zeros(int(points.max(initial=0)) + 1, np.bool_)
    present[points] = True
    spellings = np.zeros((len(present), _LONGEST_SPELLING), np.uint8)
    for point in np.flatnonzero(present):
        spelling = _spelling(chr(point))
        spellings[point, : len(spelling)] = tuple(spelling)

    ends = np.array(pc.utf8_length(sentences), np.int64).cumsum()
    letters = np.zeros(len(points) * _LONGEST_SPELLING + 4, np.uint8)
    _romanize(points, ends, spellings, letters)
    size = int(ends[-1]) if len(ends) else 0
    counts, offsets = np.empty(len(ends), np.int64), np.zeros(size + 1, np.int32)
    _cut_words(letters, ends, _KINDS, counts, offsets)
    offsets = offsets[: counts.sum() + 1]
    return counts, string_array(offsets.astype(np.int64), letters[: offsets[-1]].copy())


def _with_digits(sentence: str) -> str:
    return re.sub(_ETHIOPIC_NUMBER, lambda match: f" {ethiopic_value(match[0][:16])} ", sentence)


@cache
def _spelling(character: str) -> bytes:
    category = unicodedata.category(character)
    if character in "'’ʼʻ`" or category == "Cf":
        return b""  # Apostrophes are letters in Oromo and Hausa, so they do not end a word.
    if character in "«»“”„":
        return b'"'
    spelling = anyascii(character)
    if category == "Co":
        return b"x"  # Ethiopic Dawro has private-use letters.
    if category[0] in "LM" or category == "Nd":
        spelling = "".join(filter(str.isalnum, spelling))[:_LONGEST_SPELLING]
        return (spelling.capitalize() if character.isupper() else spelling.lower()).encode("ascii")
    return spelling.encode("ascii") if len(spelling) == 1 and spelling.isprintable() else b" "


_KINDS = np.zeros(256, np.uint8)
_KINDS[ord("a") : ord("z") + 1] = _LOWER
_KINDS[ord("A") : ord("Z") + 1] = _UPPER
_KINDS[ord("0") : ord("9") + 1] = _DIGIT
_KINDS[list(_TELLING_MARKS.encode("ascii"))] = _MARK


@kernel
def _romanize(points: NDArray[np.uint32], ends: Offsets, spellings: Bytes, out: Bytes) -> None:
    """Write each code point's spelling to `out`, and turn `ends` into positions there."""
    start = size = 0
    for sentence in range(len(ends)):
        for position in range(start, ends[sentence]):
            for k in range(_LONGEST_SPELLING):
                letter = spellings[points[position], k]
                if letter == 0:
                    break
                out[size] = letter
                size += 1
        start, ends[sentence] = ends[sentence], size


@kernel
def _cut_words(text: Bytes, ends: Offsets, kinds: Bytes, counts: Offsets, offsets: Ids) -> None:
    """Pack the words at the front of `text`. uTrump is two words, and 1,500 is 1500."""
    at = size = words = 0
    for sentence in range(len(ends)):
        end, first_word, begun = ends[sentence], words, False
        while at < end:
            letter, kind = text[at], kinds[text[at]]
            at += 1
            if kind == 0:
                continue
            text[size] = letter
            size += 1
            if kind == _DIGIT:
                while at < end:
                    if kinds[text[at]] != _DIGIT:
                        digits = 0
                        while at + digits + 1 < end and kinds[text[at + digits + 1]] == _DIGIT:
                            digits += 1
                        decimal = digits > 0 and (text[at] == _COMMA or text[at] == _STOP)
                        if not (decimal or (digits == 3 and text[at] == _SPACE)):
                            break
                        at += 1
                    if size == offsets[words] + 1 and text[size - 1] == _ZERO:
                        size -= 1
                    text[size] = text[at]
                    size, at = size + 1, at + 1
            elif kind != _MARK:
                if not begun:
                    text[size - 1] |= 32
                begun = True
                while at < end and 0 < kinds[text[at]] <= kind:
                    kind = kinds[text[at]]
                    text[size] = text[at] | 32
                    size, at = size + 1, at + 1
            words += 1
            offsets[words] = size
        counts[sentence] = words - first_word
