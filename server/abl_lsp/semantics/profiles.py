"""Behavior profiles, and the agents that attach them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abl_lsp.document.entry import Entry, Occurrence
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import is_read_whole, may_name
from abl_lsp.semantics.options import choice
from abl_lsp.semantics.toolbox import Toolbox, toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.syntax.layout import Owner

# The sections of a profile that do not apply where a step attaches it.
_AGENT_WIDE_SECTIONS = ("RESPONSE", "GATHER", "FLOW")


@derived
def attached_profiles(unit: Unit) -> list[Occurrence]:
    """The first mention of each profile that the agent as a whole takes from another file."""
    inline, first = unit.declared(Kind.PROFILE), dict[str, Occurrence]()
    for use in unit.occurrences(Kind.PROFILE):
        if use.node.tag is Tag.PROFILE_USE and use.name not in inline:
            first.setdefault(use.name, use)
    return list(first.values())


def applies_to_all(unit: Unit) -> bool:
    """It is a profile that every agent has, with no USE line."""
    section = unit.section("APPLIES_TO") if unit.owner is Owner.PROFILE else None
    return section is not None and choice(section.head) == "all_agents"


@Table
def universal_profiles(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    if applies_to_all(unit) and unit.name:
        yield "", unit.name


def agent_profile_names(view: View, unit: Unit) -> set[str]:
    """The profiles of the agent as a whole: inline, attached, and those that apply to all agents."""
    attached = (use.name for use in attached_profiles(unit))
    return {*unit.declared(Kind.PROFILE), *attached, *view.lookup(universal_profiles)}


class Attachment(NamedTuple):
    """What a profile can name of an agent."""

    agent: str
    # None if the agent may have tools, or steps, that could not be read.
    toolbox: Toolbox | None
    steps: frozenset[str] | None
    # Only some of its steps attach the profile.
    is_by_step: bool = False


@digest
def _step_names(entry: Entry) -> Iterator[str]:
    return (use.name for use in entry.selections.get(Kind.STEP, ()))


@derived
def _steps(unit: Unit) -> frozenset[str]:
    return frozenset(_step_names(unit))


def attachment(unit: Unit) -> Attachment:
    is_known = not unit.is_opaque
    return Attachment(
        unit.name,
        toolbox(unit) if is_known and is_read_whole(unit, "TOOLS") else None,
        _steps(unit) if is_known and is_read_whole(unit, "FLOW") else None,
    )


@Table
def attachments(unit: Unit, _: Anchors) -> Iterator[tuple[str, Attachment]]:
    """By the name of the profile. Every agent is also listed under no name."""
    if unit.owner is not Owner.AGENT or not unit.name:
        return
    agent, names = attachment(unit), [use.name for use in attached_profiles(unit)]
    yield from ((name, agent) for name in ("", *names))
    for name in sorted({node.value for node in unit.nodes(Tag.STEP_PROFILE_USE)} - {"", *names}):
        yield name, agent._replace(is_by_step=True)


def users_of(view: View, profile: Unit) -> Sequence[Attachment]:
    """The agents that have a profile, in any way."""
    if applies_to_all(profile):
        return view.lookup(attachments)
    return view.lookup(attachments, profile.name) if profile.name else ()


def lacks_tool(view: View, user: Attachment, tool: str) -> bool:
    """It is certain that the agent has no such tool to hide."""
    if tool in BUILT_IN_TOOLS or tool in view.config.external_tools or user.toolbox is None:
        return False
    return user.toolbox.is_known_whole(view) and tool not in user.toolbox.names(view)


@derived
def hidden_tools(profile: Unit) -> list[Occurrence]:
    """Those that it expects of an agent, and so not any that it adds itself."""
    return [
        use
        for use in profile.occurrences(Kind.TOOL)
        if use.node.tag is Tag.HIDDEN_TOOL
        and use.name.isidentifier()
        and use.name not in tools(profile)
        and not may_name(profile, use.name, "TOOLS")
    ]


class Profile(NamedTuple):
    # In digits with no leading zero; empty if it has none.
    priority: str
    hidden_tools: tuple[str, ...]
    # As they are spelt there.
    agent_wide_sections: tuple[str, ...]
    sets_listening_mode: bool


@Table
def profile_settings(unit: Unit, _: Anchors) -> Iterator[tuple[str, Profile]]:
    """By the name of the profile."""
    if unit.owner is not Owner.PROFILE or unit.is_opaque:
        return
    section = unit.section("PRIORITY")
    written = section.head.value if section else ""
    conversation = (node for section in unit.sections("CONVERSATION") for node in section.children)
    profile = Profile(
        (written.lstrip("0") or "0") if written.isdigit() else "",
        tuple(use.name for use in hidden_tools(unit)),
        tuple(section.head.key for section in map(unit.section, _AGENT_WIDE_SECTIONS) if section),
        any(node.name == "listening" and node.child("mode") for node in conversation),
    )
    yield unit.name, profile


def known_profile(view: View, name: str) -> Profile | None:
    """None unless exactly one profile has the name, and its contents are known."""
    found = view.lookup(profile_settings, name)
    return found[0] if len(found) == 1 else None


@Table
def named_steps(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By the name of a step: the profiles and libraries that lead to it."""
    if unit.owner is not Owner.AGENT:
        for name in {use.name for use in unit.occurrences(Kind.STEP)}:
            yield name, unit.file.path
