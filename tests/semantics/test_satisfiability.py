"""Whether conditions can hold."""

import itertools
import operator
import random

import pytest

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.logic import can_hold, condition_of
from support.projects import MAIN, build


def formulas(conditions):
    source = "COMPLETE:\n" + "".join(f"  - WHEN: {condition}\n" for condition in conditions)
    (unit,) = build(source)[MAIN].document.units
    return [condition_of(node.child("WHEN")) for node in unit.nodes(Tag.COMPLETION)]


@pytest.mark.parametrize(
    "condition",
    [
        'a == "x" AND a == "y"',
        'a == "x" && "x" != a',
        "a > 5 AND a < 2",
        "a > 5 AND 5 >= a",
        "a < -1 AND a == 0",
        "a == true AND a == false",
        "a AND NOT a",
        'a IS NOT SET AND a == "x"',
        "a IS SET AND a == null",
        'a IN ["x", "y"] AND a NOT IN ["x", "y", "z"]',
        "(a == 1 OR b == 1) AND a == 2 AND b > 1",
        "LENGTH(a) > 2 AND LENGTH(a) == 0",
        'input contains "booking" AND NOT (input contains "book")',
        "session.data.values.a == 1 AND a == 2",
    ],
)
def test_a_contradiction_cannot_hold(condition):
    assert not can_hold(*formulas([condition]))


@pytest.mark.parametrize(
    "condition",
    [
        "a > 1 AND a < 2",
        'a == 5 AND a == "5"',
        'a == 1 AND a != "1"',
        'a == true AND a == "true"',
        "a IS NOT SET AND a < 3",
        'a IS NOT SET AND a != "x"',
        'a IS SET AND a == ""',
        "a != null AND a IS NOT SET",
        'a contains "x" AND a contains "y"',
        'tags contains "booking" AND NOT (tags contains "book")',
        "NOT a == 1 AND a == 1",
        'a > "2026-01-01" AND a < "2026-01-02"',
        'a == "{{b}}" AND a == "x"',
        "a > 9007199254740992 AND a < 9007199254740994",
    ],
)
def test_what_some_reading_allows_can_hold(condition):
    assert can_hold(*formulas([condition]))


def test_what_is_too_large_to_search_can_hold():
    choices = " AND ".join(f"(a{n} OR b{n})" for n in range(15))
    assert can_hold(*formulas([f"{choices} AND (c == 1 OR c == 2) AND c > 5 AND {choices.upper()}"]))
    assert not can_hold(*formulas(["(c == 1 OR c == 2) AND c > 5"]))
    assert formulas([" AND ".join(f"a == {n}" for n in range(200))]) == [None]


SIGNS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def random_condition(rng, depth):
    """Its text, and a function of the values."""
    if depth == 0:
        name, sign, bound = rng.choice("ab"), rng.choice(list(SIGNS)), rng.randint(1, 3)
        return f"{name} {sign} {bound}", lambda values: SIGNS[sign](values[name], bound)
    (left, one), (right, other) = random_condition(rng, depth - 1), random_condition(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({left}) AND ({right})", lambda values: one(values) and other(values)),
            (f"({left}) AND NOT ({right})", lambda values: one(values) and not other(values)),
            (f"({left}) OR ({right})", lambda values: one(values) or other(values)),
        ]
    )


def test_it_agrees_with_trying_every_value():
    rng = random.Random(6)
    texts, functions = zip(*(random_condition(rng, 3) for _ in range(200)), strict=True)
    # No ordering holds of text that is no number, as none does of NaN.
    candidates = [*(half / 2 for half in range(9)), float("nan")]
    cases = [{"a": a, "b": b} for a, b in itertools.product(candidates, repeat=2)]
    expected = [any(map(function, cases)) for function in functions]
    assert dict(zip(texts, map(can_hold, formulas(texts)), strict=True)) == dict(zip(texts, expected, strict=True))
    assert expected.count(False) > 20
