"""Reading again, as UTF-8, what was read as Latin-1 or Windows-1252.

General repairers judge by how odd a text looks, and African letters look odd to them: they leave
`É›` for `ɛ` and `Æ™` for `ƙ`, and take the word `Â` for damage. Here the bytes decide.
"""

import re
import unicodedata

# Windows-1252 leaves five bytes undefined, which come through as control characters.
_SHOWN = {byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)}
_BYTES = {ord(shown): byte for byte, shown in _SHOWN.items()}
_CONTROLS = {byte: shown for byte, shown in _SHOWN.items() if byte != 0x85}

_TRAILING = f"[\x80-\xbf{''.join(_SHOWN.values())}]"
_SEQUENCE = re.compile(f"[Â-ß]{_TRAILING}|[à-ï]{_TRAILING}{{2}}|[ð-ô]{_TRAILING}{{3}}")
SCREEN = f"{_SEQUENCE.pattern}|[{''.join(chr(b) for b, s in _CONTROLS.items() if s != chr(b))}]"
# These follow an accented letter in sound text too, as in “ILÉ” and «été\xa0».
_INNOCENT = re.compile(".[’‘”“‚„…–—›‹»«\xa0\xad®™°²³´·•†‡šžŠŽƒ]+")
# Not after a small letter, though, nor in these ways if the text has no sound accent.
_DAMAGED_ALL_THE_SAME = re.compile(
    "Â[«»°²³®·´\xa0\xad]|(?<![A-Z])[ÃÅÆ]|Ã[«³´]|Ã\xa0[a-z]|É[›™]|É[”“–—†Š](?=[a-z])|á»(?:‹|.[a-z])"
)


def decoded(text: str) -> str:
    # A text may have been misread more than once.
    while (repaired := _decoded_once(text)) != text:
        text = repaired
    return text


def _decoded_once(text: str) -> str:
    sequences = [found for found in _SEQUENCE.finditer(text) if _character(found[0])]
    is_all_damaged = _SEQUENCE.sub("", text).isascii()
    certain = {found.start() for found in sequences if _is_certain(found, is_all_damaged)}

    def repaired(found: re.Match[str]) -> str:
        is_damage = found.start() in certain or (certain and is_all_damaged)
        return (is_damage and _character(found[0])) or found[0]

    # Only then is a lone byte of Windows punctuation no part of a character, as in d\x92une.
    return _SEQUENCE.sub(repaired, text) if certain else text.translate(_CONTROLS)


def _is_certain(found: re.Match[str], is_all_damaged: bool) -> bool:
    if not _INNOCENT.fullmatch(found[0]):
        return True
    text, start = found.string, found.start()
    if found[0][0].isupper() and text[start - 1 : start].islower():
        return True
    return is_all_damaged and bool(_DAMAGED_ALL_THE_SAME.match(text, start))


def _character(sequence: str) -> str | None:
    try:
        character = sequence.translate(_BYTES).encode("latin-1").decode()
    except UnicodeDecodeError:
        return None
    return character if unicodedata.category(character) != "Cn" or ord(character) > 0xFFFF else None
