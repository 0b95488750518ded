"""Which agents and profiles a project has, and whether that is all of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.semantics.certainty import Presence
from abl_lsp.syntax.layout import Owner


class Named(NamedTuple):
    """An agent or a profile."""

    name: str
    path: str
    # Its position among the units of that file.
    number: int
    # If so, rely on nothing else about it.
    is_opaque: bool
    anchor: Anchor[Unit]
    is_supervisor: bool

    def is_unit(self, unit: Unit) -> bool:
        return (self.path, self.number) == (unit.file.path, unit.number)


def _named(unit: Unit, owner: Owner, anchors: Anchors) -> Iterator[tuple[str, Named]]:
    if unit.owner is owner and unit.name:
        named = Named(unit.name, unit.file.path, unit.number, unit.is_opaque, anchors.to(unit), unit.is_supervisor)
        yield unit.name, named


@Table
def agents(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Named]]:
    return _named(unit, Owner.AGENT, anchors)


@Table
def profiles(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Named]]:
    return _named(unit, Owner.PROFILE, anchors)


@Table
def opaque_files(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """The paths of YAML and refused files."""
    if unit.is_opaque:
        yield "", unit.file.path


@Table
def unreadable_files(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """The paths of refused files that may hold ABL, and of folders that could not be listed."""
    if unit.may_hide_abl:
        yield "", unit.file.path


def sees_everything(view: View) -> bool:
    """Every file of the project has been read, so what it does not hold does not exist."""
    return view.is_complete and not view.has(unreadable_files)


def known_agent(view: View, name: str) -> Named | None:
    """The agent of this name, if there is exactly one and its contents are known."""
    found = view.lookup(agents, name)
    return found[0] if len(found) == 1 and not found[0].is_opaque else None


def agent_presence(view: View, name: str) -> Presence:
    """An agent that the settings call external is present too."""
    if view.has(agents, name) or name in view.config.external_agents:
        return Presence.PRESENT
    return Presence.ABSENT if sees_everything(view) else Presence.UNKNOWN


def is_missing(view: View, agent: str) -> bool:
    return agent_presence(view, agent) is Presence.ABSENT
