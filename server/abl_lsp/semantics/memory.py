"""What an agent's MEMORY declares."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.document.entry import TREE, ancestry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

SCOPES = ("session", "user", "project", "execution_tree")
ACCESSES = ("read", "write", "readwrite")


class Declaration(NamedTuple):
    path: str
    # With their defaults filled in. A misspelt value stays as it was written.
    scope: str
    access: str
    node: Node
    place: Place

    @property
    def is_persistent(self) -> bool:
        return self.scope != "session"

    @property
    def allows_write_grant(self) -> bool:
        return self.scope == "execution_tree" and self.access == "readwrite"

    @property
    def is_sensitive(self) -> bool:
        return self.node.get("SENSITIVE").lower() in ("true", "yes")

    @property
    def has_default(self) -> bool:
        return self.node.child("DEFAULT_VALUE", "INITIAL") is not None


@derived
def declarations(unit: Unit) -> list[Declaration]:
    found = []
    for node in unit.nodes(Tag.DECLARATION):
        holder = node.child("NAME", "PATH") or node
        written, place = (node.key, node.key_place) if node.key else (holder.value, holder.value_place)
        if not written:
            continue
        group = node.parent.name if node.parent else ""
        path = written.removeprefix(TREE)
        is_session = group == "session" or (group == "MEMORY" and "." not in path and holder.key.upper() != "PATH")
        default_scope = "session" if is_session else "user" if path == written else "execution_tree"
        access = node.get("ACCESS").lower() or {"READS": "read", "WRITES": "write"}.get(group, "readwrite")
        found.append(Declaration(path, node.get("SCOPE").lower() or default_scope, access, node, place))
    return found


@derived
def memory(unit: Unit) -> dict[str, Declaration]:
    """By path. Of two declarations of one path, the one that allows more is believed."""
    found: dict[str, Declaration] = {}
    for declaration in declarations(unit):
        first = found.setdefault(declaration.path, declaration)
        if declaration.allows_write_grant and not first.allows_write_grant:
            found[declaration.path] = declaration
        elif declaration.access != first.access and not first.allows_write_grant:
            found[declaration.path] = first._replace(access="readwrite")
    return found


def declaration_of(unit: Unit, path: str) -> Declaration | None:
    """The declaration of a path, or of the object that it is a member of."""
    declared = memory(unit)
    return next((declared[name] for name in ancestry(path) if name in declared), None)
