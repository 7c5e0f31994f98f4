"""Senders' names and phone numbers, wherever and however a chat spells them."""

import re
import unicodedata
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc
import regex

from afrocorpus.corpus.records import flat
from afrocorpus.formats.escaping import rewritten
from afrocorpus.formats.whatsapp.messages import MENTION, without_marks
from afrocorpus.text.buffers import Texts

NAME, PHONE = "[NAME]", "[PHONE]"
_WORD = regex.compile(r"\[(?:NAME|PHONE)\]|[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*")
# Where a word may join others: at an apostrophe (d'Amina), or a capital (kuThabo, JohnKamau).
_JOINT = regex.compile(r"(['’])|(?<=\p{Ll}\p{M}{0,3})(?=\p{Lu})")
_DECORATION = regex.compile(r"[\p{M}'’ʼ]")
# What Nguni and Ethiopic spelling attach to a name.
_NGUNI = ("u", "o", "no", "ku", "ka", "ko", "kwa", "ngu", "ngo", "bo", "wu")
_PREFIXES = (*_NGUNI, *"ለየበከንብ", "ስለ", "እነ", "እንደ", "ወደ", "ናይ")
_SUFFIXES = ("", "s", *"ንምናስዬ", "ንም", "ኮ")
_NUMBER = r"[+@(]{0,2}\d(?:[ \xa0().\-‑]{0,2}\d){6,}"
_DATE = re.compile(r"\d\d?[.-]\d\d?[.-](?:19|20)\d\d(?!\d)")
_LAST_DIGITS = 7


def _key(word: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKD", word).casefold())


def _digits(text: str) -> str:
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


class Mask:
    """Each word of a person's name is masked. A title, such as a group's, only as a whole."""

    def __init__(self, people: Collection[str], titles: Collection[str]) -> None:
        names = {unicodedata.normalize("NFC", name) for name in (*people, *titles)}
        numbers = (_digits(name)[-_LAST_DIGITS:] for name in names)
        self._numbers = {number for number in numbers if len(number) == _LAST_DIGITS}
        self._words, self._capitalised = set(), set()
        for person in people:
            words = _WORD.findall(person)
            self._words.add(_key("".join(words)) if len(words) > 1 else "")
            for word in words:
                # "wa" in Ngugi wa Thiong'o, or "Mo", is too like a common word.
                if len(_key(word)) > 2 or (len(word) == 2 and word.lower() == word.upper()):
                    self._words.add(_key(word))
                elif len(_key(word)) == 2 and (word[0].isupper() or len(words) == 1):
                    self._capitalised.add(_key(word))
        self._words.discard("")
        # Whole names go first, with their initials, emoji and signs.
        phrases = [name for name in names if _is_phrase(name, name in people)]
        self._phrases = phrases and regex.compile(
            r"(?i)(?<![\p{L}\p{M}])\L<names>(?![\p{L}\p{M}])", names=phrases
        )

    def __call__(self, texts: Texts) -> pa.Array:
        texts = pa.array([text and self._whole(text) for text in texts.to_pylist()], pa.string())
        texts, _ = rewritten(texts, _NUMBER.replace(r"\d", "[0-9٠-٩۰-۹]"), self._number)
        # Each distinct word is looked at once.
        split = flat(pc.split_pattern(texts, " "))
        words = split.values.dictionary_encode()
        masked = [_WORD.sub(self._word, word) for word in words.dictionary.to_pylist()]
        values = pa.array(masked, pa.string()).take(words.indices)
        joined = pa.ListArray.from_arrays(split.offsets, values, mask=split.is_null())
        return pc.replace_substring_regex(
            pc.binary_join(joined, " "), r"(\[NAME\] )+\[NAME\]", NAME
        )

    def _whole(self, text: str) -> str:
        text = unicodedata.normalize("NFC", without_marks(MENTION.sub(f"@{NAME}", text)))
        return self._phrases.sub(NAME, text) if self._phrases else text

    def _number(self, found: re.Match[str]) -> str:
        """A sender's number in any layout, and whatever else is plainly a phone number: an export
        does not give the numbers of those whom it names."""
        written, digits = found[0], _digits(found[0])
        ends = range(_LAST_DIGITS, len(digits) + 1)
        is_known = any(digits[end - _LAST_DIGITS : end] in self._numbers for end in ends)
        is_local = digits[0] == "0" and len(digits) >= 9 and not _DATE.match(written)
        is_unbroken = written.isdigit() and len(digits) >= 11 and not digits.endswith("00000")
        if not (is_known or is_local or is_unbroken or written.lstrip("(")[0] in "+@"):
            return written
        return f"@{PHONE}" if written[0] == "@" else PHONE

    def _word(self, found: regex.Match[str]) -> str:
        word = found[0]
        if word in (NAME, PHONE):
            return word
        if (whole := self._part(word)) != word and "'" not in word and "’" not in word:
            return whole
        if _key(word) in self._words:
            return NAME
        parts = "".join(self._part(part) for part in _JOINT.split(word) if part)
        return whole if parts == word else parts

    def _part(self, word: str) -> str:
        key = _key(word)
        if key in self._words or (key in self._capitalised and word[0].isupper()):
            return NAME
        for prefix in filter(key.startswith, ("", *_PREFIXES)):
            for suffix in filter(key.endswith, _SUFFIXES):
                stem = key[len(prefix) : len(key) - len(suffix)]
                least = 4 if stem.isascii() else 3
                if len(stem) >= least and stem in self._words:
                    return word[: len(prefix)] + NAME + word[len(word) - len(suffix) :]
        return word


def _is_phrase(name: str, is_person: bool) -> bool:
    """Not a lone word, nor a number, nor a mere sign or letter, as some people call themselves."""
    is_masked_anyway = is_person and _WORD.fullmatch(name)
    return not is_masked_anyway and len("".join(_WORD.findall(name))) >= 2
