"""What each agent says of a memory path that several of them declare."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from abl_lsp.document.entry import TREE, Entry, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import finished, is_half_typed, lacks
from abl_lsp.semantics.links import incoming
from abl_lsp.semantics.memory import Declaration, memory, read_declaration
from abl_lsp.semantics.options import boolean, choice
from abl_lsp.semantics.repeats import is_disputed
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.syntax.tree import Node


class Traits(NamedTuple):
    """What a declaration says of its value. None stands for what it leaves open, or says in words that nobody knows."""

    scope: str | None
    type: str | None
    is_sensitive: bool | None
    # By SCOPE, by the list that it stands in or by its prefix, and not by default.
    states_scope: bool


class Statement(NamedTuple):
    agent: str
    traits: Traits
    is_persistent: bool
    anchor: Anchor[Declaration]


@derived
def traits(unit: Unit) -> dict[str, Traits]:
    """By path."""
    known = dict(chain.from_iterable(map(_traits_in, unit.entries_with(Tag.DECLARATION))))
    return {path: known[declared.node] for path, declared in memory(unit).items() if declared.node in known}


@per_entry
def _traits_in(entry: Entry) -> list[tuple[Node, Traits]]:
    found = (read_declaration(node) for node in entry.tagged[Tag.DECLARATION] if not is_half_typed(node))
    return [(declared.node, _traits(declared)) for declared in found if declared]


def _traits(declared: Declaration) -> Traits:
    node = declared.node
    # An item of READS or WRITES takes no keys, so it says nothing by leaving one out.
    is_shorthand = node.parent is not None and node.parent.name in ("READS", "WRITES")
    has_default_scope = not is_shorthand and lacks(node, "SCOPE")
    is_unmarked = declared.is_persistent and not is_shorthand and lacks(node, "SENSITIVE")
    is_prefixed = (node.key or node.get("NAME", "PATH") or node.value).startswith(TREE)
    return Traits(
        scope=declared.scope if has_default_scope else choice(_settled(node, "SCOPE")),
        type=choice(_settled(node, "TYPE")),
        is_sensitive=False if is_unmarked else boolean(_settled(node, "SENSITIVE")),
        states_scope=is_prefixed or not declared.is_persistent or node.child("SCOPE") is not None,
    )


def _settled(declaration: Node, key: str) -> Node | None:
    return None if is_disputed(declaration, key) else finished(declaration, key)


@Table
def statements(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Statement]]:
    """By path."""
    if unit.is_opaque:
        return
    name, declarations = unit.name, memory(unit)
    for path, said in traits(unit).items():
        declared = declarations[path]
        yield path, Statement(name, said, declared.is_persistent, anchors.to(declared, path))


def about_one_value(view: View, path: str, one: Statement, other: Statement) -> bool:
    """Whether two agents mean the same value by a path.

    A session variable is each agent's own, until a handoff copies it to the target.
    """
    if one.is_persistent and other.is_persistent:
        return True
    if one.is_persistent or other.is_persistent:
        return "." in path
    return _hands_off(view, one.agent, other.agent) or _hands_off(view, other.agent, one.agent)


def _hands_off(view: View, caller: str, target: str) -> bool:
    return any(link.caller == caller and link.kind is TransferKind.HANDOFF for link in incoming(view, target))
