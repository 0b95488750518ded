"""What stands at a position."""

from __future__ import annotations

from abl_lsp.document.document import Document
from abl_lsp.document.entry import Occurrence, nodes_of
from abl_lsp.schema.values import Form, Kind
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.tree import Node

# How much of a line ahead of the cursor is read, so that an enormous one costs no more than others.
LOOK_BACK = 2000
# YAML gives tools and steps other shapes, so what the parser takes for their names there is not to be trusted.
KINDS_KNOWN_IN_YAML = (Kind.AGENT, Kind.VARIABLE)


def occurrence_at(document: Document, line: int, column: int) -> Occurrence | None:
    uses = (use for listed in document.entry_at(line).occurrences.values() for use in listed)
    found = next((use for use in uses if use.place.span.holds(line, column)), None)
    return None if found and document.is_yaml and found.kind not in KINDS_KNOWN_IN_YAML else found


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


def is_in_text(node: Node | None, line: int) -> bool:
    """On a line of a `|` block or the like, where nothing is a key or a comment."""
    if node is None or node.line >= line:
        return False
    spec = node.spec
    is_condition = spec is not None and spec.value is not None and spec.value.form is Form.CONDITION
    return not is_condition and (bool(node.block) or (spec is not None and spec.verbatim))


def is_in_comment(document: Document, node: Node | None, line: int, column: int) -> bool:
    return 0 <= read_line(document.text.lines[line]).comment < column and not is_in_text(node, line)


def open_tag(before: str) -> str | None:
    """What follows a `{{` that this text leaves open."""
    return before.rpartition("{{")[2] if before.rfind("{{") > before.rfind("}}") else None
