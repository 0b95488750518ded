"""What completion can offer for each kind of name. features/completion.py decides which is wanted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.features.hover import declaration_summary
from abl_lsp.features.markdown import plain
from abl_lsp.features.symbols import agent_named
from abl_lsp.model.entry import GRANTED, TREE, split_prefix
from abl_lsp.model.memory import Declaration, memory
from abl_lsp.model.routes import route_target, routes
from abl_lsp.model.tools import Tool, called_tool, tools
from abl_lsp.model.unit import Unit
from abl_lsp.model.variables import assigned, tool_variables
from abl_lsp.project.facts import ToolFact
from abl_lsp.project.project import Member, View
from abl_lsp.rules.topics.granted import incoming_grants
from abl_lsp.schema.builtins import FUNCTIONS, PROFILE_VARIABLES, VARIABLES
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node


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
    own, grants = node.enclosing("grant"), node.enclosing("grants")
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


def variables(member: Member, unit: Unit, node: Node, typed: str, *, for_writing: bool = False) -> Iterator[Suggestion]:
    if node.tag == "profile-condition":
        yield from (Suggestion(name, Kind.VARIABLE) for name in PROFILE_VARIABLES)
        return
    # Once the prefix is typed every grant shows, with its access, so that the author sees why one cannot be written.
    yield from granted_paths(member, unit, for_writing=for_writing and not typed.startswith(GRANTED))
    if typed.startswith(GRANTED):
        return
    for declared in memory(unit).values():
        if declared.access != ("read" if for_writing else "write"):
            yield _declared(declared, TREE if typed.startswith(TREE) and declared.scope == "execution_tree" else "")
    fields = {field.key: field for field in unit.nodes("field")}
    yield from (
        Suggestion(name, Kind.VARIABLE, f"field, {field.get('type') or 'string'}") for name, field in fields.items()
    )
    if "." in typed:
        yield from _result_fields(unit, typed.partition(".")[0])
    yield from (Suggestion(name, Kind.VARIABLE, "variable") for name in sorted(assigned(unit)))
    if for_writing:
        return
    for route in View(member).incoming(unit.name):
        yield from (Suggestion(name, Kind.VARIABLE, f"passed by {route.caller}") for name in sorted(route.passed))
    yield from (Suggestion(name, Kind.VARIABLE, "local") for name in _local_names(node))
    yield from (Suggestion(name, Kind.VARIABLE, "built in", help) for name, help in VARIABLES.items())
    if typed:
        yield from (Suggestion(name, Kind.VARIABLE, "tool result") for name in sorted(tool_variables(unit)))


def _local_names(node: Node | None) -> Iterator[str]:
    while node is not None:
        yield from sorted(node.spec.locals) if node.spec else ()
        yield from (part.text for rule, part in node.parts if rule in ("local", "parameter_name"))
        node = node.parent


def _result_fields(unit: Unit, holder: str) -> Iterator[Suggestion]:
    names = [called_tool(node) for node in unit.nodes("result-name") if node.value == holder]
    for tool in filter(None, map(tools(unit).get, [*names, holder])):
        yield from (Suggestion(f"{holder}.{field}", Kind.VARIABLE, f"result of {tool.name}") for field in tool.results)


def functions() -> Iterator[Suggestion]:
    for name, function in FUNCTIONS.items():
        yield Suggestion(
            name, "function", function.signature, function.help, f"{name}({'$1' * bool(function.parameters)})"
        )


def find_tool(member: Member, unit: Unit, name: str) -> Tool | ToolFact | None:
    library: list[ToolFact] = member.project.facts(("library tool", name))
    return tools(unit).get(name) or next(iter(library), None)


def names(member: Member, unit: Unit, node: Node, kind: Kind) -> Iterator[Suggestion]:
    """`node` is where the name is being typed, or the block that it is being typed in."""
    project = member.project
    if kind is Kind.AGENT:
        needs_route = node.tag in ("handoff-action", "delegate-action", "start-handoff", "start-delegate")
        routed = [route.target for route in routes(unit) if needs_route and route.kind in node.tag and route.target]
        for name in routed or [*project.facts(("agent names", "")), *sorted(member.config.external_agents)]:
            agent = agent_named(project, name)
            goal = agent and agent.section("GOAL")
            if name != unit.name or node.tag != "route-target":
                yield Suggestion(name, kind, "", plain(goal.head.value) if goal else "")
    elif kind is Kind.PROFILE:
        yield from (Suggestion(name, kind) for name in project.facts(("profile names", "")))
    elif kind is Kind.PARAMETER:
        tool = find_tool(member, unit, called_tool(node))
        for parameter in (tool and tool.parameters) or ():
            yield Suggestion(parameter.name, kind, parameter.type + ", optional" * (not parameter.is_required))
    elif kind is Kind.TARGET_VARIABLE:
        if target := agent_named(project, route_target(node)):
            yield from (
                Suggestion(name, Kind.VARIABLE, f"of {target.name}")
                for name in [*sorted(assigned(target)), *memory(target)]
            )
    else:
        for owner in _owners(member, unit):
            for name, use in owner.declared(kind).items():
                about = use.node.get("description") if kind is Kind.TOOL else use.node.value * (use.node.value != name)
                yield Suggestion(name, kind, use.node.source.text[:120] * (kind is Kind.TOOL), plain(about))
        if kind is Kind.TOOL:
            imported = (
                (other for other in project.units() if other.owner is Owner.TOOLS) if unit.nodes("tool-import") else ()
            )
            yield from (Suggestion(name, kind, "from a library") for library in imported for name in tools(library))
            yield from (Suggestion(name, kind) for name in sorted(member.config.external_tools))


def _owners(member: Member, unit: Unit) -> list[Unit]:
    """A profile names the steps and tools of the agents that use it."""
    if unit.owner is not Owner.PROFILE:
        return [unit]
    return [
        other
        for other in member.project.units()
        if any(use.name == unit.name for use in other.occurrences(Kind.PROFILE))
    ]
