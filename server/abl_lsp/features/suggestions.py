"""What completion can offer for each kind of name. The completion modules decide which is wanted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abl_lsp.document.entry import GRANTED, TREE
from abl_lsp.document.unit import Unit
from abl_lsp.features.hover import declaration_summary
from abl_lsp.features.markdown import plain
from abl_lsp.index.project import Member
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from abl_lsp.rules.declaring import declare_like
from abl_lsp.schema.builtins import FUNCTIONS, PROFILE_VARIABLES, VARIABLES
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.grants import gift, received
from abl_lsp.semantics.inputs import awaited
from abl_lsp.semantics.links import allows_writing
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.profiles import users_of
from abl_lsp.semantics.reads import local_names
from abl_lsp.semantics.routes import read_grant
from abl_lsp.semantics.scope import Origin, Variable, scope_of, scope_of_agent
from abl_lsp.semantics.symbols import agent_named, tool_named
from abl_lsp.semantics.toolbox import library_at, toolbox
from abl_lsp.semantics.tools import Tool, imported_path, tools
from abl_lsp.semantics.transfers import action_kind, entries, target_of
from abl_lsp.semantics.units import agents, profiles
from abl_lsp.semantics.variables import writes
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Edit, Span

_WRITABLE_ORIGINS = (Origin.MEMORY, Origin.STATE, Origin.FIELD, Origin.ASSIGNMENT)
_READABLE_ORIGINS = (*_WRITABLE_ORIGINS, Origin.CALLER, Origin.PLATFORM)
_ORIGINS = {
    Origin.STATE: "state, {type}",
    Origin.FIELD: "field, {type}",
    Origin.ASSIGNMENT: "variable",
    Origin.TOOL: "tool result",
    Origin.CALLER: "passed by {giver}",
    Origin.PLATFORM: "built in",
}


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
    # The indentation that the line gets with it, where that is to change.
    margin: str | None = None
    # Made with it, on other lines.
    edits: Sequence[Edit] = ()


def _declared(declared: Declaration, prefix: str = "") -> Suggestion:
    summary = declaration_summary(declared, declared.is_sensitive)
    return Suggestion(prefix + declared.path, Kind.VARIABLE, summary, plain(declared.node.get("DESCRIPTION")))


def grantable_paths(member: Member, unit: Unit, node: Node, typed: str) -> Iterator[Suggestion]:
    """This agent's declared paths, and then those that it was granted, less those that the list has."""
    own, grants = node.enclosing(Tag.GRANT), node.enclosing(Tag.GRANTS)
    listed = {read_grant(item).path for item in grants.items if item is not own} if grants else set()
    free = [declared for declared in memory(unit).values() if declared.path not in listed]
    if not typed.startswith(TREE):
        yield from map(_declared, free)
        yield from (item for item in _paths_to_pass_on(member, unit) if item.label not in listed)
    if typed and (typed.startswith(TREE) or TREE.startswith(typed)):
        yield from (_declared(declared, TREE) for declared in free if declared.scope == "execution_tree")


def _paths_to_pass_on(member: Member, unit: Unit) -> Iterator[Suggestion]:
    """An agent can grant only what it declares, so each comes with a copy of its caller's declaration."""
    if unit.is_opaque:
        return
    trees = Trees(member.project)
    for path, grants in received(View(member), unit.name).by_path.items():
        callers = ((link.caller, memory(trees.unit(link.anchor)).get(path)) for link, _ in grants)
        caller, declared = next(((name, declared) for name, declared in callers if declared), ("", None))
        if declared and path not in memory(unit) and (declaring := declare_like(unit, declared)):
            yield _declared(declared)._replace(detail=f"granted by {caller}; declares it in MEMORY", edits=declaring)


def grant_accesses(unit: Unit, grant: Node) -> Iterator[Suggestion]:
    yield Suggestion("read", "value", "The target can read it.")
    if allows_writing(unit, read_grant(grant)):
        yield Suggestion("readwrite", "value", "The target can read and write it.")


def granted_paths(member: Member, unit: Unit, *, for_writing: bool = False) -> Iterator[Suggestion]:
    view, trees = View(member), Trees(member.project)
    for path, grants in received(view, unit.name).by_path.items():
        by_access: dict[str, dict[str, None]] = {}
        for link, grant in grants:
            by_access.setdefault(gift(view, link, grant).access, {})[link.caller] = None
        if not for_writing or "readwrite" in by_access:
            detail = "; ".join(f"{access} from {', '.join(list(callers)[:5])}" for access, callers in by_access.items())
            first_link, _ = grants[0]
            declared = memory(trees.unit(first_link.anchor)).get(path)
            yield Suggestion(
                GRANTED + path, Kind.VARIABLE, detail, _declared(declared).documentation if declared else ""
            )


def variables(
    member: Member, unit: Unit, node: Node, word: Span, typed: str, *, for_writing: bool = False
) -> Iterator[Suggestion]:
    if node.tag is Tag.PROFILE_CONDITION:
        yield from (Suggestion(name, Kind.VARIABLE) for name in PROFILE_VARIABLES)
    # Once the prefix is typed every grant shows, with its access, so that the author sees why one cannot be written.
    yield from granted_paths(member, unit, for_writing=for_writing and not typed.startswith(GRANTED))
    if typed.startswith(GRANTED):
        return
    view = View(member)
    if not for_writing:
        yield from (Suggestion(name, Kind.VARIABLE, "local") for name in sorted(local_names(node)))
    half_typed = _being_assigned(unit, word) if for_writing and typed else ""
    origins = _WRITABLE_ORIGINS if for_writing else (*_READABLE_ORIGINS, Origin.TOOL) if typed else _READABLE_ORIGINS
    for variable in scope_of(view, unit).variables(*origins):
        if variable.origin is Origin.MEMORY:
            declared = memory(unit)[variable.name]
            if declared.access != ("read" if for_writing else "write"):
                yield _declared(declared, TREE if typed.startswith(TREE) and declared.scope == "execution_tree" else "")
        elif variable.origin is not Origin.ASSIGNMENT or variable.name != half_typed:
            yield _variable(variable)


def _variable(variable: Variable) -> Suggestion:
    detail = _ORIGINS[variable.origin].format(type=variable.type or "string", giver=variable.giver)
    about = VARIABLES[variable.name] if variable.origin is Origin.PLATFORM else ""
    return Suggestion(variable.name, Kind.VARIABLE, detail, about)


def _being_assigned(unit: Unit, word: Span) -> str:
    """The word, if it is a variable only because it is being typed as one. Otherwise empty."""
    text = unit.file.text.lines[word.line][word.column : word.end_column]
    is_known = any(use.name == text and not use.place.span.touches(word) for use in writes(unit))
    return "" if is_known else text


def functions(*, with_brackets: bool) -> Iterator[Suggestion]:
    for name, function in FUNCTIONS.items():
        call = f"{name}($1)" if function.parameters else f"{name}()"
        yield Suggestion(name, "function", function.signature, function.help, call if with_brackets else "")


def names(member: Member, unit: Unit, node: Node, kind: Kind) -> Iterator[Suggestion]:
    """`node` is where the name is being typed, or the block that it is being typed in."""
    if kind is Kind.AGENT:
        yield from _agents(member, unit, node)
    elif kind is Kind.TOOL:
        yield from _tools(member, unit)
    elif kind is Kind.PROFILE:
        yield from (Suggestion(name, kind) for name in View(member).keys(profiles))
    elif kind is Kind.PARAMETER:
        tool = tool_named(member, unit, called_tool(node) or _half_typed_callee(node))
        for parameter in (tool and tool.signature.parameters) or ():
            yield Suggestion(parameter.name, kind, parameter.type + ("" if parameter.is_required else ", optional"))
    elif kind is Kind.TARGET_VARIABLE:
        yield from _fields_of_target(View(member), target_of(unit, node), node)
    else:
        for owner in _owners(member, unit):
            for name, use in owner.declared(kind).items():
                value = use.node.source.text and use.node.value
                yield Suggestion(name, kind, "", "" if value in ("", name) else plain(value))


def _fields_of_target(view: View, target: str, node: Node) -> Iterator[Suggestion]:
    """What the target declares, and what it awaits where values are sent, or assigns where they come back."""
    scope = scope_of_agent(view, target)
    if scope is None:
        return
    is_sent = any(held and held.name in ("INPUT", "set") for held in (node, node.parent))
    for variable in scope.variables(*_WRITABLE_ORIGINS):
        if not is_sent or variable.origin is not Origin.ASSIGNMENT:
            yield Suggestion(variable.name, Kind.VARIABLE, f"of {target}")
    if is_sent:
        yield from (Suggestion(name, Kind.VARIABLE, f"read by {target}") for name in sorted(awaited(view, target)))


def _half_typed_callee(node: Node) -> str:
    return node.source.text.partition("(")[0].strip() if node.name == "CALL" else ""


def _agents(member: Member, unit: Unit, node: Node) -> Iterator[Suggestion]:
    """An action can only take a route that the agent has. A route can lead to anyone else."""
    wanted = None if node.parts else action_kind(node)
    routed = [target for kind, target in entries(unit) if kind is wanted and target]
    may_name_itself = node.enclosing(Tag.MODEL_WRITERS, Tag.RECALL_EVENT) is not None
    for name in routed or [*View(member).keys(agents), *sorted(member.config.external_agents)]:
        agent = agent_named(member, name)
        goal = agent and agent.section("GOAL")
        if name != unit.name or may_name_itself:
            yield Suggestion(name, Kind.AGENT, "", plain(goal.head.value) if goal else "")


def _tools(member: Member, unit: Unit) -> Iterator[Suggestion]:
    view = View(member)
    for owner in _owners(member, unit):
        for name in toolbox(owner).names(view):
            tool = tool_named(member, owner, name)
            yield _tool(tool) if tool else Suggestion(name, Kind.TOOL)
    yield from (Suggestion(name, Kind.TOOL) for name in sorted(member.config.external_tools))


def library_tools(member: Member, written_path: str) -> Iterator[Suggestion]:
    if library := library_at(View(member), imported_path(member.document.path, written_path)):
        yield from map(_tool, tools(Trees(member.project).unit(library.anchor)).values())


def _tool(tool: Tool) -> Suggestion:
    signature = " ".join(tool.node.source.text[:120].split())
    return Suggestion(tool.signature.name, Kind.TOOL, signature, plain(tool.node.get("description")))


def _owners(member: Member, unit: Unit) -> list[Unit]:
    """A profile names the steps and tools of the agents that use it."""
    if unit.owner is not Owner.PROFILE:
        return [unit]
    users = (agent_named(member, attachment.agent) for attachment in users_of(View(member), unit))
    return [user for user in users if user]
