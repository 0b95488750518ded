"""All that one document can know of another: small values with no positions in them.

A document is checked again when a fact that it looked up changes, and only then. So a rule decides by a fact's
fields. It follows `origin` only for a related location or a fix.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from abl_lsp.crashes import attempt
from abl_lsp.document.document import Document
from abl_lsp.document.entry import ancestry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.memory import Declaration, declaration_of, declarations
from abl_lsp.semantics.routes import Grant, Route, routes
from abl_lsp.semantics.tools import Parameter, tools
from abl_lsp.semantics.variables import assigned, granted_uses, writes
from abl_lsp.syntax.layout import Owner
from abl_lsp.workspace import disk

T = TypeVar("T")
# A table's name and a name in it.
FactKey = tuple[str, str]


class Origin(Generic[T]):
    """Where a fact came from. All origins are equal, so that moving text changes no fact."""

    __slots__ = ("source", "unit")

    def __init__(self, unit: Unit, source: T) -> None:
        self.unit = unit
        self.source = source

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin)

    def __hash__(self) -> int:
        return 0


class Named(NamedTuple):
    """An agent, a profile or a tool library."""

    name: str
    path: str
    # If so, rely on nothing else about it.
    is_opaque: bool
    origin: Origin[None]


class MemoryFact(NamedTuple):
    agent: str
    path: str
    scope: str
    access: str
    origin: Origin[Declaration]


class GrantFact(NamedTuple):
    path: str
    access: str
    # From a `grant_memory` list, which says nothing of access.
    is_retired: bool
    may_be_writable: bool
    origin: Origin[Grant]


class RouteFact(NamedTuple):
    caller: str
    kind: str
    grants: tuple[GrantFact, ...]
    passed: frozenset[str]
    # The caller is YAML or has a broken route, so the route may carry more than this says.
    is_unsure: bool
    origin: Origin[Route]


class GrantUse(NamedTuple):
    """What an agent does with the memory that it is granted."""

    written: frozenset[str]
    # Its model sees the grants in its prompt, and may use them without naming them.
    reasons: bool
    # It grants these on to others.
    passed_on: frozenset[str]
    is_unsure: bool


class ToolFact(NamedTuple):
    name: str
    path: str
    parameters: tuple[Parameter, ...] | None
    results: tuple[str, ...]


Facts = Iterator[tuple[FactKey, Any]]
# Rule modules add tables of their own with `@exports`.
_EXPORTERS: list[Callable[[Unit], list[tuple[FactKey, Any]]]] = []


def exports(function: Callable[[Unit], Facts]) -> Callable[[Unit], Facts]:
    """Registers a function that yields `((table, name), fact)` for a unit. It also gets opaque units."""
    _EXPORTERS.append(derived(lambda unit: attempt(function, unit).results))
    return function


def facts_of(document: Document) -> dict[FactKey, list[Any]]:
    found: dict[FactKey, list[Any]] = {}
    for unit in document.units:
        for exporter in _EXPORTERS:
            for key, fact in exporter(unit):
                found.setdefault(key, []).append(fact)
    if document.refusal is not None and document.refusal.may_hide_abl:
        found["unreadable", ""] = [document.path]
    return found


@exports
def _names(unit: Unit) -> Facts:
    named = Named(unit.name, unit.file.path, unit.is_opaque, Origin(unit, None))
    if unit.owner is Owner.TOOLS:
        yield ("library", os.path.normpath(unit.file.path)), named
        yield ("library by identity", disk.identity(unit.file.path)), named
    elif unit.name:
        table = "agent" if unit.owner is Owner.AGENT else "profile"
        yield (table, unit.name), named
        yield (f"{table} names", ""), unit.name


@exports
def _memory(unit: Unit) -> Facts:
    for declared in [] if unit.is_opaque else declarations(unit):
        path, scope, access = declared[:3]
        yield ("memory", path), MemoryFact(unit.name, path, scope, access, Origin(unit, declared))
        if declared.has_default:
            yield ("writer", path), unit.name


@exports
def _routes(unit: Unit) -> Facts:
    broken = {source.chunk for _, source in unit.unread()}
    for route in routes(unit):
        grants = tuple(
            _grant_fact(unit, grant, held.standing == "retired")
            for held in route.grant_lists
            for grant in held.grants
            if grant.path and held.standing != "misplaced"
        )
        is_unsure = unit.is_opaque or route.node.chunk in broken
        if route.target and not route.is_remote:
            fact = RouteFact(unit.name, route.kind, grants, frozenset(route.passed), is_unsure, Origin(unit, route))
            yield ("incoming", route.target), fact


def _grant_fact(unit: Unit, grant: Grant, is_retired: bool) -> GrantFact:
    declared = declaration_of(unit, grant.path)
    may_be_writable = declared is not None and declared.allows_write_grant and not grant.is_onward
    return GrantFact(grant.path, grant.access, is_retired, may_be_writable, Origin(unit, grant))


@derived
def _reasons(unit: Unit) -> bool:
    scripted = {flag.parent for flag in unit.nodes(Tag.REASONING) if flag.source.text.lower() == "false"}
    return not scripted or not scripted.issuperset(unit.nodes(Tag.STEP))


@exports
def _grant_use(unit: Unit) -> Facts:
    written = frozenset(use.name for use in granted_uses(unit) if use.role is Role.WRITE)
    passed_on = frozenset(grant.path for route in routes(unit) for grant in route.grants)
    is_unsure = unit.is_opaque or any("granted_" in source.text for _, source in unit.unread())
    if unit.owner is Owner.AGENT:
        yield ("grant use", unit.name), GrantUse(written, _reasons(unit), passed_on, is_unsure)


@exports
def _writers(unit: Unit) -> Facts:
    """Only what could be shared memory: a name with a prefix or a dot, or a declared one."""
    declared = unit.declared(Kind.VARIABLE)
    shared = {name for name in assigned(unit) if "." in name or name in declared}
    shared.update(use.name for use in writes(unit) if use.prefix and use.node.tag is not Tag.CLEARED)
    for path in {above for name in shared for above in ancestry(name) if above == name or "." in above}:
        yield ("writer", path), unit.name
    if unit.is_opaque:
        yield ("opaque", ""), unit.file.path


@exports
def _library_tools(unit: Unit) -> Facts:
    for tool in tools(unit).values() if unit.owner is Owner.TOOLS else ():
        fact = ToolFact(tool.name, unit.file.path, tool.parameters, tool.results)
        yield ("library tool", tool.name), fact
        yield ("library tools", os.path.normpath(unit.file.path)), fact
