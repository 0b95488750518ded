"""Hover: what a key, name or function means, and who can see a variable."""

from __future__ import annotations

import re
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.features import markdown
from abl_lsp.features.access import markdown_table
from abl_lsp.features.cursor import is_in_comment, node_at, open_tag
from abl_lsp.features.explain import paragraph
from abl_lsp.features.markdown import code, plain
from abl_lsp.features.navigation import Found, symbol_at
from abl_lsp.index.project import Member
from abl_lsp.index.view import View
from abl_lsp.rules.catalogue import CODES
from abl_lsp.schema.builtins import VARIABLES, find_function
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Kind, Role
from abl_lsp.semantics.access import AccessTable, Store
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.grants import gift
from abl_lsp.semantics.links import Link, incoming
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.symbols import agent_named, tool_named
from abl_lsp.semantics.tools import Tool
from abl_lsp.syntax.tree import Node
from abl_lsp.text import Span

_MOST_ROWS = 30
_WORD = re.compile(r"[\w.-]+")


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(member: Member, line: int, column: int) -> Hover | None:
    document = member.document
    if found := symbol_at(member, line, column):
        text = _of_symbol(member, found)
        return Hover(found.use.place.span, text) if text else None
    text = document.text.lines[line]
    nearby = _WORD.finditer(text, max(0, column - 200), column + 200)
    word = next((word for word in nearby if word.start() <= column <= word.end()), None)
    if word is None:
        return None
    span = Span(line, word.start(), line, word.end())
    if word[0] in CODES and any(comment.place.span.line == line for comment in document.entry_at(line).directives):
        return Hover(
            span, _join(f"**{plain(word[0])}**: {CODES[word[0]].summary}", paragraph(CODES[word[0]].explanation))
        )
    node = node_at(document, line, column)
    if node is None or is_in_comment(document, node, line, column):
        return None
    if node.key and node.key_place.span.holds(line, column) and not document.is_yaml:
        return Hover(node.key_place.span, about) if (about := _of_key(node)) else None
    function = find_function(word[0])
    is_code = node.expressions or open_tag(text[:column]) is not None
    if function and is_code and text[word.end() :].lstrip().startswith("("):
        return Hover(span, _join(f"`{function.signature}`", function.help))
    verb = node.part("constraint_verb")
    return Hover(span, node.spec.help) if verb and node.spec and verb.place.span.holds(line, column) else None


def _join(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


def _of_key(node: Node) -> str:
    if node.spec is None or not node.spec.help:
        return ""
    value = node.spec.value
    choices = value.choices if value and value.form in (Form.CHOICE, Form.PHRASE) and node.name else ()
    return _join(f"**{plain(node.key)}**", node.spec.help, ", ".join(map(code, choices)))


def _of_symbol(member: Member, found: Found) -> str:
    unit, use, symbol = found
    if symbol.kind is Kind.VARIABLE:
        return _of_variable(member, found)
    if symbol.kind is Kind.AGENT:
        agent = unit if use.role is Role.DECLARE else agent_named(member, symbol.name)
        return _of_agent(member, agent) if agent else ""
    if symbol.kind is Kind.PARAMETER:
        tool = tool_named(member, unit, called_tool(use.node))
        return _of_parameter(tool, use.name) if tool else ""
    declarations = sorted(
        (hit for hit in symbol.hits if hit.use.role is Role.DECLARE), key=lambda hit: hit.unit is not unit
    )
    if not declarations:
        return ""
    node = declarations[0].use.node
    if symbol.kind is Kind.TOOL:
        return _join(f"tool {code(node.source.text or node.key)}", plain(node.get("description")))
    about = node.value if node.key and not node.name else ""
    summary = [f"{child.name}: {plain(child.value)}" for child in node.children if child.name and child.value][:6]
    return _join(f"{symbol.kind} {code(symbol.name)}", plain(about), "  \n".join(summary))


def _of_parameter(tool: Tool, name: str) -> str:
    parameter = next((known for known in tool.signature.parameters or () if known.name == name), None)
    if parameter is None:
        return ""
    details = [node for holder in tool.node.all("params") for node in holder.children if node.key == name]
    need = "required" if parameter.is_required else "optional"
    return _join(f"{code(f'{name}: {parameter.type}')} ({need})", *(plain(node.get("description")) for node in details))


def declaration_summary(declared: Declaration, is_sensitive: bool) -> str:
    """`execution_tree, readwrite, string`."""
    facts = (declared.scope, declared.access, declared.type, "sensitive" if is_sensitive else "")
    return ", ".join(filter(None, facts))


def _of_variable(member: Member, found: Found) -> str:
    unit, use, symbol = found
    owners = sorted(
        (hit.unit for hit in symbol.hits if hit.use.role is Role.DECLARE), key=lambda owner: owner is not unit
    )
    if owners and (declared := memory(owners[0]).get(symbol.name)):
        access = AccessTable(View(member)).of(Store.of(owners[0].name, declared.path, declared.scope))
        return _join(
            f"{code(declared.path)} ({plain(declaration_summary(declared, access.is_sensitive))})",
            plain(declared.node.get("DESCRIPTION")),
            markdown_table(access, _MOST_ROWS),
        )
    if field := next((hit.use.node for hit in symbol.hits if hit.use.node.tag is Tag.FIELD), None):
        kind = field.get("type") or "string"
        return _join(
            f"field {code(symbol.name)} ({plain(kind)})", plain(field.get("description") or field.get("prompt"))
        )
    writers = dict.fromkeys(hit.unit.name for hit in symbol.hits if hit.use.role is Role.WRITE)
    if writers:
        return f"variable {code(symbol.name)}, set in {', '.join(map(code, list(writers)[:_MOST_ROWS]))}"
    return _join(code(use.name), VARIABLES[use.name]) if use.name in VARIABLES else ""


def _of_agent(member: Member, agent: Unit) -> str:
    goal, view = agent.section("GOAL"), View(member)
    links = incoming(view, agent.name)
    rows = [_caller_row(view, link) for link in links[:_MOST_ROWS]]
    return _join(
        f"{'supervisor' if agent.is_supervisor else 'agent'} {code(agent.name)}",
        plain(goal.head.value) if goal else "",
        markdown.table(("Caller", "By", "Grants", "Passed", "History"), rows) if rows else "No route leads here.",
        f"{len(links) - len(rows)} more routes." if len(links) > len(rows) else "",
    )


def _caller_row(view: View, link: Link) -> tuple[str, ...]:
    gifts = (gift(view, link, grant) for grant in link.grants)
    grants = [code(given.path) + (" (**readwrite**)" if given.can_write else f" ({given.access})") for given in gifts]
    sent = [code(value.name) for value in link.sent if not value.is_dropped]
    return code(link.caller), link.kind, ", ".join(grants) or "none", ", ".join(sent) or "none", plain(link.history)
