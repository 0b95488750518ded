"""Whether a demand is met, given the conversions that the platform makes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from abl_lsp.schema.builtins import OPEN_ROOTS
from abl_lsp.semantics.demands import Accepts, Demand, HasMember, Takes, Use
from abl_lsp.semantics.inference import Inputs, Types
from abl_lsp.semantics.terms import MOST_DEPTH, literal_type
from abl_lsp.semantics.types import UNKNOWN, Shape, Type, element, family, member, members
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import Expr

BOOLEAN_WORDS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
_STRUCTURES = (Shape.LIST, Shape.OBJECT)
_COMPARISONS = (Use.EQUALITY, Use.ORDERING)
_CONVERTING_NUMBERS = (*_COMPARISONS, Use.FUNCTION_ARGUMENT, Use.LOOSE_ASSIGNMENT, Use.FIELD_DEFAULT)


class MissingMember(NamedTuple):
    demand: HasMember
    holder: Type
    guess: str | None


class ForeignValue(NamedTuple):
    """A literal that is none of an enum's values."""

    demand: Accepts
    literal: Expr
    enum: Type
    guess: str | None


class WrongLiteral(NamedTuple):
    demand: Accepts
    literal: Expr
    expected: Type


class OrderedWord(NamedTuple):
    """Text with no digit beside `<` or `>`, which read text as a number."""

    demand: Accepts


class WrongVariable(NamedTuple):
    demand: Takes
    given: Type
    expected: Type


class StrayValue(NamedTuple):
    """A value that a variable may hold, and that just misses one of the enum that it is given to."""

    demand: Takes
    value: str
    guess: str


Mismatch = MissingMember | ForeignValue | WrongLiteral | OrderedWord | WrongVariable | StrayValue


def judge(demands: Iterable[Demand], context: Types, inputs: Inputs) -> Iterator[Mismatch]:
    """The demands that are certainly not met. What the verdicts rest on is added to `inputs`."""
    for demand in demands:
        if isinstance(demand, HasMember):
            yield from _missing_member(demand, context, inputs)
        elif isinstance(demand, Takes):
            yield from _wrong_variable(demand, context, inputs)
        elif found := list(_misfits(demand, demand.literal, context.of(demand.expected, inputs), 0)):
            if not _names_a_variable(demand, context, inputs):
                yield from found
        elif demand.use is Use.ORDERING and _is_a_word(demand.literal):
            yield OrderedWord(demand)


def _is_a_word(literal: Expr) -> bool:
    is_text = literal.kind == "string" and not _says_nothing(literal)
    return is_text and len(literal.value) > 1 and not any(map(str.isdigit, literal.value))


def _wrong_variable(demand: Takes, context: Types, inputs: Inputs) -> Iterator[WrongVariable | StrayValue]:
    expected = context.of(demand.expected, inputs)
    given = context.of(demand.given, inputs) if expected.is_known else UNKNOWN
    if not given.is_known:
        return
    values = expected.enum_values
    guesses = ((value, _slip_for(value, values)) for value in given.enum_values if values and value not in values)
    if strays := [StrayValue(demand, value, guess) for value, guess in guesses if guess]:
        yield from strays
    elif not any(_may_pass_as(held, wanted) for held in given.alternatives for wanted in expected.alternatives):
        yield WrongVariable(demand, given, expected)


def _may_pass_as(held: Type, wanted: Type) -> bool:
    """Generous, since what the platform converts on the way is not documented. Any text may spell any value."""
    ours, theirs = family(held), family(wanted)
    if wanted.is_open or held.shape is Shape.STRING or (held.is_open and held.shape is Shape.ENUM):
        return True
    if held.shape is Shape.ENUM:
        return any(_may_spell(value, wanted) for value in held.values)
    if wanted.shape is Shape.ENUM and ours in (Shape.NUMBER, Shape.BOOLEAN):
        return any(_may_spell(value, held) for value in wanted.values)
    if ours in _STRUCTURES:
        return ours is theirs or wanted.shape is Shape.OBJECT
    # One value may stand for a list of one, and a date for a timestamp.
    return theirs in (ours, Shape.STRING, Shape.LIST) or (held.shape is Shape.DATE and theirs is Shape.NUMBER)


def _may_spell(text: str, wanted: Type) -> bool:
    if wanted.shape is Shape.NUMBER:
        return is_number(text)
    if wanted.shape is Shape.BOOLEAN:
        return text.lower() in BOOLEAN_WORDS
    return text in wanted.values if wanted.shape is Shape.ENUM else family(wanted) is not Shape.OBJECT


def _is_defined(name: str, context: Types, inputs: Inputs) -> bool:
    inputs.names.add(name)
    return name in OPEN_ROOTS or bool(context.terms(context.agent, name))


def _names_a_variable(demand: Accepts, context: Types, inputs: Inputs) -> bool:
    literal = demand.literal
    is_stripped = literal.kind == "string" and demand.use is Use.LOOSE_ASSIGNMENT
    may_be_read = is_stripped or (literal.kind == "path" and demand.use is not Use.FIELD_DEFAULT)
    return may_be_read and _is_defined(literal.text.partition(".")[0], context, inputs)


def _missing_member(demand: HasMember, context: Types, inputs: Inputs) -> Iterator[MissingMember]:
    holder, name = context.of(demand.holder, inputs), demand.name.text
    if member(holder, name) is not None or (demand.may_be_a_variable and _is_defined(name, context, inputs)):
        return
    # The platform may have members of its own under such a name, whatever the agent calls so.
    is_platforms = demand.subject in OPEN_ROOTS and not holder.field_names
    is_sure = not (demand.may_be_a_variable or is_platforms or all(each.is_open for each in holder.alternatives))
    names = list(members(holder))
    guess = nearest(name, names) if is_sure else _slip_for(name, names)
    if is_sure or guess:
        yield MissingMember(demand, holder, guess)


def _slip_for(word: str, choices: Sequence[str]) -> str | None:
    """The choice that differs from a word only in case, or by one slip of a finger. For sets that may not be whole."""
    guess = nearest(word, choices)
    if guess is None or guess.lower().replace("_", "") == word.lower().replace("_", ""):
        return guess
    changes = [each for each in SequenceMatcher(None, word, guess, False).get_opcodes() if each[0] != "equal"]
    gone = "".join(word[start:end] for _, start, end, _, _ in changes)
    come = "".join(guess[start:end] for _, _, _, start, end in changes)
    # `step1` and `step2` are two names, as are `plan_a` and `plan_b`.
    is_numbered = not (gone + come).isalpha() or word[:-1] == guess[:-1]
    is_one_slip = len(gone) <= 1 and len(come) <= 1 and (len(changes) == 1 or gone == come)
    return guess if is_one_slip and not is_numbered and len(guess) > 4 - (gone == come) else None


def _misfits(demand: Accepts, literal: Expr, expected: Type, depth: int) -> Iterator[Mismatch]:
    if not expected.is_known or depth > MOST_DEPTH or _says_nothing(literal):
        return
    if literal.kind == "path" and depth and demand.use is not Use.FIELD_DEFAULT:
        return
    if demand.use is Use.FIELD_DEFAULT and expected.shape is Shape.LIST and literal.kind != "list":
        expected = element(expected)
    fitting = [each for each in expected.alternatives if _is_of_the_kind(literal, each, demand.use)]
    if not fitting:
        if expected.is_known and not all(each.is_open and not each.fields for each in expected.alternatives):
            yield WrongLiteral(demand, literal, expected)
    elif literal.kind == "list":
        for item in literal.operands:
            yield from _misfits(demand, item, element(fitting[0]), depth + 1)
    elif literal.kind == "object":
        for key, value in zip(literal.keys, literal.operands, strict=True):
            yield from _misfits(demand, value, member(fitting[0], key.text) or UNKNOWN, depth + 1)
    elif len(fitting) == 1 and fitting[0].shape is Shape.ENUM and demand.use is not Use.ORDERING:
        yield from _foreign_value(demand, literal, fitting[0])


def _says_nothing(literal: Expr) -> bool:
    """Null and the empty string stand for "no value" of any type, and a placeholder may be filled with any."""
    if literal.kind == "string":
        return not literal.value or "{{" in literal.value or "${" in literal.value
    held = literal_type(literal)
    return held.shape is Shape.NULL if held else literal.kind not in ("list", "object", "path")


def text_of(literal: Expr) -> str:
    return literal.value if literal.kind == "string" else literal.text


def _number(text: str) -> float | None:
    try:
        return float(text) if text[-1:].isdigit() else None
    except ValueError:
        return None


def is_number(text: str) -> bool:
    return _number(text) is not None


def _is_of_the_kind(literal: Expr, expected: Type, use: Use) -> bool:
    """Whether a literal is, or is converted to, the kind of value that a type holds."""
    wanted, text = family(expected), text_of(literal)
    if literal.kind in ("list", "object"):
        return wanted is (Shape.LIST if literal.kind == "list" else Shape.OBJECT)
    if literal.kind == "constant":
        return wanted is Shape.BOOLEAN or text in expected.values
    if literal.kind == "number":
        return wanted is Shape.NUMBER or (wanted is Shape.STRING and _takes_digits(expected, text, use))
    if wanted is Shape.NUMBER:
        return use in _CONVERTING_NUMBERS and is_number(text)
    if wanted is Shape.BOOLEAN:
        return use in (Use.LOOSE_ASSIGNMENT, Use.FIELD_DEFAULT) and text.lower() in ("true", "false")
    if wanted is Shape.LIST and use is Use.ORDERING:
        return is_number(text)
    # Whether quoted JSON is read as such depends on the place.
    return wanted is Shape.STRING or text.startswith("[" if wanted is Shape.LIST else "{")


def _takes_digits(expected: Type, number: str, use: Use) -> bool:
    if expected.shape is Shape.DATE:
        return False
    return use in (Use.EQUALITY, Use.FIELD_DEFAULT) or number in expected.values


def _foreign_value(demand: Accepts, literal: Expr, enum: Type) -> Iterator[ForeignValue]:
    text = text_of(literal)
    if text in enum.values or (is_number(text) and _number(text) in map(_number, enum.values)):
        return
    guess = _slip_for(text, enum.values) if enum.is_open else nearest(text, enum.values)
    if guess or not enum.is_open:
        yield ForeignValue(demand, literal, enum, guess)
