"""The zip of XML parts that DOCX and XLSX files are."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, cast
from urllib.parse import unquote

from afrocorpus.formats.files import BOMB, InputFile, is_bomb
from afrocorpus.formats.xml import Element, elements

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Package:
    file: InputFile
    archive: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]

    def part(self, name: str) -> InputFile:
        member = self.members.get(name.lower())
        if member is None:
            raise _damaged(self.file, f"it has no {name}")

        def opener() -> BinaryIO:
            try:
                return cast(BinaryIO, self.archive.open(member))
            except (RuntimeError, ValueError) as error:
                raise _damaged(self.file, str(error)) from None

        return InputFile(f"{self.file.name} ({name})", "part.xml", member.file_size, opener)

    def links(self, name: str = "") -> dict[str, tuple[str, str]]:
        """By id, the kind and name of each part that this one, or the package, refers to."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        if name and listing.lower() not in self.members:
            return {}
        return {
            link.get("Id", ""): (
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).strip(
                    "/"
                ),
            )
            for link in elements(self.part(listing), ("Relationship",))
        }

    def linked(self, name: str, kind: str) -> str | None:
        return next((part for found, part in self.links(name).values() if found == kind), None)

    @property
    def main(self) -> str:
        if name := self.linked("", "officeDocument"):
            return name
        raise _damaged(self.file, "it holds no document")


@contextmanager
def package(file: InputFile) -> Iterator[Package]:
    with file.seekable() as stream:
        if stream.read(4) == _OLD_OR_LOCKED:
            raise file.error(
                "it has a password, or is in the format of Office 2003. Save it again as "
                f"{file.ending}, with no password."
            )
        try:
            archive = zipfile.ZipFile(stream)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise _damaged(file, str(error)) from None
        sizes = [(member.compress_size, member.file_size) for member in archive.infolist()]
        if any(is_bomb(*pair) for pair in [*sizes, (file.size, sum(size for _, size in sizes))]):
            raise file.error(BOMB)
        yield Package(file, archive, {m.filename.lower(): m for m in archive.infolist()})
    if file.on_read and file.path and not file.compression:
        file.on_read(file.size)


def attribute(element: Element, name: str) -> str | None:
    """An attribute in any namespace: Office has two sets of them, transitional and strict."""
    return next((str(v) for key, v in element.items() if str(key).rpartition("}")[2] == name), None)


def _damaged(file: InputFile, cause: str) -> Exception:
    kind = file.ending[1:].upper()
    return file.error(f"this is not a whole {kind} file ({cause}). Save or copy it again.")
