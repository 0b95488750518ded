"""Text that can never run, and flows that cannot go on or cannot stop."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from abl_lsp.syntax.expressions import Expr
from slips.outline import ITEM, Key
from slips.reads import Formula, conjuncts, formulas
from slips.sample import Part, Sample
from slips.slip import Change, Kind, Slip, Typist, added, removed, replaced
from slips.variables import scope_at, type_in


class Logic(Kind):
    HIDDEN_ROUTE = "Route that an earlier one hides"
    HIDDEN_BRANCH = "Branch that an earlier one hides"
    HIDDEN_COMPLETION = "Completion that an earlier one hides"
    CONTRADICTION = "Condition that cannot hold"
    STUCK_BRANCH = "Branch with no way on"
    STUCK_STEP = "Step with no way on"
    LOOP = "Scripted loop that never waits or ends"
    UNREACHED_AGENT = "Agent that nothing reaches (hint)"
    UNROUTED_INTENT = "Intent that no route takes (hint)"


_BRANCHING = ("ON_RESULT", "ON_INPUT", "ON_SUCCESS", "ON_FAILURE")
# A step with only these keys neither waits nor has a way on other than its THEN.
_STRAIGHT = {"REASONING", "SET", "CLEAR", "LOG", "CALL", "TRANSFORM", "RESPOND", "MESSAGE_KEY", "THEN"}
_LITERALS = ("string", "number", "constant", "list")
_OPPOSITES = {">": "<", ">=": "<", "<": ">", "<=": ">", "==": "!=", "!=": "==", "IN": "NOT IN"}


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    for part in sample.agents.values():
        conditions = {formula.key: formula for formula in formulas(part) if formula.is_condition}
        yield from _hidden(Logic.HIDDEN_ROUTE, part.root.below("HANDOFF"), conditions)
        yield from _hidden(Logic.HIDDEN_COMPLETION, part.root.below("COMPLETE"), conditions)
        for branches in part.named(*_BRANCHING):
            yield from _hidden(Logic.HIDDEN_BRANCH, branches.children, conditions)
        for condition in conditions.values():
            yield from _contradicted(sample, part, condition)
        # With a list of steps, the next in the list may be a way on.
        if all(key.name not in ("", "STEPS") for key in part.root.below("FLOW")):
            yield from _stuck(part)
        yield from _loops(part)
        yield from _unreached(sample, part)
        yield from _unrouted(part)


def _hidden(kind: Kind, items: list[Key], conditions: dict[Key, Formula]) -> Iterator[Slip]:
    """A condition pasted from the item above, a catch-all that is not last, and the general put above the special."""
    if any(item.name != ITEM or item.child("PRIORITY", "ENABLED_WHEN", "TERMINAL") for item in items):
        return
    tests = [next((conditions[key] for key in item.children if key in conditions), None) for item in items]
    for (upper, above), (lower, below) in pairwise(zip(items, tests, strict=True)):
        if above is None or any(part.kind == "string" for part in conjuncts(above.tree)):
            continue
        about = [upper.first_line, above.written, lower.first_line, *([below.written] if below else [])]
        if below:
            yield replaced(kind, below.written, above.written.text, about)
        yield replaced(kind, above.written, "true", about)
        if lower.child("ELSE") or (below and _terms(below) < _terms(above)):
            yield Slip(kind, [Change(upper.lines, lower.lines.text), Change(lower.lines, upper.lines.text)])


def _terms(condition: Formula) -> set[str]:
    return {condition.of(term).text for term in conjuncts(condition.tree)}


def _contradicted(sample: Sample, part: Part, condition: Formula) -> Iterator[Slip]:
    for term in conjuncts(condition.tree):
        if term.operands and term.operands[0].kind == "path":
            subject = term.operands[0].text
            values = type_in(scope_at(sample, part, condition), subject).values
            if subject == "intent.category":
                values = tuple(intent.label.text for intent in part.intents)
            if denial := _denial(condition, term, values):
                yield added(Logic.CONTRADICTION, condition.written, f" AND {subject} {denial}")


def _denial(condition: Formula, term: Expr, values: tuple[str, ...]) -> str:
    """A test that the term's subject cannot pass as well; empty if the term is no test against a literal."""
    if term.is_a("test", "IS SET"):
        return "IS NOT SET"
    other = term.operands[-1]
    if term.kind != "binary" or term.text not in _OPPOSITES or other.kind not in _LITERALS:
        return ""
    if term.text == "==" and (others := [value for value in values if value != other.text]):
        return f'== "{others[0]}"'
    if term.text == "==" and other.text == "true":
        return "== false"
    return f"{_OPPOSITES[term.text]} {condition.of(other).text}"


def _stuck(part: Part) -> Iterator[Slip]:
    names = {step.written.text for step in part.steps}
    for step in part.steps:
        if onward := step.child("THEN"):
            # A flow's last step may leave its THEN out.
            if onward.value.text in names and not step.child(*_BRANCHING, "ACTIONS", "ON_ACTION"):
                yield removed(Logic.STUCK_STEP, [onward.lines], [step.lines])
            continue
        for branch in step.below(*_BRANCHING):
            if branch.name == ITEM and (onward := branch.child("THEN")):
                yield removed(Logic.STUCK_BRANCH, [onward.lines], [branch.lines, step.first_line])


def _loops(part: Part) -> Iterator[Slip]:
    straight = [
        (step, onward)
        for step in part.steps
        if step.get("REASONING") == "false" and {key.name for key in step.children} <= _STRAIGHT
        if (onward := step.child("THEN"))
    ]
    for step, onward in straight:
        yield replaced(Logic.LOOP, onward.value, step.written.text, [step.first_line])
        for earlier, link in straight:
            if link.value.text == step.written.text:
                about = [step.first_line, earlier.first_line, link.lines]
                yield replaced(Logic.LOOP, onward.value, earlier.written.text, about)


def _unreached(sample: Sample, agent: Part) -> Iterator[Slip]:
    """Its routes are deleted, if they stand in one file and nothing else names the agent."""
    routes = [route.lines for _, route in sample.routes_to(agent)]
    entry = [name.text for name in sample.manifest.find(r'"entry_agent": *"(\w+)"')]
    word = re.compile(rf"\b{re.escape(agent.name)}\b")
    mentions = sum(len(other.root.lines.find(word)) for other in sample.parts if other is not agent)
    is_sole_way = len({route.path for route in routes}) == 1 and mentions == len(routes)
    if agent.header and entry and agent.name not in entry and is_sole_way:
        yield removed(Logic.UNREACHED_AGENT, routes, [agent.header.lines])


def _unrouted(part: Part) -> Iterator[Slip]:
    # The model may take any intent along a route in plain language.
    if not all("intent.category ==" in route.get("WHEN") for route in part.routes):
        return
    for intent in part.intents:
        quoted = f'"{intent.label.text}"'
        routes = [route.lines for route in part.routes if quoted in route.lines.text]
        if routes and part.root.lines.text.count(quoted) == len(routes):
            yield removed(Logic.UNROUTED_INTENT, routes, [intent.lines])
