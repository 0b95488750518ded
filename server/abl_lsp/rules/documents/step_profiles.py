"""Behavior profiles that a step attaches."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding, Related
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, may_name
from abl_lsp.semantics.profiles import Profile, agent_profile_names, attachment, known_profile, lacks_tool
from abl_lsp.semantics.units import profiles, sees_everything
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

_STEP = "FLOW:\n  advise:\n    REASONING: true\n    USE BEHAVIOR_PROFILE: brief\n"
_BRIEF = "# file: behavior_profiles/brief.behavior_profile.abl\nBEHAVIOR_PROFILE: brief\nPRIORITY: 10\nWHEN: true\n"
_in_profile = partial(framed, _STEP + _BRIEF + "...")

NOT_FOUND = Code(
    "STEP_PROFILE_NOT_FOUND",
    WARNING,
    "A step attaches a profile that the project lacks.",
    "The line is dropped, and the step runs without the profile.",
    framed(
        "FLOW:\n  advise:\n    REASONING: true\n    ...\n" + _BRIEF,
        "- USE BEHAVIOR_PROFILE: breif\n+ USE BEHAVIOR_PROFILE: brief",
    ),
)
ALREADY_AGENT_LEVEL = Code(
    "STEP_PROFILE_ALREADY_AGENT_LEVEL",
    WARNING,
    "A step attaches a profile that its agent has already.",
    "The agent has it by a line of its own, inline, or because the profile says `APPLIES_TO: all_agents`.",
    framed("...\n" + _STEP + _BRIEF, "- USE BEHAVIOR_PROFILE: brief"),
)
PRIORITY_CONFLICT = Code(
    "STEP_PROFILE_PRIORITY_CONFLICT",
    WARNING,
    "Two profiles of one step have the same PRIORITY.",
    "Where they disagree, the one that is attached later wins.",
    framed(
        _STEP
        + "    USE BEHAVIOR_PROFILE: formal\n"
        + _BRIEF
        + "# file: behavior_profiles/formal.behavior_profile.abl\nBEHAVIOR_PROFILE: formal\n...\nWHEN: true",
        "- PRIORITY: 10\n+ PRIORITY: 20",
    ),
)
UNKNOWN_TOOL = Code(
    "STEP_PROFILE_UNKNOWN_TOOL",
    WARNING,
    "A step's profile hides a tool that the agent does not have.",
    "Nothing is hidden by that name.",
    framed(
        "TOOLS:\n  show_map() -> object\n" + _STEP + _BRIEF + "TOOLS:\n  ...",
        "- HIDE: [show_maps]\n+ HIDE: [show_map]",
    ),
)
UNSUPPORTED_FIELD = Code(
    "STEP_PROFILE_UNSUPPORTED_FIELD",
    WARNING,
    "A step's profile has RESPONSE, GATHER or FLOW.",
    "From a step, only a profile's INSTRUCTIONS, CONSTRAINTS, VOICE, CONVERSATION and hidden tools apply.",
    _in_profile('  INSTRUCTIONS: "Be brief."\n- RESPONSE:\n-   max_buttons: 2'),
)
CALL_SCOPED_FIELD = Code(
    "STEP_PROFILE_CALL_SCOPED_FIELD",
    WARNING,
    "A step's profile sets the listening mode.",
    "The entry agent fixes that mode for the whole call, so a step cannot change it.",
    _in_profile("  CONVERSATION:\n    listening:\n-     mode: turn_taking\n      barge_in: allow"),
)


@project_rule()
def step_profiles_fit(unit: Unit, view: View) -> Iterator[Finding]:
    uses = [node for node in unit.nodes(Tag.STEP_PROFILE_USE) if node.value and not is_half_typed(node)]
    of_the_agent = agent_profile_names(view, unit) if uses else set()
    by_priority: dict[tuple[Node | None, str], Node] = {}
    for node in uses:
        name, place = node.value, node.value_place
        if name in of_the_agent:
            message = f"{quote(name)} applies to the whole agent already."
            yield ALREADY_AGENT_LEVEL.at(place, message, partial(key_removal, node))
        elif profile := known_profile(view, name):
            yield from _lost_settings(view, unit, node, profile)
            rival = by_priority.setdefault((node.parent, profile.priority), node)
            if profile.priority and rival.value != name:
                message = f"{quote(name)} and {quote(rival.value)} both have PRIORITY {profile.priority[:20]}."
                yield PRIORITY_CONFLICT.at(place, message, related=[Related(rival.value_place, "The other profile.")])
        elif not view.has(profiles, name) and sees_everything(view) and not may_name(unit, name, "BEHAVIOR_PROFILE"):
            guess = nearest(name, view.keys(profiles))
            message = f"There is no profile {quote(name)} in this project.{did_you_mean(guess)}"
            yield NOT_FOUND.at(place, message, change_to(place, guess))


def _lost_settings(view: View, unit: Unit, node: Node, profile: Profile) -> Iterator[Finding]:
    name, place = quote(node.value), node.value_place
    if profile.agent_wide_sections:
        sections = series(profile.agent_wide_sections, "and")
        yield UNSUPPORTED_FIELD.at(place, f"A step does not apply the {sections} of {name}.")
    if profile.sets_listening_mode:
        yield CALL_SCOPED_FIELD.at(place, f"{name} sets the listening mode, which a step cannot change.")
    if unknown := [tool for tool in profile.hidden_tools if lacks_tool(view, attachment(unit), tool)]:
        yield UNKNOWN_TOOL.at(place, f"{name} hides {series(map(quote, unknown), 'and')}, which this agent lacks.")
