"""Putting text from files into Markdown so that it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_ACTIVE = re.compile(r"[\\`*_{}\[\]()<>#+!|&~$:@]|(?<=\w)\.(?=\w)|(?<=\d)\.(?= )|^[-=]")


def _one_line(text: str) -> str:
    line = "".join(character if character.isprintable() else " " for character in " ".join(text[:2000].split()))
    return line if len(line) <= 400 else f"{line[:397]}..."


def plain(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", _one_line(text))


def code(text: str) -> str:
    """A code span. Text that could end the span, or a table's cell, is escaped instead."""
    line = _one_line(text)
    return plain(line) if "`" in line or "|" in line or not line else f"`{line}`"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def as_plain_text(markdown: str) -> str:
    """For an editor that shows no Markdown."""
    return re.sub(r"\\(.)|`|\*\*|^\|(?: --- \|)+\n", lambda match: match[1] or "", markdown, flags=re.MULTILINE)
