"""Messages from standard input. pygls's own reader loses every later request after one header in an odd form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import BinaryIO

# Not anchored: after a length that was too short, the rest of that body stands ahead of the next header.
_LENGTH = re.compile(rb"content-length:\s*(\d{1,10})\s*$", re.IGNORECASE)


def read_messages(stream: BinaryIO) -> Iterator[bytes]:
    """Each message's body, until the input closes."""
    length = None
    while line := stream.readline():
        if match := _LENGTH.search(line[-64:]):
            length = int(match[1])
        elif length is not None and not line.strip():
            yield stream.read(length)
            length = None
