"""Which variables' values end up in the result of an expression or a template, and in what shape.

That is less than what it reads: a comparison, a length or the test of an `{{#if}}` holds nothing of its operand. A list
stands for each of its items, so `rows[0].card` holds `rows.card`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from abl_lsp.document.entry import ancestry
from abl_lsp.schema.builtins import find_function
from abl_lsp.semantics.terms import variable_name
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import Expr, Parsed, parse_expression
from abl_lsp.syntax.source import Chunk, Place, Source
from abl_lsp.syntax.templates import Block, Part, TemplateTag, parse_template
from abl_lsp.syntax.tree import Node
from abl_lsp.text import File, Text


class Shape(IntEnum):
    """Of two in a row, the higher holds."""

    EXACT = auto()
    # All of it is there, but no longer letter for letter.
    REWRITTEN = auto()
    MASKED = auto()


class Content(NamedTuple):
    path: str
    # Where it stands in the result: empty for the whole, or as in `.card`.
    member: str = ""
    # It is turned into text, so its own members are gone.
    is_text: bool = False
    shape: Shape = Shape.EXACT
    # Why it may not be there, or not all of it.
    doubt: str = ""

    @property
    def is_veiled(self) -> bool:
        """It is masked, or may not be all there."""
        return self.shape is Shape.MASKED or bool(self.doubt)

    def overlaps(self, path: str) -> bool:
        """It is this path, a member of it, or an object that holds it."""
        return path in ancestry(self.path) or self.path in ancestry(path)

    def changed(self, shape: Shape = Shape.EXACT, doubt: str = "") -> Content:
        return self._replace(is_text=True, shape=max(self.shape, shape), doubt=self.doubt or doubt)


# The names that hide the agent's variables, each with the path that it stands for, or empty if that is none.
Names: TypeAlias = Mapping[str, str]
Found: TypeAlias = Iterator[tuple[Content, Place]]

PARTIAL = "it may be only a part of the value, or something worked out from it"
MAY_BE_AN_ITEM = "the name may be a member of the item, or a variable"

_WHOLE = Content("")
_THIS = "this"
_NOWHERE = Chunk(File("", Text("")), (), 2)
_SIZES = ("length", "size")
# Besides those that give a boolean.
_SAYS_NOTHING = frozenset(
    "LENGTH MATCH_SCORE MATCH_RESULT ARRAY_FIND_INDEX OBJECT_KEYS UNIQUE_ID size type matches abl.word_count "
    "abl.sentence_count contains startsWith endsWith exists exists_one all".split()
)
_FIRST, _ALL = slice(1), slice(None)
# The arguments that come back as they are.
_PICKS = {"COALESCE": _ALL, "FIRST_NON_EMPTY": _ALL, "OBJECT_MERGE": _ALL, "IF": slice(1, None)}
_PICKS |= dict.fromkeys(("ARRAY_FIND", "filter", "dyn"), _FIRST)
# What becomes of the first argument.
_SHAPES = {
    **dict.fromkeys("TO_STRING string TRIM JOIN PAD_START PAD_END REPEAT OBJECT_VALUES".split(), Shape.EXACT),
    **dict.fromkeys("UPPER LOWER TO_NUMBER FORMAT_CURRENCY ROUND ABS ORDINAL int double".split(), Shape.REWRITTEN),
    **dict.fromkeys(("MASK", "abl.redact_pii"), Shape.MASKED),
}


class _Part(NamedTuple):
    """An operand, what becomes of it, and the member of it that is taken, as in `.card`."""

    expr: Expr
    outcome: Content
    taken: str = ""


def contents_of(node: Node, names: Names) -> Found:
    """Those of a node's own value. A condition has none."""
    values = [parsed for parsed in node.expressions if parsed.tree and not parsed.is_condition]
    for parsed in values:
        yield from in_expression(parsed, names)
    if not values and not any(parsed.is_condition for parsed in node.expressions):
        for template in node.templates:
            yield from _in_parts(template.parts, names, _WHOLE.changed())


@lru_cache(maxsize=1024)
def contents_of_text(text: str, *, is_template: bool) -> tuple[Content, ...]:
    """Those of a value that is known from a fact, as it was written."""
    source = Source(_NOWHERE, 0, 0, text)
    try:
        parsed = Parsed(source, None) if is_template else parse_expression(source)
    except peg.LimitError:
        return ()
    return tuple(content for content, _ in (in_expression(parsed, {}) if parsed.tree else _in_text(source, {}, _WHOLE)))


def without_prose(template: str) -> str:
    """Its tags alone, which have the same contents."""
    try:
        return "".join(tag.source.text for tag in parse_template(Source(_NOWHERE, 0, 0, template)).tags)
    except peg.LimitError:
        return ""


def in_expression(parsed: Parsed, names: Names, outcome: Content = _WHOLE) -> Found:
    """In the order of the text. `outcome` says what becomes of the expression's own result."""
    pending = [_Part(parsed.tree, outcome)] if parsed.tree else []
    while pending:
        part = pending.pop()
        expr = part.expr
        if expr.kind == "path":
            yield from ((content, parsed.place(expr)) for content in _read(expr.text + part.taken, names, part.outcome))
        elif expr.kind in ("string", "placeholder"):
            yield from _in_text(parsed.source.slice(expr.start, expr.end), names, part.outcome)
        else:
            pending += reversed(_operands(part))


def _read(path: str, names: Names, outcome: Content) -> Iterator[Content]:
    root, dot, rest = path.partition(".")
    if dot and path.rpartition(".")[2] in _SIZES:
        return
    if root in names:
        if names[root]:
            yield outcome._replace(path=names[root] + dot + rest)
    elif _THIS in names:
        unsure = outcome._replace(doubt=outcome.doubt or MAY_BE_AN_ITEM)
        yield unsure._replace(path=variable_name(path))
        if names[_THIS]:
            yield unsure._replace(path=f"{names[_THIS]}.{path}")
    else:
        yield outcome._replace(path=variable_name(path))


def _operands(part: _Part) -> list[_Part]:
    """Those that the result holds something of."""
    expr, outcome, taken = part
    match expr.kind:
        case "member":
            return [_Part(expr.operands[0], outcome, f".{expr.text}{taken}")]
        case "index":
            subject, position = expr.operands
            return [_Part(subject, outcome, f".{position.value}{taken}" if position.kind == "string" else taken)]
        case "list" | "argument":
            return [part._replace(expr=operand) for operand in expr.operands]
        case "choice":
            return [part._replace(expr=operand) for operand in expr.operands[1:]]
        case "object":
            return list(_members(part))
        case "binary" if expr.text == "+":
            return [_Part(operand, outcome.changed()) for operand in expr.operands]
        case "binary" | "prefix" if expr.text in ("-", "*", "/", "%"):
            return [_Part(operand, outcome.changed(Shape.REWRITTEN, PARTIAL)) for operand in expr.operands]
        case "call" | "method":
            return _arguments(part)
    return []


def _members(part: _Part) -> Iterator[_Part]:
    expr, outcome, taken = part
    for key, value in zip(expr.keys, expr.operands, strict=True):
        member = f".{key.text}"
        if not taken:
            yield _Part(value, outcome if outcome.is_text else outcome._replace(member=outcome.member + member))
        elif f"{taken}.".startswith(f"{member}."):
            yield _Part(value, outcome, taken.removeprefix(member))


def _arguments(part: _Part) -> list[_Part]:
    call, outcome, _ = part
    function = find_function(call.text)
    name = function.name if function else call.text
    if name in _SAYS_NOTHING or (function and function.returns == "boolean"):
        return []
    if name in _PICKS:
        return [part._replace(expr=operand) for operand in call.operands[_PICKS[name]]]
    if name in _SHAPES:
        return [_Part(operand, outcome.changed(_SHAPES[name])) for operand in call.operands[_FIRST]]
    if name == "REPLACE" and len(call.operands) == 3:
        text, found, replacement = call.operands
        # Replacing what was cut out of the text is a way to mask it.
        doubt = "" if found.kind == "string" else PARTIAL
        return [_Part(text, outcome.changed(Shape.REWRITTEN, doubt)), _Part(replacement, outcome.changed())]
    operands = call.operands[_FIRST] if call.bound_name else call.operands
    return [_Part(operand, outcome.changed(Shape.REWRITTEN, PARTIAL)) for operand in operands]


def _in_text(source: Source, names: Names, outcome: Content) -> Found:
    try:
        parts = parse_template(source).parts if "{{" in source.text else ()
    except peg.LimitError:
        return
    yield from _in_parts(parts, names, outcome.changed())


def _in_parts(parts: Iterable[Part], names: Names, outcome: Content) -> Found:
    for part in parts:
        if isinstance(part, TemplateTag):
            for parsed in part.expressions():
                yield from in_expression(parsed, names, _shown_by(part, outcome))
        elif isinstance(part, Block):
            yield from _in_parts(part.body, _inside(part, names), outcome)
            for branch in part.alternatives:
                yield from _in_parts(branch.body, names, outcome)


def _shown_by(tag: TemplateTag, outcome: Content) -> Content:
    if tag.helper is None and not tag.filters:
        return outcome
    only_changes_case = tag.helper is None and all(applied.name.text in ("upper", "lower") for applied in tag.filters)
    return outcome.changed(Shape.REWRITTEN, "" if only_changes_case else PARTIAL)


def _inside(block: Block, names: Names) -> Names:
    if block.name not in ("each", "with"):
        return names
    subjects = in_expression(block.head.expression, names) if block.head.expression else ()
    return with_item(names, next((subject.path for subject, _ in subjects), ""))


def with_item(names: Names, path: str) -> Names:
    """The names where a bare one may be a member of an item of this list."""
    return {**names, _THIS: path}
