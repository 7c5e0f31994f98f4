"""WhatsApp chats, exported from Android or iOS: a record a message, with the senders masked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

import pyarrow as pa

from afrocorpus.corpus.records import with_columns
from afrocorpus.formats import rows
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.whatsapp.masking import Mask
from afrocorpus.formats.whatsapp.messages import HEADER, MENTION, Message, messages

_ANY_HEADER = re.compile(r".{0,25}\d.{0,25}\d[:.]\d\d.{0,20}?(?:\]| [-–]) [^:]{1,100}: ")
_EXPORT_FOLDER = re.compile("(?i)whatsapp[ _-]+(?!export|data|corpus)\\w|\\w[ _-]+whatsapp[ _-]")


def recognises(file: InputFile) -> bool:
    lines = [line for line in file.head.replace("\r", "\n").split("\n") if line.strip()]
    # An export whose layout we do not know must fail here, not pass unmasked as plain text.
    if re.search("(?i)whatsapp|^_chat", file.plain_name.name):
        return any(HEADER.match(line) or _ANY_HEADER.match(line) for line in lines[:30])
    # People put a title above a chat, or cut its beginning off.
    headers = [HEADER.match(line) for line in lines[:200]]
    return any(headers[:5]) and any(header and header["sender"] for header in headers)


def export_folders(chats: Sequence[InputFile]) -> set[PurePath]:
    """The archives and folders in which the other files are the chat's attachments."""
    paths = [PurePath(chat.name) for chat in chats]
    return {
        path.parent
        for path in paths
        if path.name == "_chat.txt"
        or path.parent.name in (path.stem, f"{path.stem}.zip")
        or _EXPORT_FOLDER.search(path.parent.name)
    }


def read(files: list[InputFile], options: ReadOptions) -> Iterator[pa.Table]:
    # A person may be named before they first write, or in another chat.
    people: set[str] = set()
    titles: set[str] = set()
    for file in files:
        sent = (message for message in messages(replace(file, on_read=None)) if message.sender)
        for number, message in enumerate(sent):
            # On iOS a group's own name sends the first notice.
            is_title = number == 0 and message.reason == "system_message"
            (titles if is_title else people).add(message.sender)
            people.update(MENTION.findall(message.text))
    if not people | titles:
        raise files[0].error(
            "this WhatsApp layout is new to afrocorpus, so names could not be masked. Export the "
            "chat again with the phone set to English."
        )
    mask = Mask(people, titles)
    speakers: dict[str, int] = {}

    def record(message: Message, chat: int) -> rows.Row:
        if message.reason:
            # A notice may name people who never wrote, whom no mask can know.
            where = f"chat {chat}, line {message.line}"
            return {"text": None, "_reason": message.reason, "_detail": where}
        speaker = speakers.setdefault(message.sender, len(speakers) + 1)
        return {"text": message.text, "chat": chat, "speaker": speaker}

    for chat, file in enumerate(files, 1):
        for table in rows.tables((record(message, chat) for message in messages(file)), file):
            yield with_columns(table, text=mask(table["text"]))
