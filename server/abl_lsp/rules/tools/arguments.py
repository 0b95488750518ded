"""That a CALL gives its tool the arguments that the signature asks for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.project import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.semantics.actions import is_understood, setting_of
from abl_lsp.semantics.tables import ToolFact
from abl_lsp.semantics.tools import Parameter, tools
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

UNKNOWN_ARGUMENT = Code(
    "unknown-argument",
    WARNING,
    "A call gives an argument that the tool has no parameter for.",
    "The names under WITH, or in the parentheses, must be those of the tool's signature.",
    """
      TOOLS:
        load_profile(customer: string) -> {name: string}
      ON_START:
        CALL: load_profile
          WITH:
    -       customers: session.userId
    +       customer: session.userId
    """,
)
MISSING_ARGUMENT = Code(
    "missing-argument",
    WARNING,
    "A call leaves out an argument that the tool needs.",
    """A parameter is needed unless it has a `?`, a default, or a source of its own. A call that names no arguments at
    all is not checked, since the platform may take them from the session.""",
    """
      TOOLS:
        load_profile(customer: string, region: string) -> {name: string}
      ON_START:
        CALL: load_profile
          WITH:
            customer: session.userId
    +       region: "north"
    """,
)


class _Call(NamedTuple):
    node: Node
    tool: str
    arguments: dict[str, Place]
    # Nothing in it is positional or half typed, so what it does not name it does not give.
    is_whole: bool


def _read_call(node: Node) -> _Call | None:
    holder, tool = setting_of(node, "WITH"), node.part("tool")
    if tool is None or not (holder or node.expressions):
        return None
    arguments, is_whole = {}, is_understood(node)
    for parsed in node.expressions:
        is_whole &= parsed.tree is not None
        for expr in parsed.tree.operands if parsed.tree else ():
            if expr.kind == "argument":
                arguments[expr.text] = parsed.source.place_of(expr.start, expr.start + len(expr.text))
            else:
                is_whole = False
    for child in holder.children if holder else ():
        if child.has_colon and not child.is_item:
            arguments[child.key] = child.key_place
        else:
            is_whole = False
    is_open = holder is not None and holder.source.text.startswith("{") and not holder.source.text.endswith("}")
    return _Call(node, tool.text, arguments, is_whole and not is_open) if arguments else None


def _calls(unit: Unit) -> list[_Call]:
    """A node lives as long as its text, so after an edit only the new ones are read."""
    read: dict[Node, _Call | None] = unit.remember(_calls, dict)
    current = {node: read[node] if node in read else _read_call(node) for node in unit.nodes(Tag.CALL)}
    read.clear()
    read.update(current)
    return [call for call in current.values() if call]


@derived
def _parameters(unit: Unit) -> dict[str, tuple[Parameter, ...]]:
    """For each tool with a signature. A parameter that the tool works out by itself need not be given."""
    found = {}
    for name, tool in tools(unit).items():
        if tool.parameters is not None and name not in BUILT_IN_TOOLS:
            blocks = [node for node in tool.node.walk() if node.name == "params" and node.parent is not tool.node]
            computed = {child.key for block in blocks for child in block.children}
            found[name] = tuple(p._replace(is_required=False) if p.name in computed else p for p in tool.parameters)
    return found


@derived
def _doubtful_calls(unit: Unit) -> list[_Call]:
    """Those that do not fit the file's own signature for the tool, or have none to fit."""
    signatures = {
        name: ({p.name for p in parameters if p.is_required}, {p.name for p in parameters})
        for name, parameters in _parameters(unit).items()
    }
    found = []
    for call in _calls(unit):
        signature = signatures.get(call.tool)
        if signature is None or not signature[0] <= call.arguments.keys() <= signature[1]:
            found.append(call)
    return found


@project_rule(needs_whole_project=False)
def arguments_fit(unit: Unit, view: View) -> Iterator[Finding]:
    for call in _doubtful_calls(unit):
        defined: list[ToolFact] = view.lookup("library tool", call.tool)
        signatures = [fact.parameters for fact in defined if fact.parameters is not None]
        if call.tool in _parameters(unit):
            signatures.insert(0, _parameters(unit)[call.tool])
        if signatures and call.tool not in BUILT_IN_TOOLS:
            yield from _misfits(call, signatures)


def _misfits(call: _Call, signatures: list[tuple[Parameter, ...]]) -> Iterator[Finding]:
    """Where the agent and a library both give a signature, only what is wrong by all of them is wrong."""
    names = list(dict.fromkeys(p.name for signature in signatures for p in signature))
    needed = set.intersection(*({p.name for p in signature if p.is_required} for signature in signatures))
    unused = [name for name in names if name not in call.arguments]
    unknown = [name for name in call.arguments if name not in names]
    missing = [name for name in unused if name in needed]
    for name in unknown:
        guess = nearest(name, unused) or (missing[0] if len(missing) == len(unknown) == 1 else None)
        advice = did_you_mean(guess) or (f" It takes {series(names, 'and')}." if names else " It takes none.")
        message = f"{quote(call.tool)} has no parameter {quote(name)}.{advice}"
        yield UNKNOWN_ARGUMENT.at(call.arguments[name], message, change_to(call.arguments[name], guess))
    # A wrong name is most likely the missing one.
    if missing and not unknown and call.is_whole:
        message = f"{quote(call.tool)} also needs {series(map(quote, missing), 'and')}."
        place = (call.node.part("tool") or call.node.source).place
        yield MISSING_ARGUMENT.at(place, message, partial(_add_arguments, call.node, missing))


def _add_arguments(call: Node, names: list[str]) -> Iterator[Fix]:
    holder = setting_of(call, "WITH")
    if holder is not None:
        pairs = (", " if holder.expanded else "\n").join(f"{name}: {name}" for name in names)
        yield Fix(f"Add {series(map(quote, names), 'and')}", edits.append_element(holder, pairs))
