"""An agent's HANDOFF and DELEGATE entries, and the grants on them."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from abl_lsp.document.entry import GRANTED, TREE, split_prefix
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import lacks
from abl_lsp.semantics.options import boolean, choice
from abl_lsp.semantics.repeats import is_disputed
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

Standing = Literal["live", "retired", "misplaced"]
RETURN_TO_PARENT = "__return_to_parent__"
_REMOTE_KEYS = ("LOCATION", "ENDPOINT", "REMOTE")


class TransferKind(StrEnum):
    HANDOFF = "handoff"
    DELEGATE = "delegate"


class Grant(NamedTuple):
    """A grant as it is written. `grants` says what it gives."""

    node: Node
    # The path as written, and without its prefix.
    written: str
    path: str
    place: Place
    # As written, or the default.
    access: str

    @property
    def is_bare(self) -> bool:
        """A string, where `- path:` is wanted."""
        return bool(self.node.source.text) and not self.node.expanded

    @property
    def has_two_accesses(self) -> bool:
        return is_disputed(self.node, "access")

    @property
    def is_onward(self) -> bool:
        """Passes on something that this agent was itself granted."""
        return self.written.startswith(GRANTED)

    @property
    def has_tree_prefix(self) -> bool:
        return self.written.startswith(TREE)

    @property
    def asks_to_write(self) -> bool:
        return self.access == "readwrite"


class GrantList(NamedTuple):
    node: Node
    standing: Standing
    grants: list[Grant]


class Route(NamedTuple):
    node: Node
    # The agent's name, where the entry has an alias of it.
    target: str
    grant_lists: list[GrantList]

    @property
    def kind(self) -> TransferKind:
        return TransferKind.HANDOFF if self.node.tag is Tag.HANDOFF else TransferKind.DELEGATE

    @property
    def is_delegation(self) -> bool:
        return self.node.tag is Tag.DELEGATE

    @property
    def written_target(self) -> str:
        return self.node.get("TO")

    @property
    def place(self) -> Place:
        """The target's name."""
        target = self.node.child("TO")
        return target.value_place if target else self.node.key_place

    @property
    def grants(self) -> list[Grant]:
        """Those that have the right key and place."""
        return [grant for held in self.grant_lists if held.standing == "live" for grant in held.grants if grant.path]

    @property
    def has_two_targets(self) -> bool:
        """As when the next route lacks its dash. Then nothing that the entry says is known to be for `target`."""
        return is_disputed(self.node, "TO")

    @property
    def is_remote(self) -> bool | None:
        """Whether the target is outside the project. None if a misspelt or half-typed line leaves that open."""
        remote = self.node.child("REMOTE")
        location = self.node.child("LOCATION") or (remote.child("location") if remote else None)
        if location is not None and location.value:
            return {"remote": True, "local": False}.get(choice(location) or "")
        if self.node.child("REMOTE", "ENDPOINT") is not None:
            return True
        return False if lacks(self.node, *_REMOTE_KEYS) else None

    @property
    def is_local(self) -> bool:
        """It is certain that the target is meant to be in the project."""
        return self.is_remote is False

    @property
    def returns(self) -> bool | None:
        """Whether control comes back. None while the key or its value is half typed."""
        if self.is_delegation:
            return True
        return False if lacks(self.node, "RETURN", "EXPECT_RETURN") else boolean(self.node.child("RETURN"))

    def setting(self, name: str) -> Node | None:
        """`pass`, `summary`, `history` or `set`, from CONTEXT or from the entry. CONTEXT drops upper-case keys."""
        context = None if self.is_delegation else self.node.child("CONTEXT")
        inner = next((node for node in context.all(name) if node.key == name), None) if context else None
        return inner or self.node.child(name.upper())


@derived
def aliases(unit: Unit) -> dict[str, str]:
    """The agent that each `alias: Agent` line of the roster stands for."""
    return aliases_in(unit.nodes(Tag.ROSTER))


def aliases_in(rosters: Iterable[Node]) -> dict[str, str]:
    pairs = (node for roster in rosters for node in roster.children)
    return {pair.key: pair.value for pair in pairs if pair.key and pair.value}


@derived
def routes(unit: Unit) -> list[Route]:
    """In the order of the text."""
    nodes = sorted(unit.nodes(Tag.HANDOFF) + unit.nodes(Tag.DELEGATE), key=lambda node: node.line)
    named = aliases(unit)
    return [
        Route(node, named.get(node.get("TO"), node.get("TO")), _grant_lists(node, unit.is_opaque)) for node in nodes
    ]


def lone_route(node: Node) -> Route:
    """A route as far as its own entry tells: without its grants, and with no alias resolved."""
    return Route(node, node.get("TO"), [])


def _grant_lists(route: Node, is_yaml: bool) -> list[GrantList]:
    holders = [route, *route.all("CONTEXT")]
    lists = [child for holder in holders for child in holder.children if child.tag is Tag.GRANTS]
    return [GrantList(node, _standing(node, route, is_yaml), list(map(read_grant, node.items))) for node in lists]


def _standing(node: Node, route: Node, is_yaml: bool) -> Standing:
    if node.name == "grant_memory":
        return "retired"
    # Where grants go in YAML is not published, and neither is the fate of a lower-case key on a delegate.
    on_entry = node.parent is route
    is_live = on_entry if route.tag is Tag.DELEGATE else not on_entry and node.key == "memory_grants"
    return "live" if is_live or is_yaml else "misplaced"


def read_grant(item: Node) -> Grant:
    holder = item.child("path") or item
    written = "" if holder.expanded else holder.value
    return Grant(item, written, split_prefix(written)[1], holder.value_place, item.get("access") or "read")
