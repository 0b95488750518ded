"""At which levels a line can stand, given the lines above it, and how well it fits at each.

Indenting as you type, completion and the finding for a slip in indentation all ask here.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.schema.documents import INLINE_PROFILE
from abl_lsp.schema.keys import Key
from abl_lsp.schema.values import Form, Role
from abl_lsp.syntax.layout import DOCUMENTS
from abl_lsp.syntax.lines import INDENT_CHARACTERS, read_line, width
from abl_lsp.syntax.peg import brackets
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit, Span

TEXT_FORMS = (Form.PLAIN, Form.TEMPLATE)


class Fit(IntEnum):
    NONE = 0
    # As a name or a value of the author's, which nearly anything could be.
    OPEN = 1
    # As a key that is accepted and never offered, or is spelled in another case.
    TOLERATED = 2
    EXACT = 3


class Level(NamedTuple):
    """A block that is still open at a line."""

    holder: Node
    spec: Key
    # The indentation of the lines in it: that of those above, or else one step deeper than the holder.
    margin: str
    # Those lines above.
    above: list[Node]

    @property
    def depth(self) -> int:
        return width(self.margin, self.holder.chunk.tab_width)

    @property
    def is_top(self) -> bool:
        return self.holder.parent is None and not self.spec.name

    def fit(self, text: str) -> Fit:
        """How well a line would stand here, whatever its indentation is now."""
        line = read_line(text)
        key, value = text[line.start : line.key_end], text[line.value_start : line.value_end]
        if line.has_dash and not (self.spec.bulleted and key):
            return self._item_fit(key, value)
        if known := _fixed_fit(self.spec, key, value):
            return known
        if self.holder.source.text:
            return Fit.NONE
        # What looks like a key of several words is a phrase: `CALL pay WITH: {...}`.
        takes_it = self.spec.unknown is None or (self.spec.named if key and " " not in key else self.spec.line)
        return Fit.OPEN if takes_it else Fit.NONE

    def has(self, key: str) -> bool:
        """A key that may stand once is there already."""
        row = self.spec.find(key)
        return row is not None and not row.repeats and any(node.spec is row for node in self.above)

    def _item_fit(self, key: str, value: str) -> Fit:
        item = self.spec.item
        is_listed = (node.is_item or (node.dash >= 0 and self.spec.bulleted) for node in self.above)
        holds_other_lines = bool(self.above) and not any(is_listed)
        if self.holder.source.text or holds_other_lines:
            return Fit.NONE
        if item is None:
            return Fit.OPEN if self.spec.unknown is None or self.spec.bulleted else Fit.NONE
        if known := _fixed_fit(item, key, value):
            return known
        refers = item.value is not None and item.value.form is Form.NAME and item.value.role is not Role.DECLARE
        is_a_value = item.value is not None and not (key and refers)
        return Fit.OPEN if is_a_value or item.names or item.unknown is None or not (key or value) else Fit.NONE


def _fixed_fit(holder: Key, key: str, value: str) -> Fit:
    row = holder.find(key or value)
    if row is None or not (key or row.bare):
        return Fit.NONE
    if row.flag:
        # A section that merely draws a notice is still a section.
        return Fit.EXACT if row.named and holder.spells(key) else Fit.NONE
    if holder.spells(key or value):
        return Fit.TOLERATED if row.hidden else Fit.EXACT
    return Fit.NONE if holder.miscased else Fit.TOLERATED


def margin_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(INDENT_CHARACTERS))]


def key_of(text: str) -> str:
    line = read_line(text)
    return text[line.start : line.key_end]


def depth_of(text: str, tab_width: int) -> int:
    return width(margin_of(text), tab_width)


def reindent(document: Document, line: int, margin: str) -> Edit:
    """The edit that gives one line this indentation. A byte-order mark stays."""
    text = document.text.lines[line]
    return Edit(document, Span(line, int(text.startswith("\ufeff")), line, len(margin_of(text))), margin)


def entry_above(document: Document, line: int) -> Entry:
    """The entry of the nearest line above with anything on it. A half-typed line may have cut itself off."""
    lines = document.text.lines
    above = (number for number in range(line - 1, -1, -1) if not read_line(lines[number]).is_empty)
    return document.entry_at(next(above, 0))


def open_nodes(document: Document, line: int) -> list[Node]:
    """The last node above the line and all that hold it, as far as its entry's root."""
    entry = entry_above(document, line)
    earlier = [node for node in nodes_of(entry) if node.line < line and not node.inline]
    nodes = [max(reversed(earlier), key=lambda node: node.row, default=entry.root)]
    while nodes[-1].parent is not None:
        nodes.append(nodes[-1].parent)
    return nodes


def levels_at(document: Document, line: int, step: str = "  ") -> list[Level]:
    """From the innermost block to the top level. `step` indents the first line of a block."""
    *nodes, root = open_nodes(document, line)
    if root.name:
        nodes.append(root)
    levels = []
    for node in nodes:
        if node.spec is not None and node.spec.is_block and not node.expanded:
            above = [child for child in node.children if child.line < line and not child.inline]
            levels.append(Level(node, node.spec, _inner_margin(node, above, step), above))
    top = Node(root.chunk, 0, 0, root.source)
    row = DOCUMENTS[document.unit_at(root.line).owner]
    top.take_row(row)
    return [*levels, Level(top, row, "", [])]


def _inner_margin(holder: Node, above: list[Node], step: str) -> str:
    if above:
        return own_margin(above[0])
    if holder.spec is INLINE_PROFILE:
        return ""
    if holder.parent is None:
        return step
    return own_margin(holder) + ("  " if holder.is_item else step)


def own_margin(node: Node) -> str:
    """The indentation of a line that would be the node's sibling."""
    text = node.chunk.lines[node.row].lstrip("\ufeff")
    is_behind_a_dash = node.dash >= 0 and not node.is_item and node.parent is not None and node.parent.row == node.row
    return margin_of(text) + " " * (node.column - node.dash if is_behind_a_dash else 0)


def own_depth(node: Node) -> int:
    """The width of `own_margin`. A section that is split stands at the margin."""
    return width(own_margin(node), node.chunk.tab_width) if node.parent else 0


def level_of(levels: list[Level], text: str) -> Level | None:
    """The block that a line is in as it is indented now. None if that is no block, such as the lines below a value."""
    depth, has_dash = depth_of(text, levels[0].holder.chunk.tab_width), read_line(text).has_dash
    for level in levels:
        holder = level.holder
        holder_depth = own_depth(holder)
        # As in YAML, items may stand level with their key.
        is_level_list = has_dash and depth == holder_depth and not level.above and not holder.is_item
        if depth == level.depth and (level.fit(text) or not has_dash):
            return level
        if not level.is_top and (depth > holder_depth or (is_level_list and level.fit(text))):
            return level
    return None


def is_prose(document: Document, line: int) -> bool:
    """The line belongs to a value that starts above it: a `|` block, running text, or open brackets."""
    text = document.text.lines[line]
    for node in open_nodes(document, line)[:-1]:
        spec, source, tab_width = node.spec, node.source, node.chunk.tab_width
        if line <= source.place.span.end_line:
            return True
        if depth_of(text, tab_width) <= own_depth(node):
            continue
        takes_text = spec is not None and spec.value is not None and spec.value.form in TEXT_FORMS
        holds_lines = any(child.line < line for child in node.children)
        if node.block or brackets(source.text)[0] > 0 or (takes_text and not source.is_quoted and not holds_lines):
            return True
    return False
