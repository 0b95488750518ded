"""The signature of the function or tool whose arguments are being typed."""

from __future__ import annotations

import re
from typing import NamedTuple

from abl_lsp.features.cursor import LOOK_BACK, is_in_comment, node_at, open_tag
from abl_lsp.index.project import Member
from abl_lsp.schema.builtins import Function, find_function
from abl_lsp.schema.values import Form
from abl_lsp.semantics.symbols import tool_named
from abl_lsp.syntax.tree import Node

# The line is half typed, so the expression grammar would refuse it; only its open brackets matter here.
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"?|'[^']*'?|[\w.]+[(:]?|[(\[{,)\]}]""")


class Help(NamedTuple):
    function: Function
    active_parameter: int


class _OpenCall(NamedTuple):
    # Empty for a list, a map or plain brackets.
    name: str
    commas: int = 0
    # The `city` of `city: "Oslo"`.
    label: str = ""


def signature_help(member: Member, line: int, column: int) -> Help | None:
    document = member.document
    node = node_at(document, line, column)
    if node is None or document.is_yaml or is_in_comment(document, node, line, column):
        return None
    before = document.text.lines[line][node.source.column if node.line == line else 0 : column][-LOOK_BACK:]
    for call in reversed(_open_calls(_code_in(node, before))):
        declared = tool_named(member, document.unit_at(line), call.name) if node.name == "CALL" else None
        tool = declared.signature if declared else None
        if tool and tool.parameters is not None:
            names = [parameter.name for parameter in tool.parameters]
            typed = tuple(f"{parameter.name}: {parameter.type}" for parameter in tool.parameters)
            function = Function(call.name, typed, str(tool.result_type), "")
            return _help(function, names.index(call.label) if call.label in names else call.commas)
        if built_in := find_function(call.name):
            return _help(built_in, call.commas)
    return None


def _help(function: Function, position: int) -> Help:
    return Help(function, min(position, max(len(function.parameters) - 1, 0)))


def _code_in(node: Node, before: str) -> str:
    value = node.spec.value if node.spec else None
    if (tag := open_tag(before)) is not None:
        return tag
    if value is None or value.form not in (Form.CONDITION, Form.EXPRESSION, Form.PHRASE):
        return ""
    return before.removeprefix('"') if value.form is Form.CONDITION or value.unquote else before


def _open_calls(code: str) -> list[_OpenCall]:
    calls: list[_OpenCall] = []
    for token in _TOKEN.findall(code):
        if token[0] in "\"'":
            continue
        if token[-1] in "([{":
            calls.append(_OpenCall(token[:-1]))
        elif calls and token == ",":
            calls[-1] = _OpenCall(calls[-1].name, calls[-1].commas + 1)
        elif calls and token.endswith(":"):
            calls[-1] = calls[-1]._replace(label=token[:-1])
        elif calls and token in ")]}":
            calls.pop()
    return calls
