"""The messages of one export. Dates are only matched, so their order never matters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from afrocorpus.formats.files import MOST_RECORD_BYTES, InputFile

_MARKS = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_MARK = re.compile(f"[{_MARKS}]")
_SEPARATOR = f"[{_MARKS}]?[./-] ?"
_DATE = rf"\d{{1,4}}{_SEPARATOR}(?:\d{{1,2}}|[^\W\d]{{3,4}})(?:{_SEPARATOR}\d{{1,4}})?\.?"
# The words for AM and PM are in the phone's language, before the time or after it.
_WORDS = r"[^\d\[\]:,\n–-]{0,20}?"
_TIME = rf"{_WORDS}\d{{1,2}} ?[:.h] ?\d\d(?:[:.]\d\d)?{_WORDS}"
_QUOTES = '"“”«»„'
_SENDER = rf"(?:[^:{_QUOTES}]|[{_QUOTES}][^:{_QUOTES}]{{0,30}}[{_QUOTES}]){{1,100}}"
HEADER = re.compile(
    rf"(?P<marks>[{_MARKS}]*)\s{{0,9}}(?P<bracket>\[)?[{_MARKS}]*"
    rf"(?:{_DATE}[,،]?\s{_TIME}|{_TIME}[,،]\s{_DATE})(?(bracket)\]\s|\s[-–]\s)"
    rf"(?:(?P<sender>{_SENDER}):(?:\s|$))?"
)
MENTION = re.compile("@\u2068([^\u2068\u2069\n]{1,100})\u2069")

_ATTACHED = re.compile(
    r"\A(?:<[^<>\n]+>|[^\n]+\.(?i:jpe?g|png|webp|gif|mp[34]|3gp|opus|ogg|m4a|aac|amr|wav|pdf|vcf"
    r"|docx?|xlsx?|pptx?|txt|csv|zip|apk) \([^()\n]+\)|[^:\n]{1,20}: https://maps\.google\.com\S+"
    r")(?:\n|\Z)"
)
# <This message was edited>, in any language.
_AFTERWORD = re.compile(r" \u200e?<[^<>\s\d]+(?: [^<>\s\d]+){1,6}>\Z")
# Android does not mark these. They are English, French, Portuguese and Afrikaans.
_NOTICE = re.compile(
    r"(?i)(?:this message was deleted|you deleted this message|missed (?:voice|video) call|null"
    r"|waiting for this message|live location shared|(?:image|video|audio|sticker|gif) omitted"
    r"|ce message a été supprimé|vous avez supprimé ce message|appel (?:vocal|vidéo) manqué"
    r"|(?:esta )?mensagem (?:foi )?apagada|hierdie boodskap is (?:geskrap|uitgevee))\.?"
)


class Message(NamedTuple):
    line: int
    sender: str
    text: str
    reason: str | None


def messages(file: InputFile) -> Iterator[Message]:
    lines: list[str] = []
    header, first, size = None, 1, 0
    for number, line in file.lines():
        found = HEADER.match(line)
        # Pasted from another chat, a message has a sender too. Without one it is plain text.
        if found and (found["sender"] or not header or found["bracket"] == header["bracket"]):
            if header or any(lines):
                yield _message(header, first, lines)
            header, first, lines, size = found, number, [line[found.end() :]], 0
        else:
            lines.append(line)
            if (size := size + len(line) + 1) > MOST_RECORD_BYTES:
                raise file.too_large(first)
    yield _message(header, first, lines)


def _message(header: re.Match[str] | None, line: int, lines: list[str]) -> Message:
    if header is None or not header["sender"]:
        return Message(line, "", "", "system_message" if header else "no_sender")
    sender = " ".join(without_marks(header["sender"]).lstrip("~").split())
    text = "\n".join(line.rstrip() for line in lines).strip()
    is_marked = bool(header["bracket"]) and text.startswith("\u200e")
    if is_marked and not text.startswith("\u200e@"):
        return Message(line, sender, "", "attachment" if header["marks"] else "system_message")
    if _NOTICE.fullmatch(without_marks(text)):
        return Message(line, sender, "", "system_message")
    caption = _AFTERWORD.sub("", _ATTACHED.sub("", text.lstrip(_MARKS)))
    if header["bracket"] and header["marks"]:  # on iOS, a mark ends an attachment's caption
        caption = caption.partition(" \u200e")[0]
    # An iOS document's "caption" is its file name, and its count of pages.
    if not caption.strip() or (header["marks"] and re.search(r"\.\w{3,4}(?: •|\Z)", caption)):
        return Message(line, sender, "", "attachment")
    return Message(line, sender, caption.strip(), None)


def without_marks(text: str) -> str:
    return _MARK.sub("", text)
