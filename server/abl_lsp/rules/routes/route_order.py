"""Routes that an earlier route hides."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.rules.findings import WARNING, Code, Finding, Related
from abl_lsp.rules.hiding import hiding_findings
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import lacks
from abl_lsp.semantics.logic import Test, both, condition_of
from abl_lsp.semantics.options import is_on
from abl_lsp.semantics.precedence import Hidden, Member, comes_first, hidden_members, member
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.transfers import actions

HIDDEN_ROUTE = Code(
    "hidden-route",
    WARNING,
    "An earlier route matches whenever this one does.",
    """Where routes are matched in turn, the first that holds is taken; only a model that chooses for itself can still
    take a later one. The vendor's pages differ on whether PRIORITY or the position comes first, so a route is reported
    only if it is hidden either way. The pipeline also takes plain language as true.""",
    """
      HANDOFF:
    -   - TO: Front_Door
    -     WHEN: true
        - TO: Billing
          WHEN: input contains "invoice"
    +   - TO: Front_Door
    +     WHEN: true
      # file: agents/front-door.agent.abl
      AGENT: Front_Door
      GOAL: "Greet callers"
    """,
)

_CAVEAT = " Only a model that picks routes itself could take it."


@per_entry
def _routes_in(entry: Entry) -> list[Member]:
    found = []
    for route in entry.tagged[Tag.HANDOFF]:
        when, priority = route.child("WHEN"), route.get("PRIORITY")
        condition = condition_of(when)
        has_a_rank = priority.isdecimal() or lacks(route, "PRIORITY")
        keys = [child.name for child in route.children]
        # A line that is not understood may be a gate, and a repeat may be another route.
        is_plain = all(keys) and len(set(keys)) == len(keys)
        if when is not None and condition is not None and has_a_rank and is_plain:
            # A gate has rules of its own for unset values, so it is only compared as text.
            gates = [Test(f"ENABLED_WHEN {gate.value}") for gate in route.all("ENABLED_WHEN")]
            found.append(member(when, both(condition, *gates), rank=float(priority) if priority else None))
    return found


def _routes(unit: Unit) -> list[Member]:
    return [route for routes in _routes_in.of_each(unit.entries_with(Tag.HANDOFF)) for route in routes]


@derived
def _hidden(unit: Unit) -> list[Hidden]:
    return list(hidden_members(_routes(unit)))


@agent_rule()
def routes_can_be_reached(unit: Unit) -> Iterator[Finding]:
    if hidden := _hidden(unit):
        # An action takes its route by name.
        scripted = {
            route.node for action in actions(unit) if action.kind is TransferKind.HANDOFF for route in action.routes
        }
        unused = (found for found in hidden if found.member.node.parent not in scripted)
        yield from hiding_findings(HIDDEN_ROUTE, "route", unused, _CAVEAT)


@agent_rule()
def plain_language_comes_after_intents(unit: Unit) -> Iterator[Finding]:
    pipelines = (node for section in unit.sections("EXECUTION") for node in section.children if node.name == "pipeline")
    if not any(is_on(pipeline, "enabled") for pipeline in pipelines):
        return
    worded: Member | None = None
    for route in _routes(unit):
        if (
            worded is None
            and route.node.expressions[0].is_prose
            and lacks(route.node.parent or route.node, "ENABLED_WHEN")
        ):
            worded = route
        elif worded and "intent.category" in route.mentions and comes_first(worded, route):
            message = "The pipeline takes plain language as true, so it never gets to the routes by intent below this."
            yield HIDDEN_ROUTE.at(
                worded.node.value_place, message, related=[Related(route.node.value_place, "Hidden.")]
            )
            return
