"""The table of occurrences, looked up by node."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from abl_lsp.document.entry import Entry, Occurrence, per_entry
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.tree import Node


def occurrences_in(holder: Node, kind: Kind) -> Iterator[Occurrence]:
    """The names of one kind at and below a node."""
    by_node = _by_node(cast("Entry", holder.chunk))
    return (use for node in holder.walk() for use in by_node.get(node, ()) if use.kind is kind)


@per_entry
def _by_node(entry: Entry) -> dict[Node, list[Occurrence]]:
    found: dict[Node, list[Occurrence]] = {}
    for uses in entry.occurrences.values():
        for use in uses:
            found.setdefault(use.node, []).append(use)
    return found
