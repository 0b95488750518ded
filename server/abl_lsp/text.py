"""Document text, its lines, the three position encodings, and edits.

Everywhere else in the package a position is a zero-based line and a column in code points.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count
from operator import ne
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# Not str.splitlines: that also breaks at U+2028, form feeds and more, and editors do not.
_LINE_END = re.compile(r"\r\n|\r|\n")
_STRIDE = 128


class Span(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        return self.end_line, self.end_column

    def touches(self, other: Span) -> bool:
        return self.start <= other.end and other.start <= self.end

    def holds(self, line: int, column: int) -> bool:
        """A cursor just after the last character counts as inside."""
        return self.start <= (line, column) <= self.end


class Text:
    """Immutable text. There is always a last line, which has no ending and may be empty."""

    def __init__(self, content: str = "") -> None:
        # It is split on demand, since of a file that the cache knows only the hash is needed.
        self._content = content

    @classmethod
    def of_lines(cls, lines: list[str], endings: list[str]) -> Text:
        text = cls.__new__(cls)
        text.lines, text.endings = lines, endings
        return text

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_END.split(self._content) if "\r" in self._content else self._content.split("\n")

    @cached_property
    def endings(self) -> list[str]:
        content = self._content
        return [*(_LINE_END.findall(content) if "\r" in content else ["\n"] * content.count("\n")), ""]

    @cached_property
    def _content(self) -> str:
        parts = self.lines + self.endings
        parts[::2], parts[1::2] = self.lines, self.endings
        return "".join(parts)

    def __str__(self) -> str:
        return self._content

    @property
    def newline(self) -> str:
        return self.endings[0] or "\n"

    def clamp(self, line: int, column: int) -> tuple[int, int]:
        if line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        return line, min(column, len(self.lines[line]))

    def replace(self, span: Span, new: str) -> Text:
        (line, column), (end_line, end_column) = sorted((self.clamp(*span.start), self.clamp(*span.end)))
        # The line above is split again too, since its CR may pair with an inserted LF.
        first = max(line - 1, 0)
        above = self.lines[first] + self.endings[first] if line else ""
        below = self.lines[end_line][end_column:] + self.endings[end_line]
        middle = Text(above + self.lines[line][:column] + new + below)
        stop = -1 if self.endings[end_line] else None
        return Text.of_lines(
            self.lines[:first] + middle.lines[:stop] + self.lines[end_line + 1 :],
            self.endings[:first] + middle.endings[:stop] + self.endings[end_line + 1 :],
        )

    def apply(self, changes: Iterable[tuple[Span, str]]) -> Text:
        """Make changes that do not overlap. Insertions at one position keep their order."""
        starts = [0, *accumulate(map(len, map(str.__add__, self.lines, self.endings)))]
        content, pieces, done = str(self), [], 0
        for span, new in sorted(changes, key=lambda change: change[0]):
            (line, column), (end_line, end_column) = self.clamp(*span.start), self.clamp(*span.end)
            pieces += [content[done : starts[line] + column], new]
            done = starts[end_line] + end_column
        return Text("".join(pieces) + content[done:])

    def to_units(self, line: int, column: int, encoding: str) -> tuple[int, int]:
        line, column = self.clamp(line, column)
        content = self.lines[line]
        if encoding == "utf-32" or content.isascii():
            return line, column
        return line, _unit_offsets(content, encoding)[column]

    def from_units(self, line: int, units: int, encoding: str) -> tuple[int, int]:
        if line >= len(self.lines) or encoding == "utf-32" or self.lines[line].isascii():
            return self.clamp(line, units)
        return line, bisect_right(_unit_offsets(self.lines[line], encoding), units) - 1


@lru_cache(maxsize=4)
def _unit_offsets(line: str, encoding: str) -> array[int]:
    """Cached, so that many positions on one enormous line cost one pass."""
    steps = (0x7F, 0x7FF, 0xFFFF) if encoding == "utf-8" else (0xFFFF,)
    return array("I", accumulate((1 + bisect_right(steps, ord(character) - 1) for character in line), initial=0))


def common_ends(old: Sequence[T], new: Sequence[T]) -> tuple[int, int]:
    """How many items two lists share at their start, and how many more at their end."""
    shortest = min(len(old), len(new))
    start = kept = 0
    # Comparing slices is several times as fast as comparing their items.
    while start + _STRIDE < shortest and old[start : start + _STRIDE] == new[start : start + _STRIDE]:
        start += _STRIDE
    start = next(compress(count(start), map(ne, old[start : start + _STRIDE], new[start : start + _STRIDE])), shortest)
    while kept + _STRIDE < shortest - start and _before(old, kept) == _before(new, kept):
        kept += _STRIDE
    kept = next(compress(count(kept), map(ne, reversed(_before(old, kept)), reversed(_before(new, kept)))), shortest)
    return start, min(kept, shortest - start)


def _before(items: Sequence[T], last: int) -> Sequence[T]:
    """The stride that ends so many items before the end."""
    end = len(items) - last
    return items[max(end - _STRIDE, 0) : end]


class File:
    """Text with a name: the path by which it was reached, or the URI of a buffer that has none."""

    def __init__(self, path: str, text: Text) -> None:
        self.path = path
        self.text = text


class Edit(NamedTuple):
    file: File
    span: Span
    text: str

    @property
    def change(self) -> tuple[Span, str]:
        """The edit in the file's own line endings; `text` is written with LF."""
        return self.span, self.text.replace("\n", self.file.text.newline)
