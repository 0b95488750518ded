"""Where the cursor is: the word around it, its node, and the block that its line belongs to."""

from __future__ import annotations

from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.features.cursor import LOOK_BACK, node_at
from abl_lsp.index.project import Member
from abl_lsp.schema.values import Form
from abl_lsp.syntax.layout import DOCUMENTS
from abl_lsp.syntax.lines import read_line, width
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span


class Site:
    """One request. Whoever makes the suggestions may widen the word, and sets `lead` and `needs_project`."""

    def __init__(self, member: Member, line: int, column: int, trigger: str) -> None:
        self.member, self.line, self.column, self.trigger = member, line, column, trigger
        self.document = member.document
        self.unit = self.document.unit_at(line)
        self.text = self.document.text.lines[line]
        self.shape = read_line(self.text)
        self.node = node_at(self.document, line, column)
        self.is_after_dash = self.shape.has_dash and column > self.shape.indent
        self.lead = ""
        self.needs_project = False
        self.select_word("._")

    def select_word(self, joiners: str) -> None:
        """Letters, digits and these characters, on both sides of the cursor."""

        def belongs(at: int) -> bool:
            character = self.text[at]
            is_arrow_or_dash = self.text.startswith("->", at) or (self.shape.has_dash and at == self.shape.indent)
            return character.isalnum() or (character in joiners and not is_arrow_or_dash)

        self.start = self.end = self.column
        while self.start and belongs(self.start - 1):
            self.start -= 1
        while self.end < len(self.text) and belongs(self.end):
            self.end += 1

    @property
    def span(self) -> Span:
        return Span(self.line, self.start, self.line, self.end)

    @property
    def typed(self) -> str:
        return self.text[self.start : self.column]

    @property
    def rest(self) -> str:
        """What follows the word, up to any comment."""
        return self.text[self.end : self.shape.value_end]

    def text_from(self, column: int) -> str:
        """What stands between a column and the word."""
        return self.text[max(column, self.start - LOOK_BACK) : self.start]

    def entry_above(self) -> Entry:
        """The entry of the nearest line above with anything on it. A half-typed line may have cut itself off."""
        lines = self.document.text.lines
        above = (line for line in range(self.line - 1, -1, -1) if not read_line(lines[line]).is_empty)
        return self.document.entry_at(next(above, 0))

    def parent(self) -> Node:
        """The node that this line belongs to, judged by its depth and the lines above it alone."""
        entry, has_dash = self.entry_above(), self.is_after_dash
        depth = width(self.text[: min(self.shape.indent, self.column)], entry.tab_width)
        earlier = [node for node in nodes_of(entry) if node.line < self.line and not node.inline]
        node = max(reversed(earlier), key=lambda node: node.row, default=entry.root)
        while node.parent is not None and not _takes(entry, node, depth, has_dash):
            node = node.parent
        is_at_margin = not depth and not has_dash
        if node.parent is not None or (entry.is_child and not is_at_margin):
            return node
        document_root = Node(entry, 0, 0, entry.root.source)
        document_root.spec = DOCUMENTS[self.unit.owner] if is_at_margin else None
        return document_root


def _takes(entry: Entry, node: Node, depth: int, has_dash: bool) -> bool:
    spec = node.spec
    column = node.dash if node.is_item and node.dash >= 0 else node.column
    own_depth = width(entry.lines[node.row][:column], entry.tab_width)
    if spec and spec.value and not spec.is_block and node.source.text and not node.block:
        # A line too deep below `path: x` is its sibling. Below unquoted text it is more text.
        return own_depth < depth and spec.value.form in (Form.TEMPLATE, Form.PLAIN) and not node.source.is_quoted
    opens_list = spec is not None and spec.item is not None and not node.is_item and not node.source.text
    return own_depth < depth or (own_depth == depth and has_dash and opens_list)
