"""A field that a record lacks, a value that an enum cannot hold, and a literal of the wrong type."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.syntax.expressions import Expr
from slips.outline import Stretch
from slips.reads import Formula, formulas
from slips.sample import Part, Sample
from slips.slip import Kind, Slip, Typist, replaced
from slips.variables import Origin, Scope, Type, declared_type, scope_at, type_in, variable_in, written_type


class Mistyped(Kind):
    FIELD_OF_RESULT = "Field of a tool's result"
    FIELD_THROUGH_SET = "Field, through SET"
    FIELD_IN_EACH = "Field, inside `#each`"
    FIELD_IN_TRANSFORM = "Field, inside TRANSFORM"
    ENUM_COMPARED = "Enum value after `==` or `!=`"
    ENUM_LISTED = "Enum value in `IN [...]`"
    ENUM_RECEIVED = "Enum value, for a variable from another agent"
    ENUM_DEFAULT = "Enum value as a default"
    INTENT = "Intent after `==`"
    TOOL_ARGUMENT = "Wrong literal as a tool's argument"
    FUNCTION_ARGUMENT = "Wrong literal as a function's argument"
    DEFAULT = "Wrong literal as the default of a field or path"
    PARAMETER_DEFAULT = "Wrong literal as a parameter's default"
    INITIAL = "Wrong literal as INITIAL"
    COMPARED = "Wrong literal, compared with a declared variable"
    COMPARED_WITH_INFERRED = "Wrong literal, compared with a result or a received value"


_FIELDS = {
    Origin.RESULT: Mistyped.FIELD_OF_RESULT,
    Origin.SET: Mistyped.FIELD_THROUGH_SET,
    Origin.EACH: Mistyped.FIELD_IN_EACH,
    Origin.TRANSFORM: Mistyped.FIELD_IN_TRANSFORM,
}
# No documented coercion makes these a number or a boolean. Nearly anything can stand for a string.
_WRONG_LITERALS = {"number": '"several"', "boolean": '"yes"'}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "IN", "NOT IN")
# A number that is given to one of these has to be a number.
_NUMERIC = ("ADD", "SUB", "MUL", "DIV", "ROUND", "ABS", "MIN", "MAX", "SUBSTRING", "PAD_START", "PAD_END", "REPEAT")


def slips(sample: Sample, typist: Typist) -> Iterator[Slip]:
    for part in sample.parts:
        yield from _in_declarations(part, typist)
        yield from _in_tool_calls(sample, part)
        for formula in formulas(part):
            scope = scope_at(sample, part, formula)
            for path in formula.paths():
                yield from _in_fields(path, scope, typist)
            for expr in formula.tree.walk():
                if expr.kind == "binary" and expr.text in _COMPARISONS:
                    yield from _in_comparison(part, formula, expr, scope, typist)
                elif expr.kind == "call" and expr.text in _NUMERIC:
                    for number in (argument for argument in expr.operands if argument.kind == "number"):
                        yield from _wrong_literal(Mistyped.FUNCTION_ARGUMENT, formula.of(number), Type("number"))


def _wrong_literal(kind: Kind, old: Stretch, wanted: Type) -> Iterator[Slip]:
    if wanted.name in _WRONG_LITERALS:
        yield replaced(kind, old, _WRONG_LITERALS[wanted.name])


def _in_fields(path: Stretch, scope: Scope, typist: Typist) -> Iterator[Slip]:
    variable = variable_in(scope, path.text)
    if variable is None or variable.type.origin not in _FIELDS:
        return
    # Inside `#each`, a bare name is a field too.
    is_bare_field = variable.type.origin is Origin.EACH and variable.name != "this"
    first = variable.name.count(".") + 1
    for member in path.find(r"\w+")[0 if is_bare_field else first : first + len(variable.types()) - 1]:
        yield from typist.misspell(_FIELDS[variable.type.origin], member)


def _in_comparison(part: Part, formula: Formula, comparison: Expr, scope: Scope, typist: Typist) -> Iterator[Slip]:
    subject, other = comparison.operands
    if subject.kind != "path":
        return
    known = type_in(scope, subject.text)
    if other.kind in ("number", "constant") and other.text != "null":
        kind = Mistyped.COMPARED if known.origin is Origin.DECLARATION else Mistyped.COMPARED_WITH_INFERRED
        yield from _wrong_literal(kind, formula.of(other), known)
    values, kind = known.values, Mistyped.ENUM_LISTED if other.kind == "list" else Mistyped.ENUM_COMPARED
    if subject.text == "intent.category":
        values, kind = tuple(intent.label.text for intent in part.intents), Mistyped.INTENT
    elif known.origin is Origin.TRANSFER:
        kind = Mistyped.ENUM_RECEIVED
    for value in other.walk():
        if value.kind == "string" and value.text in values:
            yield from typist.misspell(kind, formula.text_of(value))


def _in_declarations(part: Part, typist: Typist) -> Iterator[Slip]:
    for declaration in part.fields + part.memory("SESSION", "PERSISTENT"):
        if start := declaration.child("DEFAULT", "DEFAULT_VALUE", "INITIAL"):
            known = declared_type(part, declaration)
            kind = Mistyped.INITIAL if start.name == "INITIAL" else Mistyped.DEFAULT
            yield from _wrong_literal(kind, start.value, known)
            for value in start.value.names():
                if value.text in known.values:
                    yield from typist.misspell(Mistyped.ENUM_DEFAULT, value)
    for key, signature in part.tools.values():
        for slot in signature.parameters:
            if slot.default:
                default = key.value.at(slot.default)
                yield from _wrong_literal(Mistyped.PARAMETER_DEFAULT, default, written_type(slot.type))


def _in_tool_calls(sample: Sample, part: Part) -> Iterator[Slip]:
    for call in part.named("CALL"):
        if tool := sample.tool(part, call.value.text):
            wanted = {slot.name.text: written_type(slot.type) for slot in tool.signature.parameters}
            for argument in call.below("WITH"):
                parameter = wanted.get(argument.written.text, Type())
                yield from _wrong_literal(Mistyped.TOOL_ARGUMENT, argument.value, parameter)
