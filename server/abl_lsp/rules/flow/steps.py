"""Which keys of a step need, or rule out, each other."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.declaring import declare
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.actions import is_understood
from abl_lsp.semantics.certainty import is_open_list, may_name
from abl_lsp.semantics.memory import declaration_of, memory
from abl_lsp.semantics.variables import writes
from abl_lsp.spelling import nearest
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
    "A step holds a key that only an agent can have.",
    "PERSONA and USE BEHAVIOR_PROFILE are dropped from a step. To steer one reasoning step, use its BEHAVIOR.",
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
CONTEXT_UPDATES_INVALID = Code(
    "REASONING_CONTEXT_UPDATES_INVALID",
    ERROR,
    "A CONTEXT_UPDATES list names something that is not session memory, or is on a scripted step.",
    """The list narrows what the model may write in a reasoning step. Each name in it must be declared under
    `MEMORY.session`, in the same case; being gathered or read by EXIT_WHEN is not enough.""",
    """
    + MEMORY:
    +   session:
    +     - plan
      FLOW:
        advise:
          REASONING: true
          CONTEXT_UPDATES: [plan]
          SET: plan = "basic"
    """,
)
EARLY_CHECK = Code(
    "check-before-value",
    WARNING,
    "CHECK tests the answer or result of its own step.",
    """Whatever the order of the lines, CHECK runs before the step's GATHER and CALL, so the value is not there yet.
    Branch with ON_RESULT, or check in the next step.""",
    """
      TOOLS:
        load_account() -> {is_open: boolean}
      FLOW:
        load:
          REASONING: false
          CALL: load_account
            AS: account
    +     THEN: verify
    +   verify:
    +     REASONING: false
          CHECK: account.is_open == true
          ON_FAIL: COMPLETE
    """,
)

_FOR_THE_MODEL = {"GOAL": W200, "AVAILABLE_TOOLS": W201, "EXIT_WHEN": IGNORED_KEY, "MAX_TURNS": IGNORED_KEY}


@entry_rule(Tag.STEP)
def scripted_steps_have_no_model(step: Node) -> Iterator[Finding]:
    modes = step.all("REASONING")
    if len(modes) != 1 or modes[0].value.lower() != "false":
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
    if any(section in ("", "AGENT", "SUPERVISOR", "IDENTITY") for section, _ in unit.unread()):
        return
    for step in unit.nodes(Tag.STEP):
        if step.get("REASONING").lower() == "true" and not step.child("GOAL") and is_understood(step):
            message = f"{quote(step.key)} reasons, but neither it nor the agent has a GOAL."
            yield E201.at(step.key_place, message)


@entry_rule(Tag.STEP)
def attempts_have_a_limit_and_an_exit(step: Node) -> Iterator[Finding]:
    limit, way_out = step.child("MAX_ATTEMPTS"), step.child("ON_EXHAUSTED")
    lone = limit or way_out
    if lone is None or (limit and way_out) or not is_understood(step):
        return
    lines = ("ON_EXHAUSTED: COMPLETE", "ON_EXHAUSTED: ESCALATE") if limit else ("MAX_ATTEMPTS: 3",)
    need = "ON_EXHAUSTED, to say where to go then" if limit else "MAX_ATTEMPTS, to say how often to try"
    yield ATTEMPT_CONTRACT.at(
        lone.key_place,
        f"{lone.name} needs {need}.",
        lambda: [Fix(f"Add {quote(line)}", [edits.insert_after(lone, line)]) for line in lines],
    )


@agent_rule()
def context_updates_are_session_memory(unit: Unit) -> Iterator[Finding]:
    guesses: dict[str, str | None] = {}
    for holder in unit.nodes(Tag.CONTEXT_UPDATES):
        if holder.parent and holder.parent.get("REASONING").lower() == "false":
            continue
        for item in holder.items if not is_open_list(holder) else ():
            name = item.value
            declared = declaration_of(unit, name)
            if declared and declared.is_persistent:
                message = f"{quote(name)} is persistent memory. CONTEXT_UPDATES can list only session variables."
                yield CONTEXT_UPDATES_INVALID.at(
                    item.value_place, message, related=[Related(declared.place, "Declared here.")]
                )
            elif name and not declared and not may_name(unit, name, "MEMORY"):
                if name not in guesses:
                    session = (path for path, other in memory(unit).items() if not other.is_persistent)
                    guesses[name] = nearest(name, session)
                message = f"{quote(name)} is not declared in MEMORY.session.{did_you_mean(guesses[name])}"
                yield CONTEXT_UPDATES_INVALID.at(
                    item.value_place, message, partial(_rename_or_declare, unit, item, guesses[name])
                )


def _rename_or_declare(unit: Unit, item: Node, guess: str | None) -> Iterator[Fix]:
    yield from change_to(item.value_place, guess)()
    if item.value.isidentifier():
        yield Fix(f"Declare {quote(item.value)} in MEMORY.session", declare(unit, f"- {item.value}", False))


@agent_rule()
def checks_read_earlier_values(unit: Unit) -> Iterator[Finding]:
    suspects = [found for check in unit.nodes(Tag.CHECK) for found in _reads_of_later_values(check)]
    if not suspects:
        return
    # Given a value anywhere else, the variable may well be set by then.
    late_writes = {write.node for _, write in suspects}
    set_elsewhere = {
        use.name for use in writes(unit) if use.node not in late_writes and use.node.tag is not Tag.CLEARED
    }
    for read, write in suspects:
        if write.name not in set_elsewhere and not declaration_of(unit, write.name):
            message = (
                f"CHECK runs before this step gives {quote(write.name)} a value. "
                "Branch with ON_RESULT, or check in the next step."
            )
            yield EARLY_CHECK.at(read.place, message, related=[Related(write.place, "Set here, after the CHECK.")])


def _reads_of_later_values(check: Node) -> list[tuple[Occurrence, Occurrence]]:
    sources = check.parent.all("GATHER", "CALL", "AS") if check.parent else []
    if not sources or not isinstance(check.chunk, Entry):
        return []
    # Asking whether a value is set yet is a fair question.
    if any(expr.kind == "test" for parsed in check.expressions for expr in parsed.walk()):
        return []
    uses = check.chunk.occurrences.get(Kind.VARIABLE, [])
    later = {
        use.name: use
        for use in uses
        if use.role is Role.WRITE and any(node.row <= use.node.row <= node.end_row for node in sources)
    }
    reads = {use.name.partition(".")[0]: use for use in reversed(uses) if use.node is check}
    return [(use, later[name]) for name, use in reads.items() if name in later]
