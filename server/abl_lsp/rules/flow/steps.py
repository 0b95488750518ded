"""Which keys of a step need, or rule out, each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.flow.step_execution import NON_REASONING_STEP
from abl_lsp.rules.flow.step_variables import CONTEXT_UPDATES_INVALID
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_read_whole, is_whole
from abl_lsp.semantics.flow import reasons
from abl_lsp.syntax.tree import Node

E200 = Code(
    "E200",
    ERROR,
    "A step does not say whether it reasons.",
    "Every step needs `REASONING: true`, for one that the model leads, or `REASONING: false`, for a scripted one.",
    """
      FLOW:
        greet:
    +     REASONING: false
          RESPOND: "Hello."
    """,
)
W498 = Code(
    "W498",
    WARNING,
    "A step has a PERSONA.",
    "It is dropped from a step. To steer one reasoning step, use its BEHAVIOR or attach a profile to it.",
    """
    + PERSONA: "Brief and polite"
      FLOW:
        advise:
          REASONING: true
    -     PERSONA: "Brief and polite"
    """,
)
STEP_WHEN_IGNORED = Code(
    "FLOW_STEP_WHEN_IGNORED",
    WARNING,
    "WHEN on a step guards nothing.",
    "The step runs whatever the condition says. Use CHECK with ON_FAIL, or branch with ON_RESULT in the step before.",
    """
      FLOW:
        refund:
          REASONING: false
    -     WHEN: input == "refund"
    +     CHECK: input == "refund"
    +     ON_FAIL: COMPLETE
          RESPOND: "Refunded."
    """,
)
E201 = Code(
    "E201",
    ERROR,
    "A reasoning step has no goal.",
    "The model works towards the step's GOAL, or else the agent's. One of the two must be there.",
    """
      AGENT: Desk
    + GOAL: "Help people choose a plan"
      FLOW:
        advise:
          REASONING: true
    """,
)
W200 = Code(
    "W200",
    WARNING,
    "A scripted step has a GOAL.",
    "No model leads a step with `REASONING: false`, so nothing reads its goal.",
    """
      FLOW:
        advise:
    -     REASONING: false
    +     REASONING: true
          GOAL: "Suggest a plan"
    """,
)
W201 = Code(
    "W201",
    WARNING,
    "A scripted step has AVAILABLE_TOOLS.",
    "The list limits what a model may choose from. A step with `REASONING: false` runs a tool with CALL.",
    """
      TOOLS:
        list_plans() -> {plans: string[]}
      FLOW:
        advise:
          REASONING: false
    -     AVAILABLE_TOOLS: [list_plans]
    +     CALL: list_plans
    """,
)
ATTEMPT_CONTRACT = Code(
    "INVALID_FLOW_STEP_ATTEMPT_CONTRACT",
    ERROR,
    "A step has only one of MAX_ATTEMPTS and ON_EXHAUSTED.",
    "One says how often to try, and the other where to go then.",
    """
      FLOW:
        advise:
          REASONING: true
          MAX_ATTEMPTS: 3
    +     ON_EXHAUSTED: COMPLETE
    """,
)

_FOR_THE_MODEL = {
    "GOAL": W200,
    "AVAILABLE_TOOLS": W201,
    "EXECUTION": NON_REASONING_STEP,
    "EXIT_WHEN": IGNORED_KEY,
    "MAX_TURNS": IGNORED_KEY,
}


@entry_rule(Tag.STEP)
def scripted_steps_have_no_model(step: Node) -> Iterator[Finding]:
    modes = step.all("REASONING")
    if len(modes) != 1 or reasons(step) is not False:
        return
    for node in step.all(*_FOR_THE_MODEL, "CONTEXT_UPDATES"):
        fixes = partial(_remove_or_reason, node, modes[0])
        if node.name in _FOR_THE_MODEL:
            message = f"{node.name} has no effect: {quote(step.key)} has REASONING: false, so no model leads it."
            yield _FOR_THE_MODEL[node.name].at(node.key_place, message, fixes)
        elif node.expanded or node.items:
            message = f"A CONTEXT_UPDATES list needs a reasoning step, and {quote(step.key)} has REASONING: false."
            yield CONTEXT_UPDATES_INVALID.at(node.key_place, message, fixes)


def _remove_or_reason(node: Node, mode: Node) -> Iterator[Fix]:
    yield from removal(node)
    yield Fix("Change to 'REASONING: true'", [edits.set_value(mode, "true")])


@agent_rule()
def reasoning_steps_have_a_goal(unit: Unit) -> Iterator[Finding]:
    has_role = any(node.name == "role" for section in unit.sections("IDENTITY") for node in section.children)
    if has_role or unit.section("GOAL") or unit.section("INSTRUCTIONS"):
        return
    if not is_read_whole(unit, "AGENT", "SUPERVISOR", "IDENTITY"):
        return
    for step in unit.nodes(Tag.STEP):
        if reasons(step) and not step.child("GOAL") and is_whole(step):
            message = f"{quote(step.key)} reasons, but neither it nor the agent has a GOAL."
            yield E201.at(step.key_place, message)


@entry_rule(Tag.STEP)
def attempts_have_a_limit_and_an_exit(step: Node) -> Iterator[Finding]:
    limit, way_out = step.child("MAX_ATTEMPTS"), step.child("ON_EXHAUSTED")
    lone = limit or way_out
    if lone is None or (limit and way_out) or not is_whole(step):
        return
    lines = ("ON_EXHAUSTED: COMPLETE", "ON_EXHAUSTED: ESCALATE") if limit else ("MAX_ATTEMPTS: 3",)
    need = "ON_EXHAUSTED, to say where to go then" if limit else "MAX_ATTEMPTS, to say how often to try"
    yield ATTEMPT_CONTRACT.at(
        lone.key_place,
        f"{lone.name} needs {need}.",
        lambda: [Fix(f"Add {quote(line)}", [edits.insert_after(lone, line)]) for line in lines],
    )
