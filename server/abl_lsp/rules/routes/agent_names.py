"""The names of agents: each is declared once, and every route and action leads to one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule, project_rule
from abl_lsp.rules.targets import (
    RETURN_TO_PARENT,
    SITES,
    Transfer,
    is_missing,
    may_be_remote,
    project_severity,
    transfers,
)
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.variables import is_unsure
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
    no `project.json`, which may hold several projects.""",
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

_UNKNOWN = {"handoff": INVALID_HANDOFF_TARGET, "delegate": INVALID_DELEGATE_TARGET}
_NEEDS_ROUTE = (Tag.ACTION_HANDLER, Tag.DIGRESSION, Tag.ERROR_HANDLER, Tag.HOOK)


class _Mention(NamedTuple):
    code: Code
    place: Place


@derived
def _aliases(unit: Unit) -> set[str]:
    return set(unit.declared(Kind.ALIAS))


@derived
def _mentions(unit: Unit) -> dict[str, list[_Mention]]:
    """By name. An action that goes through a route leaves the finding to the route, and a route to the roster."""
    found: dict[str, list[_Mention]] = {}
    settled = {RETURN_TO_PARENT, *_aliases(unit)}
    for route in routes(unit):
        if route.node.get("TO") not in settled and not may_be_remote(route):
            found.setdefault(route.target, []).append(_Mention(_UNKNOWN[route.kind], route.place))
    routed = {route.target for route in routes(unit)}
    settled |= routed
    for transfer in transfers(unit):
        # A handoff at the start has a code of its own.
        if transfer.target not in settled and (transfer.kind, transfer.site) != ("handoff", Tag.ON_START):
            found.setdefault(transfer.target, []).append(_Mention(_UNKNOWN[transfer.kind], transfer.place))
    for use in unit.occurrences(Kind.AGENT):
        if use.role is not Role.READ or use.node.tag is Tag.ROUTE_TARGET:
            continue
        holder = use.node.enclosing(Tag.MODEL_WRITERS, Tag.ROSTER, Tag.RECALL_EVENT)
        if holder is not None and holder.tag is Tag.MODEL_WRITERS:
            # Anything but a list has a finding already.
            if holder.source.text[:1] in ("", "["):
                found.setdefault(use.name, []).append(_Mention(SESSION_MODEL_WRITER_UNKNOWN, use.place))
        elif holder is not None and (use.name not in routed or use.node.key in _aliases(unit)):
            found.setdefault(use.name, []).append(_Mention(UNKNOWN_AGENT, use.place))
    return {name: mentions for name, mentions in found.items() if name and "{" not in name}


@project_rule()
def agents_exist(unit: Unit, view: View) -> Iterator[Finding]:
    missing = [name for name in _mentions(unit) if is_missing(view, name)]
    for rank, name in enumerate(missing):
        known = view.agent_names() if rank < MOST_GUESSES else []
        guess = nearest(name, known)
        for code, place in _mentions(unit)[name]:
            meant = None if guess == unit.name and code in _UNKNOWN.values() else guess
            where = "project" if view.is_marked else "folder"
            message = f"No agent in this {where} is named {quote(name)}.{did_you_mean(meant)}"
            severity = project_severity(view) if code.severity is ERROR else None
            yield code.at(place, message, change_to(place, meant), severity=severity)


@derived
def _handoff_targets(unit: Unit) -> set[str]:
    handoffs = [route for route in routes(unit) if route.kind == "handoff"]
    return {name for route in handoffs for name in (route.target, route.node.get("TO"))}


@derived
def _unrouted(unit: Unit) -> list[Transfer]:
    handoffs = [transfer for transfer in transfers(unit) if transfer.kind == "handoff"]
    for_errors = {transfer.target for transfer in handoffs if transfer.site in (Tag.CONSTRAINT, Tag.ROUTING_RULE)}
    return [
        transfer
        for transfer in handoffs
        if transfer.site in _NEEDS_ROUTE
        and transfer.target not in _handoff_targets(unit)
        and not (transfer.site is Tag.ERROR_HANDLER and transfer.target in for_errors)
        and not is_unsure(unit, transfer.target, "HANDOFF")
    ]


@project_rule(needs_whole_project=False)
def handoffs_have_routes(unit: Unit, view: View) -> Iterator[Finding]:
    unrouted = _unrouted(unit)
    if not unrouted or "" in _handoff_targets(unit):
        return
    # A route whose own target is misspelt has the finding.
    slips = sorted(name for name in _handoff_targets(unit) if is_missing(view, name))[:MOST_GUESSES]
    for transfer in unrouted:
        name = transfer.target
        if not (is_missing(view, name) or name.startswith(tuple(slips)) or nearest(name, slips)):
            message = f"{quote(name)} has no entry under HANDOFF, so {SITES[transfer.site]} cannot hand off to it."
            yield INVALID_HANDOFF_TARGET.at(transfer.place, message, partial(_add_route, unit, name))


def _add_route(unit: Unit, target: str) -> Iterator[Fix]:
    section = unit.section("HANDOFF")
    if target != unit.name and not (section and section.head.source.text):
        edit = edits.add_to_section(unit, "HANDOFF", f"- TO: {target}")
        yield Fix(f"Add a route to {quote(target)}", [edit], preferred=True)


@agent_rule()
def routes_lead_elsewhere(unit: Unit) -> Iterator[Finding]:
    for route in routes(unit):
        if route.target and route.target == unit.name and not may_be_remote(route):
            if route.kind == "delegate":
                yield SELF_DELEGATE_TARGET.at(route.place, f"{quote(route.target)} cannot delegate to itself.")
            else:
                message = f"{quote(route.target)} is this agent, and a handoff to an active agent is refused."
                yield SELF_HANDOFF.at(route.place, message)


@project_rule(needs_whole_project=False)
def name_is_unique(unit: Unit, view: View) -> Iterator[Finding]:
    others = [named for named in view.agents(unit.name)[:6] if named.origin.unit is not unit]
    if others and unit.header:
        where = "this file" if others[0].path == unit.file.path else os.path.basename(others[0].path)
        headers = [named.origin.unit.header for named in others]
        yield DUPLICATE_AGENT.at(
            unit.header.value_place,
            f"Another agent in {where} is also named {quote(unit.name)}. Rename one of them.",
            severity=project_severity(view),
            related=[Related(header.value_place, "Also declared here.") for header in headers if header],
        )
