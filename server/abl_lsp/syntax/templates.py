"""The `{{ }}` tags of a text, read by grammar/templates.peg."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Parsed, parse_expression
from abl_lsp.syntax.source import Source


def template_expressions(source: Source) -> Iterator[Parsed]:
    """The expression in each tag; for a helper such as `add n 1`, each argument."""
    text, done = source.text, 0
    # Tag by tag: one packrat table for a whole prompt would be large.
    while (opening := text.find("{{", done)) >= 0 and (closing := text.find("}}", opening)) >= 0:
        opening, done = text.rfind("{{", opening, closing), closing + 2
        tag = text[opening:done]
        for _, start, end in (_bodies if len(tag) > 80 else _common_bodies)(tag):
            inner = source.slice(opening + start, opening + end).unescaped().stripped()
            parsed = parse_expression(inner)
            arguments = None if parsed.tree else peg.captures("templates", "helper_call", inner.text, {"argument"})
            if arguments:
                yield from (parse_expression(inner.slice(start, end)) for _, start, end in arguments)
            else:
                yield parsed


def _bodies(tag: str) -> list[tuple[str, int, int]]:
    return peg.captures("templates", "tag", tag, {"body"}) or []


_common_bodies = lru_cache(maxsize=256)(_bodies)
