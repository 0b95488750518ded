"""Hover: what a key, name or function means, and who can see a variable."""

from __future__ import annotations

import re
from typing import NamedTuple

from abl_lsp.document.unit import Unit
from abl_lsp.features import markdown
from abl_lsp.features.cursor import is_in_comment, node_at, open_tag
from abl_lsp.features.explain import paragraph
from abl_lsp.features.hover_memory import holders_table
from abl_lsp.features.hover_steps import ways_of_step
from abl_lsp.features.markdown import code, plain
from abl_lsp.features.navigation import Found, symbol_at
from abl_lsp.features.sensitive import exits_markdown
from abl_lsp.index.project import Member
from abl_lsp.index.view import View
from abl_lsp.rules.catalogue import CODES
from abl_lsp.schema.builtins import VARIABLES, find_function
from abl_lsp.schema.meanings import meaning_of_value
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Kind, Role
from abl_lsp.semantics.access import AccessTable, Store
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.edges import read_edge
from abl_lsp.semantics.grants import gift
from abl_lsp.semantics.inference import types_in
from abl_lsp.semantics.links import Link, incoming
from abl_lsp.semantics.local_types import expressions_of
from abl_lsp.semantics.memory import Declaration, memory
from abl_lsp.semantics.symbols import agent_named, in_its_agent, tool_named
from abl_lsp.semantics.terms import path_term, term_of, walk
from abl_lsp.semantics.tools import Tool
from abl_lsp.semantics.types import Type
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
        if found.use.kind is Kind.VARIABLE:
            return _with_type(member, found, text, line, column)
        return Hover(found.use.place.span, text) if text else None
    if typed := _typed_at(member, line, column):
        return Hover(typed.span, typed.markdown)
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
    if node.value_place.span.holds(line, column) and not document.is_yaml and (about := _of_value(node)):
        return Hover(node.value_place.span, about)
    function = find_function(word[0])
    is_code = node.expressions or open_tag(text[:column]) is not None
    if function and is_code and text[word.end() :].lstrip().startswith("("):
        return Hover(span, _join(f"`{function.signature}`", function.help))
    verb = node.part("constraint_verb")
    return Hover(span, node.spec.help) if verb and node.spec and verb.place.span.holds(line, column) else None


class _Typed(NamedTuple):
    """A path as far as the name at the cursor, and its type."""

    span: Span
    path: str
    type: Type

    @property
    def markdown(self) -> str:
        return code(f"{self.path}: {self.type}")


def _with_type(member: Member, found: Found, about: str, line: int, column: int) -> Hover | None:
    """What is known of a variable, and the type of the variable or of its member at the cursor."""
    unit, use, symbol = found
    variable = use.prefix + (symbol.name if symbol.kind is Kind.VARIABLE else use.name.partition(".")[0])
    typed = _typed_at(member, line, column)
    if typed and len(typed.path) > len(variable):
        return Hover(typed.span, _join(typed.markdown, about))
    if typed is None or about:
        typed = _Typed(use.place.span, variable, types_in(View(member), unit).of_path(variable))
    # The first line may name the type already.
    is_news = typed.type.is_known and not re.search(rf"[( ]{re.escape(str(typed.type))}[,)]", about.partition("\n")[0])
    heading, _, rest = about.partition("\n\n")
    text = _join(heading, typed.markdown if is_news else "", rest)
    return Hover(use.place.span, text) if text else None


def _typed_at(member: Member, line: int, column: int) -> _Typed | None:
    """The variable, local name or member that an expression reads at the cursor. None unless its type is known."""
    node = None if member.document.is_yaml else node_at(member.document, line, column)
    for parsed, outer in expressions_of(node) if node else ():
        for expr, names in walk(parsed.tree, outer):
            span = parsed.text_source(expr).place.span if expr.kind in ("path", "member") else None
            if span is None or not span.holds(line, column):
                continue
            if expr.kind == "member":
                path, term = parsed.text(expr), term_of(expr, names)
            else:
                at = column - span.column
                path = expr.text[:at] + expr.text[at:].partition(".")[0]
                span, term = span._replace(end_column=span.column + len(path)), path_term(path, names)
            held = types_in(View(member), member.document.unit_at(line)).of(term)
            return _Typed(span, path, held) if held.is_known else None
    return None


def _join(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


def _of_key(node: Node) -> str:
    if node.spec is None or not node.spec.help:
        return ""
    value = node.spec.value
    choices = value.choices if value and value.form in (Form.CHOICE, Form.PHRASE) and node.name else ()
    return _join(f"**{plain(node.key)}**", node.spec.help, ", ".join(map(code, choices)))


def _of_value(node: Node) -> str:
    """For one of a key's choices: what it means, or else what the key does, and the other choices."""
    spec, word = node.spec, node.value
    if spec is None or spec.value is None or spec.value.form is not Form.CHOICE or spec.flag:
        return ""
    choices = spec.value.choices
    others = [choice for choice in choices if choice.strip('"').lower() != word.lower()]
    meaning = meaning_of_value(spec, word)
    if not meaning and len(others) == len(choices):
        return ""
    heading = code(f"{node.key}: {word}" if node.key else word)
    help_ = meaning or spec.help or (node.parent.spec.help if node.parent and node.parent.spec else "")
    return _join(heading, help_, f"Other values: {', '.join(map(code, others))}" if others else "")


def _of_symbol(member: Member, found: Found) -> str:
    unit, use, symbol = found
    if symbol.kind is Kind.VARIABLE:
        return _join(_of_variable(member, found), _exits(member, found))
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
    ways = ways_of_step(declarations[0].unit, symbol.name) if symbol.kind is Kind.STEP else ""
    told = (child for child in node.children if child.name and child.value and not (ways and read_edge(child)))
    summary = [f"{child.name}: {plain(child.value)}" for child in told][:6]
    return _join(f"{symbol.kind} {code(symbol.name)}", plain(about), "  \n".join(summary), ways)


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
            holders_table(access, in_its_agent(member, View(member), unit, use)[0].name),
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


def _exits(member: Member, found: Found) -> str:
    """Where a sensitive value can end up. A granted path is marked by the agent that declares it."""
    owners = (hit.unit for hit in found.symbol.hits if hit.use.role is Role.DECLARE)
    return exits_markdown(member, (found.unit, *owners), found.use.name)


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
