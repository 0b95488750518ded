"""Messages from standard input. pygls's own reader loses every later request after one header in an odd form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

# It has raw line ends, so valid JSON never holds one: where it turns up in a body, that body's length was wrong.
_HEADER = re.compile(rb"content-length:[ \t]*(\d{1,12})[ \t]*\r?\n(?:[\w-]+:[^\n]{0,99}\n){0,4}\r?\n", re.IGNORECASE)
_LONGEST_HEADER = 1000


def read_messages(read: Callable[[], bytes]) -> Iterator[bytes]:
    """Each message's body, until `read` gives nothing. A wrong length costs that message and no other."""
    pending = bytearray()
    searched = 0
    length: int | None = None
    while True:
        header = _HEADER.search(pending, searched)
        if length is not None and (header or len(pending) >= length):
            body = bytes(pending[: min(length, header.start()) if header else length])
            # Otherwise it may end in the first bytes of the next header.
            if body.endswith(b"}"):
                del pending[: len(body)]
            length, searched = None, 0
            yield body
        elif header:
            length, searched = int(header[1]), 0
            del pending[: header.end()]
        elif more := read():
            searched = max(len(pending) - _LONGEST_HEADER, 0)
            pending += more
        else:
            return
