"""The fix for a list item whose dash was forgotten."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules import edits
from abl_lsp.rules.findings import Fix
from abl_lsp.syntax.tree import Node


def add_dash(key: Node) -> Iterator[Fix]:
    """Start a new item at a key of an item, by giving its line the same opening as that item's first."""
    item = key.parent
    if item is not None and not key.inline:
        head = item.children[0]
        opening = item.chunk.lines[head.row][: head.column] if head.row == item.row else f"{edits.indentation(item)}- "
        margin = key.key_place._replace(column=0, end_column=key.column)
        yield Fix("Add the dash", [edits.replace(margin, opening)], preferred=True)
