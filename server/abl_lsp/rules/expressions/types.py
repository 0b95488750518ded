"""Members, enum values and literals that do not fit the types that the project declares."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.semantics.definitions import literals_assigned
from abl_lsp.semantics.demands import Accepts, Takes, Use
from abl_lsp.semantics.mismatches import (
    BOOLEAN_WORDS,
    ForeignValue,
    Mismatch,
    MissingMember,
    OrderedWord,
    StrayValue,
    WrongLiteral,
    WrongVariable,
    is_number,
    text_of,
)
from abl_lsp.semantics.terms import Op
from abl_lsp.semantics.types import Shape, Type, element, family
from abl_lsp.semantics.verdicts import type_mismatches
from abl_lsp.syntax.expressions import Expr
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Place

UNKNOWN_MEMBER = Code(
    "unknown-member",
    WARNING,
    "A path reads a field that its value does not have.",
    """It is undefined at run time: a placeholder comes out empty, and a test of it fails. The fields are those of the
    tool's signature, of a TRANSFORM's MAP or of a declared TYPE, followed through assignments, routes and grants. Every
    result also has `success` and `error`, and every list `length`. If the service does return the field, add it to the
    signature; a result declared as `object` is never checked.""",
    """
      TOOLS:
        find_slot() -> {found: boolean, clinician: string}
      COMPLETE:
    -   - WHEN: last_find_slot_result.fond == true
    +   - WHEN: last_find_slot_result.found == true
    """,
)
UNKNOWN_ENUM_VALUE = Code(
    "unknown-enum-value",
    WARNING,
    "An enum is compared with, or given, a value that it cannot hold.",
    """Such a comparison always comes out the same way, so the rule or branch that rests on it is switched off. Case
    matters. An enum is a field with `options` or `enum(...)`, an entity with VALUES, or a type such as `enum(a, b)`.
    For a variable that is only ever SET to literals, just a near miss of one of them is reported. So is one that a
    variable carries on to a tool's or another agent's enum.""",
    """
      GATHER:
        visit:
          prompt: "Routine or urgent?"
          options: [routine, urgent]
      COMPLETE:
    -   - WHEN: visit == "urgnt"
    +   - WHEN: visit == "urgent"
    """,
)
TYPE_MISMATCH = Code(
    "type-mismatch",
    WARNING,
    "A value is not of the type that its place calls for.",
    """The place is an argument, a default, an INITIAL, an assignment to a declared variable, or the other side of a
    comparison. Comparisons and the arithmetic functions convert text that holds a number; an assignment converts
    nothing. `null` and `""` are accepted everywhere. A variable is reported only where no conversion could help, as
    with a list for a number. `<` and `>` do not put words in order.""",
    """
      MEMORY:
        session:
          - attempts
            TYPE: number
    -       INITIAL: "0"
    +       INITIAL: 0
      ON_START:
        SET: attempts = attempts + 1
    """,
)

_KINDS = {
    Shape.STRING: "text",
    Shape.ENUM: "text",
    Shape.DATE: "a date",
    Shape.NUMBER: "a number",
    Shape.BOOLEAN: "a boolean",
    Shape.LIST: "a list",
    Shape.OBJECT: "an object",
    Shape.RECORD: "an object",
}
_LITERAL_KINDS = {"number": "a number", "constant": "a boolean", "list": "a list", "object": "an object"}


@project_rule(Owner.AGENT, Owner.TOOLS, Owner.PROFILE, needs_whole_project=False)
def values_fit_their_types(unit: Unit, view: View) -> Iterator[Finding]:
    found: dict[Place, Finding] = {}
    # A literal that is wrong where it stands is not reported again for where it goes.
    for mismatch in sorted(type_mismatches(unit, view), key=lambda each: isinstance(each, StrayValue)):
        for finding in _worded(mismatch, unit):
            found.setdefault(finding.place, finding)
    return iter(found.values())


def _worded(mismatch: Mismatch, unit: Unit) -> Iterator[Finding]:
    match mismatch:
        case MissingMember():
            yield _missing_member(mismatch)
        case ForeignValue():
            yield _foreign_value(mismatch)
        case WrongLiteral():
            yield _wrong_literal(mismatch)
        case OrderedWord(demand):
            message = f"This comparison reads text as a number, and {quote(demand.literal.value)} is none."
            yield TYPE_MISMATCH.at(demand.parsed.place(demand.literal), f"{message} Use == or IN.")
        case WrongVariable():
            yield _wrong_variable(mismatch)
        case StrayValue():
            yield from _stray_value(mismatch, unit)


def _described(held: Type) -> str:
    is_listed = held.shape is Shape.ENUM and not held.is_open
    return f"one of {series(map(quote, held.values))}" if is_listed else _kind(held)


def _wrong_variable(mismatch: WrongVariable) -> Finding:
    demand, given, expected = mismatch
    message = f"{quote(demand.path.text)} is {_described(given)}, but {_taker(demand)} takes {_described(expected)}."
    return TYPE_MISMATCH.at(demand.path.place, message)


def _taker(demand: Takes) -> str:
    target = f"{demand.expected.name}'s " if demand.expected.op is Op.IN_TARGET else ""
    return target + quote(demand.subject)


def _stray_value(mismatch: StrayValue, unit: Unit) -> Iterator[Finding]:
    demand, value, guess = mismatch
    problem = f"{_taker(demand)}, which cannot be {quote(value)}.{did_you_mean(guess)}"
    literals = list(literals_assigned(unit, demand.path.text, value))
    for literal in literals:
        fix = change_to(literal.place, guess if _needs_no_escape(guess) else None)
        yield UNKNOWN_ENUM_VALUE.at(literal.place, f"This value goes on to {problem}", fix)
    if not literals:
        yield UNKNOWN_ENUM_VALUE.at(
            demand.path.place, f"{quote(demand.path.text)} may bring {quote(value)} to {problem}"
        )


def _needs_no_escape(value: str) -> bool:
    return set(value).isdisjoint("\"'\\")


def _kind(held: Type) -> str:
    return series(dict.fromkeys(_KINDS[each.shape] for each in held.alternatives))


def _missing_member(mismatch: MissingMember) -> Finding:
    demand, holder, guess = mismatch
    subject, name, place = quote(demand.subject), quote(demand.name.text), demand.name.place
    if holder.field_names:
        advice = did_you_mean(guess) or f" It has {series(map(quote, holder.field_names), 'and')}."
        message = f"{subject} has no field {name}.{advice}"
    elif demand.name.text in element(holder).field_names:
        message = f"{subject} is a list, and {name} is a field of its items. Pick one, as with `[0]`."
    else:
        message = f"{subject} is {_kind(holder)}, which has no field {name}.{did_you_mean(guess)}"
    return UNKNOWN_MEMBER.at(place, message, change_to(place, guess))


def _foreign_value(mismatch: ForeignValue) -> Finding:
    demand, literal, enum, guess = mismatch
    place = demand.parsed.text_source(literal).place
    subject, value = quote(demand.subject), quote(text_of(literal))
    if enum.is_open:
        message = f"Nothing in the project gives {subject} the value {value}."
    else:
        message = f"{subject} is never {value}." if demand.use is Use.EQUALITY else f"{subject} cannot be {value}."
    advice = did_you_mean(guess) or f" It is one of {series(map(quote, enum.values))}."
    replacement = guess if guess and _can_stand_for(demand, literal, guess) else None
    return UNKNOWN_ENUM_VALUE.at(place, message + advice, change_to(place, replacement))


def _can_stand_for(demand: Accepts, literal: Expr, value: str) -> bool:
    """Whether a value can replace the literal's text with no other quotes or escapes."""
    if literal.kind == "string":
        return _needs_no_escape(value)
    is_words = demand.use is Use.FIELD_DEFAULT and value.replace("-", "").replace(" ", "").isidentifier()
    return literal.kind == "path" and (value.isidentifier() or is_words)


def _wrong_literal(mismatch: WrongLiteral) -> Finding:
    demand, literal, expected = mismatch
    subject, written = quote(demand.subject), demand.parsed.text(literal)
    wanted = f"one of {series(map(quote, expected.enum_values))}" if expected.shape is Shape.ENUM else _kind(expected)
    given = _LITERAL_KINDS.get(literal.kind, "text")
    if demand.use in (Use.EQUALITY, Use.ORDERING):
        message = f"{subject} is {wanted}, but it is compared with {given}."
    else:
        message = f"{subject} takes {wanted}{' here' if literal is not demand.literal else ''}, but this is {given}."
    meant = _converted(demand, literal, expected)
    place = demand.parsed.place(literal)
    if meant and len(written) <= 60:
        message += f" Write `{meant}`."
    return TYPE_MISMATCH.at(place, message, change_to(place, meant))


def _converted(demand: Accepts, literal: Expr, expected: Type) -> str | None:
    """The literal as one of the expected type, if it has an evident one."""
    text, wanted = text_of(literal), {family(each) for each in expected.alternatives}
    if literal.kind in ("list", "object"):
        return None
    if Shape.NUMBER in wanted and is_number(text):
        return text.strip()
    if Shape.BOOLEAN in wanted:
        return BOOLEAN_WORDS.get(text.lower())
    # Inside a quoted condition or a placeholder, a double quote would end the value.
    mark = "'" if _stands_in_quotes(demand) else '"'
    if expected.shape is Shape.ENUM:
        same = (value for value in expected.values if BOOLEAN_WORDS.get(value.lower()) == text.lower())
        return next((f"{mark}{value}{mark}" for value in same), None)
    return f"{mark}{text}{mark}" if expected.shape is Shape.STRING and literal.kind == "number" else None


def _stands_in_quotes(demand: Accepts) -> bool:
    source = demand.parsed.source
    ahead = source.chunk.lines[source.row][: source.column]
    return demand.parsed.quoted or "{{" in ahead or ahead.endswith('"')
