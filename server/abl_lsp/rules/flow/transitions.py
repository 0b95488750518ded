"""The way through a flow: that each step which is named exists, and that each step can be reached."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.scopes import agent_rule, project_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.profiles import named_steps
from abl_lsp.spelling import nearest

UNKNOWN_STEP = Code(
    "unknown-step",
    ERROR,
    "A name that should be a step is not one.",
    """The conversation cannot go on from there. Names are case-sensitive. Where the name only lists a step or waits for
    it, this is a warning.""",
    """
      FLOW:
        greet:
          REASONING: false
    -     THEN: farewel
    +     THEN: farewell
        farewell:
          REASONING: false
    """,
)
DANGLING_STEP_REF = Code(
    "DANGLING_STEP_REF",
    ERROR,
    "A digression's GOTO names no step.",
    "Unlike THEN, it does not take COMPLETE. To finish, go to a step that completes.",
    """
      FLOW:
        ask:
          REASONING: false
          DIGRESSIONS:
            - INTENT: give_up
              DO:
    -           - GOTO: COMPLETE
    +           - GOTO: farewell
          THEN: farewell
        farewell:
          REASONING: false
          THEN: COMPLETE
    """,
)
UNREACHABLE_STEP = Code(
    "unreachable-step",
    WARNING,
    "Nothing leads to a step.",
    """No way leads to it from the first step, a digression, a handler or a profile. Of several steps that are cut off
    together, only the first is reported.""",
    """
      FLOW:
        greet:
          REASONING: false
    -     THEN: COMPLETE
    +     THEN: farewell
        farewell:
          REASONING: false
          THEN: COMPLETE
    """,
)

# Published flows end with these in either case, with or without a step of that name.
_ENDINGS = ("complete", "escalate", "end")


class _Unknown(NamedTuple):
    use: Occurrence
    guess: str | None


@derived
def _unknown_steps(unit: Unit) -> list[_Unknown]:
    steps = unit.declared(Kind.STEP)
    uses = [use for use in unit.occurrences(Kind.STEP) if use.name not in steps and _needs_a_step(use)]
    names = sorted(steps) if uses else []
    guessed = list(dict.fromkeys(use.name for use in uses))[:MOST_GUESSES]
    guesses = {name: _guess(name, names) for name in guessed}
    return [_Unknown(use, guesses.get(use.name)) for use in uses]


def _needs_a_step(use: Occurrence) -> bool:
    node, word = use.node, use.name.lower()
    if node.spec is None or node.spec.flag or node.tag is Tag.DASHLESS_ACTION:
        return False
    if node.tag in (Tag.DIGRESSION_GOTO, Tag.ENTRY_POINT):
        return True
    if node.tag is Tag.NO_INPUT_EXIT:
        return word not in (*_ENDINGS, "hangup", "transfer", "custom", "hook", "handoff")
    if node.tag is Tag.OUTCOME and node.source.is_quoted:
        return False
    return word not in _ENDINGS and not (word in ("continue", "retry") and node.enclosing(Tag.OUTCOME))


def _guess(name: str, sorted_names: list[str]) -> str | None:
    """In a long flow only the alphabetical neighbours are compared, as this runs while a name is being typed."""
    at = bisect_left(sorted_names, name)
    near = sorted_names if len(sorted_names) <= 80 else sorted_names[max(at - 10, 0) : at + 10]
    return nearest(name, near)


@agent_rule()
def steps_exist(unit: Unit) -> Iterator[Finding]:
    unknown = _unknown_steps(unit)
    if not unknown:
        return
    # The text of a header that is still being typed, or of a step that was not understood as one.
    unread = [source.text for section, source in unit.unread() if section in ("", "FLOW")]
    headers = {line.strip().partition(":")[0] for text in unread for line in text.split("\n")}
    for use, guess in unknown:
        if any(use.name[:length] in headers for length in range(1, min(len(use.name), 200) + 1)):
            continue
        if use.node.tag is Tag.DIGRESSION_GOTO and use.name.upper() in ("COMPLETE", "ESCALATE"):
            message = f"A digression's GOTO takes only a step, not {use.name}. Go to a step that ends the flow."
            yield DANGLING_STEP_REF.at(use.place, message)
            continue
        if use.node.tag is Tag.TRANSITION:
            guess = guess or nearest(use.name, ("COMPLETE", "ESCALATE"))
        message = f"There is no step named {quote(use.name)}.{did_you_mean(guess)}"
        if use.node.tag is Tag.DIGRESSION_GOTO:
            yield DANGLING_STEP_REF.at(use.place, message, change_to(use.place, guess))
        else:
            is_jump = use.node.tag in (Tag.TRANSITION, Tag.OUTCOME, Tag.ENTRY_POINT, Tag.SECURE_OUTCOME)
            severity = ERROR if is_jump and unit.section("FLOW") else WARNING
            yield UNKNOWN_STEP.at(use.place, message, change_to(use.place, guess), severity=severity)


class _Graph(NamedTuple):
    exits: dict[str, list[str]]
    # The first step, and those that something outside the steps leads to.
    starts: list[str]
    # The names in the `steps` list and in lines of arrows.
    order: list[Occurrence]


def _graph(unit: Unit) -> _Graph:
    exits: dict[str, list[str]] = {}
    starts = [node.value for node in unit.nodes(Tag.NO_INPUT_EXIT)]
    order: list[Occurrence] = []
    declares = Role.DECLARE
    chunk, last_row, current = None, -1, starts
    for use in unit.occurrences(Kind.STEP):
        node = use.node
        if use.role is declares:
            chunk, last_row, current = node.chunk, node.end_row, exits.setdefault(use.name, [])
        elif node.chunk is chunk and node.row <= last_row:
            current.append(use.name)
        elif node.enclosing(Tag.STEP_ORDER):
            order.append(use)
        else:
            starts.append(use.name)
    if not unit.nodes(Tag.ENTRY_POINT):
        starts.append(order[0].name if order else next(iter(exits)))
    return _Graph(exits, starts, order)


def _add_implied_exits(unit: Unit, graph: _Graph) -> None:
    """An arrow leads on by itself. Whether a step with no THEN does is not published, so it is taken to."""
    steps = unit.declared(Kind.STEP)
    closed = {node.parent for node in unit.nodes(Tag.TRANSITION) if node.name == "THEN"}
    for one, following in (*pairwise(graph.order), *pairwise(steps.values())):
        if one.name in steps and (one.node is following.node or steps[one.name].node not in closed):
            graph.exits[one.name].append(following.name)


def _reach(graph: _Graph, starts: list[str], reached: set[str]) -> set[str]:
    pending, exits = list(starts), graph.exits
    while pending:
        name = pending.pop()
        if name not in reached and name in exits:
            reached.add(name)
            pending += exits[name]
    return reached


def _has_a_broken_exit(unit: Unit) -> bool:
    """Such an exit could lead to any step."""
    if any(guess is None and nearest(use.name, _ENDINGS) is None for use, guess in _unknown_steps(unit)):
        return True
    exits = (node for tag in (Tag.TRANSITION, Tag.ENTRY_POINT, Tag.DIGRESSION_GOTO) for node in unit.nodes(tag))
    if any(not node.source.text or "{{" in node.source.text for node in exits):
        return True
    if any(not (node.source.text or node.children) for node in unit.nodes(Tag.OUTCOME)):
        return True
    conditions = {
        parsed.source for node in unit.nodes(Tag.EXPRESSION) for parsed in node.expressions if parsed.error is not None
    }
    return any(section in ("", "FLOW") and source not in conditions for section, source in unit.unread())


@derived
def _cut_off(unit: Unit) -> list[Occurrence]:
    """The first step of each group that nothing leads to."""
    steps = unit.declared(Kind.STEP)
    if len(steps) < 2:
        return []
    graph = _graph(unit)
    starts = [*graph.starts, *(guess for _, guess in _unknown_steps(unit) if guess)]
    if len(_reach(graph, starts, set())) == len(steps):
        return []
    _add_implied_exits(unit, graph)
    reached = _reach(graph, starts, set())
    if len(reached) == len(steps) or _has_a_broken_exit(unit):
        return []
    # A step named like a keyword, such as RETRY, is not told from that keyword.
    left = [name for name in steps if name not in reached and not name.isupper()]
    followers = {target for name in left for target in graph.exits[name] if target != name}
    firsts = []
    for name in sorted(left, key=lambda name: name in followers):
        if name not in reached:
            firsts.append(steps[name])
            _reach(graph, [name], reached)
    return [use for use in firsts if use.node.children]


@project_rule(needs_whole_project=False)
def steps_are_reached(unit: Unit, view: View) -> Iterator[Finding]:
    for step in _cut_off(unit):
        if not view.has(named_steps, step.name):
            yield UNREACHABLE_STEP.at(step.place, f"Nothing leads to the step {quote(step.name)}, so it never runs.")
