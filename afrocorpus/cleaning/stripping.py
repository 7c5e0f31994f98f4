"""EthioMT's rules (Tonja et al., 2024), which take out numerals and signs but no part of a word."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from afrocorpus.cleaning.facts import FACTS, MASK
from afrocorpus.cleaning.rewriting import changed_where, differing, replaced, rewritten
from afrocorpus.cleaning.rules import Group, edit
from afrocorpus.languages import Profile, main_code
from afrocorpus.text.buffers import Bytes, Offsets, string_array, text_buffers
from afrocorpus.text.characters import (
    APOSTROPHE,
    DIGIT,
    INVISIBLE,
    KIND,
    MARK,
    SPACE,
    characters,
    read_character,
)
from afrocorpus.text.compiling import kernel
from afrocorpus.text.words import sign_is_in_word

_HYPHEN, _BLANK, _ETHIOPIC_SPACE = ord("-"), ord(" "), ord("፡")
_WORD_OF_MASK = "\U000f0000"  # A private-use letter, to carry a mask's brackets past the kernel.


@edit(Group.STRIPS, by_default=False, by_profile=True)
def strip_numerals(texts: pa.Array, profile: Profile) -> pa.Array:
    """Remove numbers. A digit that spells a sound, as in Wolaytta `sa7aa`, stays."""
    letter = r"[\p{Latin}]\p{M}*'?"
    spelling = rf"(?<={letter})[0-9]{{1,2}}(?=[\p{{Latin}}&&\p{{Ll}}])|(?<={letter})77?(?={letter})"
    if digits := FACTS["digit_letters"].get(main_code(profile.code)):
        own = rf"[{digits}]{{1,2}}"
        spelling += rf"|(?<={letter}){own}(?!\p{{N}})|{own}(?={letter})"
    numeral = regex.compile(rf"(?V1)(?:{spelling})(*SKIP)(*FAIL)|-?\p{{N}}+(?:[.,:/-]\p{{N}}+)*")
    return _tidied(texts, rewritten(texts, r"\pN", lambda text: numeral.sub(" ", text)))


@edit(Group.STRIPS, by_default=False, by_profile=True)
def strip_symbols(texts: pa.Array, profile: Profile) -> pa.Array:
    """Remove punctuation and symbols. Apostrophes, hyphens and clicks in words stay."""
    sheltered = replaced(texts, MASK, rf"{_WORD_OF_MASK}\1{_WORD_OF_MASK}")
    offsets, data = text_buffers(sheltered)
    blanked = string_array(offsets, _blank_signs(offsets, data, characters(profile).classes))
    blanked = replaced(blanked, f"{_WORD_OF_MASK}([A-Z]+){_WORD_OF_MASK}", r"[\1]")
    return _tidied(texts, pc.if_else(texts.is_valid(), blanked, texts))


def _tidied(before: pa.Array, after: pa.Array) -> pa.Array:
    def tidy(texts: pa.Array) -> pa.Array:
        texts = pc.replace_substring_regex(texts, r" +([ ,.;:!?።፣፤](?: |$)|\n)|(\n) +", r"\1\2")
        return pc.utf8_trim_whitespace(replaced(texts, "  +", " "))

    return changed_where(after, differing(before, after), tidy)


@kernel
def _blank_signs(offsets: Offsets, data: Bytes, classes: Bytes) -> Bytes:
    """A copy with spaces over the bytes of each sign that is no part of a word."""
    blanked = np.empty(len(data), np.uint8)
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        position, in_word = start, False
        while position < end:
            point, following = read_character(data, position)
            kind = classes[point] & KIND
            if point == _HYPHEN:
                in_word = in_word and following < end
                in_word = in_word and classes[read_character(data, following)[0]] & KIND >= DIGIT
            elif APOSTROPHE <= kind < MARK:
                in_word = sign_is_in_word(data, start, end, position, classes)
            elif kind not in (MARK, INVISIBLE):
                in_word = kind >= DIGIT
            stays = in_word or (kind == SPACE and point != _ETHIOPIC_SPACE)
            for at in range(position, following):
                blanked[at] = data[at] if stays else _BLANK
            position = following
    return blanked


RULES = (strip_numerals, strip_symbols)
