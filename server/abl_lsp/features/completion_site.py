"""Where the cursor is: the word around it, its node, and the block that its line belongs to."""

from __future__ import annotations

from functools import cached_property
from itertools import islice, takewhile

from abl_lsp.document.entry import Entry
from abl_lsp.features.cursor import LOOK_BACK, node_at
from abl_lsp.index.project import Member
from abl_lsp.semantics.levels import (
    TEXT_FORMS,
    depth_of,
    entry_above,
    key_of,
    level_of,
    levels_at,
    open_nodes,
    own_depth,
)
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
        return entry_above(self.document, self.line)

    def parent(self) -> Node:
        """The node that this line belongs to, judged by its depth and the lines above it alone."""
        margin = self.text[: min(self.shape.indent, self.column)]
        last = open_nodes(self.document, self.line)[0]
        if _takes_more_text(last) and width(margin, last.chunk.tab_width) > own_depth(last):
            return last
        levels, start = levels_at(self.document, self.line), margin + ("-" if self.is_after_dash else "")
        level = level_of(levels, start) if start else levels[-1]
        return level.holder if level else Node(last.chunk, 0, 0, last.source)

    @cached_property
    def keys_below(self) -> set[str]:
        """In capitals, the keys of the lines that are directly below this one."""
        lines, tab_width = self.document.text.lines, self.document.entries[0].tab_width
        filled = (text for text in islice(lines, self.line + 1, None) if not read_line(text).is_empty)
        below = list(takewhile(lambda text: depth_of(text, tab_width) > depth_of(self.text, tab_width), filled))
        first = depth_of(below[0], tab_width) if below else 0
        return {key_of(text).upper() for text in below if depth_of(text, tab_width) == first}


def _takes_more_text(node: Node) -> bool:
    """A line too deep below `path: x` is its sibling. Below unquoted text, or a key with no value yet, it is not."""
    spec = node.spec
    if spec is None or node.block:
        return True
    if spec.is_block or spec.value is None:
        return False
    return not node.source.text or (spec.value.form in TEXT_FORMS and not node.source.is_quoted)
