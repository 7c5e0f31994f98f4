"""Putting back the letters that a keyboard lacked: Greek `ε` typed for `ɛ`, `Ð` for `Ɖ`."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import regex

from afrocorpus.languages import Profile
from afrocorpus.languages.profile import Replacements
from afrocorpus.text.measures import script_class

# A look-alike with no letter of the language beside it is left alone this near to foreign text.
_NEAR = 24


@cache
def known_look_alikes() -> Replacements:
    """Each character that is known to be typed for a letter, with that letter."""
    rows = Path(__file__).with_name("look_alikes.tsv").read_text(encoding="utf-8").splitlines()
    pairs = (row.split("\t") for row in rows[1:])
    return tuple((chr(int(point, 16)), chr(int(meant, 16))) for point, meant, _ in pairs)


def repair_look_alikes[AnyTexts: (pa.Array, pa.ChunkedArray)](
    texts: AnyTexts, profile: Profile
) -> AnyTexts:
    """Apply the profile's repairs, in NFC. Words that really are Greek or Cyrillic stay so."""
    if isinstance(texts, pa.ChunkedArray):
        chunks = [repair_look_alikes(chunk, profile) for chunk in texts.chunks]
        return pa.chunked_array(chunks, texts.type)
    if not profile.repairs:
        return texts
    screen, rules = _rules(profile)
    affected = pc.match_substring_regex(texts, screen).fill_null(False)
    repaired = []
    for text in texts.filter(affected).to_pylist():
        text = unicodedata.normalize("NFD", text)
        for pattern, letter in rules:
            text = pattern.sub(letter, text)
        repaired.append(unicodedata.normalize("NFC", text))
    return pc.replace_with_mask(texts, affected, pa.array(repaired, texts.type))


@lru_cache(maxsize=64)
def _rules(profile: Profile) -> tuple[str, list[tuple[regex.Pattern[str], str]]]:
    typed = "".join(regex.escape(look_alike) for look_alike, _ in profile.repairs)
    native = "".join(map(script_class, profile.scripts)) or script_class("Latn")
    between = rf"[{typed}\p{{M}}]{{0,8}}"
    foreign = rf"[^\P{{L}}{native}{typed}\p{{sc=Zyyy}}]"
    context = (
        rf"(?:(?<=[{native}]{between})|(?={between}[{native}])"
        rf"|(?<!{foreign}.{{0,{_NEAR}}})(?!.{{0,{_NEAR}}}{foreign}))"
    )
    rules = [
        (regex.compile(_pattern(look_alike) + context), letter.replace("\\", r"\\"))
        for look_alike, letter in profile.repairs
    ]
    # In NFC a look-alike may hide inside an accented letter, as ε does in έ.
    forms = {
        unicodedata.normalize("NFC", look_alike + mark)[0]
        for look_alike, _ in profile.repairs
        for mark in ("", *map(chr, range(0x300, 0x346)))
    }
    return "[" + "".join(rf"\x{{{ord(form):X}}}" for form in sorted(forms)) + "]", rules


def _pattern(look_alike: str) -> str:
    # After two capitals, γ is science: IFNγ. An iota subscript, as in ῃ, is part of the disguise.
    guard = r"(?<!\p{Lu}{2})" if look_alike == "γ" else ""
    return rf"{guard}{regex.escape(look_alike)}\u0345?"
