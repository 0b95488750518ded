"""ENABLED_WHEN, the gate that switches a route off, and route conditions that span lines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, lacks
from abl_lsp.semantics.routes import Route, TransferKind, routes
from abl_lsp.semantics.transfers import Transfer, actions, entries
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

EMPTY = Code(
    "ENABLED_WHEN_EMPTY",
    ERROR,
    "ENABLED_WHEN has no condition.",
    "It could mean always or never, so the compiler refuses it. A route without the key is always available.",
    """
      DELEGATE:
        - TO: Billing
    -     ENABLED_WHEN:
    +     ENABLED_WHEN: _metadata.plan == "paid"
    """,
)
SEMANTIC_REFERENCE = Code(
    "ENABLED_WHEN_SEMANTIC_REFERENCE",
    ERROR,
    "ENABLED_WHEN depends on what the user just said.",
    """The gate is decided before the message is understood. So it cannot be plain language, and cannot read `input`,
    the intent or the routing decision. Those belong in WHEN.""",
    """
      DELEGATE:
        - TO: Billing
    -     ENABLED_WHEN: input contains "invoice"
    +     WHEN: input contains "invoice"
    """,
)
MULTILINE_JOINED = Code(
    "ROUTE_WHEN_MULTILINE_JOINED",
    WARNING,
    "A route's condition spans lines without a `|`.",
    "The lines are joined with spaces, up to the first that looks like a key. `|` says that this is meant.",
    """
      HANDOFF:
        - TO: Billing
    -     WHEN:
    +     WHEN: |
            session.channel == "web_chat"
            AND input contains "invoice"
    """,
)
ALL_DISABLED_RISK = Code(
    "ENABLED_WHEN_ALL_DISABLED_RISK",
    WARNING,
    "Every route of an agent can be switched off.",
    "When all the gates are closed at once, the agent has nowhere to send anything. Leave one route without a gate.",
    """
      HANDOFF:
        - TO: Billing
    -     ENABLED_WHEN: _metadata.plan == "paid"
    """,
)
SHADOWED = Code(
    "ENABLED_WHEN_SHADOWED_BY_UNCONDITIONAL_ENTRY",
    WARNING,
    "A gate has no effect, since another entry for the same target has none.",
    "A target is available while any of its entries in the section is. Give all of them the gate, or none.",
    """
      DELEGATE:
        - TO: Billing
          PURPOSE: "Explain an invoice"
          ENABLED_WHEN: _metadata.plan == "paid"
        - TO: Billing
          PURPOSE: "Refund a charge"
    +     ENABLED_WHEN: _metadata.plan == "paid"
    """,
)
NO_FALLBACK = Code(
    "ENABLED_WHEN_AUTHORED_ROUTE_NO_FALLBACK",
    WARNING,
    "A scripted handoff goes to a target that can be switched off, and nothing says what happens then.",
    "Add ON_FAILURE to the target's HANDOFF entry, or give the target an entry without a gate.",
    """
      ON_ERROR:
        tool_error:
          THEN: HANDOFF Billing
      HANDOFF:
        - TO: Billing
          ENABLED_WHEN: _metadata.plan == "paid"
    +     ON_FAILURE: CONTINUE
        - TO: Front_Door
      # file: agents/front-door.agent.abl
      AGENT: Front_Door
      GOAL: "Greet callers"
    """,
)
SAFETY_ROUTE_CONDITIONAL = Code(
    "ENABLED_WHEN_SAFETY_ROUTE_CONDITIONAL",
    ERROR,
    "A constraint hands off to a target that can be switched off.",
    "A broken rule must always have somewhere to go. Remove the gate, or escalate instead.",
    """
      CONSTRAINTS:
        - REQUIRE session.identityTier > 0
          ON_FAIL: HANDOFF Billing
      HANDOFF:
        - TO: Billing
    -     ENABLED_WHEN: _metadata.plan == "paid"
        - TO: Front_Door
      # file: agents/front-door.agent.abl
      AGENT: Front_Door
      GOAL: "Greet callers"
    """,
)
UNSTABLE_AT_START = Code(
    "ENABLED_WHEN_ON_START_UNSTABLE_DATA",
    WARNING,
    "ON_START delegates through a gate that reads data which may not be there yet.",
    "At the start a gate can count on `_metadata`, `env`, `caller`, `session` and `user`, and on nothing else.",
    """
      ON_START:
        DELEGATE: Billing
      DELEGATE:
        - TO: Billing
    -     ENABLED_WHEN: workflow.plan == "paid"
    +     ENABLED_WHEN: _metadata.plan == "paid"
    """,
)

_TURN_ROOTS = ("intent", "input", "routing_intent", "source_route_intent", "previous_system_message_was_offer")
_START_ROOTS = ("_metadata", "env", "caller", "session", "user")
_SCRIPTED_SITES = (Tag.STEP, Tag.ACTION_HANDLER, Tag.DIGRESSION, Tag.TOOL_REACTION, Tag.ERROR_HANDLER)


def _paths(condition: Node) -> Iterator[tuple[str, Place]]:
    return ((path.text, parsed.place(path)) for parsed in condition.expressions for path in parsed.free_paths())


@entry_rule(Tag.ROUTE_CONDITION)
def gate_is_deterministic(gate: Node) -> Iterator[Finding]:
    if gate.name != "ENABLED_WHEN" or is_half_typed(gate):
        return
    if not gate.value.strip():
        message = "ENABLED_WHEN has no condition. Write one, or remove the key to keep the route available."
        yield EMPTY.at(gate.key_place, message, partial(_remove_gates, gate))
    elif any(parsed.has_prose for parsed in gate.expressions):
        message = "ENABLED_WHEN takes an expression, not plain language. What the model should judge goes in WHEN."
        yield SEMANTIC_REFERENCE.at(gate.value_place, message, partial(_make_it_when, gate))
    else:
        for path, place in _paths(gate):
            if path.partition(".")[0] in _TURN_ROOTS or path.startswith("routing."):
                message = f"ENABLED_WHEN is decided before the turn is understood. Test {quote(path)} in WHEN."
                yield SEMANTIC_REFERENCE.at(place, message, partial(_make_it_when, gate))
                return


def _remove_gates(*gates: Node) -> Iterator[Fix]:
    yield Fix("Remove ENABLED_WHEN", [edit for gate in gates for edit in edits.remove(gate)])


def _make_it_when(gate: Node) -> Iterator[Fix]:
    if gate.parent is not None and gate.parent.child("WHEN") is None:
        yield Fix("Change to 'WHEN'", [edits.replace(gate.key_place, "WHEN")], preferred=True)


@entry_rule(Tag.ROUTE_CONDITION)
def condition_is_one_line(condition: Node) -> Iterator[Finding]:
    starts_below = condition.source.row != condition.row
    is_joined = starts_below or (condition.name == "ENABLED_WHEN" and condition.is_multiline)
    if is_joined and not condition.block and not condition.inline:
        message = f"The lines below {condition.key} are joined into one condition. Use one line, or open it with '|'."
        yield MULTILINE_JOINED.at(condition.key_place, message, partial(_join, condition))


def _join(condition: Node) -> Iterator[Fix]:
    source = condition.source
    if edits.comments_in(condition) or "//" in source.text:
        return
    after_key = source.place._replace(row=condition.row, column=condition.key_end)
    if source.row != condition.row and "\n" in source.text:
        line_end = after_key._replace(end_row=condition.row, end_column=len(condition.chunk.lines[condition.row]))
        yield Fix("Open the condition with '|'", [edits.replace(line_end, ": |")], safe=True, preferred=True)
    else:
        joined = " ".join(filter(None, map(str.strip, source.text.split("\n"))))
        yield Fix("Put the condition on one line", [edits.replace(after_key, f": {joined}")], safe=True, preferred=True)


def _gate(route: Route) -> Node | None:
    gate = route.node.child("ENABLED_WHEN")
    return gate if gate is not None and gate.value.strip() else None


@agent_rule()
def gates_leave_a_way(unit: Unit) -> Iterator[Finding]:
    gates = [_gate(route) for route in routes(unit)]
    if unit.nodes(Tag.HANDOFF) and all(gates) and (first := gates[0]):
        message = "Every route has ENABLED_WHEN, so all of them can be off at once. Leave one without it."
        yield ALL_DISABLED_RISK.at(first.key_place, message)
    for (_, target), group in entries(unit).items():
        other = next((route for route in group if lacks(route.node, "ENABLED_WHEN")), None) if group[1:] else None
        if other is None or not target:
            continue
        for gate in filter(None, map(_gate, group)):
            yield SHADOWED.at(
                gate.key_place,
                f"This cannot switch {quote(other.target)} off: another entry for it has no ENABLED_WHEN.",
                partial(_level_gates, gate, other),
                related=[Related(other.place, "Always available through this entry.")],
            )


def _level_gates(gate: Node, other: Route) -> Iterator[Fix]:
    if not other.node.expanded and not other.node.inline:
        yield Fix("Copy it to the other entry", [edits.append_child(other.node, edits.lines_of(gate))])
    yield from _remove_gates(gate)


@agent_rule()
def transfers_survive_their_gates(unit: Unit) -> Iterator[Finding]:
    closable = {key for key, group in entries(unit).items() if all(map(_gate, group))}
    if closable:
        for action in actions(unit):
            if (action.kind, action.target) in closable:
                yield from _through_gates(action, action.routes[:10])


def _through_gates(transfer: Transfer, group: list[Route]) -> Iterator[Finding]:
    gates = list(filter(None, map(_gate, group)))
    related = [Related(gate.key_place, "Switched off here.") for gate in gates]
    name, place = quote(transfer.target), transfer.place
    if transfer.kind is TransferKind.DELEGATE:
        late = [path for gate in gates for path, _ in _paths(gate) if path.partition(".")[0] not in _START_ROOTS]
        if transfer.site is Tag.ON_START and late:
            message = f"The gate of {name} reads {quote(late[0])}, which may not be set at the start."
            yield UNSTABLE_AT_START.at(place, f"{message} Read only {series(_START_ROOTS)}.", related=related)
    elif transfer.site is Tag.CONSTRAINT:
        message = f"ENABLED_WHEN can switch {name} off, and a constraint's handoff must always be able to run."
        yield SAFETY_ROUTE_CONDITIONAL.at(place, message, partial(_remove_gates, *gates), related=related)
    elif transfer.site in _SCRIPTED_SITES and all(lacks(route.node, "ON_FAILURE") for route in group):
        message = f"ENABLED_WHEN can switch {name} off, and its route has no ON_FAILURE to say what happens then."
        yield NO_FALLBACK.at(place, message, partial(_add_fallback, group[0].node), related=related)


def _add_fallback(route: Node) -> Iterator[Fix]:
    if not route.expanded and not route.inline:
        yield Fix("Add 'ON_FAILURE: CONTINUE'", [edits.append_child(route, "ON_FAILURE: CONTINUE")])
