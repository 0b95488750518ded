"""Agents that no session gets to, and intents that no route takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.view import View
from abl_lsp.rules.findings import HINT, Code, Finding
from abl_lsp.rules.scopes import agent_rule, project_rule
from abl_lsp.rules.wording import MOST_GUESSES, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_read_whole
from abl_lsp.semantics.logic import Test, both, can_hold, condition_of, tests_in
from abl_lsp.semantics.reach import callers, cut_off
from abl_lsp.semantics.units import agents
from abl_lsp.spelling import nearest

UNREACHABLE_AGENT = Code(
    "unreachable-agent",
    HINT,
    "No chain of handoffs and delegations leads to an agent.",
    """Sessions start in the manifest's `entry_agent`, or else in the project's only supervisor. Of several agents that
    are cut off together, only the first is reported. A channel may still start in the agent itself.""",
    """
      SUPERVISOR: Desk
      GOAL: "Route callers"
      HANDOFF:
        - TO: Billing
    +   - TO: Repairs
      # file: agents/repairs.agent.abl
      AGENT: Repairs
      GOAL: "Book repairs"
    """,
)
UNROUTED_INTENT = Code(
    "unrouted-intent",
    HINT,
    "An agent routes by intent, and no route takes this one.",
    """No condition names the intent, and there is no catch-all or plain-language route that could take it. That is fine
    if the agent answers it itself.""",
    """
      INTENTS:
        invoice: "Asks about an invoice"
        refund: "Wants money back"
      HANDOFF:
        - TO: Billing
    -     WHEN: intent.category == "invoice"
    +     WHEN: intent.category IN ["invoice", "refund"]
    """,
)

_CATEGORY = "intent.category"
_ANOTHER_INTENT = Test(_CATEGORY, "==", "another intent", str)
# The platform knows these without a route, and an agent mostly answers them itself.
_SMALL_TALK = frozenset({"greeting", "farewell", "escalation"})


@project_rule()
def agents_are_reached(unit: Unit, view: View) -> Iterator[Finding]:
    found = cut_off(view, unit.name) if unit.name else None
    if found is None:
        return
    # Each caller has this hint itself, or is cut off by one that has, unless they only lead to each other.
    has_a_head = any(not view.has(callers, caller) for caller in found.callers)
    if has_a_head or any(caller < unit.name for caller in found.callers):
        return
    # A misspelt target has a finding of its own.
    if nearest(unit.name, (name for name in view.keys(callers) if not view.has(agents, name))) is None:
        message = f"No route leads to {quote(unit.name)} from {quote(found.entry)}, where sessions start."
        yield UNREACHABLE_AGENT.at(unit.place, message)


class _Routing(NamedTuple):
    by_intent: bool
    # It may take an intent that it does not name.
    is_open: bool


@digest
def _routings(entry: Entry) -> Iterator[_Routing]:
    for route in (*entry.tagged.get(Tag.HANDOFF, ()), *entry.tagged.get(Tag.DELEGATE, ())):
        if when := route.child("WHEN"):
            condition = condition_of(when)
            is_open = condition is None or can_hold(both(condition, _ANOTHER_INTENT))
            is_by_state = condition is not None and _CATEGORY not in when.value and bool(list(tests_in(condition)))
            yield _Routing(_CATEGORY in when.value, is_open and (not is_by_state or when.expressions[0].has_prose))


@digest
def _named_intents(entry: Entry) -> Iterator[str]:
    yield from (use.name for use in entry.occurrences.get(Kind.INTENT, ()) if use.role is Role.READ)
    yield from (digression.get("INTENT") for digression in entry.tagged.get(Tag.DIGRESSION, ()))


@agent_rule()
def intents_are_routed(unit: Unit) -> Iterator[Finding]:
    declared = unit.declared(Kind.INTENT)
    if not declared or not is_read_whole(unit, "HANDOFF", "DELEGATE", "INTENTS"):
        return
    routings, named = _routings(unit), set(_named_intents(unit))
    if not any(route.by_intent for route in routings) or any(route.is_open for route in routings):
        return
    # A misspelt name has a finding of its own.
    meant = {nearest(name, declared) for name in sorted(named - declared.keys())[:MOST_GUESSES]}
    for name, use in declared.items():
        is_category = use.node.enclosing(Tag.INTENT, Tag.NLU_CATEGORY) is not None
        if is_category and name not in named and name not in meant and name not in _SMALL_TALK:
            yield UNROUTED_INTENT.at(use.place, f"No route takes the intent {quote(name)}.")
