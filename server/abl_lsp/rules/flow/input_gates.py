"""Steps that wait in silence for a message that an earlier step has already taken."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.edges import Destination, Edge
from abl_lsp.semantics.flow import Step, flow_graph, shows_something, steps_in
from abl_lsp.syntax.tree import Node

GATE_AFTER_INPUT = Code(
    "FLOW_ON_INPUT_GATE_AFTER_CONSUMED_INPUT",
    WARNING,
    "A step with only ON_INPUT is reached after the message was used, with nothing said on the way.",
    """One step routes each message, so this one waits for the next, and the user is not told. Add a RESPOND. To test
    the same message again, use ON_RESULT with `turn_input`.""",
    """
      FLOW:
        ask:
          REASONING: false
          GATHER:
            - title: required
          THEN: confirm
        confirm:
          REASONING: false
    +     RESPOND: "Reserve {{title}}?"
          ON_INPUT:
            - IF: input == "yes"
              THEN: COMPLETE
            - ELSE:
              THEN: ESCALATE
    """,
)

# With any of these, a step that has ON_INPUT does more than wait.
_OTHER_WORK = ("GATHER", "CALL", "PARALLEL", "THEN", "ON_RESULT", "ON_ACTION", "AWAIT_ATTACHMENT", "SECURE_INPUT")


class _Passage(NamedTuple):
    step: str
    # Whether it has used up a message by then; otherwise it only passes through.
    takes_message: bool
    # The steps that it leads to with nothing shown.
    silent_exits: tuple[str, ...]


@digest
def _gates(entry: Entry) -> Iterator[str]:
    for step in steps_in(entry):
        node = step.node
        is_bare = node.child("ON_INPUT") and not node.child(*_OTHER_WORK) and not shows_something(node)
        if is_bare and step.reasons is False and is_whole(node):
            yield step.name


@digest
def _passages(entry: Entry) -> Iterator[_Passage]:
    for step in steps_in(entry):
        if step.reasons is not False or step.node.child("DO"):
            continue
        takes_message = step.node.child("ON_INPUT", "GATHER") is not None
        if takes_message or step.waits is False:
            exits = (edge for edge in step.written_edges if edge.destination is Destination.STEP)
            yield _Passage(step.name, takes_message, tuple(edge.target for edge in exits if _is_silent(edge, step)))


def _is_silent(edge: Edge, step: Step) -> bool:
    """Whether the step can take this way with nothing shown since the message."""
    holders: list[Node] = []
    key = edge.node
    while key.parent is not None and key.parent is not step.node:
        key = key.parent
        holders.append(key)
    if any(shows_something(holder) or not is_whole(holder) for holder in holders):
        return False
    # The prompt of a step with ON_INPUT comes before the message.
    if step.node.child("ON_INPUT"):
        return key.name == "ON_INPUT"
    if step.node.child("GATHER"):
        return key.name in ("THEN", "ON_RESULT") and not step.node.child("RESPOND", "MESSAGE_KEY")
    return not shows_something(step.node) and edge.node.enclosing(Tag.DIGRESSION, Tag.ERROR_HANDLER) is None


@derived
def _silent_arrivals(unit: Unit) -> dict[str, str]:
    """For each gate that is reached so, a step that took the message."""
    gates = _gates(unit)
    passages = _passages(unit) if gates else []
    through = {passage.step: passage.silent_exits for passage in passages if not passage.takes_message}
    pending = [(target, one.step) for one in passages if one.takes_message for target in one.silent_exits]
    origins: dict[str, str] = {}
    for target, origin in pending:
        if target not in origins:
            origins[target] = origin
            pending += [(further, origin) for further in through.get(target, ())]
    return {gate: origins[gate] for gate in gates if gate in origins}


@agent_rule()
def the_user_is_asked_before_a_gate(unit: Unit) -> Iterator[Finding]:
    for gate, origin in _silent_arrivals(unit).items():
        message = (
            f"{quote(origin)} has used the user's message, so {quote(gate)} waits for another and says nothing. "
            "Add a RESPOND, or test `turn_input` in ON_RESULT."
        )
        yield GATE_AFTER_INPUT.at(flow_graph(unit).steps[gate].place, message)
