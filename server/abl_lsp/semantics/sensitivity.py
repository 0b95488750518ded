"""Which values are sensitive: memory, fields and entities that are marked so."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from abl_lsp.document.entry import Entry, ancestry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import lacks
from abl_lsp.semantics.memory import declarations, declared_paths
from abl_lsp.semantics.options import chosen, is_off, is_on
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

MarkKind = Literal["memory", "field", "entity"]
_SECRET_TYPES = ("password", "passcode")


class Mark(NamedTuple):
    name: str
    kind: MarkKind
    place: Place
    node: Node


@digest
def _fields_that_may_be_marked(entry: Entry) -> list[Node]:
    return [field for field in entry.tagged.get(Tag.FIELD, ()) if field.child("sensitive", "entity_ref")]


@derived
def marks(unit: Unit) -> dict[str, Mark]:
    """By name: the values that the unit itself calls sensitive. A field inherits its entity's mark."""
    entities = {node.key: node for node in unit.nodes(Tag.ENTITY) if is_on(node, "SENSITIVE", "sensitive")}
    found = {name: Mark(name, "entity", node.key_place, node) for name, node in entities.items()}
    for declared in declarations(unit):
        if declared.is_sensitive:
            found[declared.path] = Mark(declared.path, "memory", declared.place, declared.node)
    for field in _fields_that_may_be_marked(unit):
        if is_on(field, "sensitive") or (field.get("entity_ref") in entities and not is_off(field, "sensitive")):
            found[field.key] = Mark(field.key, "field", field.key_place, field)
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


class Display(StrEnum):
    """What a reply shows of the value."""

    RAW = auto()
    MASKED = auto()
    # Its mode or mask is misspelt or half typed, which has a finding of its own.
    UNKNOWN = auto()


class SourceFact(NamedTuple):
    name: str
    kind: MarkKind
    display: Display
    anchor: Anchor[Mark]


@digest
def _secret_fields(entry: Entry) -> list[Node]:
    return [field for field in entry.tagged.get(Tag.FIELD, ()) if chosen(field, "type") in _SECRET_TYPES]


@derived
def sources(unit: Unit) -> dict[str, Mark]:
    """By name: the values to follow. Those are the marked ones, and passwords and passcodes without a mark."""
    secrets = {field.key: Mark(field.key, "field", field.key_place, field) for field in _secret_fields(unit)}
    return secrets | marks(unit)


@Table
def sensitive_sources(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, SourceFact]]:
    if unit.owner is Owner.AGENT:
        for name, mark in sorted(sources(unit).items()):
            yield "", SourceFact(name, mark.kind, _display(mark), anchors.to(mark, name))


def _display(mark: Mark) -> Display:
    node = mark.node
    if mark.kind == "field" and chosen(node, "type") in _SECRET_TYPES:
        return Display.MASKED
    key, mask_key = (
        ("SENSITIVE_DISPLAY", "MASK_CONFIG") if mark.kind == "memory" else ("sensitive_display", "mask_config")
    )
    if mark.kind == "entity" or lacks(node, key):
        return Display.RAW
    counts = (count for mask in node.all(mask_key) for count in mask.all("show_first", "show_last"))
    is_understood = chosen(node, key) is not None and all(count.value.isdecimal() for count in counts)
    return Display.MASKED if is_understood else Display.UNKNOWN
