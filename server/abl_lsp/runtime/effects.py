"""What SET, CLEAR and CALL do to an agent's values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import methodcaller
from typing import cast

from abl_lsp.document.entry import Entry
from abl_lsp.runtime.state import Agent, computed
from abl_lsp.runtime.templates import Locals
from abl_lsp.runtime.values import Data, Held, Truth, Unknown, because, wanted
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.assignments import Assignment, assignments, keeps_only_the_last, strips_quotes
from abl_lsp.semantics.calls import Call, default_result_name, read_call
from abl_lsp.semantics.namespaces import PLATFORM, namespace
from abl_lsp.semantics.payload import paths_read
from abl_lsp.semantics.scope import scope_of
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.toolbox import shared_tools, toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.syntax import peg
from abl_lsp.syntax.tree import Node

_ORDER_CONFLICT = "the pages disagree on whether a SET runs before or after the call beside it"
_MISSING_INPUT = "TOOL_REQUIRED_INPUT_MISSING"


def written_under(holders: Iterable[Node]) -> Iterator[str]:
    """The paths that these lines, or those below them, may write."""
    for holder in holders:
        inside = set(holder.walk())
        uses = cast("Entry", holder.chunk).selections.get("writes", ())
        yield from (variable_name(use.written) for use in uses if use.node in inside)


def clear(agent: Agent, holder: Node) -> None:
    for item in (item for block in holder.all("CLEAR") for item in block.items):
        declared = agent.declaration(variable_name(item.value))
        is_stored = declared is not None and declared.is_persistent
        doubt = "no page says what CLEAR does to a persistent path" if is_stored else ""
        agent.write(item.value, Held(None, "cleared", item.value_place).doubted(doubt))


def assign(agent: Agent, holder: Node, names: Locals | None = None, *, beside: Sequence[str] = ()) -> None:
    """Runs the SET lines of a step, a branch or the like. `beside` are the names that a call of it writes."""
    racing = namespace(frozenset(beside))
    for block in holder.all("SET", "set"):
        lines = assignments(block)
        if keeps_only_the_last(block):
            lines = list({line.name: line for line in lines}.values())
        for line in lines:
            if any(map(racing.has, paths_read(line.node))):
                agent.write(line.name, Held(because(_ORDER_CONFLICT), place=line.place))
            else:
                agent.write(line.name, _assigned(agent, line, block, names or {}))


def _assigned(agent: Agent, line: Assignment, block: Node, names: Locals) -> Held:
    held = agent.evaluate(line.node, "set", names)
    word = line.value.unquoted().text if line.value else ""
    if line.value is None or word.partition(".")[0] in names or not peg.is_token("expressions", "path", word):
        return held
    if line.value.is_quoted:
        variable = agent.read(word)
        reads_it = strips_quotes(block) and variable.data is not None and _is_variable(agent, word)
        return variable._replace(origin="set", place=held.place) if reads_it else held
    is_path = any(parsed.tree is not None and parsed.tree.kind == "path" for parsed in line.node.expressions)
    if not is_path or "." in word or (held.data is not None and _is_variable(agent, word)):
        return held
    if agent.declaration(word) is not None:
        return held.doubted("no page says whether SET takes a declared name with no value for text")
    return held._replace(data=word)


def _is_variable(agent: Agent, word: str) -> bool:
    """False of a word that has no known value and that nothing names, which only the host could supply."""
    if not isinstance(agent.read(word).data, Unknown) or agent.values.get(word) or PLATFORM.has(word):
        return True
    return agent.unit is not None and scope_of(agent.world.view, agent.unit).defines(word)


def calls_of(holder: Node) -> list[Call]:
    return [call for node in holder.all("CALL") if (call := read_call(node))]


def bound_names(agent: Agent, call: Call) -> list[str]:
    """The variables that take the whole result, and without AS also those that take its fields."""
    fields = toolbox(agent.unit).results(agent.world.view, call.tool) if agent.unit and not call.result_name else ()
    return [*_holders(call), *(fields or ())]


def _holders(call: Call) -> list[str]:
    return [call.result_name or default_result_name(call.tool), call.tool, f"last_{call.tool}_result"]


def run_call(agent: Agent, call: Call) -> Truth | None:
    """Whether it succeeds, by the result that is given for its tool. None if its own WHEN skips it."""
    world, reactions = agent.world, _reactions(agent, call.tool)
    guard = agent.check(call.node.child("WHEN") or _parallel_guard(call)).holds
    if guard is False:
        return None
    result = world.tools.get(call.tool)
    if guard is True and missing_inputs(agent, call):
        agent.write("__errorCode", Held(_MISSING_INPUT, "set by the platform", call.place))
        result = Held(None)
    if isinstance(guard, Unknown) or result is None:
        unknown = guard if isinstance(guard, Unknown) else _ungiven(agent, call)
        agent.blur([*bound_names(agent, call), *written_under(reactions)], unknown, call.place)
        return unknown
    if result.data is not None:
        _bind(agent, call, result._replace(origin=f"returned by {call.tool}"))
    _react(agent, reactions, result)
    return result.data is not None


def _react(agent: Agent, reactions: list[Node], result: Held) -> None:
    for reaction in reactions:
        if reaction.name == ("on_error" if result.data is None else "on_result"):
            assign(agent, reaction, {"result": result.data, "error": because("an error's text is the tool's own")})
            agent.blur(written_under(reaction.all("do")), because("a tool's `do` list is not followed"))


def _parallel_guard(call: Call) -> Node | None:
    item = call.node.parent
    return item.child("WHEN") if item and item.tag is Tag.PARALLEL_CALL else None


def _ungiven(agent: Agent, call: Call) -> Unknown:
    return wanted(call.tool, "tools") if agent.world.is_closed else wanted(_holders(call)[0])


def _bind(agent: Agent, call: Call, result: Held) -> None:
    for name in _holders(call):
        agent.write(name, result)
    if isinstance(result.data, dict) and not call.result_name:
        for field, value in result.data.items():
            agent.write(field, result._replace(data=value))


def _reactions(agent: Agent, name: str) -> list[Node]:
    """The `on_result` and `on_error` of the agent's own tool, or else of the only one that the project shares."""
    tool, shared = tools(agent.unit).get(name) if agent.unit else None, agent.world.view.lookup(shared_tools, name)
    if tool is None and len(shared) == 1:
        tool = agent.world.trees.source(shared[0].anchor)
    return tool.node.all("on_result", "on_error") if tool else []


def _arguments(agent: Agent, call: Call) -> dict[str, Data]:
    """Those that the call names. One with no value is left out of what the tool gets."""
    holder = setting_of(call.node, "WITH")
    found = {pair.key: agent.evaluate(pair, "").data for pair in (holder.children if holder else ()) if pair.key}
    for parsed in call.node.expressions:
        for named in (expr for expr in (parsed.tree.operands if parsed.tree else ()) if expr.kind == "argument"):
            value = parsed._replace(tree=named.operands[0])
            found[named.text] = computed(agent.read, agent.world, call.place, "", methodcaller("value", value, {})).data
    return found


def missing_inputs(agent: Agent, call: Call) -> list[str]:
    """The required arguments that have no value, which stops the call."""
    signatures = toolbox(agent.unit).signatures(agent.world.view, call.tool) if agent.unit else []
    required = {found.name for signature in signatures[:1] for found in signature.parameters or () if found.is_required}
    return [name for name, value in _arguments(agent, call).items() if name in required and value in (None, "")]


def let_the_model_call(agent: Agent, tool: str) -> None:
    """A model that has the tool is taken to call it if its result is given. Otherwise what it would set is unknown."""
    result, reactions = agent.world.tools.get(tool), _reactions(agent, tool)
    holders = (tool, f"last_{tool}_result")
    if result is None:
        agent.blur([*holders, *written_under(reactions)], wanted(tool, "tools"))
        return
    for name in holders:
        agent.write(name, result._replace(origin=f"returned by {tool}").assuming(f"the target's model calls {tool}"))
    _react(agent, reactions, result)
