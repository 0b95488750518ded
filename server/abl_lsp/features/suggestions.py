"""What completion can offer for each kind of name. The completion modules decide which is wanted."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, TREE, split_prefix
from abl_lsp.document.unit import Unit
from abl_lsp.features.hover import declaration_summary
from abl_lsp.features.markdown import plain
from abl_lsp.index.project import Member, Project, View
from abl_lsp.rules.memory.granted import incoming_grants
from abl_lsp.schema.builtins import FUNCTIONS, PROFILE_VARIABLES, VARIABLES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.routes import TRANSFER_TAGS, route_target, routes
from abl_lsp.semantics.symbols import agent_named, tool_named
from abl_lsp.semantics.tools import Tool, called_tool, tools
from abl_lsp.semantics.variables import assigned, tool_variables, writes
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span


class Suggestion(NamedTuple):
    label: str
    # A `Kind`, or `key`, `value`, `function` or `snippet`.
    kind: str
    detail: str = ""
    documentation: str = ""
    # A snippet to insert in place of the label. Its later lines are indented relative to the line's own indentation.
    snippet: str = ""
    # The value that follows has choices of its own.
    leads_on: bool = False


def _declared(declared: Declaration, prefix: str = "") -> Suggestion:
    description = plain(declared.node.get("DESCRIPTION"))
    return Suggestion(prefix + declared.path, Kind.VARIABLE, declaration_summary(declared), description)


def grantable_paths(unit: Unit, node: Node, typed: str) -> Iterator[Suggestion]:
    """This agent's declared paths, less those that the list has."""
    own, grants = node.enclosing(Tag.GRANT), node.enclosing(Tag.GRANTS)
    listed = {
        split_prefix((item.child("path") or item).value)[1]
        for item in (grants.items if grants else ())
        if item is not own
    }
    free = [declared for declared in memory(unit).values() if declared.path not in listed]
    if not typed.startswith(TREE):
        yield from map(_declared, free)
    if typed and (typed.startswith(TREE) or TREE.startswith(typed)):
        yield from (_declared(declared, TREE) for declared in free if declared.scope == "execution_tree")


def grant_accesses(unit: Unit, grant: Node) -> Iterator[Suggestion]:
    yield Suggestion("read", "value", "The target can read it.")
    declared = memory(unit).get(grant.get("path").removeprefix(TREE))
    if declared is not None and declared.allows_write_grant:
        yield Suggestion("readwrite", "value", "The target can read and write it.")


def granted_paths(member: Member, unit: Unit, *, for_writing: bool = False) -> Iterator[Suggestion]:
    for path, grants in incoming_grants(View(member), unit.name).items():
        by_access: dict[str, dict[str, None]] = {}
        for route, grant in grants:
            by_access.setdefault(grant.access, {})[route.caller] = None
        detail = "; ".join(f"{access} from {', '.join(list(callers)[:5])}" for access, callers in by_access.items())
        declared = memory(grants[0][1].origin.unit).get(path)
        if not for_writing or "readwrite" in by_access:
            yield Suggestion(
                GRANTED + path, Kind.VARIABLE, detail, _declared(declared).documentation if declared else ""
            )


def variables(
    member: Member, unit: Unit, node: Node, word: Span, typed: str, *, for_writing: bool = False
) -> Iterator[Suggestion]:
    if node.tag is Tag.PROFILE_CONDITION:
        yield from (Suggestion(name, Kind.VARIABLE) for name in PROFILE_VARIABLES)
        return
    # Once the prefix is typed every grant shows, with its access, so that the author sees why one cannot be written.
    yield from granted_paths(member, unit, for_writing=for_writing and not typed.startswith(GRANTED))
    if typed.startswith(GRANTED):
        return
    for declared in memory(unit).values():
        if declared.access != ("read" if for_writing else "write"):
            yield _declared(declared, TREE if typed.startswith(TREE) and declared.scope == "execution_tree" else "")
    fields = {field.key: field for field in unit.nodes(Tag.FIELD)}
    yield from (
        Suggestion(name, Kind.VARIABLE, f"field, {field.get('type') or 'string'}") for name, field in fields.items()
    )
    if "." in typed:
        yield from _result_fields(member.project, unit, typed.partition(".")[0])
    known = _assigned_elsewhere(unit, word) if for_writing and typed else assigned(unit)
    yield from (Suggestion(name, Kind.VARIABLE, "variable") for name in sorted(known))
    if for_writing:
        return
    for route in View(member).incoming(unit.name):
        yield from (Suggestion(name, Kind.VARIABLE, f"passed by {route.caller}") for name in sorted(route.passed))
    yield from (Suggestion(name, Kind.VARIABLE, "local") for name in _local_names(node))
    yield from (Suggestion(name, Kind.VARIABLE, "built in", help) for name, help in VARIABLES.items())
    if typed:
        yield from (Suggestion(name, Kind.VARIABLE, "tool result") for name in sorted(tool_variables(unit)))


def _assigned_elsewhere(unit: Unit, word: Span) -> frozenset[str]:
    """A half-typed name is a variable too, as soon as it is being assigned."""
    text = unit.file.text.lines[word.line][word.column : word.end_column]
    is_known = any(use.name == text and not use.place.span.touches(word) for use in writes(unit))
    return assigned(unit) if is_known else assigned(unit) - {text}


def _local_names(node: Node | None) -> Iterator[str]:
    while node is not None:
        yield from sorted(node.spec.locals) if node.spec else ()
        yield from (part.text for rule, part in node.parts if rule in ("local", "parameter_name"))
        node = node.parent


def _result_fields(project: Project, unit: Unit, holder: str) -> Iterator[Suggestion]:
    names = [called_tool(node) for node in unit.nodes(Tag.RESULT_NAME) if node.value == holder]
    for tool in filter(None, (tool_named(project, unit, name) for name in [*names, holder])):
        yield from (Suggestion(f"{holder}.{field}", Kind.VARIABLE, f"result of {tool.name}") for field in tool.results)


def functions(*, with_brackets: bool) -> Iterator[Suggestion]:
    for name, function in FUNCTIONS.items():
        call = f"{name}($1)" if function.parameters else f"{name}()"
        yield Suggestion(name, "function", function.signature, function.help, call if with_brackets else "")


def names(member: Member, unit: Unit, node: Node, kind: Kind) -> Iterator[Suggestion]:
    """`node` is where the name is being typed, or the block that it is being typed in."""
    project = member.project
    if kind is Kind.AGENT:
        yield from _agents(member, unit, node)
    elif kind is Kind.TOOL:
        yield from _tools(member, unit)
    elif kind is Kind.PROFILE:
        yield from (Suggestion(name, kind) for name in project.facts(("profile names", "")))
    elif kind is Kind.PARAMETER:
        tool = tool_named(project, unit, called_tool(node) or _half_typed_callee(node))
        for parameter in (tool and tool.parameters) or ():
            yield Suggestion(parameter.name, kind, parameter.type + ("" if parameter.is_required else ", optional"))
    elif kind is Kind.TARGET_VARIABLE:
        if target := agent_named(project, route_target(node)):
            for name in [*sorted(assigned(target)), *memory(target)]:
                yield Suggestion(name, Kind.VARIABLE, f"of {target.name}")
    else:
        for owner in _owners(member, unit):
            for name, use in owner.declared(kind).items():
                yield Suggestion(name, kind, "", "" if use.node.value == name else plain(use.node.value))


def _half_typed_callee(node: Node) -> str:
    return node.source.text.partition("(")[0].strip() if node.name == "CALL" else ""


def _agents(member: Member, unit: Unit, node: Node) -> Iterator[Suggestion]:
    """An action can only take a route that the agent has. A route can lead to anyone else."""
    is_action = node.tag in TRANSFER_TAGS
    routed = [
        route.target for route in routes(unit) if is_action and route.kind in str(node.tag).lower() and route.target
    ]
    may_name_itself = node.enclosing(Tag.MODEL_WRITERS, Tag.RECALL_EVENT) is not None
    for name in routed or [*member.project.facts(("agent names", "")), *sorted(member.config.external_agents)]:
        agent = agent_named(member.project, name)
        goal = agent and agent.section("GOAL")
        if name != unit.name or may_name_itself:
            yield Suggestion(name, Kind.AGENT, "", plain(goal.head.value) if goal else "")


def _tools(member: Member, unit: Unit) -> Iterator[Suggestion]:
    for owner in _owners(member, unit):
        yield from map(_tool, tools(owner).values())
        for node in owner.nodes(Tag.TOOL_IMPORT):
            listed = {part.text for rule, part in node.parts if rule == "tool"}
            file = node.part("file")
            offered = library_tools(owner.file.path, member.project, file.text if file else "")
            yield from (item for item in offered if not listed or item.label in listed)
            yield from (Suggestion(name, Kind.TOOL) for name in sorted(listed))
    yield from (Suggestion(name, Kind.TOOL) for name in sorted(member.config.external_tools))


def library_tools(importer: str, project: Project, relative_path: str) -> Iterator[Suggestion]:
    path = os.path.normpath(os.path.join(os.path.dirname(importer), relative_path))
    for library in project.facts(("library", path)):
        yield from map(_tool, tools(library.origin.unit).values())


def _tool(tool: Tool) -> Suggestion:
    signature = " ".join(tool.node.source.text[:120].split())
    return Suggestion(tool.name, Kind.TOOL, signature, plain(tool.node.get("description")))


def _owners(member: Member, unit: Unit) -> list[Unit]:
    """A profile names the steps and tools of the agents that use it."""
    if unit.owner is not Owner.PROFILE:
        return [unit]
    return [
        other
        for other in member.project.units()
        if any(use.name == unit.name for use in other.occurrences(Kind.PROFILE))
    ]
