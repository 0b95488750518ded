from textwrap import indent

import pytest

from support.rules import marks, underlined


def delegate(body):
    return f"DELEGATE:\n  - TO: Billing\n{indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('TIMEOUT: "1.5s"\nON_FAILURE: respond', []),
        ('ON_FAILURE: "continue"', []),
        ('ON_FAILURE: "Sorry."', ['error INVALID_DELEGATE_FAILURE_ACTION "Sorry."']),
        ("TIMEOUT: 2h", ["error INVALID_TIMEOUT_SYNTAX 2h"]),
        ('INPUT: { a: session.a, b: "user.b", c: session.c[0] }', []),
        ("INPUT: { a: UPPER(session.a) }", ["warning CEL_IN_INPUT_MAPPING UPPER(session.a)"]),
        ('USE_RESULT: "outcome"', []),
        ("USE_RESULT: |\n  Read it out.", ["warning use-result-not-a-name USE_RESULT"]),
        ("LOCATION: local", []),
        ('REMOTE:\n  endpoint: "https://a.example"', ["warning remote-delegate REMOTE"]),
        ("CONTEXT:\n  history: recent\n  pass: [session.a]", ["warning ignored-key CONTEXT"]),
    ],
)
def test_entry_keys(body, expected):
    assert marks(delegate(body)) == expected


def test_a_capitalised_variable_in_returns_is_read_as_a_type():
    memory = "MEMORY:\n  session:\n    - Total\n"
    assert underlined(memory + delegate("RETURNS:\n  sum: Total\n  rows: Invoice"), "misread-value") == ["Total"]
