"""A file's bytes as text, and what it takes to write them back as they were."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from abl_lsp.document.refusal import MAX_FILE_SIZE, Refusal, too_large, unreadable
from abl_lsp.text import Text
from abl_lsp.workspace.filesystem import FileSystem

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Contents(NamedTuple):
    text: Text
    mark: bytes = b""
    encoding: str = "utf-8"
    undecodable_line: int | None = None
    refusal: Refusal | None = None

    def encode(self, text: Text) -> bytes:
        return self.mark + str(text).encode(self.encoding)


def decode(data: bytes) -> Contents:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    if len(data) > MAX_FILE_SIZE:
        # Its opening is kept for the agent's name.
        return Contents(Text(data[len(mark) : 65_536].decode(encoding, "replace")), refusal=too_large())
    body = data[len(mark) :]
    try:
        return Contents(Text(body.decode(encoding)), mark, encoding)
    except UnicodeDecodeError as error:
        line = len(Text(body[: error.start].decode(encoding, "replace")).lines) - 1
        return Contents(Text(body.decode(encoding, "replace")), mark, encoding, line)


def read(files: FileSystem, path: str) -> Contents:
    """The file's contents, or a refusal that says why there are none."""
    try:
        return decode(files.read(path, MAX_FILE_SIZE + 1))
    except OSError as error:
        return Contents(Text(), refusal=unreadable("file", error))


def rewrite(files: FileSystem, path: str, original: Text, text: Text) -> None:
    """Writes the text in the file's own encoding. Raises OSError, also if the file no longer holds the original."""
    contents = read(files, path)
    if str(contents.text) != str(original):
        raise OSError(0, "it changed while it was being checked")
    files.write(path, contents.encode(text))
