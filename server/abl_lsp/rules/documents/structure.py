"""A document's header and sections."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote, rename_to
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks_section,
)
from abl_lsp.syntax.layout import Owner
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


@agent_rule(Owner.AGENT, Owner.PROFILE)
def has_a_header(unit: Unit) -> Iterator[Finding]:
    header = unit.header
    if header is not None and unit.owner is Owner.AGENT:
        return
    sections = unit.all_sections()
    if not sections or sections[0].head is header:
        return
    if header is None and not lacks_section(unit, "AGENT", "SUPERVISOR", "BEHAVIOR_PROFILE"):
        return
    wanted = "`AGENT: Name` or `SUPERVISOR: Name`" if unit.owner is Owner.AGENT else "`BEHAVIOR_PROFILE: name`"
    yield MISSING_HEADER.at(sections[0].head.key_place, f"The document must start with its header, {wanted}.")


@entry_rule(Tag.HEADER)
def name_is_valid(header: Node) -> Iterator[Finding]:
    name = header.value
    if header.name == "BEHAVIOR_PROFILE" or not name or "{{" in name or is_half_typed(header):
        return
    if len(name) > 100:
        yield INVALID_AGENT_NAME.at(header.value_place, f"This name has {len(name)} characters. The most is 100.")
    elif not (name[0].isalpha() and name.replace("_", "").isalnum()):
        guess = "_".join("".join(letter if letter.isalnum() else " " for letter in name).split())
        message = f"{quote(name)} is not a valid name. Start with a letter, and use only letters, digits and '_'."
        yield INVALID_AGENT_NAME.at(
            header.value_place, message, rename_to(header.value_place, guess if guess[:1].isalpha() else None)
        )
