"""Which tool a name means: the agent's own, a library's, a profile's, the platform's, or an external one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.facts import Anchor, Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.calls import calls
from abl_lsp.semantics.certainty import Presence, is_read_whole
from abl_lsp.semantics.tools import Signature, Tool, imports, tools
from abl_lsp.semantics.units import sees_everything
from abl_lsp.syntax.layout import Owner


class ToolFact(NamedTuple):
    signature: Signature
    anchor: Anchor[Tool]


class Library(NamedTuple):
    tools: tuple[str, ...]
    # Every line was understood, so it has no other tools.
    is_whole: bool
    anchor: Anchor[Unit]


@Table
def libraries(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, Library]]:
    """By path."""
    if unit.owner is Owner.TOOLS:
        is_whole = not unit.is_opaque and is_read_whole(unit)
        yield os.path.normpath(unit.file.path), Library(tuple(tools(unit)), is_whole, anchors.to(unit))


@Table
def broken_libraries(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    if unit.owner is Owner.TOOLS and not is_read_whole(unit):
        yield "", unit.file.path


@Table
def shared_tools(unit: Unit, anchors: Anchors) -> Iterator[tuple[str, ToolFact]]:
    """By name: the tools of libraries and profiles. Any agent of the project may call one."""
    if unit.owner is not Owner.AGENT:
        for name, tool in tools(unit).items():
            yield name, ToolFact(tool.signature, anchors.to(tool, name))


def library_at(view: View, path: str) -> Library | None:
    """The library that an import leads to. One with two names, through a symlink, is a member under only one."""
    found = view.lookup(libraries, path) or view.lookup(libraries, view.extent.name_of(path))
    return found[0] if found else None


class Toolbox(NamedTuple):
    """What an agent's own file says of its tools."""

    declared: tuple[Signature, ...]
    # Those that an import lists by name.
    imported: frozenset[str]
    # The libraries that are imported whole. An empty path stands for an import that cannot be read.
    whole_libraries: tuple[str, ...]
    # All that it names, and of those the ones that it calls without AS.
    mentioned: frozenset[str]
    spread: frozenset[str]

    def signatures(self, view: View, name: str) -> list[Signature]:
        """The agent's own declaration first, and then those of the project."""
        own = [signature for signature in self.declared if signature.name == name]
        return own + [fact.signature for fact in view.lookup(shared_tools, name)]

    def names(self, view: View) -> list[str]:
        """The tools that the agent declares or imports."""
        found = (library_at(view, path) for path in self.whole_libraries)
        from_libraries = (name for library in found if library for name in library.tools)
        own = (signature.name for signature in self.declared)
        return list(dict.fromkeys([*own, *sorted(self.imported), *from_libraries]))

    def is_known_whole(self, view: View) -> bool:
        """`names` leaves out nothing that an import brings."""
        return all((library := library_at(view, path)) and library.is_whole for path in self.whole_libraries)

    def presence(self, view: View, name: str) -> Presence:
        """Whether the agent can call a tool. The platform's own tools are left to the caller."""
        if name in self.imported or name in view.config.external_tools or self.signatures(view, name):
            return Presence.PRESENT
        is_certain = sees_everything(view) and not view.has(broken_libraries) and self.is_known_whole(view)
        return Presence.ABSENT if is_certain else Presence.UNKNOWN

    def results(self, view: View, name: str) -> tuple[str, ...] | None:
        """The fields that any declaration gives the tool's result. None if none lists them."""
        listed = [field for signature in self.signatures(view, name) for field in signature.results or ()]
        return tuple(dict.fromkeys(listed)) or None


@derived
def toolbox(unit: Unit) -> Toolbox:
    return Toolbox(
        tuple(tool.signature for tool in tools(unit).values()),
        frozenset(name.text for line in imports(unit) for name in line.names),
        tuple(line.path for line in imports(unit) if not line.names),
        frozenset(use.name for use in unit.occurrences(Kind.TOOL)),
        frozenset(call.tool for call in calls(unit) if not call.result_name),
    )
