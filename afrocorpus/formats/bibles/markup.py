"""Which markup holds verse text, and gathering that text from a tree of elements."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any

from afrocorpus.formats.bibles.verses import Verses


class Role(Enum):
    INLINE = auto()
    BLOCK = auto()  # verse text, set apart from its neighbours
    VERSE = auto()  # the verse ends with this element
    NOTE = auto()  # nothing inside is verse text
    HEADING = auto()  # not verse text, until a verse begins inside
    TITLE = auto()  # of a Psalm: a heading, unless it is what a verse begins with
    LANGUAGE = auto()  # its text names the language


# USFM's markers, without their level (`q` for `q2`). USX, USFX and eBible's pages use them too.
MARKERS = {
    Role.BLOCK: "p m po pr cls pmo pm pmc pmr pi mi nb pc ph phi ps psi b q qr qc qm qd "
    "lh li lf lim tr",
    Role.NOTE: "f fe ef efe x ex xt rq fig fm ca va vp cat pro ndx",
    Role.HEADING: "ide sts rem restore usfm h toc toca mt mte ms mr s sr r sp sd qa cl cp cd lit "
    "imt imte is ip ipi ipc im imi ipq imq ipr iq ib ili iot io iex ie",
    Role.TITLE: "d",
}
TABLE_CELLS = ("tc", "tcr", "tcc", "th", "thr", "thc")
CHUNK_MARK = "s5"  # Door43 divides text for translators with it; it heads nothing

# A Bible with every word tagged has about 100 tags a verse.
_MOST_TAGS_A_VERSE = 1_000
_MOST_TAGS_OUTSIDE_VERSES = 500_000
_ROLES = {marker: role for role, markers in MARKERS.items() for marker in markers.split()}


def marker_role(marker: str, default: Role = Role.INLINE) -> Role:
    name = marker.rstrip("0123456789-")
    return Role.BLOCK if marker == CHUNK_MARK or name in TABLE_CELLS else _ROLES.get(name, default)


def gather(
    tags: Iterable[tuple[str | None, bool, Any]],
    enter: Callable[[Verses, Any], Role],
    verses: Verses,
) -> Verses:
    """Follow the tags that `xml.walk` gives. `enter` acts on each element and says its role."""
    roles = [Role.BLOCK]
    heading_depth = note_depth = 0  # of the outermost one that is open, or 0
    for count, (text, opens, element) in enumerate(tags):
        if count > _MOST_TAGS_OUTSIDE_VERSES + _MOST_TAGS_A_VERSE * len(verses):
            raise verses.file.error("it has far more markup than verses, so it is no Bible.")
        if text and roles[-1] is Role.LANGUAGE:
            verses.stated_languages.append(text)
        elif text and not (heading_depth or note_depth):
            verses.add(text)
        if opens:
            begun = len(verses)
            role = Role.INLINE if note_depth else enter(verses, element)
            if role is Role.TITLE:
                role = Role.BLOCK if verses.awaits_text else Role.HEADING
            roles.append(role)
            if len(verses) > begun:
                heading_depth = 0
            if role is Role.NOTE:
                note_depth = len(roles)
            elif role is Role.HEADING:
                heading_depth = heading_depth or len(roles)
        else:
            note_depth = 0 if note_depth == len(roles) else note_depth
            heading_depth = 0 if heading_depth == len(roles) else heading_depth
            role = roles.pop()
            if role is Role.VERSE:
                verses.end_verse()
        if role is Role.BLOCK or role is Role.HEADING:
            verses.add(" ")
    return verses
