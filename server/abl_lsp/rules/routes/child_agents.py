"""Whether the agent that a route leads to has the fields, and the habits, that the route counts on."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, ancestry, split_prefix
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.targets import RETURN_TO_PARENT, is_schema, may_be_remote
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote, series
from abl_lsp.schema.builtins import SYSTEM_IDENTIFIERS
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import may_hold
from abl_lsp.semantics.routes import Route, routes
from abl_lsp.semantics.tables import Facts, Origin, exports
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.variables import own_variables
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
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
_ALWAYS_THERE = SYSTEM_IDENTIFIERS | frozenset(
    "response responseText responseData returns action richContent voiceConfig actions renderables citations".split()
)


class _Field(NamedTuple):
    name: str
    origin: Origin[Node]


class _Exit(NamedTuple):
    target: str
    origin: Origin[Route]


@derived
def _fields(unit: Unit) -> frozenset[str] | None:
    """The agent's variables, unless it may have others."""
    has_unknown_results = unit.nodes(Tag.TOOL_IMPORT) or any(tool.parameters is None for tool in tools(unit).values())
    if unit.unread() or has_unknown_results:
        return None
    return own_variables(unit)


def _is_demanded(field: Node) -> bool:
    """A field that is asked for only in some cases may never be."""
    required = field.child("required")
    return (
        not field.is_item
        and field.value in ("", "required")
        and (required is None or required.source.text == "true")
        and field.child("default", "activation") is None
        and field.get("prompt_mode").lower() != "extract_only"
        and all(child.spec is not None and child.has_colon for child in field.children)
    )


@exports
def _fields_offered(unit: Unit) -> Facts:
    if unit.owner is Owner.AGENT and not unit.is_opaque and (fields := _fields(unit)) is not None:
        yield ("fields", unit.name), fields


@exports
def _fields_demanded(unit: Unit) -> Facts:
    for section in unit.sections("GATHER") if unit.owner is Owner.AGENT else ():
        for field in section.children:
            if field.tag is Tag.FIELD and field.has_colon and _is_demanded(field):
                yield ("demanded fields", unit.name), _Field(field.key, Origin(unit, field))


@exports
def _first_exit(unit: Unit) -> Facts:
    for route in routes(unit):
        flag = route.node.child("RETURN")
        may_return = "true".startswith(flag.source.text) if flag else may_hold(route.node, "RETURN", "EXPECT_RETURN")
        if route.kind == "handoff" and not may_return and route.target not in ("", RETURN_TO_PARENT):
            yield ("permanent handoff", unit.name), _Exit(route.target, Origin(unit, route))
            return


def _mapped_back(route: Route) -> list[Node]:
    if route.kind == "delegate":
        maps = [returns for returns in route.node.all("RETURNS") if not is_schema(returns)]
    else:
        maps = [inner for holder in (route.node, *route.node.all("ON_RETURN")) for inner in holder.all("MAP")]
    return [pair for held in maps for pair in held.children if pair.key and pair.has_colon and pair.value]


@derived
def _returning_routes(unit: Unit) -> list[tuple[Route, list[Node]]]:
    """Local routes that come back, each with the pairs that it copies back."""
    local = (
        route for route in routes(unit) if route.returns and route.target != unit.name and not may_be_remote(route)
    )
    return [(route, pairs) for route in local if (pairs := _mapped_back(route)) or route.kind == "delegate"]


@project_rule()
def children_fit_their_routes(unit: Unit, view: View) -> Iterator[Finding]:
    reported = 0
    for route, pairs in _returning_routes(unit):
        if view.agent(route.target) is None:
            continue
        if route.kind == "delegate":
            yield from _unsent_fields(route, view.lookup("demanded fields", route.target))
            for leaving in view.lookup("permanent handoff", route.target):
                yield CHILD_HANDS_OFF.at(
                    route.place,
                    f"{quote(route.target)} cannot be a delegate: it hands off to {quote(leaving.target)} for good.",
                    related=[Related(leaving.origin.source.place, "This route lacks 'RETURN: true'.")],
                )
        for fields in view.lookup("fields", route.target) if pairs else ():
            for pair in pairs:
                if pair.key not in fields and not _has_field(fields, pair.key):
                    reported += 1
                    yield _unknown_field(route, pair, fields, should_guess=reported <= MOST_GUESSES)


def _has_field(fields: frozenset[str], written: str) -> bool:
    path = split_prefix(written)[1].partition("[")[0]
    if written.startswith(GRANTED) or "{" in path or any(n in fields or n in _ALWAYS_THERE for n in ancestry(path)):
        return True
    parent = f"{path}."
    return any(name.startswith(parent) for name in fields)


def _unknown_field(route: Route, pair: Node, fields: frozenset[str], *, should_guess: bool) -> Finding:
    code = UNKNOWN_DELEGATE_RETURN_FIELD if route.kind == "delegate" else UNKNOWN_HANDOFF_RETURN_FIELD
    message = f"{quote(route.target)} neither declares nor produces {quote(pair.key)}."
    guess = nearest(pair.key, sorted(fields)) if should_guess else None
    if pair.value in fields and pair.value != guess:
        swap = [edits.replace(pair.key_place, pair.value), edits.replace(pair.value_place, pair.key)]
        message += f" The target's field goes on the left: {quote(f'{pair.value}: {pair.key}')}."
        return code.at(pair.key_place, message, lambda: [Fix("Swap the two sides", swap, preferred=True)])
    return code.at(pair.key_place, message + did_you_mean(guess), change_to(pair.key_place, guess))


def _unsent_fields(route: Route, demanded: list[_Field]) -> Iterator[Finding]:
    holder = route.node.child("INPUT")
    sent = {name.partition(".")[0] for name in route.passed} if demanded else ()
    unsent = [field for field in demanded if field.name not in sent]
    is_broken = holder is not None and (
        any(child.spec is None or not (child.has_colon or child.is_item) for child in holder.children)
        or holder.source.text.count("{") + holder.source.text.count("[") > holder.source.text.endswith(("}", "]"))
    )
    if unsent and not is_broken and not may_hold(route.node, "INPUT", "PASS"):
        names = series((quote(field.name) for field in unsent), "and", most=6)
        yield INPUT_UNMAPPED.at(
            route.place,
            f"{quote(route.target)} requires {names}, and a delegate cannot ask the user. Send it with INPUT.",
            partial(_send, route.node, holder, [field.name for field in unsent]),
            related=[Related(field.origin.source.key_place, "Required here.") for field in unsent[:6]],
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
