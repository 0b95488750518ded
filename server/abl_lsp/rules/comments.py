"""Comments that follow a value, where the platform takes them for a part of it."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules import edits
from abl_lsp.rules.findings import Fix
from abl_lsp.syntax.lines import read_line
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


def trailing_comment(node: Node) -> Place | None:
    """The comment after a value that ends on its key's line."""
    if node.inline or node.is_multiline or "#" not in (text := node.chunk.lines[node.row]):
        return None
    column = read_line(text).comment
    return Place(node.chunk, node.row, column, node.row, len(text.rstrip())) if column >= 0 else None


def move_comment_up(comment: Place) -> Iterator[Fix]:
    text = comment.chunk.lines[comment.row]
    code = text[: comment.column].rstrip()
    margin = code[: read_line(text).indent]
    line = comment._replace(column=0, end_column=len(text))
    moved = f"{margin}{text[comment.column :].rstrip()}\n{code}"
    yield Fix("Move the comment to the line above", [edits.replace(line, moved)], safe=True, preferred=True)
