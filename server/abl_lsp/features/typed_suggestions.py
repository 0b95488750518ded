"""What types let completion offer: a record's members after a dot, and an enum's values where one is wanted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from abl_lsp.features.completion_site import Site
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.index.view import View
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.calls import called_tool
from abl_lsp.semantics.inference import types_in
from abl_lsp.semantics.local_types import inside_block, locals_at
from abl_lsp.semantics.terms import ANYTHING, ITEM, Locals, Op, Term, element_of, member_of, term_of, variable_name
from abl_lsp.semantics.types import Type, members
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import parse_expression
from abl_lsp.syntax.tree import Node

# The text is half typed, so the grammar would refuse it. These only cut out the operand that it is then given.
_OPERAND = r"(?<![\w.\])])([^\W\d][\w.]*(?:(?:\[[^\[\]]*\]|\([^()]*\))[\w.]*)*)"
_INDEXED = re.compile(_OPERAND + "$")
_COMPARED = re.compile(_OPERAND + r"\s*(?:[=!]=|\s(?i:(?:NOT )?IN)\s*\[((?:[^\]]*,)?))\s*$")
_MACRO = re.compile(_OPERAND + r"\.(?:exists|exists_one|all|map|filter)\(\s*(\w+)\s*,")
_STRING = re.compile(r"""["']([^"']*)["']""")
_DETAIL_LENGTH = 120


def members_at(site: Site, node: Node, before: str = "") -> Iterator[Suggestion]:
    """The members of what stands ahead of the last dot; with no dot, those of the item of an `#each`."""
    holder, dot, _ = site.typed.rpartition(".")
    names = _locals(site, node, before)
    if not dot:
        term = names.get(ITEM, ANYTHING)
    elif site.typed.startswith("."):
        indexed = _INDEXED.search(before)
        term = _term(node, indexed[1] + holder, names) if indexed else ANYTHING
    else:
        term = _term(node, holder, names)
    for name, held in members(_type(site, term)).items():
        yield Suggestion(holder + dot + name, Kind.VARIABLE, str(held)[:_DETAIL_LENGTH])


def values_at(site: Site, node: Node, before: str, quote: str) -> list[Suggestion]:
    """The values of the enum that the word is compared with or given to. `quote` is one that is already open."""
    compared = _COMPARED.search(before)
    if compared:
        term = _term(node, compared[1], _locals(site, node, before))
    else:
        term = ANYTHING if before.strip() else _taker(node)
    is_in_list = compared is not None and compared[2] is not None
    listed = _STRING.findall(before.rpartition("[")[2]) if is_in_list else []
    # Inside a quoted value, a double quote would end it.
    mark = "'" if node.source.text.startswith('"') and compared else '"'
    values = (value for value in _type(site, term).enum_values if value and value not in listed)
    # A snippet gives its own meaning to some signs, and a string to others.
    plain = (value for value in values if set(value).isdisjoint("$}\\\"'"))
    return [Suggestion(value, "value", snippet="" if quote else mark + value + mark) for value in plain]


def _taker(node: Node) -> Term:
    """What the whole value of a node is given to: a tool's parameter, or a declared variable."""
    if node.parent is not None and node.parent.name == "WITH":
        return member_of(Term(Op.PARAMETERS, called_tool(node)), node.key)
    target = node.part("target")
    return Term(Op.DECLARED, variable_name(target.text)) if target else ANYTHING


def _type(site: Site, term: Term) -> Type:
    return types_in(View(site.member), site.unit).of(term)


def _term(node: Node, operand: str, names: Locals) -> Term:
    try:
        return term_of(parse_expression(node.source.with_text(operand)).tree, names)
    except peg.LimitError:
        return ANYTHING


def _locals(site: Site, node: Node, before: str) -> Locals:
    """Those of the node, of the template blocks that are open at the cursor, and of the macros ahead of it."""
    scopes = [locals_at(node)]
    for tag in (tag for template in node.templates for tag in template.tags):
        span = tag.source.place.span
        if (span.end_line, span.end_column) > (site.line, site.start):
            break
        if tag.kind == "opener":
            scopes.append(inside_block(tag, scopes[-1]))
        elif tag.kind == "closer" and len(scopes) > 1:
            scopes.pop()
    names = dict(scopes[-1])
    for receiver, name in _MACRO.findall(before):
        names[name] = element_of(_term(node, receiver, names))
    return names
