"""What each agent says of a memory path that several of them declare."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.semantics.links import incoming
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.options import boolean, choice
from abl_lsp.semantics.routes import TransferKind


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
    """By path. A declaration with a repeated, unknown or half-typed key is left out: it has a finding of its own."""
    return {path: said for path, declared in memory(unit).items() if (said := _traits(declared))}


def _traits(declared: Declaration) -> Traits | None:
    node = declared.node
    keys = {child.name: child for child in node.children if child.has_colon}
    if "" in keys or len(keys) < len(node.children):
        return None
    # An item of READS or WRITES takes no keys, so it says nothing by leaving one out.
    has_defaults = node.parent is None or node.parent.name not in ("READS", "WRITES")
    is_unmarked = declared.is_persistent and has_defaults and "SENSITIVE" not in keys
    has_scope = "SCOPE" in keys
    return Traits(
        scope=declared.scope if has_defaults and not has_scope else choice(keys.get("SCOPE")),
        type=choice(keys.get("TYPE")),
        is_sensitive=False if is_unmarked else boolean(keys.get("SENSITIVE")),
        states_scope=has_scope or declared.scope != "user",
    )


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
