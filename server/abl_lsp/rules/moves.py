"""Fixes that put a line, and all below it, somewhere else."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules import edits
from abl_lsp.rules.findings import Fix
from abl_lsp.rules.wording import quote
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit


def as_item(node: Node) -> str:
    return "- " + edits.lines_of(node).replace("\n", "\n  ")


def to_end_of(holder: Node, node: Node) -> list[Edit]:
    """Make a node the holder's last child. Its comments go with it."""
    return [edits.append_child(holder, edits.with_comments(node, edits.lines_of(node))), *edits.take(node)]


def move_below(node: Node, holder: Node, *, safe: bool = False) -> Iterator[Fix]:
    if not (node.inline or holder.inline):
        yield Fix(f"Move {node.name} below {holder.name}", to_end_of(holder, node), safe, preferred=True)


def align_with(node: Node, sibling: Node) -> Iterator[Fix]:
    """Shift a key, and all below it, to the column of another."""
    if node.dash < 0 and not (node.inline or sibling.inline):
        shifted = edits.indent(edits.lines_of(node), edits.indentation(sibling), node.chunk.file)
        edit = edits.replace(node.place._replace(column=0), shifted)
        yield Fix(f"Align with {quote(sibling.key)}", [edit], preferred=True)


def removal(node: Node, title: str = "", *, safe: bool = False) -> Iterator[Fix]:
    yield Fix(title or f"Remove {node.name}", edits.remove(node), safe)


def key_removal(node: Node, *, preferred: bool = False) -> Iterator[Fix]:
    """Its title has the key as the author wrote it."""
    yield Fix(f"Remove {quote(node.key)}", edits.remove(node), preferred=preferred)


def unfold_map(node: Node) -> Iterator[Fix]:
    if node.children and not node.inline and not node.is_multiline:
        pairs = "\n".join(edits.lines_of(child) for child in node.children)
        yield Fix("Write it as a block", [edits.clear_value(node), edits.prepend_child(node, pairs)], preferred=True)
