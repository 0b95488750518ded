"""An agent's HANDOFF and DELEGATE entries, and the grants on them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from abl_lsp.document.entry import GRANTED, TREE, split_prefix
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

Standing = Literal["live", "retired", "misplaced"]
# HANDOFF and DELEGATE written as actions.
TRANSFER_TAGS = (Tag.HANDOFF_ACTION, Tag.DELEGATE_ACTION, Tag.START_HANDOFF, Tag.START_DELEGATE)


class Grant(NamedTuple):
    node: Node
    # The path as written, and without its prefix.
    written: str
    path: str
    place: Place
    access: str

    @property
    def is_bare(self) -> bool:
        """A string, where `- path:` is wanted."""
        return bool(self.node.source.text) and not self.node.expanded

    @property
    def is_onward(self) -> bool:
        """Passes on something that this agent was itself granted."""
        return self.written.startswith(GRANTED)

    @property
    def has_tree_prefix(self) -> bool:
        return self.written.startswith(TREE)


class GrantList(NamedTuple):
    node: Node
    standing: Standing
    grants: list[Grant]


class Route(NamedTuple):
    node: Node
    target: str
    grant_lists: list[GrantList]

    @property
    def kind(self) -> str:
        """`handoff` or `delegate`."""
        return "handoff" if self.node.tag is Tag.HANDOFF else "delegate"

    @property
    def place(self) -> Place:
        """The target's name."""
        target = self.node.child("TO")
        return target.value_place if target else self.node.key_place

    @property
    def grants(self) -> list[Grant]:
        """Those that take effect."""
        return [grant for held in self.grant_lists if held.standing == "live" for grant in held.grants if grant.path]

    @property
    def is_remote(self) -> bool:
        remote = self.node.child("REMOTE")
        location = self.node.get("LOCATION") or (remote.get("location") if remote else "")
        return location.lower() == "remote" or (not location and self.node.child("REMOTE", "ENDPOINT") is not None)

    @property
    def returns(self) -> bool:
        flag = self.node.child("RETURN")
        return self.kind == "delegate" or (flag is not None and flag.source.text == "true")

    def setting(self, name: str) -> Node | None:
        """`pass`, `summary`, `history` or `set`, from CONTEXT or from the entry. CONTEXT drops upper-case keys."""
        context = self.node.child("CONTEXT") if self.kind == "handoff" else None
        inner = next((node for node in context.all(name) if node.key == name), None) if context else None
        return inner or self.node.child(name.upper())

    @property
    def passed(self) -> list[str]:
        """The names under which the target receives copies of values."""
        context = self.node.child("CONTEXT")
        holders = self.node.all("PASS", "INPUT") + (context.all("pass", "set") if context else [])
        return [child.key or child.value for holder in holders for child in holder.children if child.key or child.value]

    @property
    def history(self) -> str:
        """What the target sees of the conversation, as written; `none` for a delegate."""
        node = self.setting("history")
        if node is None:
            return "none" if self.kind == "delegate" else "full"
        if node.expanded:
            return "full"
        mode = (node.get("mode") or node.value).lower()
        if mode == "last_n":
            return f"last_{node.get('count')}" if node.get("count").lstrip("0").isdecimal() else "full"
        is_known = mode in ("none", "summary_only", "auto") or (mode[:5] == "last_" and mode[5:].isdecimal())
        return mode if is_known else "full"


@derived
def routes(unit: Unit) -> list[Route]:
    aliases = {node.key: node.value for roster in unit.nodes(Tag.ROSTER) for node in roster.children if node.key}
    nodes = sorted(unit.nodes(Tag.HANDOFF) + unit.nodes(Tag.DELEGATE), key=lambda node: node.line)
    return [
        Route(node, aliases.get(node.get("TO")) or node.get("TO"), _grant_lists(node, unit.is_opaque)) for node in nodes
    ]


def route_target(node: Node) -> str:
    """The agent whose fields a MAP, INPUT, RETURNS or `set` key names."""
    above: Node | None = node
    while above is not None:
        holder = (
            above
            if above.tag in (Tag.HANDOFF_ACTION, Tag.DELEGATE_ACTION)
            else above.child("TO", "HANDOFF", "DELEGATE")
        )
        if holder is not None and holder.spec and holder.spec.value and holder.spec.value.kind is Kind.AGENT:
            return holder.value
        above = above.parent
    return ""


def _grant_lists(route: Node, is_yaml: bool) -> list[GrantList]:
    holders = [route, *route.all("CONTEXT")]
    lists = [child for holder in holders for child in holder.children if child.tag is Tag.GRANTS]
    return [GrantList(node, _standing(node, route, is_yaml), [_grant(item) for item in node.items]) for node in lists]


def _standing(node: Node, route: Node, is_yaml: bool) -> Standing:
    if node.name == "grant_memory":
        return "retired"
    # Where grants go in YAML is not published, and neither is the fate of a lower-case key on a delegate.
    on_entry = node.parent is route
    is_live = on_entry if route.tag is Tag.DELEGATE else not on_entry and node.key == "memory_grants"
    return "live" if is_live or is_yaml else "misplaced"


def _grant(item: Node) -> Grant:
    holder = item.child("path") or item
    written = "" if holder.expanded else holder.value
    return Grant(item, written, split_prefix(written)[1], holder.value_place, item.get("access") or "read")
