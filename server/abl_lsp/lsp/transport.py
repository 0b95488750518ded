"""Messages on a stream of bytes. pygls's own reader loses every later request after one header in an odd form."""

from __future__ import annotations

import re

_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,12})\s*$", re.IGNORECASE)


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class MessageReader:
    """Headers may come in any order and case, with either line ending. Other lines among them are passed over."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._length: int | None = None
        self._is_in_body = False

    def feed(self, data: bytes) -> list[bytes]:
        """The bodies that these bytes complete."""
        self._pending += data
        bodies = []
        while (length := self._read_headers()) is not None and length <= len(self._pending):
            bodies.append(self._take(length))
            self._length, self._is_in_body = None, False
        return bodies

    def _read_headers(self) -> int | None:
        """The length of the next body, once all of its headers have come."""
        while not self._is_in_body:
            line = self._take(self._pending.find(b"\n") + 1)
            if not line:
                return None
            if header := _LENGTH.search(line):
                self._length = int(header[1])
            self._is_in_body = line.isspace() and self._length is not None
        return self._length

    def _take(self, count: int) -> bytes:
        taken = bytes(self._pending[:count])
        del self._pending[:count]
        return taken
