"""Which values are sensitive: memory, fields and entities that are marked so."""

from __future__ import annotations

from typing import Literal, NamedTuple

from abl_lsp.document.entry import Entry, ancestry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.memory import declarations, declared_paths
from abl_lsp.semantics.options import is_off, is_on
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


class Mark(NamedTuple):
    name: str
    kind: Literal["memory", "field", "entity"]
    place: Place


@digest
def _fields_that_may_be_marked(entry: Entry) -> list[Node]:
    return [field for field in entry.tagged.get(Tag.FIELD, ()) if field.child("sensitive", "entity_ref")]


@derived
def marks(unit: Unit) -> dict[str, Mark]:
    """By name: the values that the unit itself calls sensitive. A field inherits its entity's mark."""
    entities = {node.key: node for node in unit.nodes(Tag.ENTITY) if is_on(node, "SENSITIVE", "sensitive")}
    found = {name: Mark(name, "entity", node.key_place) for name, node in entities.items()}
    for declared in declarations(unit):
        if declared.is_sensitive:
            found[declared.path] = Mark(declared.path, "memory", declared.place)
    for field in _fields_that_may_be_marked(unit):
        if is_on(field, "sensitive") or (field.get("entity_ref") in entities and not is_off(field, "sensitive")):
            found[field.key] = Mark(field.key, "field", field.key_place)
    return found


def mark_of(unit: Unit, path: str) -> Mark | None:
    """The unit's own mark on a path, or on the object that it is a member of."""
    return next((marks(unit)[name] for name in ancestry(path) if name in marks(unit)), None)


@per_view
def _marked_scopes(view: View, path: str) -> set[str]:
    return {fact.scope for fact in view.lookup(declared_paths, path) if fact.is_sensitive and fact.is_persistent}


def is_sensitive_in_store(view: View, path: str, scope: str) -> bool:
    """Agents share a persistent path of one scope, so one agent's mark holds for all of them."""
    return any(scope in _marked_scopes(view, name) for name in ancestry(path))
