"""The signature of the function or tool whose arguments are being typed."""

from __future__ import annotations

import re
from typing import NamedTuple

from abl_lsp.features.cursor import node_at
from abl_lsp.features.suggestions import find_tool
from abl_lsp.project.project import Member
from abl_lsp.schema.builtins import Function, find_function
from abl_lsp.schema.values import Form

# The line is half typed, so the expression grammar would refuse it; only its open brackets matter here.
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"?|'[^']*'?|[\w.]+\(?|[(\[{,)\]}]""")


class Help(NamedTuple):
    function: Function
    active_parameter: int


def signature_help(member: Member, line: int, column: int) -> Help | None:
    node = node_at(member.document, line, column)
    if node is None or node.spec is None or node.spec.value is None:
        return None
    before = member.document.text.lines[line][node.source.column if node.line == line else 0 : column][-2000:]
    if before.rfind("{{") > before.rfind("}}"):
        before = before.rpartition("{{")[2]
    elif node.spec.value.form not in (Form.CONDITION, Form.EXPRESSION, Form.PHRASE):
        return None
    open_calls: list[tuple[str, int]] = []
    for token in _TOKEN.findall(before):
        if token[0] not in "\"'" and token[-1] in "([{":
            open_calls.append((token[:-1], 0))
        elif open_calls and token in (",", ")", "]", "}"):
            name, commas = open_calls.pop()
            open_calls += [(name, commas + 1)] * (token == ",")
    for name, commas in reversed(open_calls):
        function = find_function(name)
        tool = find_tool(member, member.document.unit_at(line), name) if node.name == "CALL" else None
        if tool and tool.parameters is not None:
            parameters = tuple(f"{parameter.name}: {parameter.type}" for parameter in tool.parameters)
            function = Function(name, parameters, f"{{{', '.join(tool.results)}}}", "")
        if function:
            return Help(function, min(commas, max(len(function.parameters) - 1, 0)))
    return None
