"""Behavior profiles, and how agents attach them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related, RelatedFact
from abl_lsp.rules.scopes import agent_rule, project_rule, project_severity
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import (
    lacks_section,
    may_name,
)
from abl_lsp.semantics.profiles import attached_profiles, attachments, priorities
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.units import profiles, sees_everything
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

_profile = partial(framed, "# file: behavior_profiles/brief.behavior_profile.abl\nBEHAVIOR_PROFILE: brief\n...")
_BRIEF = """
    # file: behavior_profiles/brief.behavior_profile.abl
    BEHAVIOR_PROFILE: brief
    PRIORITY: 10
    WHEN: channel.name == "slack"
"""
NO_PRIORITY = Code(
    "E131",
    ERROR,
    "A behavior profile has no PRIORITY.",
    "Where two profiles apply and disagree, the higher number wins.",
    _profile('+ PRIORITY: 10\n  WHEN: channel.name == "slack"'),
)
NO_CONDITION = Code(
    "E132",
    ERROR,
    "A behavior profile has no WHEN.",
    "For a profile that always applies, write `WHEN: true`.",
    _profile('  PRIORITY: 10\n+ WHEN: channel.name == "slack"'),
)
NOT_FOUND = Code(
    "PROFILE_NOT_FOUND",
    ERROR,
    "An agent attaches a profile that the project lacks.",
    """The name is the one after `BEHAVIOR_PROFILE:`, in the same case; the file's name plays no part. Outside a folder
    with a project manifest this is a warning, since the profile may be kept elsewhere.""",
    framed("\n    ..." + _BRIEF, "- USE BEHAVIOR_PROFILE: breif\n+ USE BEHAVIOR_PROFILE: brief"),
)
PRIORITY_CONFLICT = Code(
    "PROFILE_PRIORITY_CONFLICT",
    ERROR,
    "Two profiles that one agent attaches have the same PRIORITY.",
    "The platform could not tell which one wins, even if their conditions never hold together.",
    framed(
        "\n    USE BEHAVIOR_PROFILE: brief\n    USE BEHAVIOR_PROFILE: formal"
        + _BRIEF
        + """\
    # file: behavior_profiles/formal.behavior_profile.abl
    BEHAVIOR_PROFILE: formal
    ...
    WHEN: channel.name == "email"
    """,
        "- PRIORITY: 10\n+ PRIORITY: 20",
    ),
)
UNKNOWN_TOOL = Code(
    "PROFILE_UNKNOWN_TOOL",
    ERROR,
    "A profile hides a tool that an agent using it does not have.",
    "Every agent that attaches the profile must declare each tool in HIDE.",
    framed(
        "\n    USE BEHAVIOR_PROFILE: brief\n    TOOLS:\n      show_map() -> object" + _BRIEF + "    TOOLS:\n      ...",
        "- HIDE: [show_maps]\n+ HIDE: [show_map]",
    ),
)
INVALID_APPLIES_TO = Code(
    "PROFILE_INVALID_APPLIES_TO",
    ERROR,
    "A profile's APPLIES_TO is not `all_agents`.",
    "It takes no other value. To attach the profile to some agents, give each a `USE BEHAVIOR_PROFILE` line.",
    _profile("- APPLIES_TO: Desk\n+ APPLIES_TO: all_agents\n  PRIORITY: 10\n  WHEN: true"),
)
DUPLICATE_PROFILE = Code(
    "duplicate-profile",
    WARNING,
    "Two behavior profiles have the same name.",
    "Profiles are found by name alone, so only one of the two can be used.",
    """
      BEHAVIOR_PROFILE: brief
      PRIORITY: 10
      WHEN: channel.name == "slack"
    - BEHAVIOR_PROFILE: brief
    + BEHAVIOR_PROFILE: formal
      PRIORITY: 20
      WHEN: channel.name == "email"
    """,
)


@agent_rule(Owner.PROFILE)
def profile_is_whole(unit: Unit) -> Iterator[Finding]:
    for name, code, value in (("PRIORITY", NO_PRIORITY, "10"), ("WHEN", NO_CONDITION, "true")):
        if unit.header and lacks_section(unit, name):
            fixes = partial(_addition, unit.header, f"{name}: {value}")
            yield code.at(unit.header.value_place, f"This profile has no {name}.", fixes)


def _addition(header: Node, line: str) -> Iterator[Fix]:
    yield Fix(f"Add {quote(line)}", [edits.insert_after(header, line)])


@agent_rule()
def inline_profiles_are_unique(unit: Unit) -> Iterator[Finding]:
    first = unit.declared(Kind.PROFILE)
    for use in unit.occurrences(Kind.PROFILE):
        if use.role is Role.DECLARE and first[use.name] is not use:
            related = [Related(first[use.name].place, "The first of that name.")]
            yield DUPLICATE_PROFILE.at(use.place, f"There is already a profile {quote(use.name)}.", related=related)


@project_rule(Owner.PROFILE)
def profile_name_is_unique(unit: Unit, view: View) -> Iterator[Finding]:
    namesakes = view.lookup(profiles, unit.name)
    if len(namesakes) > 1:
        others = (named for named in namesakes[:6] if not named.is_unit(unit))
        yield DUPLICATE_PROFILE.at(
            unit.place,
            f"The project has {len(namesakes)} profiles named {quote(unit.name)}.",
            related_facts=[RelatedFact(named.anchor, "Another of that name.") for named in others],
        )


@project_rule()
def attached_profiles_fit(unit: Unit, view: View) -> Iterator[Finding]:
    by_priority: dict[str, Occurrence] = {}
    for use in attached_profiles(unit):
        found = view.lookup(profiles, use.name)
        if not found and sees_everything(view) and not may_name(unit, use.name, "BEHAVIOR_PROFILE"):
            guess = nearest(use.name, view.keys(profiles))
            message = f"There is no profile {quote(use.name)} in this project.{did_you_mean(guess)}"
            yield NOT_FOUND.at(use.place, message, change_to(use.place, guess), severity=project_severity(view))
        if len(found) != 1:
            continue
        for priority in view.lookup(priorities, use.name):
            if (rival := by_priority.setdefault(priority, use)) is not use:
                message = f"{quote(use.name)} and {quote(rival.name)} both have PRIORITY {priority[:20]}. Change one."
                yield PRIORITY_CONFLICT.at(use.place, message, related=[Related(rival.place, "The other profile.")])


@project_rule(Owner.PROFILE)
def hidden_tools_exist(unit: Unit, view: View) -> Iterator[Finding]:
    hidden = [use for use in unit.occurrences(Kind.TOOL) if use.node.tag is Tag.HIDDEN_TOOL]
    if not hidden:
        return
    users = view.lookup(attachments, unit.name)
    tools_by_agent = {agent: box.names(view) for agent, box in users if box and box.is_known_whole(view)}
    for use in hidden:
        name = use.name
        if not name.isidentifier() or name in BUILT_IN_TOOLS or name in view.config.external_tools:
            continue
        if name in tools(unit) or may_name(unit, name, "TOOLS"):
            continue
        if without := [agent for agent, names in tools_by_agent.items() if name not in names]:
            guess = nearest(name, sorted(tools_by_agent[without[0]]))
            agents = series(map(quote, without), "and", most=4)
            message = f"{quote(name)} is not a tool of {agents}, where this profile is attached.{did_you_mean(guess)}"
            yield UNKNOWN_TOOL.at(use.place, message, change_to(use.place, guess))
