"""Snippets, which are written in the protocol's syntax with a tab for each level of indentation."""

from __future__ import annotations

import re
from collections.abc import Collection

from abl_lsp.syntax.lines import read_line

_TAB_STOP = re.compile(r"\$\{\d:([^}]*)\}|\$\{\d\|([^,|]*)[^}]*\}|\$\d")
_LAST_STOP = re.compile(r"(?:\$([1-9])|\$\{[1-9][:|][^}]*\})\Z")


def as_text(snippet: str) -> str:
    """With each tab stop's default in its place."""
    return _TAB_STOP.sub(r"\1\2", snippet)


def with_an_end(snippet: str) -> str:
    """Where its last stop is empty, that is the final one, so that the editor lets go of Tab on getting there."""
    last = _LAST_STOP.search(snippet)
    if last is None:
        return snippet
    return f"{snippet[: last.start()]}$0" if last[1] else f"{snippet}$0"


def without_keys(snippet: str, present: Collection[str]) -> str:
    """Less each of these keys that stands directly below its first line, and what that key holds."""
    first, *rest = snippet.split("\n")
    kept, is_dropped = [first], False
    for text in rest:
        line = read_line(text)
        if line.indent <= read_line(rest[0]).indent:
            key = text[line.start : line.key_end]
            # A block that has lines needs no empty one.
            is_dropped = key.upper() in present if key else bool(present)
        if not is_dropped:
            kept.append(text)
    return "\n".join(kept)
