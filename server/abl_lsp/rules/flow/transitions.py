"""That each step which is named exists."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.flow import RESERVED_STEP_NAMES
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.flow import flow_graph, may_be_a_step, missing_steps, step_names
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

_ENDINGS = ("COMPLETE", "ESCALATE")
_JUMPS = (Tag.TRANSITION, Tag.OUTCOME, Tag.ENTRY_POINT, Tag.SECURE_OUTCOME)


@derived
def meant_steps(unit: Unit) -> dict[str, str | None]:
    """For each name that no step has, the step that it is most likely a slip for."""
    meant: dict[str, str | None] = dict.fromkeys(use.name for use in missing_steps(unit))
    names = sorted(step_names(unit)) if meant else []
    return meant | {name: _guess(name, names) for name in list(meant)[:MOST_GUESSES]}


def _guess(name: str, sorted_names: list[str]) -> str | None:
    """The nearest name. In a long flow only alphabetical neighbours are compared, as this runs on each keystroke."""
    at = bisect_left(sorted_names, name)
    near = sorted_names if len(sorted_names) <= 40 else sorted_names[max(at - 6, 0) : at + 6]
    return nearest(name, near)


@agent_rule()
def steps_exist(unit: Unit) -> Iterator[Finding]:
    for use in missing_steps(unit):
        if may_be_a_step(unit, use.name):
            continue
        tag, guess = use.node.tag, meant_steps(unit)[use.name]
        if tag is Tag.TRANSITION:
            guess = guess or nearest(use.name, _ENDINGS)
        message = f"There is no step named {quote(use.name)}.{did_you_mean(guess)}"
        if tag is not Tag.DIGRESSION_GOTO:
            severity = ERROR if tag in _JUMPS and unit.has_section("FLOW") else WARNING
            yield UNKNOWN_STEP.at(use.place, message, partial(_fixes, unit, use, guess), severity=severity)
        elif use.name.upper() in _ENDINGS:
            message = f"A digression's GOTO takes only a step, not {use.name}. Go to a step that ends the flow."
            yield DANGLING_STEP_REF.at(use.place, message)
        else:
            yield DANGLING_STEP_REF.at(use.place, message, partial(_fixes, unit, use, guess))


def _fixes(unit: Unit, use: Occurrence, guess: str | None) -> Iterator[Fix]:
    yield from change_to(use.place, guess)()
    name, flow = use.name, unit.section("FLOW")
    if flow is None or not (name.isascii() and name.isidentifier()) or name in RESERVED_STEP_NAMES:
        return
    graph = flow_graph(unit)
    if guess in graph.steps and all(edge.target != guess for edge in graph.edges()):
        # That step is waiting for this very way in.
        return
    steps, own = unit.nodes(Tag.STEP), use.node.enclosing(Tag.STEP)
    text = edits.block(f"{name}:", "REASONING: false\nTHEN: COMPLETE")
    # Directly below a step with no THEN, it would take that step's way on.
    above = own if own and own.child("THEN") else steps[-1] if steps else None
    edit = edits.insert_after(above, f"\n{text}") if above else edits.append_to_section(flow, f"\n{text}")
    yield Fix(f"Create step {quote(name)}", [edit])
