"""Pieces of text that know where they stand.

Positions are relative to a chunk of lines, so that an edit above it moves them all by changing one number.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from abl_lsp.text import File, Span

_QUOTED = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'""", re.DOTALL)


class Chunk:
    """Consecutive lines of a file. `line` is where they stand now."""

    __slots__ = ("file", "line", "lines", "tab_width")

    def __init__(self, file: File, lines: tuple[str, ...], tab_width: int) -> None:
        self.file = file
        self.lines = lines
        self.tab_width = tab_width
        self.line = 0


class Place(NamedTuple):
    chunk: Chunk
    row: int
    column: int
    end_row: int
    end_column: int

    @property
    def file(self) -> File:
        return self.chunk.file

    @property
    def start(self) -> tuple[int, int]:
        """Row and column, to compare with other places in the same chunk."""
        return self.row, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_row, self.end_column

    @property
    def span(self) -> Span:
        top = self.chunk.line
        return Span(top + self.row, self.column, top + self.end_row, self.end_column)

    def part(self, start: int, length: int) -> Place:
        """A stretch of the first line, counted from where this place starts."""
        return Place(self.chunk, self.row, self.column + start, self.row, self.column + start + length)


class Source:
    """Text as written, or altered without moving a character. Its lines after the first start at column 0."""

    __slots__ = ("_is_one_line", "_line_starts", "chunk", "column", "row", "text")

    def __init__(self, chunk: Chunk, row: int, column: int, text: str) -> None:
        self.chunk = chunk
        self.row = row
        self.column = column
        self.text = text
        self._is_one_line = "\n" not in text
        self._line_starts: Sequence[int] | None = None

    def _position(self, offset: int) -> tuple[int, int]:
        if self._line_starts is None:
            self._line_starts = [match.end() for match in re.finditer("\n", self.text)]
        below = bisect_right(self._line_starts, offset)
        return self.row + below, offset - self._line_starts[below - 1] if below else self.column + offset

    @property
    def place(self) -> Place:
        return self.place_of(0, len(self.text))

    def place_of(self, start: int, end: int) -> Place:
        if self._is_one_line:
            return Place(self.chunk, self.row, self.column + start, self.row, self.column + end)
        return Place(self.chunk, *self._position(start), *self._position(end))

    def slice(self, start: int, end: int) -> Source:
        if self._is_one_line:
            return Source(self.chunk, self.row, self.column + start, self.text[start:end])
        return Source(self.chunk, *self._position(start), self.text[start:end])

    def with_text(self, text: str) -> Source:
        return Source(self.chunk, self.row, self.column, text)

    def stripped(self) -> Source:
        text = self.text.strip()
        if len(text) == len(self.text):
            return self
        start = len(self.text) - len(self.text.lstrip()) if text else 0
        return self.slice(start, start + len(text))

    @property
    def is_quoted(self) -> bool:
        """True of `"a"`, but not of `"a" + "b"`."""
        return self.text.startswith(('"', "'")) and _QUOTED.fullmatch(self.text) is not None

    def unquoted(self) -> Source:
        return self.slice(1, len(self.text) - 1) if self.is_quoted else self

    def unescaped(self) -> Source:
        """With `\\"` as a quote. The backslash becomes a space outside the string that the quotes enclose."""
        if '\\"' not in self.text:
            return self
        first, *rest = self.text.split('\\"')
        return self.with_text(first + "".join(('" ' if index % 2 else ' "') + part for index, part in enumerate(rest)))

    def __repr__(self) -> str:
        return f"Source({self.text!r})"
