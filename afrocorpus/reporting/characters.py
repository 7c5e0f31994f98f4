"""Characters that a language's text should not have."""

import unicodedata
from collections import Counter
from functools import lru_cache

import numpy as np
import pyarrow as pa
import regex

from afrocorpus.languages import Profile
from afrocorpus.text.buffers import text_buffers
from afrocorpus.text.characters import APOSTROPHES, fold_case
from afrocorpus.text.measures import script_class

_MOST_WORDS = 200
_REACH = 200  # to either side of a character, in search of its word's ends
# Joiners and variation selectors shape Arabic words and emoji.
_USUAL = f"\t\n\r \u200c\u200d\ufe0e\ufe0f\u0640\u07fa{APOSTROPHES}"
_BY_CATEGORY = {
    "Cc": "control characters",
    "Cf": "invisible characters",
    "Cn": "unassigned code points",
    "Zs": "unusual spaces",
    "Zl": "unusual spaces",
    "Zp": "unusual spaces",
}


def odd_characters(texts: pa.Array, profile: Profile) -> tuple[Counter[str], dict[str, str]]:
    """How often each occurs, and for the commonest a word that has it."""
    offsets, data = text_buffers(texts)
    whole = np.insert(data, offsets[1:], ord(" ")).tobytes().decode()
    points = np.frombuffer(whole.encode("utf-32-le"), "<u4")
    counts = np.bincount(points)
    seen = map(chr, np.flatnonzero(counts))
    found = Counter({sign: int(counts[ord(sign)]) for sign in seen if oddity(sign, profile)})
    return found, {sign: _word_with(sign, whole) for sign, _ in found.most_common(_MOST_WORDS)}


def _word_with(sign: str, text: str) -> str:
    at = text.find(sign)
    before, after = text[max(at - _REACH, 0) : at], text[at + 1 : at + _REACH]
    return regex.split("[ \n\t፡]", before)[-1] + sign + regex.split("[ \n\t፡]", after)[0]


def oddity(sign: str, profile: Profile) -> str | None:
    """What is odd about a character in this language, if anything."""
    category = unicodedata.category(sign)
    if sign in _USUAL:
        return None
    if sign == "\ufffd":
        return "lost characters"
    if category == "Co":  # They are letters in Ethiopic Dawro and Gofa.
        return None if "Ethi" in profile.scripts else "private-use characters"
    if category[0] not in "LM":
        return _BY_CATEGORY.get(category)
    look_alikes, alphabet, own_script = _letters(profile)
    if sign in look_alikes:
        return "look-alikes"
    if not own_script.match(sign):
        return "letters of another script"
    # Names bring any letter from a to z, and a sample shows too few of a syllabary's signs.
    judged = alphabet and not sign.isascii() and (sign.lower() != sign.upper() or sign < "\u0370")
    return "letters outside the alphabet" if judged and set(fold_case(sign)) - alphabet else None


@lru_cache(maxsize=256)
def _letters(profile: Profile) -> tuple[set[str], set[str], "regex.Pattern[str]"]:
    own = "".join(map(script_class, profile.scripts))
    script = regex.compile(rf"[{own}\p{{sc=Zyyy}}\p{{sc=Zinh}}]" if own else ".")
    return set(dict(profile.repairs)), set(fold_case("".join(profile.alphabet))), script
