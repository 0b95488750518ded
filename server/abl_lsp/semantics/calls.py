"""A CALL: its tool, its arguments, and what takes its result."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node


class Call(NamedTuple):
    node: Node
    tool: str
    # The tool's name.
    place: Place
    # The named arguments, each with the place of its name.
    arguments: dict[str, Place]
    # Nothing in it is positional or half typed, so what it does not name it does not give.
    names_all_arguments: bool
    # The variable after AS. Without one, each field of the result becomes a variable.
    result_name: str
    # The pairs below WITH whose value is an empty text.
    empty_arguments: tuple[Node, ...] = ()


@derived
def calls(unit: Unit) -> list[Call]:
    """In the order of the text."""
    return list(chain.from_iterable(_calls_in.of_each(unit.entries_with(Tag.CALL))))


@per_entry
def _calls_in(entry: Entry) -> list[Call]:
    return [call for node in entry.tagged[Tag.CALL] if (call := read_call(node))]


def read_call(node: Node) -> Call | None:
    tool, holder = node.part("tool"), setting_of(node, "WITH")
    if tool is None:
        return None
    arguments: dict[str, Place] = {}
    names_all = is_whole(node) and (holder is None or is_whole(holder))
    for parsed in node.expressions:
        listed = parsed.tree.operands if parsed.tree else ()
        named = [expr for expr in listed if expr.kind == "argument"]
        arguments |= {expr.text: parsed.place(expr).part(0, len(expr.text)) for expr in named}
        names_all &= parsed.tree is not None and len(named) == len(listed)
    if holder is not None:
        pairs = [child for child in holder.children if child.has_colon and not child.is_item]
        arguments |= {pair.key: pair.key_place for pair in pairs}
        names_all &= len(pairs) == len(holder.children)
    inline, below = node.part("target"), setting_of(node, "AS")
    result_name = inline.text if inline else below.value if below else ""
    empty = tuple(pair for pair in holder.children if pair.source.text in ('""', "''")) if holder else ()
    return Call(node, tool.text, tool.place, arguments, names_all, result_name, empty)


def default_result_name(tool: str) -> str:
    """Where a call in ON_START or ON_RETURN keeps its result, if it has no AS."""
    return f"_{tool}_result"


def called_tool(node: Node) -> str:
    """The tool of the CALL that a node stands under or beside, or whose definition it is in; otherwise empty."""
    above: Node | None = node
    while above is not None:
        call = above if above.name == "CALL" else above.child("CALL")
        if call is not None:
            tool = call.part("tool")
            return tool.text if tool else ""
        if above.tag is Tag.TOOL and (declared := above.part("tool")):
            return declared.text
        above = above.parent
    return ""
