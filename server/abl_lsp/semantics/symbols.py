"""Which occurrences, across a project, are the same thing. Navigation and rename both rest on this."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from abl_lsp.document.entry import TREE, Occurrence, ancestry
from abl_lsp.document.unit import Unit
from abl_lsp.index.project import Project
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.routes import route_target, routes
from abl_lsp.semantics.tools import Tool, called_tool, tools
from abl_lsp.semantics.variables import assigned
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

T = TypeVar("T")
_PROJECT_WIDE = (Kind.AGENT, Kind.TOOL, Kind.PROFILE)
# A variable of a unit: its own, or the one behind `granted_memory.`.
Side = tuple[Unit, bool]


class Hit(NamedTuple):
    """`place` is the symbol's name alone, without prefix or members."""

    unit: Unit
    place: Place
    use: Occurrence


class Symbol(NamedTuple):
    kind: Kind
    name: str
    hits: list[Hit]
    # Where a new name could clash with it, or an unreadable line could hide it.
    scope: list[Unit]

    def hit_of(self, use: Occurrence) -> Hit | None:
        return next((hit for hit in self.hits if hit.use is use), None)


def agent_named(project: Project, name: str) -> Unit | None:
    return next((fact.origin.unit for fact in project.facts(("agent", name))), None)


def tool_named(project: Project, unit: Unit, name: str) -> Tool | None:
    """The unit's own, or else a library's."""
    libraries = (
        library.origin.unit
        for fact in project.facts(("library tool", name))
        for library in project.facts(("library", os.path.normpath(fact.path)))
    )
    return next((tools(owner)[name] for owner in (unit, *libraries) if name in tools(owner)), None)


def symbol_of(project: Project, unit: Unit, use: Occurrence) -> Symbol:
    kind, name = use.kind, use.name
    if kind is Kind.TARGET_VARIABLE:
        target = agent_named(project, route_target(use.node))
        return (
            _variable(project, (target, False), name)
            if target
            else Symbol(kind, name, [Hit(unit, use.place, use)], [unit])
        )
    if kind is Kind.VARIABLE:
        base = variable_name(project, unit, use)
        if not (tool := _tool_behind(unit, use, base)):
            return _variable(project, (unit, use.is_granted), base)
        kind, name = Kind.TOOL, tool
    if kind is Kind.ALIAS or (kind is Kind.AGENT and _is_alias(unit, use)):
        uses = [*unit.occurrences(Kind.ALIAS), *(use for use in unit.occurrences(Kind.AGENT) if _is_alias(unit, use))]
        return Symbol(Kind.ALIAS, name, [Hit(unit, use.place, use) for use in uses if use.name == name], [unit])
    if kind is Kind.PARAMETER:
        tool = called_tool(use.node)
        same = [other for other in unit.occurrences(kind) if other.name == name and called_tool(other.node) == tool]
        return Symbol(kind, name, [Hit(unit, other.place, other) for other in same], [unit])
    if kind in _PROJECT_WIDE:
        scope = list(project.units())
    else:
        having = {other for other in project.units() if any(found.name == name for found in other.occurrences(kind))}
        scope = _connected([unit], [pair for pair in _attachments(project) if having.issuperset(pair)])
    return Symbol(kind, name, [hit for other in scope for hit in _named_hits(project, other, kind, name)], scope)


def _is_alias(unit: Unit, use: Occurrence) -> bool:
    return use.name in unit.declared(Kind.ALIAS) and use.role is Role.READ and not use.node.enclosing(Tag.ROSTER)


def _named_hits(project: Project, unit: Unit, kind: Kind, name: str) -> Iterator[Hit]:
    remote = {route.node for route in routes(unit) if route.is_remote} if kind is Kind.AGENT else set()
    for use in unit.occurrences(kind):
        is_other = kind is Kind.AGENT and (
            _is_alias(unit, use) or (use.node.parent in remote and agent_named(project, name))
        )
        if use.name == name and not is_other:
            yield Hit(unit, use.place, use)
    # Names that the platform makes from this one.
    if kind is Kind.AGENT:
        for use in unit.occurrences(Kind.TOOL):
            if use.name in (f"handoff_to_{name}", f"delegate_to_{name}"):
                yield Hit(unit, use.place.part(len(use.name) - len(name), len(name)), use)
    elif kind is Kind.TOOL:
        for use in unit.occurrences(Kind.VARIABLE):
            if name in use.name and _tool_behind(unit, use, variable_name(project, unit, use)) == name:
                yield Hit(
                    unit, use.place.part(0 if use.name.partition(".")[0] == name else len("last_"), len(name)), use
                )


def _tool_behind(unit: Unit, use: Occurrence, base: str) -> str:
    """`find.total` and `last_find_result` read a tool's result, unless the agent has a variable of that name."""
    root = use.name.partition(".")[0]
    if use.prefix or base in memory(unit) or base in assigned(unit):
        return ""
    inner = root[len("last_") : -len("_result")] if root.startswith("last_") and root.endswith("_result") else ""
    called = {other.name for other in unit.occurrences(Kind.TOOL)} if inner or "." in use.name else tools(unit)
    return root if root in called else inner if inner in called else ""


def variable_name(project: Project, unit: Unit, use: Occurrence) -> str:
    """The variable that a path names or is a member of: `hit` in `hit.total`, and all of `user.seat`."""
    names = ancestry(use.name)
    if len(names) == 1 or use.role is Role.DECLARE:
        return use.name
    incoming = project.facts(("incoming", unit.name))
    granted = {grant.path for route in incoming for grant in route.grants}
    declared = [name for name in names if name in (granted if use.is_granted else memory(unit))]
    declared = declared or [
        name for name in names if name in granted or ("." in name and project.has_facts(("memory", name)))
    ]
    made = [name for name in names if name in assigned(unit) or any(name in route.passed for route in incoming)]
    return declared[0] if declared else made[-1] if made else use.name


def _variable(project: Project, start: Side, name: str) -> Symbol:
    hits: dict[Side, list[Hit]] = {}
    for unit in project.units():
        for use in unit.occurrences(Kind.VARIABLE):
            if use.name.startswith(name) and variable_name(project, unit, use) == name:
                hits.setdefault((unit, use.is_granted), []).append(
                    Hit(unit, use.place.part(len(use.prefix), len(name)), use)
                )
    links = list(_variable_links(project, name, hits))
    for unit in project.units():
        for use in unit.occurrences(Kind.TARGET_VARIABLE):
            if use.name == name and (target := agent_named(project, route_target(use.node))):
                hits.setdefault((target, False), []).append(Hit(unit, use.place, use))
    sides = _connected([start], links)
    found = [hit for side in sides for hit in hits.get(side, ())]
    is_shared = any(
        (declared := memory(unit).get(name)) and declared.is_persistent for unit, granted in sides if not granted
    )
    scope = (
        list(project.units())
        if is_shared
        else list(dict.fromkeys([*(unit for unit, _ in sides), *(hit.unit for hit in found)]))
    )
    return Symbol(Kind.VARIABLE, name, sorted(found, key=lambda hit: (hit.unit.file.path, hit.place.span)), scope)


def _variable_links(project: Project, name: str, hits: dict[Side, list[Hit]]) -> Iterator[tuple[Side, Side]]:
    """The ways in which one agent's variable is another's."""
    for side, own in hits.items():
        for hit in own:
            node = hit.use.node
            route = node.enclosing(Tag.HANDOFF, Tag.DELEGATE)
            target = agent_named(project, route_target(route)) if route else None
            if target and node.enclosing(Tag.GRANT):
                yield side, (target, True)
                if (target, False) in hits and not _has_own(project, target, name):
                    yield side, (target, False)
            elif target and node.tag is Tag.PASSED and not hit.use.prefix and (target, False) in hits:
                yield side, (target, False)
    for one, other in _attachments(project):
        yield from (
            ((one, side), (other, side)) for side in (False, True) if (one, side) in hits and (other, side) in hits
        )
    persistent = [
        side for side in hits if not side[1] and (declared := memory(side[0]).get(name)) and declared.is_persistent
    ]
    for side, own in hits.items() if persistent else ():
        is_undeclared = side[1] or name not in memory(side[0])
        if side in persistent or (is_undeclared and ("." in name or any(TREE in hit.use.prefix for hit in own))):
            yield persistent[0], side


def _has_own(project: Project, unit: Unit, name: str) -> bool:
    is_passed = any(name in route.passed for route in project.facts(("incoming", unit.name)))
    return is_passed or name in memory(unit) or name in assigned(unit)


def _attachments(project: Project) -> Iterator[tuple[Unit, Unit]]:
    """An agent with each profile and tool library whose names are the agent's names."""
    for unit in project.units():
        if unit.owner is Owner.AGENT:
            for use in unit.occurrences(Kind.PROFILE):
                yield from ((unit, fact.origin.unit) for fact in project.facts(("profile", use.name)))
            paths = {
                fact.path for use in unit.occurrences(Kind.TOOL) for fact in project.facts(("library tool", use.name))
            }
            for path in sorted(paths):
                yield from ((unit, fact.origin.unit) for fact in project.facts(("library", path)))


def _connected(reached: list[T], links: Iterable[tuple[T, T]]) -> list[T]:
    neighbours: dict[T, list[T]] = {}
    for one, other in links:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    seen = set(reached)
    for current in reached:
        for neighbour in neighbours.get(current, ()):
            if neighbour not in seen:
                seen.add(neighbour)
                reached.append(neighbour)
    return reached
