"""Who an agent is: its goal, instructions, persona and limitations."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    Presence,
    lacks,
    lacks_section,
    may_name,
    section_presence,
)
from abl_lsp.syntax.tree import Node

NO_GOAL = Code(
    "E124",
    ERROR,
    "An agent has no goal.",
    "Give it a GOAL, or a `role` inside IDENTITY. A supervisor is not checked, since the vendor shows one without.",
    """
      AGENT: Desk
    + GOAL: "Answer questions about opening hours"
      PERSONA: "Calm"
    """,
)
INSTRUCTIONS_BEFORE_GOAL = Code(
    "instructions-before-goal",
    WARNING,
    "INSTRUCTIONS stand above GOAL, and are lost.",
    "The platform adds the instructions to the goal as it reads them. A GOAL further down then replaces the lot.",
    """
      AGENT: Desk
    - INSTRUCTIONS: "Ask for the ticket first."
      GOAL: "Hand back coats"
    + INSTRUCTIONS: "Ask for the ticket first."
    """,
)
OVERWRITTEN_IDENTITY = Code(
    "overwritten-identity",
    WARNING,
    "IDENTITY and a section set the same thing.",
    """`role`, `persona` and `limitations` are other ways to write GOAL, PERSONA and LIMITATIONS. They are not merged:
    the later one replaces the earlier one without a word.""",
    """
    - PERSONA: "Calm"
      IDENTITY:
        persona: "Calm and brief"
    """,
)
LIMITATIONS_APPENDED = Code(
    "SYSTEM_PROMPT_LIMITATIONS_APPENDED",
    WARNING,
    "SYSTEM_PROMPT does not say where the LIMITATIONS go.",
    "Write `{{limitations}}` in the prompt to choose the place. Otherwise the platform puts them at the end.",
    """
      LIMITATIONS:
        - "No refunds"
      SYSTEM_PROMPT: |
        You run the cloakroom. {{goal}}
    +   {{limitations}}
    """,
)
_IDENTITY_TWINS = {"role": "GOAL", "persona": "PERSONA", "limitations": "LIMITATIONS"}


def _in_identity(unit: Unit, name: str) -> list[Node]:
    return [node for identity in unit.nodes(Tag.IDENTITY) for node in identity.all(name)]


def _lacks_a_goal(unit: Unit) -> bool:
    """IDENTITY's `role` is a goal too."""
    if not lacks_section(unit, "GOAL") or section_presence(unit, "IDENTITY") is Presence.UNKNOWN:
        return False
    return all(lacks(identity, "role") for identity in unit.nodes(Tag.IDENTITY))


@agent_rule()
def has_a_goal(unit: Unit) -> Iterator[Finding]:
    header = unit.header
    if header and not unit.is_supervisor and _lacks_a_goal(unit):
        yield NO_GOAL.at(
            header.value_place,
            f"{quote(unit.name) if unit.name else 'This agent'} has no GOAL.",
            lambda: [Fix("Add a GOAL", [edits.insert_after(header, 'GOAL: "Say what this agent is there for"')])],
        )


@agent_rule()
def instructions_follow_the_goal(unit: Unit) -> Iterator[Finding]:
    for goal, _ in unit.sections("GOAL")[-1:]:
        for instructions, _ in unit.sections("INSTRUCTIONS"):
            if instructions.line < goal.line:
                yield INSTRUCTIONS_BEFORE_GOAL.at(
                    instructions.key_place,
                    "These INSTRUCTIONS are lost: the GOAL below overwrites them. Write them after it.",
                    partial(_move_below, instructions, goal),
                    related=[Related(goal.key_place, "The GOAL that overwrites them.")],
                )


def _move_below(node: Node, anchor: Node) -> Iterator[Fix]:
    moved = [*edits.take(node), edits.insert_after(anchor, edits.with_comments(node, edits.lines_of(node)))]
    yield Fix(f"Move {node.name} below {anchor.name}", moved, preferred=True)


@agent_rule()
def identity_is_set_once(unit: Unit) -> Iterator[Finding]:
    for key, name in _IDENTITY_TWINS.items():
        for inner in _in_identity(unit, key):
            for section, _ in unit.sections(name)[-1:]:
                lost, kept = (inner, section) if inner.line < section.line else (section, inner)
                winner = name if kept is section else f"IDENTITY's {key}"
                yield OVERWRITTEN_IDENTITY.at(
                    lost.key_place,
                    f"{quote(lost.key)} has no effect: {winner}, further down, replaces it. Keep one of the two.",
                    related=[Related(kept.key_place, "This one is used.")],
                )


@agent_rule()
def prompt_places_the_limitations(unit: Unit) -> Iterator[Finding]:
    for prompt, _ in unit.sections("SYSTEM_PROMPT"):
        limitations = [section.head for section in unit.sections("LIMITATIONS")] + _in_identity(unit, "limitations")
        if not prompt.value or not any(node.children or (node.value and not node.expanded) for node in limitations):
            continue
        expressions = (parsed for template in prompt.templates for parsed in template.expressions())
        is_placed = any("limitations" in parsed.source.text for parsed in expressions)
        if not is_placed and not may_name(unit, "limitations", "SYSTEM_PROMPT"):
            message = "SYSTEM_PROMPT has no {{limitations}}, so the LIMITATIONS are added at its end."
            yield LIMITATIONS_APPENDED.at(prompt.key_place, message, partial(_place_limitations, prompt))


def _place_limitations(prompt: Node) -> Iterator[Fix]:
    text = prompt.source if prompt.block else prompt.source.unquoted()
    lead = "\n" + prompt.chunk.lines[text.row][: text.column] if prompt.block else " "
    end = text.place_of(len(text.text), len(text.text))
    yield Fix("End the prompt with {{limitations}}", [edits.replace(end, lead + "{{limitations}}")], preferred=True)
