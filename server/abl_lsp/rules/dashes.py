"""List items whose dash was forgotten, and the fix that adds it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from abl_lsp.rules import edits
from abl_lsp.rules.findings import Fix
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit, Span

_DASH = "- "


def is_loose_key(node: Node) -> bool:
    """It is a key of a list's items, and stands directly in the list."""
    item = node.parent.spec.item if node.parent and node.parent.spec else None
    return node.spec is None and node.has_colon and not node.inline and item is not None and item.spells(node.key)


def opens_an_item(node: Node) -> bool:
    """It is a loose key that an item would start with. Any other is more likely indented too little."""
    holder = node.parent
    if holder is None or holder.spec is None or holder.spec.item is None or not is_loose_key(node):
        return False
    is_first = holder.children[0] is node and not holder.spec.split
    return is_first or node.key == "ELSE" or holder.spec.item.find(node.key) is holder.spec.item.keys[0]


def may_be_an_item(node: Node) -> bool:
    """It has no row, and would be read as an item of the list that it stands in, or of the list of its item."""
    holder = node.parent
    if holder is None or holder.spec is None or node.inline or node.is_item:
        return False
    row = holder.spec if holder.is_item else holder.spec.item
    if row is None or row.value is None:
        return False
    return not node.key or (row.names is not None and node.value in ("", *row.value.choices))


def add_dash(node: Node) -> Iterator[Fix]:
    """Start a new item at a line, level with the list's other items."""
    lines = node.chunk.file.text.lines
    if node.inline or node.parent is None or lines[node.line][: node.column].strip(" "):
        return
    dash = _dash_column(node, node.parent)
    changes = [_margin(node, node.line, node.column, " " * dash + _DASH)]
    # Keys that stand level with it are the item's too, and must stay level.
    shift = dash + len(_DASH) - node.column
    if shift and (level := _level_lines(node)):
        indents = ((line, len(lines[line]) - len(lines[line].lstrip(" "))) for line in level if lines[line].strip())
        changes += [_margin(node, line, indent, " " * (indent + shift)) for line, indent in indents]
    yield Fix("Add the dash", changes, preferred=True)


def _margin(node: Node, line: int, width: int, text: str) -> Edit:
    return Edit(node.chunk.file, Span(line, 0, line, width), text)


def _dash_column(node: Node, holder: Node) -> int:
    if holder.is_item:
        return len(edits.indentation(holder))
    # In a section each item is an entry of its own, so the others are found in the text.
    texts = node.chunk.file.text.lines
    inside = holder.column if holder.key else 0
    for numbers in (range(node.line + 1, len(texts)), range(node.line - 1, -1, -1)):
        lines = (line for number in numbers if not (line := read_line(texts[number])).is_empty)
        for line in takewhile(lambda line: line.indent > inside, lines):
            if line.has_dash and line.indent <= node.column:
                return line.indent
    return node.column - len(_DASH) if node.column - len(_DASH) > inside else node.column


def _level_lines(node: Node) -> range:
    """The lines below it as far as the next item, if some key among them is level with it."""
    texts = node.chunk.file.text.lines
    last = node.line
    is_level = False
    for number in range(node.line + 1, len(texts)):
        line = read_line(texts[number])
        if not line.is_empty:
            if line.indent < node.column or (line.has_dash and line.indent == node.column):
                break
            last, is_level = number, is_level or line.indent == node.column
    return range(node.line + 1, last + 1) if is_level else range(0)
