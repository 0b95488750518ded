"""What stands at a position."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.model.document import Document
from abl_lsp.model.entry import Entry, Occurrence
from abl_lsp.syntax.tree import Node


def nodes_of(entry: Entry) -> Iterator[Node]:
    for top in entry.root.children:
        yield from top.walk()


def occurrence_at(document: Document, line: int, column: int) -> Occurrence | None:
    uses = (use for listed in document.entry_at(line).occurrences.values() for use in listed)
    return next((use for use in uses if use.place.span.holds(line, column)), None)


def node_at(document: Document, line: int, column: int) -> Node | None:
    """The innermost node that starts on the line ahead of the column, or whose value runs over the line."""
    found = None
    for node in nodes_of(document.entry_at(line)):
        if node.line == line and node.column <= column:
            # An element ends at its comma; the space after it is the collection's.
            gap = document.text.lines[line][node.place.end_column : column] if node.inline else ""
            found = found if gap.strip() else node
        elif node.line < line <= node.source.place.span.end_line:
            found = node
    return found
