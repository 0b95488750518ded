"""One line, read by grammar/lines.peg."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from abl_lsp.syntax.peg import grammar, token

INDENT_CHARACTERS = " \t\u00a0\ufeff"


class Line(NamedTuple):
    """Columns of the parts of a line. `key_end` is `start` where there is no key."""

    indent: int
    has_dash: bool
    start: int
    key_end: int
    value_start: int
    value_end: int
    # Where a comment's `#` or `//` stands, or -1.
    comment: int

    @property
    def is_empty(self) -> bool:
        """Blank, or nothing but a comment."""
        return not self.has_dash and self.start == self.value_end


def read_line(text: str) -> Line:
    return _read_common_line(text) if len(text) <= 160 else _read_line(text)


def _read_line(text: str) -> Line:
    if plain := token("lines", "plain_line").fullmatch(text):
        indent, (start, key_end) = plain.end("indent"), plain.span("key")
        return Line(indent, start > indent, start, key_end, *plain.span("value"), -1)
    return read_by_the_full_rule(text)


# Many lines of a project repeat, and a keystroke reads those of its entry again.
_read_common_line = lru_cache(maxsize=2048)(_read_line)


def read_by_the_full_rule(text: str) -> Line:
    indent, dash, content, _ = grammar("lines")["line"].parse(text).children
    start = key_end = value_start = value_end = dash.end
    parts = content.children[0].children
    if len(parts) == 4:
        key_end, value_start, value_end = parts[0].end, parts[2].start, parts[2].end
    elif parts:
        value_end = parts[0].end
    rest = text[value_end:].lstrip()
    comment = len(text) - len(rest) if rest else -1
    return Line(indent.end, dash.end > dash.start, start, key_end, value_start, value_end, comment)


def width(indentation: str, tab_width: int) -> int:
    return len(indentation.replace("\ufeff", "").expandtabs(tab_width))


def tab_width(lines: list[str]) -> int:
    """A tab is one level where tabs do all the indenting, and two where spaces indent some lines."""
    return 4 if any(line.startswith("  ") and not line.isspace() for line in lines) else 2
