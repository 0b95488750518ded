"""Fills a template in. A text with an unknown part is unknown, and keeps the parts that are known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

from abl_lsp.runtime.budget import Budget, require_length
from abl_lsp.runtime.operators import negated, text_of, truth, undocumented
from abl_lsp.runtime.values import Data, Unknown, because, unknown_in
from abl_lsp.schema.builtins import TEMPLATE_BLOCKS
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Parsed, string_literal
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.templates import Block, Branch, Part, TemplateTag, Verbatim, parse_template

Locals: TypeAlias = Mapping[str, Data]
_Evaluate: TypeAlias = Callable[[Parsed, Locals], Data]
_Piece: TypeAlias = str | Unknown

# Among the locals: the item of `{{#each}}` or `{{#with}}`, whose fields are also read by their bare names.
ITEM = "this"
_FILTERS = {"upper": str.upper, "lower": str.lower}
_BROKEN = because("the template is broken")


def render(source: Source, block: str, names: Locals, evaluate: _Evaluate, budget: Budget) -> Data:
    """The text of a value as it is written: in quotes, bare, or below the `|` or `>` in `block`."""
    is_quoted = source.is_quoted and not block
    try:
        template = parse_template(source.unquoted() if is_quoted else source)
    except peg.LimitError as error:
        return because(f"the template {error}")
    if template.faults:
        return _BROKEN

    def as_meant(written: str) -> str:
        if is_quoted:
            return string_literal(f"' {written}'").value[1:]
        lines = written.replace("\n" + " " * source.column, "\n")
        return lines.replace("\n", " ") if block.startswith(">") else lines

    pieces, length = [], 0
    for piece in _Filling(as_meant, evaluate, budget).parts(template.parts, names):
        pieces.append(piece)
        length += len(_shown(piece))
        require_length(length)
    text = "".join(map(_shown, pieces))
    if (unknown := unknown_in(pieces)) is None:
        return text
    runs = groupby(pieces, lambda piece: isinstance(piece, str))
    known = tuple("".join(map(_shown, run)) for is_known, run in runs if is_known)
    return replace(unknown, shown=text, known_parts=known, is_failure=False)


def _shown(piece: _Piece) -> str:
    return piece if isinstance(piece, str) else piece.shown


class _Filling:
    def __init__(self, as_meant: Callable[[str], str], evaluate: _Evaluate, budget: Budget) -> None:
        self._as_meant = as_meant
        self._evaluate = evaluate
        self._budget = budget

    def parts(self, parts: Iterable[Part], names: Locals) -> Iterator[_Piece]:
        self._budget.spend()
        for part in parts:
            if isinstance(part, Verbatim):
                yield self._as_meant(part.source.text)
            elif isinstance(part, TemplateTag):
                yield self._printed(part, names)
            elif isinstance(part, Block):
                yield from self._block(part, names)

    def _value(self, tag: TemplateTag, names: Locals) -> Data:
        if tag.expression is None:
            return undocumented(f"`{tag.source.text}`")
        return self._evaluate(tag.expression, names)

    def _printed(self, tag: TemplateTag, names: Locals) -> _Piece:
        value = self._value(tag, names)
        text = text_of(value)
        if isinstance(text, Unknown):
            return replace(text, shown=f"<{tag.source.text.strip('{} ')}>") if text.shown == "<unknown>" else text
        if isinstance(value, float) and not value.is_integer():
            return replace(because("no page says how a template prints a decimal"), shown=text)
        for applied in tag.filters:
            if applied.name.text not in _FILTERS:
                return undocumented(f"the filter `{applied.name.text}`")
            text = _FILTERS[applied.name.text](text)
        return text

    def _block(self, block: Block, names: Locals) -> Iterator[_Piece]:
        if block.name not in TEMPLATE_BLOCKS:
            yield undocumented(f"the block `{block.name}`")
            return
        for head, body in (Branch(block.head, block.body), *block.alternatives):
            subject = True if head.kind == "otherwise" else self._value(head, names)
            holds = negated(truth(subject)) if head.block_name == "unless" else truth(subject)
            if isinstance(holds, Unknown):
                yield replace(holds, shown=f"<{head.source.text.strip('{} ')}>")
            elif not holds:
                continue
            elif head.block_name == "each":
                yield from self._each(subject, body, names)
            else:
                yield from self.parts(body, {**names, ITEM: subject} if head.block_name == "with" else names)
            return

    def _each(self, items: Data, body: tuple[Part, ...], names: Locals) -> Iterator[_Piece]:
        if not isinstance(items, list):
            yield undocumented("`#each` on something that is no list")
            return
        for position, item in enumerate(items):
            marks = {"@index": float(position), "@first": position == 0, "@last": position == len(items) - 1}
            yield from self.parts(body, {**names, **marks, ITEM: item})
