from textwrap import indent

import pytest

from support.rules import fixed, marks, underlined

PLACEHOLDER, QUOTED = "SET_PLACEHOLDER_IN_EXPRESSION", "SET_QUOTED_VALUE_READ_AS_PATH"
TWICE = "SET:\n  fee = 1\n  fee = 2\n  fee = 3\n"


def in_step(keys):
    return "FLOW:\n  count:\n    REASONING: false\n" + indent(keys, "    ")


def in_branch(keys):
    return in_step("ON_RESULT:\n  - ELSE:\n" + indent(keys, "    ") + "    THEN: COMPLETE\n")


def on_return(keys):
    return "HANDOFF:\n  - TO: Billing\n    RETURN: true\n    ON_RETURN:\n" + indent(keys, "      ")


def test_a_repeated_name_is_judged_by_its_place():
    assert marks(in_step(TWICE)) == ["warning STEP_SET_DUPLICATE_TARGET fee"]
    assert marks(in_step("SET: fee = 1\nSET: fee = 2\n")) == ["warning STEP_SET_DUPLICATE_TARGET fee"]
    assert marks(in_branch(TWICE)) == ["warning W214 fee"] * 2
    assert marks(in_step("DO:\n  - SET: fee = 1\n  - SET: fee = 2\n")) == []
    assert underlined(on_return(TWICE), "W214") == []


@pytest.mark.parametrize(
    "value",
    ["{{n}} + 2", "7-{{n}}", "UPPER({{n}})", "{{n}} > 3", "{{n}} && ready", "!{{n}}", "{{n}} ? 1 : 2", "rows[{{n}}]"],
)
def test_a_formula_with_a_placeholder_is_text(value):
    assert underlined(in_step(f"SET: a = {value}\n"), PLACEHOLDER) == ["{{n}}"]


@pytest.mark.parametrize(
    "value",
    [
        "{{n}}",
        '"{{n}} + 2"',
        "{{n}} * {{m}}",
        "job-{{n}}",
        '{"count": {{n}}}',
        "{{n}} and {{m}}",
        "Hello {{n}}!",
        "**{{n}}**",
        "https://example.com/{{n}}?page=2",
    ],
)
def test_text_with_a_placeholder_is_no_formula(value):
    assert underlined(in_step(f"SET: a = {value}\n"), PLACEHOLDER) == []


def test_the_braces_are_taken_off():
    source = in_step("SET:\n  a = {{ session.n }} + {{session.m}} + 1\n")
    assert fixed(source, PLACEHOLDER) == in_step("SET:\n  a = session.n + session.m + 1\n")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (in_branch('SET: state = "late"\n'), ["hint"]),
        (in_branch('SET: state = "state"\n'), ["warning"]),
        (on_return('SET:\n  state: "input"\n'), ["warning"]),
        (in_branch('SET: state = "very late"\n'), []),
        (in_step('SET: state = "state"\n'), []),
    ],
)
def test_a_quoted_name_is_a_warning_only_where_the_variable_exists(source, expected):
    assert [mark.split()[0] for mark in marks(source, QUOTED)] == expected
