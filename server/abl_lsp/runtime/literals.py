"""The values that an author types in: on the command line, in the preview, and in a test."""

from __future__ import annotations

from abl_lsp.runtime.budget import Budget, LimitError
from abl_lsp.runtime.evaluator import Evaluator
from abl_lsp.runtime.values import ABSENT, Data, unknown_in
from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Expr, Parsed, parse_expression
from abl_lsp.syntax.source import Chunk, Source
from abl_lsp.text import File, Text

_FORMS = 'Write a literal, such as "text", 12, true, null, [1, 2] or {status: "paid"}.'


class LiteralError(Exception):
    """Its argument is a message for the author."""


def name_of(written: str) -> str:
    """The variable that a typed name means."""
    if not peg.is_token("expressions", "path", written.strip()):
        raise LiteralError(f"'{written}' is not the name of a variable.")
    return variable_name(written.strip())


def typed_value(written: str) -> Data:
    """Words that are no literal are text, since a shell takes the quotes off."""
    text = written.strip()
    try:
        parsed = parse_expression(Source(Chunk(File("", Text(text)), (text,), 2), 0, 0, text))
    except peg.LimitError as error:
        raise LiteralError(f"The value {error}.") from None
    kind = parsed.tree.kind if parsed.tree else ""
    is_code = kind == "number" and text[:1] == "0" and text[1:2].isdigit()
    is_literal = text.startswith(("'", '"', "[", "{")) or kind in ("number", "constant", "call")
    return literal_value(parsed) if is_literal and not is_code else text


def literal_value(parsed: Parsed) -> Data:
    """Of an expression that reads nothing and computes nothing. A `{{ }}` in its text stays text."""
    if parsed.tree is not None and all(map(_is_literal, parsed.walk())):
        try:
            found = Evaluator(lambda _: ABSENT, Budget()).of(parsed._replace(is_condition=True), parsed.tree, {})
        except LimitError as error:
            raise LiteralError(f"The value cannot be used: {error}.") from None
        if not unknown_in([found]):
            return found
    raise LiteralError(f"{parsed.source.text[:60]} is not a value. {_FORMS}")


def _is_literal(expr: Expr) -> bool:
    is_negative = expr.is_a("prefix", "-") and expr.operands[0].kind == "number"
    return is_negative or expr.kind in ("string", "number", "constant", "list", "object")
