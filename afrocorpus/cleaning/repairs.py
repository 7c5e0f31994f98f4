"""Undoing what keyboards, editors and wrong encodings did to a text."""

import html
import re
from html.entities import html5

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.cleaning.mojibake import SCREEN, decoded
from afrocorpus.cleaning.rewriting import changed_where, matching, replaced, rewritten
from afrocorpus.cleaning.rules import PROSE, Group, edit
from afrocorpus.languages import Profile
from afrocorpus.text.look_alikes import repair_look_alikes

_ENTITY = r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,8};)"
# Linguists write a letter as <b>, so an opening tag alone is no markup.
_MARKUP = "</(?:b|i|u|em|strong|p)>|<br ?/?>"
_INLINE_TAG, _BREAKING_TAG = "</?(?:b|i|u|em|strong)>", "<(?:/?p|br ?/?)>"
# Joiners and direction marks stay: Arabic script, N'Ko and emoji need them.
_INVISIBLE = "[\\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff]+"
_ODD_SPACE = "\xa0\u2000-\u200a\u202f\u205f"


@edit(Group.REPAIRS, screen=SCREEN)
def mojibake(texts: pa.Array) -> pa.Array:
    """UTF-8 that was read as Latin-1 or Windows-1252: `Ã¡` for `á`."""
    return rewritten(texts, SCREEN, decoded)


@edit(Group.REPAIRS, applies_to=PROSE, screen=_ENTITY)
def entities(texts: pa.Array) -> pa.Array:
    """HTML entities such as `&amp;` and `&#7885;`."""
    return rewritten(texts, _ENTITY, lambda text: re.sub(_ENTITY, _unescaped, text))


def _unescaped(entity: re.Match[str]) -> str:
    # `html.unescape` alone would find `&not` in `&notable;`.
    known = entity[1].startswith("#") or entity[1] in html5
    return html.unescape(f"&{entity[1]}") if known else entity[0]


@edit(Group.REPAIRS, applies_to=PROSE, screen=_MARKUP)
def markup(texts: pa.Array) -> pa.Array:
    """The HTML tags that are left in prose: bold, italics, paragraphs and line breaks."""

    def untagged(tagged: pa.Array) -> pa.Array:
        return replaced(replaced(tagged, _INLINE_TAG, ""), f"(?: *{_BREAKING_TAG})+ *", " ")

    return changed_where(texts, matching(texts, _MARKUP), untagged)


@edit(Group.REPAIRS, screen=_INVISIBLE)
def invisible(texts: pa.Array) -> pa.Array:
    """Soft hyphens, zero-width spaces, stray byte order marks and control characters."""
    return replaced(texts, _INVISIBLE, "")


@edit(Group.REPAIRS)
def spaces(texts: pa.Array) -> pa.Array:
    """No-break and other unusual spaces, and white space around a text."""
    texts = replaced(texts, f" *[{_ODD_SPACE}][ {_ODD_SPACE}]*", " ")
    return pc.utf8_trim_whitespace(texts)


@edit(Group.REPAIRS, by_profile=True)
def look_alikes(texts: pa.Array, profile: Profile) -> pa.Array:
    """Letters that were typed for the language's own: Greek `ε` for `ɛ`."""
    return repair_look_alikes(texts, profile)


RULES = (entities, mojibake, markup, invisible, spaces, look_alikes)
