"""Whether conditions can hold together. Equality, ranges, presence, AND, OR and NOT are understood.

Any other test is unknown: it may be true or false, but is the same wherever it is written. The search is bounded, and
what it cannot settle can hold.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from abl_lsp.document.entry import split_prefix
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.coercions import ORDERINGS, WORDS, Constant, as_number, equals, is_truthy
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node

_MOST_TESTS = 64
_MOST_STEPS = 400
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
# Always text, so `contains` looks for a part and not for an element.
_MESSAGES = ("input", "turn_input")
# Stands for every text that the conditions do not name.
_OTHER_TEXT = "\0"


class Test(NamedTuple):
    # A variable's path, or the text of whatever is not understood.
    subject: str
    # A comparison, `contains`, `IS SET`, or empty for the subject's own truth.
    operator: str = ""
    operand: Constant = None
    # Python takes True for 1.0, and ABL may not.
    operand_type: type = type(None)


class Joint(NamedTuple):
    operator: Literal["AND", "OR", "NOT"]
    parts: tuple[Formula, ...]


Formula = Test | Joint
ALWAYS = Joint("AND", ())
NEVER = Joint("OR", ())


def both(*parts: Formula) -> Formula:
    return Joint("AND", parts)


def negation(formula: Formula) -> Formula:
    return Joint("NOT", (formula,))


def condition_of(node: Node | None) -> Formula | None:
    """The formula of a condition's line. None if there is no line, or it is unfinished, broken or too long."""
    if node is None or len(node.expressions) != 1 or is_half_typed(node):
        return None
    (parsed,) = node.expressions
    if parsed.is_prose:
        return _unknown(parsed.source.text) if parsed.source.text.strip() else None
    return formula_of(parsed, parsed.tree) if parsed.tree else None


def formula_of(parsed: Parsed, expr: Expr) -> Formula | None:
    """None if it is too long to reason about."""
    is_short = expr.end - expr.start < 4 * _MOST_TESTS or sum(1 for _ in expr.walk()) < 4 * _MOST_TESTS
    return _formula(parsed, expr) if is_short else None


def _formula(parsed: Parsed, expr: Expr) -> Formula:
    if expr.kind == "binary" and expr.text in ("AND", "OR"):
        return Joint("AND" if expr.text == "AND" else "OR", tuple(_formula(parsed, part) for part in expr.operands))
    if expr.is_a("prefix", "NOT"):
        return negation(_formula(parsed, expr.operands[0]))
    if expr.kind == "constant" and expr.text in ("true", "false"):
        return ALWAYS if expr.text == "true" else NEVER
    if expr.kind == "test" and expr.text in ("IS SET", "IS NOT SET"):
        is_set = Test(_subject(parsed, expr.operands[0]), "IS SET")
        return is_set if expr.text == "IS SET" else negation(is_set)
    if expr.kind == "path":
        return Test(_subject(parsed, expr))
    comparison = _comparison(parsed, expr) if expr.kind == "binary" else None
    return _unknown(parsed.text(expr)) if comparison is None else comparison


def _unknown(text: str) -> Test:
    return Test(f"({text.strip()})")


def _subject(parsed: Parsed, expr: Expr) -> str:
    if expr.kind != "path":
        return _unknown(parsed.text(expr)).subject
    prefix, name = split_prefix(expr.text)
    return name if prefix.startswith("session.") else expr.text


def _comparison(parsed: Parsed, expr: Expr) -> Formula | None:
    (left, right), sign = expr.operands, expr.text
    if sign in _MIRRORED and _constants([left]) is not None:
        left, right, sign = right, left, _MIRRORED[sign]
    is_membership = sign in ("IN", "NOT IN") and right.kind == "list"
    constants = _constants(right.operands if is_membership else [right])
    # The vendor's pages differ on how far a NOT reaches.
    if constants is None or left.kind == "prefix":
        return None
    subject = _subject(parsed, left)
    if is_membership:
        listed = Joint("OR", tuple(Test(subject, "==", value, type(value)) for value in constants))
        return listed if sign == "IN" else negation(listed)
    (value,) = constants
    if sign == "!=" and value is not None:
        return negation(Test(subject, "==", value, type(value)))
    is_search = sign == "CONTAINS" and subject in _MESSAGES and isinstance(value, str)
    if sign in ("==", "!=") or is_search or (sign in ORDERINGS and isinstance(value, float)):
        return Test(subject, sign, value, type(value))
    return None


def _constants(exprs: Sequence[Expr]) -> list[Constant] | None:
    found: list[Constant] = []
    for expr in exprs:
        is_negative = expr.is_a("prefix", "-")
        literal = expr.operands[0] if is_negative else expr
        if literal.kind == "number" and (number := as_number(literal.text)) is not None:
            found.append(-number if is_negative else number)
        elif expr.kind == "string" and "{{" not in expr.text:
            found.append(expr.value)
        elif expr.kind == "constant" and expr.text in WORDS:
            found.append(WORDS[expr.text])
        else:
            return None
    return found


def _passes(value: Constant, test: Test) -> bool | None:
    """Whether a value passes a test, by the documented coercions. None where they leave it open."""
    if test.operator == "IS SET":
        return value is not None
    if test.operator == "==":
        return equals(value, test.operand)
    if test.operator == "!=":
        # Against null: one page has it true of every value, and the samples use it for IS SET.
        return None if value is None else True
    if test.operator == "CONTAINS":
        return True if isinstance(value, str) and str(test.operand) in value else None
    if test.operator in ORDERINGS and isinstance(test.operand, float):
        number = as_number(value)
        return number is not None and ORDERINGS[test.operator](number, test.operand)
    return is_truthy(value)


def _samples(tests: Sequence[Test]) -> Iterator[Constant]:
    """One value for each way in which these tests of one subject can turn out."""
    operands = [test.operand for test in tests]
    yield from (*operands, _OTHER_TEXT, None, True, False, "")
    numbers = sorted({0.0, *(number for value in operands if (number := as_number(value)) is not None)})
    yield from (*numbers, numbers[0] - 1, numbers[-1] + 1, *((low + high) / 2 for low, high in pairwise(numbers)))
    # Text that equals a number and differs from the texts that are named.
    yield from (f"{number}\t" for number in numbers)


def _agree(outcomes: dict[Test, bool]) -> bool:
    """Whether some value gives these tests of one subject these outcomes."""
    searches = [(str(test.operand), found) for test, found in outcomes.items() if test.operator == "CONTAINS"]
    if any(part in whole for whole, found in searches if found for part, also in searches if not also):
        return False
    return any(
        all(_passes(value, test) in (outcome, None) for test, outcome in outcomes.items())
        for value in _samples(list(outcomes))
    )


class _Goal(NamedTuple):
    formula: Formula
    outcome: bool


@lru_cache(maxsize=1024)
def can_hold(formula: Formula) -> bool:
    """False only if it is certain that no values make the formula true."""
    # Each open case: what is still to be met, and the outcomes so far.
    cases: list[tuple[list[_Goal], dict[Test, bool]]] = [([_Goal(formula, True)], {})]
    for _ in range(_MOST_STEPS):
        if not cases:
            return False
        goals, outcomes = cases.pop()
        choices = _settle(goals, outcomes)
        if choices is None:
            continue
        if not choices:
            return True
        (first, *others) = sorted(choices, key=len)
        rest = [_Goal(Joint("OR", tuple(map(_as_formula, choice))), True) for choice in others]
        cases += [([*rest, goal], dict(outcomes)) for goal in reversed(first)]
    return True


def _as_formula(goal: _Goal) -> Formula:
    return goal.formula if goal.outcome else negation(goal.formula)


def _settle(goals: list[_Goal], outcomes: dict[Test, bool]) -> list[list[_Goal]] | None:
    """Add to `outcomes` all that the goals force. Returns the choices that are left, or None on a contradiction."""
    choices, touched = [], set()
    while goals:
        formula, outcome = goals.pop()
        if isinstance(formula, Test):
            if outcomes.setdefault(formula, outcome) != outcome:
                return None
            touched.add(formula.subject)
        elif formula.operator == "NOT":
            goals.append(_Goal(formula.parts[0], not outcome))
        elif (formula.operator == "AND") == outcome or len(formula.parts) == 1:
            goals += [_Goal(part, outcome) for part in formula.parts]
        else:
            choices.append([_Goal(part, outcome) for part in formula.parts])
    by_subject: dict[str, dict[Test, bool]] = {}
    for test, outcome in outcomes.items():
        if test.subject in touched:
            by_subject.setdefault(test.subject, {})[test] = outcome
    is_possible = all(len(tests) == 1 or len(tests) > _MOST_TESTS or _agree(tests) for tests in by_subject.values())
    return choices if is_possible else None


def always_holds(formula: Formula) -> bool:
    return isinstance(formula, Joint) and not can_hold(negation(formula))


def missed_bound(conditions: Sequence[Formula]) -> Test | None:
    """The `n == 5` that none of these conditions takes, where they test both `n < 5` and `n > 5`."""
    tests = dict.fromkeys(test for condition in conditions[:_MOST_TESTS] for test in tests_in(condition))
    taken = Joint("OR", tuple(conditions))
    for test in tests:
        bound = test._replace(operator="==")
        if test.operator == "<" and test._replace(operator=">") in tests and not can_hold(both(bound, taken)):
            return bound
    return None


def tests_in(formula: Formula) -> Iterator[Test]:
    pending = [formula]
    while pending:
        part = pending.pop()
        if isinstance(part, Test):
            yield part
        else:
            pending += part.parts
