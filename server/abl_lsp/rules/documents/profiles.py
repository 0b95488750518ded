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
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks_section,
    may_name,
)
from abl_lsp.semantics.profiles import (
    Attachment,
    applies_to_all,
    attached_profiles,
    hidden_tools,
    known_profile,
    lacks_tool,
    universal_profiles,
    users_of,
)
from abl_lsp.semantics.units import profiles, sees_everything
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place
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
    "Each tool in HIDE must be declared by every agent that attaches the profile: with APPLIES_TO, by all of them.",
    framed(
        "\n    USE BEHAVIOR_PROFILE: brief\n    TOOLS:\n      show_map() -> object" + _BRIEF + "    TOOLS:\n      ...",
        "- HIDE: [show_maps]\n+ HIDE: [show_map]",
    ),
)
UNKNOWN_STEP = Code(
    "PROFILE_UNKNOWN_STEP",
    WARNING,
    "A profile skips a step that an agent using it does not have.",
    "With `APPLIES_TO: all_agents`, every agent of the project must have each step in SKIP.",
    framed(
        "\n    USE BEHAVIOR_PROFILE: brief\n    FLOW:\n      greet:\n        REASONING: false"
        + _BRIEF
        + "    FLOW:\n      ...",
        "- SKIP: [gret]\n+ SKIP: [greet]",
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
    everywhere = view.lookup(universal_profiles) if attached_profiles(unit) else ()
    for use in attached_profiles(unit):
        found = view.lookup(profiles, use.name)
        if not found and sees_everything(view) and not may_name(unit, use.name, "BEHAVIOR_PROFILE"):
            guess = nearest(use.name, view.keys(profiles))
            message = f"There is no profile {quote(use.name)} in this project.{did_you_mean(guess)}"
            yield NOT_FOUND.at(use.place, message, change_to(use.place, guess), severity=project_severity(view))
        profile = known_profile(view, use.name)
        if profile is None or not profile.priority or use.name in everywhere:
            continue
        if (rival := by_priority.setdefault(profile.priority, use)) is not use:
            message = _tie(use.name, rival.name, profile.priority)
            yield PRIORITY_CONFLICT.at(use.place, message, related=[Related(rival.place, "The other profile.")])
        else:
            yield from _ties_with_universal(view, use.name, use.place)


@project_rule(Owner.PROFILE)
def universal_profiles_do_not_tie(unit: Unit, view: View) -> Iterator[Finding]:
    priority = unit.section("PRIORITY")
    if priority and applies_to_all(unit):
        yield from _ties_with_universal(view, unit.name, priority.head.value_place)


def _ties_with_universal(view: View, name: str, place: Place) -> Iterator[Finding]:
    profile = known_profile(view, name)
    for rival in view.lookup(universal_profiles):
        other = known_profile(view, rival)
        if rival != name and profile and other and profile.priority and profile.priority == other.priority:
            related = [RelatedFact(named.anchor, "It applies to all agents.") for named in view.lookup(profiles, rival)]
            yield PRIORITY_CONFLICT.at(place, _tie(name, rival, profile.priority), related_facts=related)
            return


def _tie(name: str, rival: str, priority: str) -> str:
    return f"{quote(name)} and {quote(rival)} both have PRIORITY {priority[:20]}. Change one."


@project_rule(Owner.PROFILE)
def hidden_tools_exist(unit: Unit, view: View) -> Iterator[Finding]:
    for use in hidden_tools(unit):
        users = [user for user in users_of(view, unit) if not user.is_by_step and lacks_tool(view, user, use.name)]
        if users:
            box = users[0].toolbox
            guess = nearest(use.name, sorted(box.names(view))) if box else None
            yield UNKNOWN_TOOL.at(use.place, _lacked(use.name, "a tool", users, guess), change_to(use.place, guess))


@project_rule(Owner.PROFILE)
def skipped_steps_exist(unit: Unit, view: View) -> Iterator[Finding]:
    for item in unit.nodes(Tag.SKIPPED_STEP):
        if not item.value or "{{" in item.value or is_half_typed(item.parent or item):
            continue
        known = (user for user in users_of(view, unit) if not user.is_by_step)
        if users := [user for user in known if user.steps is not None and item.value not in user.steps]:
            guess, place = nearest(item.value, sorted(users[0].steps or ())), item.value_place
            yield UNKNOWN_STEP.at(place, _lacked(item.value, "a step", users, guess), change_to(place, guess))


def _lacked(name: str, noun: str, users: list[Attachment], guess: str | None) -> str:
    agents = series(dict.fromkeys(quote(user.agent) for user in users), "and", most=4)
    return f"{quote(name)} is not {noun} of {agents}, where this profile is attached.{did_you_mean(guess)}"
