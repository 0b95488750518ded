"""The `{{ }}` tags of a text, read by grammar/templates.peg."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Parsed, parse_expression
from abl_lsp.syntax.source import Source


def template_expressions(source: Source) -> Iterator[Parsed]:
    """The expression in each tag; for a helper such as `add n 1`, each argument."""
    rules = peg.grammar("templates")
    text, position = source.text, source.text.find("{{")
    # Piece by piece: one packrat table for a whole prompt would be large.
    while 0 <= position < len(text):
        piece = rules["piece"].match(text, position)
        position = piece.end
        for body in peg.find(piece, {"body"}):
            inner = source.slice(body.start, body.end).unescaped().stripped()
            parsed = parse_expression(inner)
            arguments = None if parsed.tree else peg.captures("templates", "helper_call", inner.text, {"argument"})
            if arguments:
                yield from (parse_expression(inner.slice(start, end)) for _, start, end in arguments)
            else:
                yield parsed
