"""The tools that a unit declares, with their parameters and result fields."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.values import Kind
from abl_lsp.syntax.tree import Node


class Parameter(NamedTuple):
    name: str
    type: str
    is_required: bool


class Tool(NamedTuple):
    name: str
    node: Node
    # None where there is no signature to read them from.
    parameters: tuple[Parameter, ...] | None
    results: tuple[str, ...]


@derived
def tools(unit: Unit) -> dict[str, Tool]:
    return {name: _tool(name, use.node) for name, use in unit.declared(Kind.TOOL).items()}


def _tool(name: str, node: Node) -> Tool:
    details = {child.key: child for holder in node.all("params") for child in holder.children}
    parameters: list[Parameter] = []
    for rule, source in node.parts:
        if rule == "parameter_name":
            parameters.append(Parameter(source.text, "", not _is_supplied(details.get(source.text))))
        elif rule == "parameter_type":
            parameters[-1] = parameters[-1]._replace(type=source.text.strip())
        elif rule in ("optional", "default"):
            parameters[-1] = parameters[-1]._replace(is_required=False)
    results = tuple(source.text for rule, source in node.parts if rule == "result_name")
    return Tool(name, node, tuple(parameters) if node.part("tool") else None, results)


def _is_supplied(details: Node | None) -> bool:
    """The parameter's own block spares a call from giving it."""
    if details is None:
        return False
    has_source = details.get("source") not in ("", "model") or details.child("default", "value", "template") is not None
    return has_source or details.get("required") == "false"


def called_tool(node: Node) -> str:
    """The tool of the CALL that a node stands under or beside."""
    above: Node | None = node
    while above is not None:
        call = above if above.name == "CALL" else above.child("CALL")
        if call is not None:
            tool = call.part("tool")
            return tool.text if tool else ""
        above = above.parent
    return ""
