"""Definition, references, highlights and the hierarchy of calls."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.document.unit import Unit
from abl_lsp.features.cursor import occurrence_at
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.schema.secure_input import SECRET_PREFIX
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.file_references import file_references
from abl_lsp.semantics.links import incoming
from abl_lsp.semantics.symbols import Hit, Symbol, agent_named, in_its_agent, symbol_of, tool_named
from abl_lsp.semantics.tools import imported_path
from abl_lsp.semantics.transfers import transfers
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
    return Found(unit, use, symbol_of(member, unit, use))


def definition(member: Member, line: int, column: int) -> list[Place]:
    found = symbol_at(member, line, column) or _secret_at(member, line, column)
    if found is None:
        return _file_at(member, line, column)
    unit, use, symbol = found
    if symbol.kind is Kind.PARAMETER:
        tool = tool_named(member, unit, called_tool(use.node))
        parts = tool.node.parts if tool else ()
        return [part.place for rule, part in parts if rule == "parameter_name" and part.text == use.name]
    if symbol.kind is Kind.VARIABLE:
        return [hit.use.place for hit in _sources_of_variable(member, found)]
    if symbol.kind is Kind.ALIAS and (aliased := symbol.hits[0].use.node.value) and use.role is Role.READ:
        target = agent_named(member, aliased)
        return [target.place] if target else [symbol.hits[0].place]
    declared = [hit for hit in symbol.hits if hit.use.role is Role.DECLARE]
    # From a call to the agent's own signature, and from there to the other places that declare the tool.
    own = [hit for hit in declared if hit.unit is unit and hit.use is not use]
    return [hit.place for hit in own or [hit for hit in declared if hit.use is not use] or declared]


def _secret_at(member: Member, line: int, column: int) -> Found | None:
    """On the `secure.` ahead of a secret's name, which is no part of the occurrence."""
    for use in member.document.entry_at(line).occurrences.get(Kind.SECRET, ()):
        span = use.place.span
        if use.role is Role.READ and span._replace(column=span.column - len(SECRET_PREFIX)).holds(line, column):
            return symbol_at(member, *span.start)
    return None


def _file_at(member: Member, line: int, column: int) -> list[Place]:
    """The start of the file whose path is written there."""
    document, project = member.document, member.project
    for written in file_references(document.unit_at(line)):
        if written.place.span.holds(line, column):
            path = imported_path(document.path, written.text)
            target = project.by_path.get(path) or project.by_path.get(project.extent.name_of(path))
            return [target.document.units[0].place] if target else []
    return []


def _sources_of_variable(member: Member, found: Found) -> list[Hit]:
    unit, use = in_its_agent(member, View(member), found.unit, found.use)
    symbol = found.symbol
    trees = Trees(member.project)
    entries = {trees.source(link.anchor).node for link in incoming(View(member), unit.name)}
    arriving = [hit for hit in symbol.hits if hit.use.node.enclosing(Tag.HANDOFF, Tag.DELEGATE) in entries]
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
        return agent_named(member, use.name)
    unit = member.document.unit_at(line)
    return unit if unit.header and unit.header.name != "BEHAVIOR_PROFILE" else None


def _calls_from(unit: Unit) -> dict[str, list[Place]]:
    calls: dict[str, list[Place]] = {}
    for transfer in transfers(unit):
        if not transfer.is_remote:
            calls.setdefault(transfer.target, []).append(transfer.place)
    return calls


def outgoing_calls(member: Member, agent: Unit) -> list[Call]:
    targets = ((agent_named(member, name), places) for name, places in _calls_from(agent).items())
    return [Call(target, places) for target, places in targets if target]


def incoming_calls(member: Member, agent: Unit) -> list[Call]:
    trees = Trees(member.project)
    callers = dict.fromkeys(trees.unit(link.anchor) for link in incoming(View(member), agent.name))
    return [Call(caller, _calls_from(caller)[agent.name]) for caller in callers if caller.header]
