"""The names of agents: each is declared once, and every route and action leads to one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, RelatedFact
from abl_lsp.rules.scopes import agent_rule, project_rule, project_severity
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.memory import is_list
from abl_lsp.semantics.routes import TransferKind, routes
from abl_lsp.semantics.transfers import SITES, Transfer, actions, entries, transfers
from abl_lsp.semantics.units import agents, is_missing
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place

INVALID_HANDOFF_TARGET = Code(
    "INVALID_HANDOFF_TARGET",
    ERROR,
    "A handoff names an agent that does not exist, or that this agent has no route to.",
    """Names match exactly, case included. An action handler, digression, error handler or hook also needs an entry for
    the target under HANDOFF. An unknown agent is only a warning in a folder with no `project.json`. List agents that
    exist only on the platform under `[external]` in `abl-lsp.toml`.""",
    """
      HANDOFF:
    -   - TO: Biling
    +   - TO: Billing
    """,
)
INVALID_DELEGATE_TARGET = Code(
    "INVALID_DELEGATE_TARGET",
    ERROR,
    "A delegation names an agent that does not exist.",
    """Names match exactly, case included. It is only a warning in a folder with no `project.json`. List agents that
    exist only on the platform under `[external]` in `abl-lsp.toml`.""",
    """
      DELEGATE:
    -   - TO: billing
    +   - TO: Billing
    """,
)
SESSION_MODEL_WRITER_UNKNOWN = Code(
    "SESSION_MODEL_WRITER_UNKNOWN",
    ERROR,
    "MODEL_WRITERS names an agent that does not exist.",
    "Names match exactly, case included. It is only a warning in a folder with no `project.json`.",
    """
      MEMORY:
        session:
          - plan
    -       MODEL_WRITERS: [billing]
    +       MODEL_WRITERS: [Billing]
      ON_START:
        SET: plan = "basic"
    """,
)
UNKNOWN_AGENT = Code(
    "unknown-agent",
    WARNING,
    "A roster or a recall event names an agent that does not exist.",
    "The compiler is not known to check these names. A recall rule that waits for such an agent never runs.",
    """
      MEMORY:
        persistent:
          - PATH: user.home_branch
        recall:
    -     - ON: agent:Biling:before
    +     - ON: agent:Billing:before
            ACTION: inject_context
            PATHS: [user.home_branch]
    """,
)
SELF_DELEGATE_TARGET = Code(
    "SELF_DELEGATE_TARGET",
    ERROR,
    "An agent delegates to itself.",
    "Do the work in a step of this agent, or move it into an agent of its own.",
    """
      DELEGATE:
    -   - TO: Desk
    +   - TO: Billing
    """,
)
SELF_HANDOFF = Code(
    "self-handoff",
    WARNING,
    "An agent has a route to itself.",
    "The platform refuses a handoff to an agent that is already active, so the route can never be taken.",
    """
      HANDOFF:
    -   - TO: Desk
    +   - TO: Billing
    """,
)
DUPLICATE_AGENT = Code(
    "duplicate-agent",
    ERROR,
    "Two agents of one project have the same name.",
    """Agents and supervisors share one registry, and a route could mean either. It is only a warning in a folder with
    no `project.json`, which may hold several projects. Where the manifest lists one of the two files, the other is
    taken for a copy: it gets a warning, and the project does not see it.""",
    """
      # file: agents/refunds.agent.abl
    - AGENT: Returns
    + AGENT: Refunds
      GOAL: "Pay money back"
      # file: agents/returns.agent.abl
      AGENT: Returns
      GOAL: "Take goods back"
    """,
)

_UNKNOWN = {TransferKind.HANDOFF: INVALID_HANDOFF_TARGET, TransferKind.DELEGATE: INVALID_DELEGATE_TARGET}
_NEEDS_ROUTE = (Tag.ACTION_HANDLER, Tag.DIGRESSION, Tag.ERROR_HANDLER, Tag.HOOK)


class _Mention(NamedTuple):
    code: Code
    place: Place


@derived
def _mentions(unit: Unit) -> dict[str, list[_Mention]]:
    """By name. An action that goes through a route leaves the finding to the route, and a route to the roster."""
    found: dict[str, list[_Mention]] = {}
    known_aliases = unit.declared(Kind.ALIAS)
    routed = {route.target for route in routes(unit)}
    for transfer in transfers(unit):
        if transfer.route is not None:
            is_checked = transfer.route.is_local and transfer.route.written_target not in known_aliases
        else:
            # A handoff at the start has a code of its own.
            is_start_handoff = transfer.kind is TransferKind.HANDOFF and transfer.site is Tag.ON_START
            is_settled = transfer.target in routed or transfer.written_target in known_aliases
            is_checked = not is_start_handoff and not is_settled
        if is_checked:
            found.setdefault(transfer.target, []).append(_Mention(_UNKNOWN[transfer.kind], transfer.place))
    for use in unit.occurrences(Kind.AGENT):
        if code := _code_outside_transfers(use, use.name in routed and use.node.key not in known_aliases):
            found.setdefault(use.name, []).append(_Mention(code, use.place))
    return {name: mentions for name, mentions in found.items() if name and "{" not in name}


def _code_outside_transfers(use: Occurrence, is_left_to_a_route: bool) -> Code | None:
    if use.role is not Role.READ or use.node.tag is Tag.ROUTE_TARGET:
        return None
    holder = use.node.enclosing(Tag.MODEL_WRITERS, Tag.ROSTER, Tag.RECALL_EVENT)
    if holder is not None and holder.tag is Tag.MODEL_WRITERS:
        # Anything but a list has a finding already.
        return SESSION_MODEL_WRITER_UNKNOWN if is_list(holder) else None
    return None if holder is None or is_left_to_a_route else UNKNOWN_AGENT


@project_rule()
def agents_exist(unit: Unit, view: View) -> Iterator[Finding]:
    missing = [name for name in _mentions(unit) if is_missing(view, name)]
    where = "project" if view.is_marked else "folder"
    for rank, name in enumerate(missing):
        guess = nearest(name, view.keys(agents)) if rank < MOST_GUESSES else None
        for code, place in _mentions(unit)[name]:
            meant = None if guess == unit.name and code in _UNKNOWN.values() else guess
            message = f"No agent in this {where} is named {quote(name)}.{did_you_mean(meant)}"
            severity = project_severity(view) if code.severity is ERROR else None
            yield code.at(place, message, change_to(place, meant), severity=severity)


@derived
def _unrouted(unit: Unit) -> list[Transfer]:
    handoffs = [action for action in actions(unit) if action.kind is TransferKind.HANDOFF]
    for_errors = {action.target for action in handoffs if action.site in (Tag.CONSTRAINT, Tag.ROUTING_RULE)}
    return [
        action
        for action in handoffs
        if action.site in _NEEDS_ROUTE
        and not action.routes
        and not (action.site is Tag.ERROR_HANDLER and action.target in for_errors)
        and not may_name(unit, action.target, "HANDOFF")
    ]


@project_rule(needs_whole_project=False)
def handoffs_have_routes(unit: Unit, view: View) -> Iterator[Finding]:
    if not _unrouted(unit):
        return
    targets = [target for kind, target in entries(unit) if kind is TransferKind.HANDOFF]
    if "" in targets:
        return
    # A route whose own target is misspelt has the finding.
    slips = sorted(name for name in targets if is_missing(view, name))[:MOST_GUESSES]
    for action in _unrouted(unit):
        name = action.target
        if action.site and not (is_missing(view, name) or name.startswith(tuple(slips)) or nearest(name, slips)):
            message = f"{quote(name)} has no entry under HANDOFF, so {SITES[action.site]} cannot hand off to it."
            yield INVALID_HANDOFF_TARGET.at(action.place, message, partial(_add_route, unit, name))


def _add_route(unit: Unit, target: str) -> Iterator[Fix]:
    section = unit.section("HANDOFF")
    if target != unit.name and not (section and section.head.source.text):
        edit = edits.add_to_section(unit, "HANDOFF", f"- TO: {target}")
        yield Fix(f"Add a route to {quote(target)}", [edit], preferred=True)


@agent_rule()
def routes_lead_elsewhere(unit: Unit) -> Iterator[Finding]:
    for route in routes(unit):
        if route.target and route.target == unit.name and route.is_local:
            if route.is_delegation:
                yield SELF_DELEGATE_TARGET.at(route.place, f"{quote(route.target)} cannot delegate to itself.")
            else:
                message = f"{quote(route.target)} is this agent, and a handoff to an active agent is refused."
                yield SELF_HANDOFF.at(route.place, message)


@project_rule(needs_whole_project=False)
def name_is_unique(unit: Unit, view: View) -> Iterator[Finding]:
    others = [named for named in view.lookup(agents, unit.name)[:6] if not named.is_unit(unit)]
    if not others:
        return
    where = "this file" if others[0].path == unit.file.path else view.extent.shown(others[0].path)
    if unit.number in view.copies:
        severity = WARNING
        message = (
            f"The manifest lists {where} for {quote(unit.name)}, and not this file. "
            "This one is taken for a copy, and left out of the project."
        )
    else:
        severity = project_severity(view)
        message = f"Another agent in {where} is also named {quote(unit.name)}. Rename one of them."
    related = [RelatedFact(named.anchor, "Also declared here.") for named in others]
    yield DUPLICATE_AGENT.at(unit.place, message, severity=severity, related_facts=related)
