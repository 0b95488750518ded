"""Values in a form that is equal for two spellings of one thing."""

from __future__ import annotations

from collections.abc import Hashable

from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node


def canonical_value(node: Node) -> Hashable:
    """Of a key's value and all below it, whatever its spacing, quotes, brackets, comments and prefixes."""
    if node.expanded:
        own: Hashable = ""
    elif node.expressions:
        own = tuple(map(canonical_expression, node.expressions))
    else:
        own = " ".join(node.value.split())
    return own, frozenset((child.name or child.key, canonical_value(child)) for child in node.children)


def canonical_expression(parsed: Parsed) -> Hashable:
    """Plain language, and what cannot be read, is its words."""
    if parsed.tree is None:
        return " ".join(parsed.source.unquoted().text.split())
    # Flat, since a long chain of operators is a deep tree.
    return tuple((expr.kind, _word(expr), len(expr.operands), *map(_word, expr.keys)) for expr in parsed.walk())


def _word(expr: Expr) -> str:
    if expr.kind == "path":
        return variable_name(expr.text)
    if expr.kind == "constant":
        return expr.text.lower()
    return expr.value if expr.kind == "string" else " ".join(expr.text.split())
