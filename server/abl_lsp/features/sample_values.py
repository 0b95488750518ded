"""Values for a test that is written for the author: one of a type, and some that make a condition hold."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.runtime.literals import LiteralError, literal_value
from abl_lsp.runtime.values import Data
from abl_lsp.semantics.terms import variable_name
from abl_lsp.semantics.types import Shape, Type
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node


def sample(held: Type, *, is_second: bool = False) -> Data:
    """A value of a type. A second one differs from the first, so that a write shows."""
    shape = next(iter(held.alternatives), held)
    match shape.shape:
        case Shape.NUMBER:
            return 2.0 if is_second else 1.0
        case Shape.BOOLEAN:
            return not is_second
        case Shape.DATE:
            return "2030-01-02" if is_second else "2030-01-01"
        case Shape.ENUM if shape.values:
            return shape.values[-1 if is_second else 0]
        case Shape.LIST:
            return [sample(shape.parts[0], is_second=is_second)]
        case Shape.RECORD:
            return {name: sample(member, is_second=is_second) for name, member in shape.fields}
        case Shape.OBJECT:
            return {"sample": 2.0 if is_second else 1.0}
    return "changed" if is_second else "sample"


def satisfying(conditions: list[Node]) -> dict[str, Data]:
    return {name: value for node in conditions for parsed in node.expressions for name, value in _demands(parsed)}


def _demands(condition: Parsed) -> Iterator[tuple[str, Data]]:
    """A value for each simple test that must hold; of the two sides of an OR, for the first."""
    pending = [condition.tree] if condition.tree else []
    while pending:
        expr = pending.pop()
        if expr.kind == "binary" and expr.text in ("AND", "OR"):
            pending += reversed(expr.operands) if expr.text == "AND" else expr.operands[:1]
        elif expr.kind == "path":
            yield variable_name(expr.text), True
        elif expr.operands and expr.operands[0].kind == "path" and (value := _passing(condition, expr)) is not None:
            yield variable_name(expr.operands[0].text), value


def _passing(condition: Parsed, test: Expr) -> Data:
    if test.kind != "binary":
        return "sample" if test.is_a("test", "IS SET") else None
    try:
        value = literal_value(condition._replace(tree=test.operands[1]))
    except LiteralError:
        return None
    if isinstance(value, float) and test.text in ("<", ">"):
        return value + 1 if test.text == ">" else value - 1
    if isinstance(value, list) and test.text == "IN":
        return next(iter(value), None)
    return value if test.text in ("==", ">=", "<=", "CONTAINS", "STARTSWITH", "ENDSWITH") else None
