"""Every way in which one agent leads to another: as an entry of a section, an action, a THEN or an ON_FAIL."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.options import boolean
from abl_lsp.semantics.routes import RETURN_TO_PARENT, Route, TransferKind, aliases, routes
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

# The places that an action can be written in, and what to call each.
SITES = {
    Tag.ACTION_HANDLER: "an action handler",
    Tag.DIGRESSION: "a digression",
    Tag.ERROR_HANDLER: "an error handler",
    Tag.HOOK: "a hook",
    Tag.TOOL_REACTION: "a tool's reaction",
    Tag.CONSTRAINT: "a constraint",
    Tag.ROUTING_RULE: "a routing rule",
    Tag.ESCALATE: "an escalation",
    Tag.ON_START: "ON_START",
    Tag.STEP: "a step",
}
_KIND_OF_ACTION = {
    Tag.HANDOFF_ACTION: TransferKind.HANDOFF,
    Tag.START_HANDOFF: TransferKind.HANDOFF,
    Tag.DELEGATE_ACTION: TransferKind.DELEGATE,
    Tag.START_DELEGATE: TransferKind.DELEGATE,
}


class Transfer(NamedTuple):
    kind: TransferKind
    # The agent's name, where an alias of it is written.
    target: str
    written_target: str
    # The target's name, and the entry or action that it stands in.
    place: Place
    node: Node
    # The entries that say what it carries: itself, or for an action all those of its kind and target.
    routes: list[Route]
    is_action: bool = False
    # Where an action stands: a key of SITES, or None for another place.
    site: Tag | None = None

    @property
    def route(self) -> Route | None:
        """The entry, if the transfer is one."""
        return None if self.is_action else self.routes[0]

    @property
    def is_remote(self) -> bool:
        return bool(self.routes) and all(route.is_remote for route in self.routes)

    @property
    def returns(self) -> bool | None:
        """Whether control comes back, by the entry or by the action's own RETURN. None while that is half typed."""
        if self.route is not None:
            return self.route.returns
        asks = self.kind is TransferKind.DELEGATE or boolean(setting_of(self.node, "RETURN")) is True
        return asks or any(route.returns for route in self.routes)


def action_kind(node: Node) -> TransferKind | None:
    """The kind of transfer that a node makes as an action, if it makes one."""
    if verb := node.part("handoff_verb"):
        return TransferKind.DELEGATE if verb.text == "DELEGATE" else TransferKind.HANDOFF
    return _KIND_OF_ACTION.get(node.tag) if node.tag else None


@derived
def entries(unit: Unit) -> dict[tuple[TransferKind, str], list[Route]]:
    """The agent's routes, by kind and target."""
    found: dict[tuple[TransferKind, str], list[Route]] = {}
    for route in routes(unit):
        found.setdefault((route.kind, route.target), []).append(route)
    return found


@derived
def actions(unit: Unit) -> list[Transfer]:
    """The transfers that are written as actions, in the order of the text."""
    return [action for use in unit.occurrences(Kind.AGENT) if (action := _action(unit, use))]


def _action(unit: Unit, use: Occurrence) -> Transfer | None:
    node, kind = use.node, action_kind(use.node)
    is_dropped = node.spec is not None and node.spec.flag is not None
    if kind is None or use.role is not Role.READ or is_dropped or use.name == RETURN_TO_PARENT:
        return None
    target, site = aliases(unit).get(use.name, use.name), node.enclosing(*SITES)
    return Transfer(
        kind, target, use.name, use.place, node, entries(unit).get((kind, target), []), True, site.tag if site else None
    )


@derived
def transfers(unit: Unit) -> list[Transfer]:
    """The entries that have a target, and then the actions."""
    written = (route for route in routes(unit) if route.target not in ("", RETURN_TO_PARENT))
    return [
        *(
            Transfer(route.kind, route.target, route.written_target, route.place, route.node, [route])
            for route in written
        ),
        *actions(unit),
    ]


def distinct_transfers(unit: Unit) -> Iterator[Transfer]:
    """One for each payload: an action is left out if it takes an entry, or repeats another action."""
    seen = set()
    for transfer in transfers(unit):
        if not transfer.is_action or (transfer.kind, transfer.target) not in seen:
            yield transfer
        seen.add((transfer.kind, transfer.target))


def target_of(unit: Unit, node: Node) -> str:
    """The agent whose fields a MAP, INPUT, RETURNS or `set` key names; empty if there is none."""
    written = written_target_of(node)
    return aliases(unit).get(written, written)


def written_target_of(node: Node) -> str:
    """As `target_of`, with no alias resolved."""
    above: Node | None = node
    while above is not None:
        holder = above if action_kind(above) else above.child("TO", "HANDOFF", "DELEGATE")
        if holder is not None and holder.spec and holder.spec.value and holder.spec.value.kind is Kind.AGENT:
            return holder.value
        above = above.parent
    return ""
