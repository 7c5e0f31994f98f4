"""Big files: written to disk as they arrive, and continued with a range request after a break."""

import json
import os
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from afrocorpus.crawling.addresses import origin_of, resolved
from afrocorpus.crawling.client import Client, Reply
from afrocorpus.crawling.responses import MOST_REDIRECTS, Failure, Response, new_unpacker
from afrocorpus.crawling.traps import digest
from afrocorpus.formats.files import BOMB, COMPRESSIONS, is_bomb

_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
_PACKED = (*COMPRESSIONS, ".zip", ".parquet", ".tgz")


@dataclass(frozen=True)
class Download:
    """One file's place on disk. The server has no say in the path."""

    folder: Path
    url: str
    name: str

    @property
    def path(self) -> Path:
        return self.folder / "files" / digest(self.url.encode())

    @property
    def part(self) -> Path:
        return self.path.with_suffix(".part")

    @property
    def size(self) -> int:
        """How much has arrived of an unfinished download."""
        return self.part.stat().st_size if self.part.exists() else 0

    def fetch(
        self, client: Client, headers: Mapping[str, str], allows: Callable[[str], bool]
    ) -> Response:
        """Get the rest of the file. A failure keeps what has arrived."""
        self.path.parent.mkdir(exist_ok=True)
        url: str | None = self.url
        headers = self._resuming(headers)
        for _ in range(MOST_REDIRECTS):
            if url is None or not allows(url):
                raise Failure("robots_disallowed" if url else "bad_redirect")
            if origin_of(url) != origin_of(self.url):
                headers.pop("Authorization", None)
            with client.get(url, headers) as reply:
                if not reply.head.is_redirect:
                    return self._receive(reply)
                url = resolved(url, reply.head.headers["location"], keep_tracking=True)
        raise Failure("redirect_loop")

    def _resuming(self, given: Mapping[str, str]) -> dict[str, str]:
        headers = dict(given)
        if self.name.lower().endswith(_PACKED):
            headers["Accept-Encoding"] = "identity"
        if self.size and (begun := self._begun()):
            headers = {name: value for name, value in headers.items() if name[:3] != "If-"}
            headers |= {"Range": f"bytes={self.size}-", "Accept-Encoding": "identity"}
            if begun["validator"]:
                headers["If-Range"] = begun["validator"]
        return headers

    def _begun(self) -> dict | None:
        """What identified the file when its download began, if anything did."""
        try:
            begun = json.loads(self.path.with_suffix(".json").read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return None
        return begun if begun["validator"] or begun["size"] else None

    def _receive(self, reply: Reply) -> Response:
        head = reply.head
        if head.status == 304:
            return head
        if head.status not in (200, 206, 416):
            raise head.failure()
        unpack = head.is_compressed and not self.name.lower().endswith(_PACKED)
        size = None if unpack else reply.length
        if head.status == 200:
            self._begin(head, size)
        else:
            size = self._continued_size(head)
        with self.part.open("ab") as file:
            if unpack:
                _write_unpacked(reply, file)
            else:
                for chunk in reply.chunks():
                    file.write(chunk)
                    file.flush()
            file.flush()
            os.fsync(file.fileno())
        if size is not None and self.size < size:
            raise Failure("connection", "the file was cut short")
        self.part.replace(self.path)
        return head

    def _begin(self, head: Response, size: int | None) -> None:
        self.part.write_bytes(b"")
        # A range needs a strong tag, and the tag of a compressed answer fits no other.
        etag = head.headers.get("etag", "")
        usable = etag.startswith('"') and not head.is_compressed
        begun = {"validator": etag if usable else head.headers.get("last-modified"), "size": size}
        self.path.with_suffix(".json").write_text(json.dumps(begun), encoding="utf-8")

    def _continued_size(self, head: Response) -> int:
        """The size of the whole file, if this answer really is the rest of ours."""
        stated, begun = _RANGE.match(head.headers.get("content-range", "")), self._begun()
        if stated and begun and int(stated[1]) == self.size and not head.is_compressed:
            validators = [head.headers.get(name) for name in ("etag", "last-modified")]
            same = begun["validator"] in validators or not any(validators) or not begun["validator"]
            if same and begun["size"] in (None, int(stated[2])):
                return int(stated[2])
        self.part.unlink(missing_ok=True)
        raise Failure("connection", "the file changed while it was being fetched")


def _write_unpacked(reply: Reply, file: BinaryIO) -> None:
    unpacker, packed = new_unpacker(), 0
    for chunk in reply.chunks():
        packed += len(chunk)
        while chunk and not unpacker.eof:
            try:
                file.write(unpacker.decompress(chunk, 1 << 20))
            except zlib.error as error:
                raise Failure("bad_encoding", str(error)) from None
            chunk = unpacker.unconsumed_tail
            if is_bomb(packed, file.tell()):
                file.truncate(0)
                raise Failure("too_large", BOMB)
    file.write(unpacker.flush())
    if not unpacker.eof:
        raise Failure("connection", "the file was cut short")
