"""Edits that add a declaration to an agent's MEMORY."""

from __future__ import annotations

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.memory import Declaration
from abl_lsp.text import Edit


def declare(unit: Unit, item: str, is_persistent: bool) -> list[Edit]:
    """Add an item to MEMORY, creating the section or its list if need be."""
    group = "persistent" if is_persistent else "session"
    if holder := next((node for node in unit.nodes(Tag.MEMORY_GROUP) if node.name == group), None):
        return edits.append_element(holder, item)
    block = edits.block(f"{group}:", item)
    if section := unit.section("MEMORY"):
        return [] if section.head.source.text else [edits.append_to_section(section, block)]
    head = "memory:" if unit.is_opaque else "MEMORY:"
    return [edits.add_section(unit, edits.block(head, block), "HANDOFF", "DELEGATE")]


def declare_new(unit: Unit, path: str, *, in_tree: bool) -> list[Edit]:
    """With the scope that the path's first segment suggests."""
    root, dot, _ = path.partition(".")
    if not dot and not in_tree:
        return declare(unit, f"- {path}", False)
    scope = "execution_tree" if in_tree or root == "workflow" else "project" if root == "project" else "user"
    head, key = ("path", "scope") if unit.is_opaque else ("PATH", "SCOPE")
    return declare(unit, f"- {head}: {path}\n  {key}: {scope}", True)


def declare_like(unit: Unit, declared: Declaration) -> list[Edit]:
    """As another agent does."""
    node = declared.node
    lines = [f"- PATH: {declared.path}" if declared.is_persistent else f"- {declared.path}"]
    own = (child for child in node.children if child.spec and not child.spec.hidden)
    lines += [f"  {line}" for child in own for line in edits.lines_of(child).split("\n")]
    if declared.access != "readwrite" and not node.child("ACCESS"):
        lines.append(f"  ACCESS: {declared.access}")
    if declared.scope == "execution_tree" and not node.child("SCOPE"):
        lines.append("  SCOPE: execution_tree")
    return declare(unit, "\n".join(lines), declared.is_persistent)
