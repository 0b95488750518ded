"""Inline lists and maps as nodes, so that `[a, b]` and a block list look alike to everything above."""

from __future__ import annotations

from parsimonious.exceptions import ParseError

from abl_lsp.syntax import peg
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node


def is_map(source: Source) -> bool:
    return source.text.startswith("{") and not source.text.startswith("{{")


def inline_children(source: Source) -> tuple[list[Node], bool]:
    """The items or pairs of `[...]`, `{...}` or `a, b`, and whether the collection is well formed."""
    rule = "map" if is_map(source) else "list" if source.text.startswith("[") else "bare_list"
    try:
        found = peg.find(peg.parse("lines", rule, source.text), {"member", "element", "closed_list", "closed_map"})
    except ParseError:
        return [], False
    nodes = []
    for match in found:
        whole = source.slice(match.start, match.end)
        parts = peg.find(match, {"member_key", "element"}) if match.expr_name == "member" else []
        if match.expr_name == "element":
            node = Node(source.chunk, whole.row, whole.column, whole)
            node.is_item = True
        elif parts and parts[0].expr_name == "member_key":
            value = source.slice(parts[1].start if parts[1:] else match.end, match.end)
            key = parts[0].text
            node = Node(source.chunk, whole.row, whole.column, value, key.strip("\"'"), whole.column + len(key))
        elif parts:
            node = Node(source.chunk, whole.row, whole.column, whole)
        else:
            continue
        node.inline = True
        node.end_row = whole.place.end_row
        nodes.append(node)
    return nodes, rule == "bare_list" or (bool(found) and found[-1].expr_name.startswith("closed"))
