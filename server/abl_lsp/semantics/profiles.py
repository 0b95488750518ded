"""Behavior profiles, and the agents that attach them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import is_read_whole
from abl_lsp.semantics.toolbox import Toolbox, toolbox
from abl_lsp.syntax.layout import Owner


@derived
def attached_profiles(unit: Unit) -> list[Occurrence]:
    """The first mention of each profile that the agent takes from another file."""
    inline, first = unit.declared(Kind.PROFILE), dict[str, Occurrence]()
    for use in unit.occurrences(Kind.PROFILE):
        if use.node.tag is Tag.PROFILE_USE and use.name not in inline:
            first.setdefault(use.name, use)
    return list(first.values())


class Attachment(NamedTuple):
    agent: str
    # None if the agent may have tools that could not be read.
    toolbox: Toolbox | None


@Table
def attachments(unit: Unit, _: Anchors) -> Iterator[tuple[str, Attachment]]:
    """By the name of the profile."""
    for use in attached_profiles(unit):
        is_known = not unit.is_opaque and is_read_whole(unit, "TOOLS")
        yield use.name, Attachment(unit.name, toolbox(unit) if is_known else None)


@Table
def priorities(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By the name of the profile: its PRIORITY, in digits with no leading zero."""
    section = unit.section("PRIORITY") if unit.owner is Owner.PROFILE and not unit.is_opaque else None
    if section and section.head.value.isdigit():
        yield unit.name, section.head.value.lstrip("0") or "0"


@Table
def named_steps(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By the name of a step: the profiles and libraries that lead to it."""
    if unit.owner is not Owner.AGENT:
        for name in {use.name for use in unit.occurrences(Kind.STEP)}:
            yield name, unit.file.path
