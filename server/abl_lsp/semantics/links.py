"""Transfers as facts: who leads to whom, and with what. Graph, hover, `access` and the rules all read these."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.document.entry import TREE
from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View, per_view
from abl_lsp.schema.values import Kind
from abl_lsp.semantics import payload
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.memory import Declaration, declaration_of, members_by_parent, memory
from abl_lsp.semantics.payload import Returned, Sent, Way
from abl_lsp.semantics.repeats import is_disputed
from abl_lsp.semantics.routes import RETURN_TO_PARENT, Grant, Route, TransferKind, routes
from abl_lsp.semantics.sensitivity import mark_of
from abl_lsp.semantics.transfers import Transfer, actions, distinct_transfers, target_of
from abl_lsp.semantics.units import agents, sees_everything
from abl_lsp.syntax.tree import Node


class Dispute(StrEnum):
    """What is written twice, and differently, so that nobody can say what a grant gives."""

    # The route's target, or the grant's path.
    SUBJECT = auto()
    ACCESS = auto()
    # The SCOPE or ACCESS on which a `readwrite` depends.
    DECLARATION = auto()


class GrantFact(NamedTuple):
    """A grant, and what the granting agent's own file says of its path. `grants.gift` says what it gives."""

    path: str
    # As written, or the default.
    access: str
    is_retired: bool
    is_onward: bool
    # Exactly this path is declared.
    is_declared: bool
    # It is written `execution_tree.x`, and neither it nor an object that holds it is declared.
    is_undeclared_tree: bool
    # Empty if the path is not declared.
    scope: str
    type: str
    allows_writing: bool
    is_sensitive: bool
    anchor: Anchor[Grant]
    dispute: Dispute | None = None


class SentFact(NamedTuple):
    name: str
    # The caller's expression, as written.
    source: str
    is_dropped: bool
    way: Way
    reads: tuple[str, ...]
    anchor: Anchor[Sent]


class ReturnedFact(NamedTuple):
    field: str
    variable: str
    # It stands under an action that takes this entry, so it applies only when that action starts the transfer.
    is_of_action: bool
    anchor: Anchor[Returned]


class Link(NamedTuple):
    """A transfer with a payload of its own: an entry, or an action that has no entry."""

    caller: str
    target: str
    kind: TransferKind
    is_action: bool
    is_remote: bool
    grants: tuple[GrantFact, ...]
    sent: tuple[SentFact, ...]
    summary: str | None
    history: str
    # The caller is YAML or has a broken line in the entry, so it may carry more than this says.
    is_unsure: bool
    anchor: Anchor[Transfer]
    summary_reads: tuple[str, ...]
    summary_anchor: Anchor[Node] | None
    # As written. Empty if there is none.
    endpoint: str
    # Whether control comes back. None while that is half typed.
    returns: bool | None
    returned: tuple[ReturnedFact, ...]
    # The variable that takes a delegate's whole result.
    result_holder: str


def links_of(unit: Unit, anchors: Anchors) -> Iterator[Link]:
    """For a table of them."""
    broken = {source.chunk for _, source in unit.unread()}
    returning = _actions_that_map(unit)
    for transfer in distinct_transfers(unit):
        route, target = transfer.route, transfer.target
        summary = payload.summary(route) if route else None
        endpoint = payload.endpoint(route) if route else None
        default_history = "full" if transfer.kind is TransferKind.HANDOFF else "none"
        yield Link(
            unit.name,
            target,
            transfer.kind,
            transfer.is_action,
            transfer.is_remote,
            tuple(_grant_facts(unit, route, anchors)) if route else (),
            tuple(_sent_fact(sent, target, anchors) for sent in payload.sent_values(route)) if route else (),
            summary.value if summary else None,
            payload.history(route) if route else default_history,
            unit.is_opaque or (route is not None and (route.node.chunk in broken or route.has_two_targets)),
            anchors.to(transfer, target),
            payload.paths_read(summary) if summary else (),
            anchors.to(summary, f"{target} summary") if summary else None,
            endpoint.value if endpoint else "",
            transfer.returns,
            tuple(_returned_facts(transfer, returning.get((transfer.kind, target), []), anchors)),
            payload.result_holder(transfer.node) if transfer.kind is TransferKind.DELEGATE else "",
        )


def _sent_fact(sent: Sent, target: str, anchors: Anchors) -> SentFact:
    source = sent.source.source.text if sent.source else ""
    return SentFact(sent.name, source, sent.is_dropped, sent.way, sent.reads, anchors.to(sent, f"{target} sent"))


def _actions_that_map(unit: Unit) -> dict[tuple[TransferKind, str], list[Returned]]:
    """By kind and target: the pairs in the ON_RETURN of an action."""
    found: dict[tuple[TransferKind, str], list[Returned]] = {}
    for action in actions(unit):
        if on_return := setting_of(action.node, "ON_RETURN"):
            found.setdefault((action.kind, action.target), []).extend(payload.returned_values(on_return))
    return found


def _returned_facts(transfer: Transfer, of_actions: list[Returned], anchors: Anchors) -> Iterator[ReturnedFact]:
    own = payload.returned_values(transfer.node) if transfer.route else []
    for pairs, is_of_action in ((own, False), (of_actions, transfer.route is not None)):
        for pair in pairs:
            yield ReturnedFact(pair.field, pair.variable, is_of_action, anchors.to(pair, f"{transfer.target} returned"))


def _grant_facts(unit: Unit, route: Route, anchors: Anchors) -> Iterator[GrantFact]:
    accesses: dict[str, set[str]] = {}
    has_two_targets = route.has_two_targets
    for grant in route.grants:
        accesses.setdefault(grant.written.removeprefix(TREE), set()).add(grant.access.lower())
    for held in route.grant_lists:
        for grant in held.grants:
            if grant.path and held.standing != "misplaced":
                fact = _grant_fact(unit, grant, held.standing == "retired", anchors.to(grant, f"{route.target} grant"))
                on_route = accesses.get(grant.written.removeprefix(TREE), set())
                dispute = Dispute.SUBJECT if has_two_targets else _dispute(unit, grant, on_route)
                yield fact._replace(dispute=dispute) if dispute else fact


def _dispute(unit: Unit, grant: Grant, accesses_on_route: set[str]) -> Dispute | None:
    if is_disputed(grant.node, "path"):
        return Dispute.SUBJECT
    if grant.has_two_accesses or len(accesses_on_route) > 1:
        return Dispute.ACCESS
    sources = _covered(unit, grant) if grant.asks_to_write else []
    is_open = any(declared.is_disputed and declared.allows_write_grant for declared in sources)
    return Dispute.DECLARATION if is_open else None


def _grant_fact(unit: Unit, grant: Grant, is_retired: bool, anchor: Anchor[Grant]) -> GrantFact:
    covered = _covered(unit, grant)
    first = covered[0] if covered else None
    is_marked = not grant.is_onward and mark_of(unit, grant.path) is not None
    return GrantFact(
        path=grant.path,
        access=grant.access,
        is_retired=is_retired,
        is_onward=grant.is_onward,
        is_declared=grant.path in memory(unit),
        is_undeclared_tree=grant.has_tree_prefix and declaration_of(unit, grant.path) is None,
        scope=first.scope if first else "execution_tree" if grant.has_tree_prefix else "",
        type=first.type if first and first.path == grant.path else "",
        allows_writing=allows_writing(unit, grant),
        is_sensitive=is_marked or any(declared.is_sensitive for declared in covered),
        anchor=anchor,
    )


def _covered(unit: Unit, grant: Grant) -> list[Declaration]:
    """The declaration of the granted path or of the object that holds it, or else those of the paths in it."""
    if grant.is_onward:
        return []
    declared = declaration_of(unit, grant.path)
    return [declared] if declared else members_by_parent(unit).get(grant.path, [])


def allows_writing(unit: Unit, grant: Grant) -> bool:
    """Whether the agent's own MEMORY lets it grant this path `readwrite`."""
    covered = _covered(unit, grant)
    # The compiler takes `execution_tree.x` from an agent that does not declare it.
    return any(declared.allows_write_grant for declared in covered) if covered else grant.has_tree_prefix


@Table
def links_to(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Link]]:
    """By the name of the target, remote ones included."""
    for link in links_of(unit, anchors):
        yield link.target, link


@links_to.key_test
def _leads_to(unit: Unit, agent: str) -> bool:
    return any(transfer.target == agent for transfer in distinct_transfers(unit))


@Table
def link_order(unit: Unit, _: Anchors) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The targets of each unit's links, in order."""
    yield "", tuple(transfer.target for transfer in distinct_transfers(unit))


def all_links(view: View) -> list[Link]:
    """In the order of the files, and of each file's entries and then its actions."""
    queues = {target: iter(view.lookup(links_to, target)) for target in view.keys(links_to)}
    return [next(queues[target]) for targets in view.lookup(link_order) for target in targets]


def links_from(view: View, unit: Unit) -> list[Link]:
    """A unit's own, in the order of `distinct_transfers`."""
    own = (unit.file.path, unit.number)
    targets = [transfer.target for transfer in distinct_transfers(unit)]
    found = {target: iter([link for link in view.lookup(links_to, target) if _home(link) == own]) for target in targets}
    return [link for target in targets if (link := next(found[target], None))]


def _home(link: Link) -> tuple[str, int]:
    return link.anchor.address.path, link.anchor.address.unit


@per_view
def incoming(view: View, agent: str) -> Sequence[Link]:
    """The links that lead to an agent of the project."""
    return [link for link in view.lookup(links_to, agent) if not link.is_remote]


@per_view
def knows_all_callers(view: View, agent: str) -> bool:
    """Nothing can reach the agent by a transfer but what `incoming` lists."""
    return sees_everything(view) and not any(link.is_unsure for link in incoming(view, agent))


class Destination(StrEnum):
    LOCAL = auto()
    REMOTE = auto()
    # On the platform and not in the folder, by the settings.
    EXTERNAL = auto()
    UNKNOWN = auto()


def destination(view: View, link: Link) -> Destination:
    """Where a link leads. `view` is the caller's, since its settings apply."""
    if link.is_remote:
        return Destination.REMOTE
    if view.has(agents, link.target):
        return Destination.LOCAL
    return Destination.EXTERNAL if link.target in view.config.external_agents else Destination.UNKNOWN


class PermanentHandoff(NamedTuple):
    target: str
    anchor: Anchor[Route]


@Table
def permanent_handoffs(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, PermanentHandoff]]:
    """By agent: its first HANDOFF entry that does not come back."""
    for route in routes(unit):
        if route.returns is False and route.target not in ("", RETURN_TO_PARENT):
            yield unit.name, PermanentHandoff(route.target, anchors.to(route))
            return


@Table
def named_fields(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By the name of a field that a caller sends or maps back: the agent whose field it is meant to be."""
    for use in unit.occurrences(Kind.TARGET_VARIABLE):
        yield use.name.partition(".")[0], target_of(unit, use.node)
