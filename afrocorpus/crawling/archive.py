"""The raw responses, in a WARC file (ISO 28500) that only grows: one gzip member a record."""

import datetime
import gzip
import uuid
import zlib
from pathlib import Path

from afrocorpus.crawling.responses import Response

FILE_NAME = "responses.warc.gz"
# The body is stored without its chunk marks, and a cookie is nobody else's business.
_LEFT_OUT = ("transfer-encoding", "content-length", "set-cookie")


def packed_record(response: Response) -> bytes:
    """The response as a WARC record. Threads may call this."""
    headers = {name: value for name, value in response.headers.items() if name not in _LEFT_OUT}
    headers["content-length"] = str(len(response.body))
    head = _head(f"HTTP/1.1 {response.status} OK", headers)
    fields = {
        "WARC-Type": "response",
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}",
        "WARC-Target-URI": response.url,
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": str(len(head) + len(response.body)),
    }
    record = b"".join([_head("WARC/1.1", fields), head, response.body, b"\r\n\r\n"])
    return gzip.compress(record, 0 if response.is_compressed else 1, mtime=0)


def _head(first_line: str, fields: dict[str, str]) -> bytes:
    lines = [first_line, *(f"{name}: {' '.join(value.split())}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def _fields(head: bytes) -> dict[str, str]:
    lines = (line.partition(": ") for line in head.decode("latin-1").split("\r\n")[1:])
    return {name: value for name, _, value in lines}


class Archive:
    """A record is known by its offset and its length."""

    def __init__(self, folder: Path, end: int) -> None:
        """Anything past `end` is a record that a kill cut short, and is dropped."""
        path = folder / FILE_NAME
        path.touch()
        self._file = path.open("r+b")
        self.end = min(end, path.stat().st_size)
        self._file.truncate(self.end)

    def append(self, record: bytes) -> tuple[int, int]:
        offset = self._file.seek(self.end)
        self._file.write(record)
        self._file.flush()
        self.end += len(record)
        return offset, len(record)

    def read(self, offset: int, length: int) -> Response | None:
        """The response, or None if a power cut has lost it."""
        self._file.seek(offset)
        try:
            warc, head, rest = gzip.decompress(self._file.read(length)).split(b"\r\n\r\n", 2)
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        return Response(_fields(warc)["WARC-Target-URI"], int(head[9:12]), _fields(head), rest[:-4])

    def close(self) -> None:
        self._file.close()
