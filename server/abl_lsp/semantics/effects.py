"""Whether a tool reads or writes."""

from __future__ import annotations

from abl_lsp.semantics.certainty import is_whole, lacks
from abl_lsp.semantics.options import boolean, choice, chosen
from abl_lsp.syntax.tree import Node

_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_READING_OPERATIONS = {"get", "query", "count"}


def hinted(tool: Node, name: str) -> Node | None:
    """A key that stands either on the tool or among its hints."""
    return next((node for holder in (tool, *tool.all("hints")) for node in holder.all(name)), None)


def effect_of(tool: Node) -> str:
    """The tool's `effect`, stated or implied by its binding; empty where this declaration does not tell."""
    if stated := tool.child("effect"):
        return choice(stated) or ""
    if switch := hinted(tool, "side_effects"):
        return {True: "side_effect", False: "read_only", None: ""}[boolean(switch)]
    if not lacks(tool, "effect", "side_effects"):
        return ""
    kind = chosen(tool, "type")
    if kind == "http" and (method := chosen(tool, "method")):
        return "side_effect" if method in _WRITING_METHODS else "read_only"
    if kind == "table":
        return _table_effect(tool)
    return "read_only" if kind == "searchai" else ""


def _table_effect(tool: Node) -> str:
    listed = tool.child("operations")
    if listed is None:
        return "read_only" if lacks(tool, "operations") else ""
    operations = {choice(item) for item in listed.items}
    if operations - _READING_OPERATIONS - {None}:
        return "state_write"
    return "read_only" if is_whole(listed) and None not in operations else ""
