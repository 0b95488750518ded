"""A document's header and sections, the agent's identity, and EXECUTION."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import UNKNOWN_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_being_typed, is_open_string
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.templates import template_expressions
from abl_lsp.syntax.tree import Node

UNKNOWN_SECTION = Code(
    "E105",
    ERROR,
    "A top-level section is unknown.",
    """Section names are upper case, and each kind of document has its own set: VOICE, for one, stands at the top level
    only in a profile's own file. If the platform has added a section since this release, list it under `[known]` in
    `abl-lsp.toml`.""",
    """
    - PERSONNA: "Calm"
    + PERSONA: "Calm"
    """,
)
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
RETIRED_MODE = Code(
    "E560",
    ERROR,
    "The agent has the retired section MODE.",
    "An agent without FLOW always reasons. In a FLOW, each step says so for itself with `REASONING`.",
    """
    - MODE: reasoning
      PERSONA: "Calm"
    """,
)
MISSING_HEADER = Code(
    "missing-header",
    ERROR,
    "A document has sections and no header.",
    "The header says what the file is and gives it its name. A profile's header must be its first line.",
    """
      # file: agents/hours.agent.abl
    + AGENT: Hours
      GOAL: "Answer questions about opening hours"
    """,
)
INVALID_AGENT_NAME = Code(
    "invalid-agent-name",
    WARNING,
    "An agent's name is not one that the platform allows.",
    "A name starts with a letter, goes on with letters, digits and `_`, and has at most 100 characters.",
    """
    - AGENT: Front Desk
    + AGENT: Front_Desk
      GOAL: "Greet visitors"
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
MANY_STOP_SEQUENCES = Code(
    "W562",
    WARNING,
    "There are more stop sequences than some providers take.",
    "Four work with every provider.",
    """
      EXECUTION:
    -   stop_sequences: [END, STOP, DONE, BYE, OVER]
    +   stop_sequences: [END, STOP, DONE, BYE]
    """,
)

_IDENTITY_TWINS = {"role": "GOAL", "persona": "PERSONA", "limitations": "LIMITATIONS"}


@agent_rule(Owner.AGENT, Owner.PROFILE)
def has_a_header(unit: Unit) -> Iterator[Finding]:
    header = unit.header
    if header is not None and unit.owner is Owner.AGENT:
        return
    sections = unit.all_sections()
    if not sections or sections[0].head is header or is_being_typed(unit, "AGENT", "SUPERVISOR", "BEHAVIOR_PROFILE"):
        return
    wanted = "`AGENT: Name` or `SUPERVISOR: Name`" if unit.owner is Owner.AGENT else "`BEHAVIOR_PROFILE: name`"
    yield MISSING_HEADER.at(sections[0].head.key_place, f"The document must start with its header, {wanted}.")


@entry_rule(Tag.HEADER)
def name_is_valid(header: Node) -> Iterator[Finding]:
    name = header.value
    if header.name == "BEHAVIOR_PROFILE" or not name or "{{" in name or is_open_string(header):
        return
    if len(name) > 100:
        yield INVALID_AGENT_NAME.at(header.value_place, f"This name has {len(name)} characters. The most is 100.")
    elif not (name[0].isalpha() and name.replace("_", "").isalnum()):
        guess = "_".join("".join(letter if letter.isalnum() else " " for letter in name).split())
        message = f"{quote(name)} is not a valid name. Start with a letter, and use only letters, digits and '_'."
        yield INVALID_AGENT_NAME.at(
            header.value_place, message, change_to(header.value_place, guess if guess[:1].isalpha() else None)
        )


def _in_identity(unit: Unit, name: str) -> list[Node]:
    return [node for identity in unit.nodes(Tag.IDENTITY) for node in identity.all(name)]


@agent_rule()
def has_a_goal(unit: Unit) -> Iterator[Finding]:
    header = unit.header
    if header is None or unit.is_supervisor or unit.sections("GOAL") or _in_identity(unit, "role"):
        return
    if not is_being_typed(unit, "GOAL", "IDENTITY", "role"):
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
    moved = [*edits.remove(node, keep_comments=False), edits.insert_after(anchor, edits.lines_of(node))]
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
        if not any("limitations" in parsed.source.text for parsed in template_expressions(prompt.source)):
            message = "SYSTEM_PROMPT has no {{limitations}}, so the LIMITATIONS are added at its end."
            yield LIMITATIONS_APPENDED.at(prompt.key_place, message, partial(_place_limitations, prompt))


def _place_limitations(prompt: Node) -> Iterator[Fix]:
    text = prompt.source if prompt.block else prompt.source.unquoted()
    lead = "\n" + prompt.chunk.lines[text.row][: text.column] if prompt.block else " "
    end = text.place_of(len(text.text), len(text.text))
    yield Fix("End the prompt with {{limitations}}", [edits.replace(end, lead + "{{limitations}}")], True, True)


@entry_rule(Tag.STOP_SEQUENCES)
def few_stop_sequences(node: Node) -> Iterator[Finding]:
    if (count := len(node.items)) > 4:
        yield MANY_STOP_SEQUENCES.at(node.key_place, f"There are {count} stop sequences. Some providers take only 4.")


@entry_rule(Tag.MODEL_OPERATION)
def operation_is_spelt_right(node: Node) -> Iterator[Finding]:
    """The set is open, so only a near miss is reported."""
    known = node.spec.names.choices if node.spec and node.spec.names else ()
    if node.key not in known and (guess := nearest(node.key, known)):
        message = f"{quote(node.key)} is not a known kind of work, so this model is never used.{did_you_mean(guess)}"
        yield UNKNOWN_KEY.at(node.key_place, message, change_to(node.key_place, guess))
