"""Demands: what the text of one entry takes for granted about types. `mismatches` judges them."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from abl_lsp.document.entry import Entry, nodes_of
from abl_lsp.schema.builtins import find_function
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.actions import setting_of
from abl_lsp.semantics.builtin_types import parameter_at
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.definitions import in_target, may_lose_its_quotes, read_default, secure_result, value_node
from abl_lsp.semantics.local_types import expressions_of, locals_at, transformed_item
from abl_lsp.semantics.memory import declaration_at
from abl_lsp.semantics.terms import (
    ANYTHING,
    ITEM,
    MOST_DEPTH,
    Locals,
    Op,
    Term,
    element_of,
    known,
    member_of,
    path_term,
    record_term,
    term_of,
    union_term,
    variable_name,
    walk,
)
from abl_lsp.semantics.types import NUMBER, STRING, UNKNOWN, Type, type_named, type_written
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.tree import Node

_LITERALS = ("string", "number", "constant", "list", "object")
_PLAIN_TYPES = {"string": STRING, "number": NUMBER}
_YAML_BOOLEANS = ("yes", "no")
_ARITHMETIC = ("-", "*", "/", "%")
_SEARCHES = ("ARRAY_FIND", "ARRAY_FIND_INDEX")


class Use(Enum):
    """What is done with a literal, which decides the conversions that the platform makes."""

    EQUALITY = auto()
    ORDERING = auto()
    FUNCTION_ARGUMENT = auto()
    TOOL_ARGUMENT = auto()
    ASSIGNMENT = auto()
    # A SET whose quotes may be stripped.
    LOOSE_ASSIGNMENT = auto()
    # A `default` key, which is read as YAML would: bare words are text, and quotes prove nothing.
    FIELD_DEFAULT = auto()


class HasMember(NamedTuple):
    holder: Term
    # How a message names the holder.
    subject: str
    name: Source
    # It is a bare name inside `#each`, and so may be a variable as well.
    may_be_a_variable: bool = False


class Accepts(NamedTuple):
    expected: Term
    subject: str
    use: Use
    parsed: Parsed
    # A literal, or a bare word that is taken as text.
    literal: Expr


class Takes(NamedTuple):
    """A variable is given to a parameter, or to a declared variable here or in a route's target."""

    expected: Term
    subject: str
    given: Term
    path: Source


Demand = HasMember | Accepts | Takes


def demands_of(entry: Entry) -> Iterator[Demand]:
    for node in nodes_of(entry):
        if (node.expressions or node.templates) and not (node.spec and node.spec.flag):
            for parsed, names in expressions_of(node):
                if parsed.tree and (parsed.tree.operands or ITEM in names or "." in parsed.tree.text):
                    yield from _of_expression(parsed, names)
    for use in entry.occurrences.get(Kind.VARIABLE, ()):
        if use.role is Role.READ and use.via == "name" and "." in use.name and not use.node.enclosing(Tag.GRANTS):
            written = Source(entry, use.place.row, use.place.column, use.written)
            yield from _of_path(written, locals_at(use.node))
        elif use.role is Role.WRITE and (holder := value_node(use)) and holder.expressions:
            how = Use.LOOSE_ASSIGNMENT if may_lose_its_quotes(holder) else Use.ASSIGNMENT
            yield from _value_fits(holder, Term(Op.DECLARED, variable_name(use.written)), use.written, how)
    for use in entry.occurrences.get(Kind.TARGET_VARIABLE, ()):
        if use.node.expressions:
            expected = in_target(use.node, Term(Op.DECLARED, use.name))
            yield from _value_fits(use.node, expected, use.name, Use.ASSIGNMENT)
    for tag, nodes in entry.tagged.items():
        if of_node := _BY_TAG.get(tag):
            for node in nodes:
                yield from of_node(node)


def _of_expression(parsed: Parsed, outer: Locals) -> Iterator[Demand]:
    for expr, names in walk(parsed.tree, outer):
        if expr.operands:
            yield from _of_operation(parsed, expr, names)
        elif expr.kind == "path" and ("." in expr.text or ITEM in names):
            yield from _of_path(parsed.text_source(expr), names)


def _of_path(written: Source, names: Locals) -> Iterator[HasMember]:
    path = written.text
    holder, *rest = path.split(".")[: MOST_DEPTH + 1]
    if ITEM in names and holder not in names:
        yield HasMember(names[ITEM], "this", written.slice(0, len(holder)), may_be_a_variable=True)
    for name in rest:
        start = len(holder) + 1
        if name:
            yield HasMember(path_term(holder, names), holder, written.slice(start, start + len(name)))
        holder = f"{holder}.{name}"


def _of_operation(parsed: Parsed, expr: Expr, names: Locals) -> Iterator[Demand]:
    first, last = expr.operands[0], expr.operands[-1]
    if expr.kind == "member":
        yield HasMember(term_of(first, names), _excerpt(parsed, first), parsed.text_source(expr))
    elif expr.kind == "index" and _is_plain_string(last):
        yield HasMember(term_of(first, names), _excerpt(parsed, first), parsed.text_source(last))
    elif expr.kind == "call":
        yield from _of_function(parsed, expr, names)
    elif expr.kind == "binary" and expr.text in _ARITHMETIC:
        for word in (operand for operand in expr.operands if operand.kind == "string"):
            yield Accepts(known(NUMBER), expr.text, Use.FUNCTION_ARGUMENT, parsed, word)
    elif expr.kind == "binary":
        for subject, literal, use, is_item in _compared(expr):
            if literal.kind in _LITERALS and subject.kind not in _LITERALS:
                term, text = term_of(subject, names), _excerpt(parsed, subject)
                if is_item:
                    term, text = element_of(term), f"{text}[]"
                yield Accepts(term, text, use, parsed, literal)


def _compared(test: Expr) -> Iterator[tuple[Expr, Expr, Use, bool]]:
    """Each value and what it is compared with, the kind of comparison, and whether it is of the value's items."""
    left, right = test.operands
    if test.text in ("==", "!="):
        yield from ((left, right, Use.EQUALITY, False), (right, left, Use.EQUALITY, False))
    elif test.text in ("<", "<=", ">", ">=") and "number" not in (left.kind, right.kind):
        # Against a number, anything is converted.
        yield from ((left, right, Use.ORDERING, False), (right, left, Use.ORDERING, False))
    elif test.text in ("IN", "NOT IN") and right.kind == "list":
        yield from ((left, item, Use.EQUALITY, False) for item in right.operands)
    elif test.text in ("IN", "NOT IN"):
        yield right, left, Use.EQUALITY, True
    elif test.text.endswith("CONTAINS"):
        yield left, right, Use.EQUALITY, True


def _excerpt(parsed: Parsed, expr: Expr) -> str:
    return parsed.source.text[expr.start : min(expr.end, expr.start + 100)]


def _is_plain_string(expr: Expr) -> bool:
    return expr.kind == "string" and expr.text.isidentifier()


def _plainly_fits(literal: Expr, expected: Type) -> bool:
    """Spares most literals a demand."""
    return expected is UNKNOWN or expected is _PLAIN_TYPES.get(literal.kind)


def _of_function(parsed: Parsed, call: Expr, names: Locals) -> Iterator[Demand]:
    function, arguments = find_function(call.text), call.operands
    if function is None:
        return
    for position, argument in enumerate(arguments):
        if argument.kind in _LITERALS:
            name, expected = parameter_at(function, position)
            if not _plainly_fits(argument, expected):
                yield Accepts(known(expected), f"{call.text}({name})", Use.FUNCTION_ARGUMENT, parsed, argument)
    if function.name in _SEARCHES and len(arguments) == 3 and _is_plain_string(arguments[1]):
        items, field, value = arguments
        item, subject = element_of(term_of(items, names)), f"{_excerpt(parsed, items)}[]"
        yield HasMember(item, subject, parsed.text_source(field))
        if value.kind in _LITERALS:
            yield Accepts(member_of(item, field.text), f"{subject}.{field.text}", Use.EQUALITY, parsed, value)


def _value_fits(node: Node, expected: Term, subject: str, use: Use, *, words_too: bool = False) -> Iterator[Demand]:
    if node.expressions and not is_half_typed(node) and not node.block:
        parsed = node.expressions[0]
        yield from _fits(parsed, parsed.tree, expected, subject, use, words_too)
        if not words_too:
            yield from _variable_fits(node, parsed, parsed.tree, expected, subject)


def _variable_fits(node: Node, parsed: Parsed, value: Expr | None, expected: Term, subject: str) -> Iterator[Takes]:
    if value is not None and value.kind == "path":
        yield Takes(expected, subject, path_term(value.text, locals_at(node)), parsed.text_source(value))


def _of_passed(item: Node) -> Iterator[Demand]:
    path = item.source.unquoted()
    if not item.key and path.text.isidentifier() and item.enclosing(Tag.HANDOFF, Tag.DELEGATE):
        yield Takes(in_target(item, Term(Op.DECLARED, path.text)), path.text, path_term(path.text, {}), path)


def _fits(
    parsed: Parsed, value: Expr | None, expected: Term, subject: str, use: Use, words_too: bool = False
) -> Iterator[Accepts]:
    """That each literal which a value may turn out to be is of the expected type."""
    pending = [value] if value else []
    while pending:
        expr = pending.pop()
        is_word = expr.kind == "path" and (expr.text in _YAML_BOOLEANS or (words_too and "." not in expr.text))
        if expr.kind in _LITERALS or is_word:
            if expected.op is not Op.KNOWN or not _plainly_fits(expr, expected.type):
                yield Accepts(expected, subject, use, parsed, expr)
        elif expr.kind == "choice" or expr.is_a("call", "IF"):
            pending += expr.operands[1:]
        elif expr.is_a("call", "COALESCE") or expr.is_a("call", "FIRST_NON_EMPTY"):
            pending += expr.operands


def _default_fits(written: Source | None, expected: Term, subject: str, use: Use) -> Iterator[Accepts]:
    if written is not None and written.text:
        parsed = read_default(written)
        is_literal = parsed.tree is not None and parsed.tree.kind in _LITERALS
        is_words = not is_literal and written.text[0].isalpha() and set(written.text).isdisjoint("({[\n")
        value = Expr("path", written.text, 0, len(written.text)) if is_words else parsed.tree
        yield from _fits(parsed, value, expected, subject, use, words_too=True)


def _default_of(node: Node) -> Source | None:
    default = node.child("default")
    return default.source if default and not default.block and not is_half_typed(default) else None


def _of_field(field: Node) -> Iterator[Demand]:
    written = _default_of(field)
    if field.source.text.startswith("default="):
        written = field.source.slice(len("default="), len(field.source.text))
    if written is not None:
        yield from _default_fits(written, Term(Op.DECLARED, field.key), field.key, Use.FIELD_DEFAULT)


def _of_state_variable(node: Node) -> Iterator[Demand]:
    yield from _default_fits(_default_of(node), known(type_named(node.get("type"))), node.key, Use.FIELD_DEFAULT)


def _of_declaration(node: Node) -> Iterator[Demand]:
    first_value = node.child("INITIAL", "DEFAULT_VALUE")
    if first_value and (declared := declaration_at(node)):
        # A field of the same name may narrow the type.
        expected = known(type_named(declared.type)) if "." in declared.path else Term(Op.DECLARED, declared.path)
        yield from _value_fits(first_value, expected, declared.path, Use.ASSIGNMENT, words_too=True)


def _of_tool(tool: Node) -> Iterator[Demand]:
    if tool.signature is None:
        return
    name = tool.signature.name.text
    details = {node.key: node for block in tool.all("params") for node in block.children}
    for slot in tool.signature.parameters:
        parameter = slot.name.text
        expected, subject = known(type_written(slot.type)), f"{name}({parameter})"
        yield from _default_fits(slot.default, expected, subject, Use.TOOL_ARGUMENT)
        if parameter in details:
            yield from _default_fits(_default_of(details[parameter]), expected, subject, Use.FIELD_DEFAULT)
    for block in tool.all("MODEL_CONTEXT"):
        for item in (item for listed in block.all("FIELDS") for item in listed.items):
            yield from _of_result_path(item.source.unquoted(), Term(Op.RESULT, name))


def _of_result_path(written: Source, holder: Term) -> Iterator[HasMember]:
    """A path such as `rooms[].id`, which starts inside a tool's result."""
    start, subject = 0, "result"
    for step in written.text.split(".")[:MOST_DEPTH]:
        name = step.removesuffix("[]")
        if not name.isidentifier():
            return
        yield HasMember(holder, subject, written.slice(start, start + len(name)))
        holder = member_of(holder, name) if name == step else element_of(member_of(holder, name))
        start, subject = start + len(step) + 1, f"{subject}.{step}"


def _of_secure_input(secure: Node) -> Iterator[Demand]:
    result, listed = secure_result(secure)
    for item in listed.items if listed and not is_half_typed(listed) else ():
        yield from _of_result_path(item.source.unquoted(), result)


def _of_call(call: Node) -> Iterator[Demand]:
    tool, holder = call.part("tool"), setting_of(call, "WITH")
    if tool is None:
        return
    parameters = Term(Op.PARAMETERS, tool.text)
    for parsed in call.expressions:
        for argument in parsed.tree.operands if parsed.tree else ():
            if argument.kind == "argument":
                expected, subject = member_of(parameters, argument.text), f"{tool.text}({argument.text})"
                yield from _fits(parsed, argument.operands[0], expected, subject, Use.TOOL_ARGUMENT)
                yield from _variable_fits(call, parsed, argument.operands[0], expected, subject)
    pending = [(pair, parameters, pair.key) for pair in holder.children] if holder else []
    for pair, record, path in pending:
        expected = member_of(record, pair.key)
        yield from _value_fits(pair, expected, f"{tool.text}({path})", Use.TOOL_ARGUMENT)
        pending += [(inner, expected, f"{path}.{inner.key}") for inner in pair.children]


def _of_transform(transform: Node) -> Iterator[Demand]:
    order, shape = transform.child("SORT_BY"), transform.child("MAP")
    field = order.value.partition(" ")[0] if order else ""
    if order and field.isidentifier():
        mapped = record_term(((node.key, ANYTHING) for node in shape.children) if shape else (), is_open=True)
        item = union_term((transformed_item(transform), mapped))
        yield HasMember(item, "item", order.source.unquoted().slice(0, len(field)))


_BY_TAG = {
    Tag.CALL: _of_call,
    Tag.DECLARATION: _of_declaration,
    Tag.FIELD: _of_field,
    Tag.PASSED: _of_passed,
    Tag.SECURE_INPUT: _of_secure_input,
    Tag.STATE_VARIABLE: _of_state_variable,
    Tag.TOOL: _of_tool,
    Tag.TRANSFORM: _of_transform,
}
