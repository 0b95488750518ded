import pytest

from support.rules import fixed, marks, underlined

ROUTE = 'HANDOFF:\n  - TO: Billing\n    WHEN: intent.category IN ["pay", "refund"]\n'


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("pay: 'Pays'\n  refund\n  - other: \"Is # 1\"\n  LEXICAL_FALLBACK: never", []),
        ("pay: 'Doesn't pay'", []),
        ("pay\nINTENTS:\n  pay", ["warning W462 pay"]),
        ("pay: Pays\n  pay: 'Pays'", ["warning W463 Pays"]),
        ("pay:\n    EXAMPLES:\n      - a\n      - b", ["warning W463 EXAMPLES"]),
        ("pay: |\n    Pays", ["warning W463 Pays"]),
        ("pay the bill", ["warning W463 pay the bill"]),
    ],
)
def test_lines(lines, expected):
    assert marks(f"INTENTS:\n  {lines}\n") == expected


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("pay: Pays up", 'pay: "Pays up"'), ('pay-up: "Pays"', 'pay_up: "Pays"'), ("pay # new", "# new\n  pay")],
)
def test_a_dropped_line_is_mended(wrong, right):
    assert fixed(f"INTENTS:\n  {wrong}\n", "W463") == f"INTENTS:\n  {right}\n"


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("", []),
        ("INTENTS:\n  pay\n", ["refund"]),
        ("INTENTS:\n  pay: Pays\n", []),
        ("INTENTS:\n  pay\n  refund: Wants money\n", []),
        ("INTENTS:\n  pay\nNLU:\n  categories:\n    - NAME: refund\n      PATTERNS: [money]\n", []),
    ],
)
def test_compared_intents_are_checked_once_any_is_declared(declarations, expected):
    assert underlined(declarations + ROUTE, "UNDECLARED_INTENT_CATEGORY") == expected


def test_an_intent_can_be_declared():
    assert fixed("INTENTS:\n  pay\n" + ROUTE, "UNDECLARED_INTENT_CATEGORY") == "INTENTS:\n  pay\n  refund\n" + ROUTE


def test_what_nlu_drops():
    source = "NLU:\n  languages: [en]\n  categories:\n    - NAME: pay-up\n      PATTERNS: [pay]\n"
    assert marks(source) == ["warning ignored-key languages", "warning misread-value pay-up"]
