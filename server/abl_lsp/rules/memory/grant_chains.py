"""Grants that depend on the way by which an agent was reached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import HINT, WARNING, Code, Finding, Fix, FixesAcrossFiles, RelatedFact
from abl_lsp.rules.memory.granted import grant_on, read_only
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.schema.values import Role
from abl_lsp.semantics.grants import received
from abl_lsp.semantics.guards import is_matched
from abl_lsp.semantics.links import Link, allows_writing, incoming
from abl_lsp.semantics.memory import declaration_of
from abl_lsp.semantics.partial_grants import Gap, gaps
from abl_lsp.semantics.routes import Grant, routes
from abl_lsp.semantics.variables import assigned, granted_uses
from abl_lsp.syntax.tree import Node

_TICKET = """
      MEMORY:
        persistent:
          - PATH: workflow.ticket
            SCOPE: execution_tree
            DEFAULT: "none\""""
_BILLING = """
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills\""""

PARTLY_GRANTED = Code(
    "partly-granted-memory",
    WARNING,
    "An agent counts on granted memory that one of the routes to it does not grant.",
    """Reached that way, a reply has a hole, a prompt keeps the placeholder, and a call lacks its argument. Grant the
    path on that route too, or guard its use: with `IS SET`, `{{#if}}`, COALESCE, a constraint, or a branch or CHECK on
    the way to it. A test of `handoff_from`, or of another value that tells the routes apart, is a guard as well.
    A comparison such as `== "gold"` only gets a hint, since it is simply false there, which may be meant.""",
    f"""{_TICKET}
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
              - path: workflow.ticket
      DELEGATE:
        - TO: Billing
          WHEN: input == "total"
          PURPOSE: "Add up the bill"{_BILLING}
    - PERSONA: "Works on {{{{granted_memory.workflow.ticket}}}}"
    + PERSONA: "Works on {{{{COALESCE(granted_memory.workflow.ticket, 'a new case')}}}}"
    """,
)
WIDENED_GRANT = Code(
    "widened-grant",
    WARNING,
    "An agent grants `readwrite` on a path that it was granted only to read.",
    """Declaring an execution-tree path is all that it takes to grant it, so this compiles, and the next agent can
    change a value that the first meant to be left alone. The entry agent, and an agent that sets the path itself, hold
    it in their own right and are not reported.""",
    f"""{_TICKET}
      HANDOFF:
        - TO: Billing
          CONTEXT:
            memory_grants:
              - path: workflow.ticket{_BILLING}{_TICKET}
      HANDOFF:
        - TO: Refunds
          CONTEXT:
            memory_grants:
              - path: workflow.ticket
    -           access: readwrite
      # file: agents/refunds.agent.abl
      AGENT: Refunds
      GOAL: "Pay back"
    """,
)

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth".split()


@project_rule()
def every_route_grants_what_is_used(unit: Unit, view: View) -> Iterator[Finding]:
    for gap in gaps(unit, view):
        use, links = gap.use, incoming(view, unit.name)
        names = series((_name_of(link, links) for link in gap.links), "or", 4)
        outcome = "this write has nowhere to go" if use.role is Role.WRITE else "it is absent"
        yield PARTLY_GRANTED.at(
            use.place,
            f"{quote(use.name)} is not granted by {names}, so {outcome} when {unit.name} is reached that way. "
            "Grant it there, or test it with IS SET.",
            FixesAcrossFiles(partial(_grant_where_lacking, unit, gap)),
            severity=HINT if is_matched(use) else None,
            related_facts=[RelatedFact(link.anchor, "This route does not grant it.") for link in gap.links[:8]],
        )


def _name_of(link: Link, links: Sequence[Link]) -> str:
    """Such as `Hub's second handoff`. Only the routes to one target are counted."""
    twins = [other for other in links if (other.caller, other.kind) == (link.caller, link.kind)]
    if len(twins) == 1:
        return f"{link.caller}'s {link.kind}"
    position = twins.index(link)
    if position < len(_ORDINALS):
        return f"{link.caller}'s {_ORDINALS[position]} {link.kind} to {link.target}"
    return f"{link.caller}'s {link.kind} number {position + 1} to {link.target}"


def _grant_where_lacking(unit: Unit, gap: Gap, trees: Trees) -> Iterator[Fix]:
    name = gap.use.name
    is_written = any(use.role is Role.WRITE and use.name == name for use in granted_uses(unit))
    for link in gap.links[:8]:
        if route := trees.source(link.anchor).route:
            yield from grant_on(trees.unit(link.anchor), route, name, is_written=is_written, has_twin=True)


@project_rule()
def grants_are_not_widened(unit: Unit, view: View) -> Iterator[Finding]:
    granted = received(view, unit.name)
    if not granted.by_path:
        return
    for grant in (grant for route in routes(unit) for grant in route.grants if grant.asks_to_write):
        held = read_only(view, (unit.name, granted.nearest_grant(grant.path)))
        access = grant.node.child("access")
        if access is None or not held.grants or not _lives_on_the_grant(unit, view, grant):
            continue
        when = "" if held.is_always else " even when it is reached that way"
        yield WIDENED_GRANT.at(
            access.value_place,
            f"{unit.name} is granted {quote(grant.path)} read-only by {held.routes}, "
            f"yet grants it on for writing{when}.",
            FixesAcrossFiles(partial(_narrow_or_widen, access, held.fixes)),
            related_facts=[
                RelatedFact(fact.anchor, f"Granted read by {link.caller}.") for link, fact in held.grants[:8]
            ],
        )


def _lives_on_the_grant(unit: Unit, view: View, grant: Grant) -> bool:
    """The agent has the value from its callers, and not they from it. A grant that cannot compile is left out."""
    if grant.is_onward:
        return True
    declared = declaration_of(unit, grant.path)
    is_source = not assigned(unit).isdisjoint((grant.path, declared and declared.path))
    if is_source or not allows_writing(unit, grant) or unit.name == view.surroundings.entry_agent:
        return False
    return unit.name not in _earlier_holders(view, unit.name, grant.path)


def _earlier_holders(view: View, agent: str, path: str) -> set[str]:
    found: set[str] = set()
    pending = [agent]
    while pending:
        fresh = {link.caller for link, _ in received(view, pending.pop()).covering(path)} - found
        found |= fresh
        pending += fresh
    return found


def _narrow_or_widen(access: Node, widen: FixesAcrossFiles, trees: Trees) -> Iterator[Fix]:
    yield Fix("Change to 'read'", [edits.replace(access.value_place, "read")])
    yield from widen.of(trees)
