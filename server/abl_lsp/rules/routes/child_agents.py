"""Whether the agent that a route leads to has the fields, and the habits, that the route counts on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, RelatedFact
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote, series
from abl_lsp.semantics.certainty import is_whole, lacks
from abl_lsp.semantics.fields import FieldFact, demanded_fields
from abl_lsp.semantics.links import permanent_handoffs
from abl_lsp.semantics.payload import Returned, returned_values, sent_values
from abl_lsp.semantics.routes import Route, routes
from abl_lsp.semantics.scope import Scope, scope_of_agent
from abl_lsp.semantics.units import known_agent
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

UNKNOWN_HANDOFF_RETURN_FIELD = Code(
    "UNKNOWN_HANDOFF_RETURN_FIELD",
    ERROR,
    "A return map reads a field that the target neither declares nor produces.",
    "Each pair is `field of the target: variable here`. The two sides are easily swapped.",
    """
      HANDOFF:
        - TO: Billing
          RETURN: true
          ON_RETURN:
            MAP:
    -         amount_due: total
    +         total: amount_due
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      HOOKS:
        before_agent:
          SET: total = 40
    """,
)
UNKNOWN_DELEGATE_RETURN_FIELD = Code(
    "UNKNOWN_DELEGATE_RETURN_FIELD",
    WARNING,
    "RETURNS reads a field that the target neither declares nor produces.",
    "Each pair is `field of the target: variable here`. If none of the fields has a value, the delegation fails.",
    """
      DELEGATE:
        - TO: Billing
          RETURNS:
    -       totl: amount_due
    +       total: amount_due
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      HOOKS:
        before_agent:
          SET: total = 40
    """,
)
INPUT_UNMAPPED = Code(
    "DELEGATE_CHILD_GATHER_INPUT_UNMAPPED",
    ERROR,
    "The target of a delegation needs a field that INPUT does not send.",
    """A delegate cannot ask the user anything. Send each of its required GATHER fields, make the field optional or give
    it a default, or use a HANDOFF with `RETURN: true`.""",
    """
      DELEGATE:
        - TO: Billing
    +     INPUT:
    +       invoice: session.invoice
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      GATHER:
        invoice:
          prompt: "Which invoice?"
      COMPLETE:
        - WHEN: invoice IS SET
    """,
)
CHILD_HANDS_OFF = Code(
    "DELEGATE_CHILD_HANDOFF_UNSUPPORTED",
    ERROR,
    "The target of a delegation hands the conversation off for good.",
    "A delegate has to report back, so each of its own HANDOFF entries needs `RETURN: true`.",
    """
      DELEGATE:
        - TO: Billing
      # file: agents/billing.agent.abl
      AGENT: Billing
      GOAL: "Settle bills"
      HANDOFF:
        - TO: Collections
    +     RETURN: true
      # file: agents/collections.agent.abl
      AGENT: Collections
      GOAL: "Chase late payments"
    """,
)

# Every result has these, whatever the agent declares.
_ALWAYS_THERE = frozenset(
    "response responseText responseData returns action richContent voiceConfig actions renderables citations".split()
)


@derived
def _returning_routes(unit: Unit) -> list[tuple[Route, list[Returned]]]:
    """Local routes that come back, each with the pairs that it copies back."""
    return [
        (route, pairs)
        for route in routes(unit)
        if (pairs := returned_values(route.node)) or route.is_delegation
        if route.returns and route.target != unit.name and route.is_local
    ]


@project_rule()
def delegates_can_report_back(unit: Unit, view: View) -> Iterator[Finding]:
    for route, _ in _returning_routes(unit):
        if route.is_delegation and known_agent(view, route.target):
            yield from _unsent_fields(route, view.lookup(demanded_fields, route.target))
            for leaving in view.lookup(permanent_handoffs, route.target):
                yield CHILD_HANDS_OFF.at(
                    route.place,
                    f"{quote(route.target)} cannot be a delegate: it hands off to {quote(leaving.target)} for good.",
                    related_facts=[RelatedFact(leaving.anchor, "This route lacks 'RETURN: true'.")],
                )


@project_rule()
def returned_fields_exist(unit: Unit, view: View) -> Iterator[Finding]:
    unknown = (
        (route, pair, scope)
        for route, pairs in _returning_routes(unit)
        for pair in pairs
        if (scope := scope_of_agent(view, route.target)) and _is_absent(scope, pair.field)
    )
    for rank, (route, pair, scope) in enumerate(unknown):
        guess = nearest(pair.field, scope.names()) if rank < MOST_GUESSES else None
        yield _unknown_field(route, pair, scope, guess)


def _is_absent(scope: Scope, field: str) -> bool:
    path = field.partition("[")[0]
    is_left_alone = path.startswith(GRANTED) or "{" in path or path.partition(".")[0] in _ALWAYS_THERE
    return not is_left_alone and scope.lookup(path).is_absent


def _unknown_field(route: Route, pair: Returned, scope: Scope, guess: str | None) -> Finding:
    code = UNKNOWN_DELEGATE_RETURN_FIELD if route.is_delegation else UNKNOWN_HANDOFF_RETURN_FIELD
    left, right = pair.node.key_place, pair.node.value_place
    message = f"{quote(route.target)} neither declares nor produces {quote(pair.field)}."
    if pair.variable != guess and scope.lookup(pair.variable).variables:
        swap = [edits.replace(left, pair.variable), edits.replace(right, pair.field)]
        message += f" The target's field goes on the left: {quote(f'{pair.variable}: {pair.field}')}."
        return code.at(left, message, lambda: [Fix("Swap the two sides", swap, preferred=True)])
    return code.at(left, message + did_you_mean(guess), change_to(left, guess))


def _unsent_fields(route: Route, demanded: Sequence[FieldFact]) -> Iterator[Finding]:
    holder = route.node.child("INPUT")
    if not demanded or not (is_whole(holder) if holder else lacks(route.node, "INPUT", "PASS")):
        return
    sent = {value.name.partition(".")[0] for value in sent_values(route)}
    if unsent := [field for field in demanded if field.name not in sent]:
        names = series((quote(field.name) for field in unsent), "and", most=6)
        yield INPUT_UNMAPPED.at(
            route.place,
            f"{quote(route.target)} requires {names}, and a delegate cannot ask the user. Send it with INPUT.",
            partial(_send, route.node, holder, [field.name for field in unsent]),
            related_facts=[RelatedFact(field.anchor, "Required here.") for field in unsent[:6]],
        )


def _send(route: Node, holder: Node | None, names: list[str]) -> Iterator[Fix]:
    pairs = [f"{name}: {name}" for name in names]
    if holder is None:
        changes = [] if route.expanded else [edits.append_child(route, edits.block("INPUT:", "\n".join(pairs)))]
    elif holder.expanded:
        is_map = holder.source.text.startswith("{")
        changes = edits.append_element(holder, ", ".join(pairs) if is_map else "- " + ", ".join(names))
    else:
        changes = edits.append_element(holder, "\n".join([f"- {name}" for name in names] if holder.items else pairs))
    yield Fix(f"Send {series(map(quote, names), 'and', most=3)} with INPUT", changes, preferred=True)
