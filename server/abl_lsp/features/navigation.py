"""Definition, references, highlights and the hierarchy of calls."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit
from abl_lsp.features.cursor import occurrence_at
from abl_lsp.index.project import Member, Project
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.routes import TRANSFER_TAGS, routes
from abl_lsp.semantics.symbols import Hit, Symbol, agent_named, symbol_of, tool_named
from abl_lsp.semantics.tools import called_tool
from abl_lsp.syntax.source import Place


class Found(NamedTuple):
    unit: Unit
    use: Occurrence
    symbol: Symbol


def symbol_at(member: Member, line: int, column: int) -> Found | None:
    use = occurrence_at(member.document, line, column)
    if use is None or not use.name:
        return None
    unit = member.document.unit_at(line)
    return Found(unit, use, symbol_of(member.project, unit, use))


def definition(member: Member, line: int, column: int) -> list[Place]:
    found = symbol_at(member, line, column)
    if found is None:
        return []
    unit, use, symbol = found
    if symbol.kind is Kind.PARAMETER:
        tool = tool_named(member.project, unit, called_tool(use.node))
        parts = tool.node.parts if tool else ()
        return [part.place for rule, part in parts if rule == "parameter_name" and part.text == use.name]
    if symbol.kind is Kind.VARIABLE:
        return [hit.use.place for hit in _sources_of_variable(member.project, found)]
    if symbol.kind is Kind.ALIAS and (aliased := symbol.hits[0].use.node.value) and use.role is Role.READ:
        target = agent_named(member.project, aliased)
        return [target.header.value_place] if target and target.header else [symbol.hits[0].place]
    declared = [hit for hit in symbol.hits if hit.use.role is Role.DECLARE]
    # From a call to the agent's own signature, and from there to the other places that declare the tool.
    own = [hit for hit in declared if hit.unit is unit and hit.use is not use]
    return [hit.place for hit in own or [hit for hit in declared if hit.use is not use] or declared]


def _sources_of_variable(project: Project, found: Found) -> list[Hit]:
    unit, use, symbol = found
    incoming = {fact.origin.source.node for fact in project.facts(("incoming", unit.name))}
    arriving = [hit for hit in symbol.hits if hit.use.node.enclosing(Tag.HANDOFF, Tag.DELEGATE) in incoming]
    grants = [hit for hit in arriving if hit.use.node.enclosing(Tag.GRANT)]
    if use.is_granted:
        return grants
    is_foreign = use.kind is Kind.TARGET_VARIABLE
    own = [hit for hit in symbol.hits if (hit.unit is not unit) == is_foreign and not hit.use.is_granted]
    candidates = (
        [hit for hit in own if hit.use.role is Role.DECLARE],
        [hit for hit in own if hit.use.node.tag is Tag.FIELD][:1],
        [hit for hit in arriving if hit not in grants],
        [hit for hit in own if hit.use.role is Role.WRITE and hit.use.node.tag is not Tag.CLEARED],
        grants,
        [hit for hit in symbol.hits if hit.use.role is Role.DECLARE],
    )
    return next(filter(None, candidates), [])


def references(member: Member, line: int, column: int, *, with_declarations: bool = True) -> list[Hit]:
    found = symbol_at(member, line, column)
    return [
        hit for hit in (found.symbol.hits if found else ()) if with_declarations or hit.use.role is not Role.DECLARE
    ]


def highlights(member: Member, line: int, column: int) -> list[Hit]:
    return [hit for hit in references(member, line, column) if hit.unit.file is member.document]


class Call(NamedTuple):
    """The other agent, and where the caller names the one that it calls."""

    agent: Unit
    places: list[Place]


def agent_at(member: Member, line: int, column: int) -> Unit | None:
    """The agent that is named at the position, or else the one that the position is in."""
    use = occurrence_at(member.document, line, column)
    if use is not None and use.kind is Kind.AGENT and use.role is Role.READ:
        return agent_named(member.project, use.name)
    unit = member.document.unit_at(line)
    return unit if unit.header and unit.header.name != "BEHAVIOR_PROFILE" else None


def _calls_from(unit: Unit) -> dict[str, list[Place]]:
    calls: dict[str, list[Place]] = {}
    for route in routes(unit):
        if not route.is_remote:
            calls.setdefault(route.target, []).append(route.place)
    for use in unit.occurrences(Kind.AGENT):
        if use.node.tag in TRANSFER_TAGS or use.node.part("handoff_verb"):
            calls.setdefault(use.name, []).append(use.place)
    return calls


def outgoing_calls(project: Project, agent: Unit) -> list[Call]:
    return [
        Call(target, places) for name, places in _calls_from(agent).items() if (target := agent_named(project, name))
    ]


def incoming_calls(project: Project, agent: Unit) -> list[Call]:
    return [
        Call(unit, places) for unit in project.units() if unit.header and (places := _calls_from(unit).get(agent.name))
    ]
