import pytest

from support.rules import fixed, fixes, marks, underlined

SEMANTIC, JOINED = "ENABLED_WHEN_SEMANTIC_REFERENCE", "ROUTE_WHEN_MULTILINE_JOINED"
SHADOWED = "ENABLED_WHEN_SHADOWED_BY_UNCONDITIONAL_ENTRY"
FALLBACK, SAFETY = "ENABLED_WHEN_AUTHORED_ROUTE_NO_FALLBACK", "ENABLED_WHEN_SAFETY_ROUTE_CONDITIONAL"
OPEN, GATE = "  - TO: Billing\n", "    ENABLED_WHEN: env.paid == true\n"
STEP = "FLOW:\n  start:\n    REASONING: false\n    THEN: HANDOFF Billing\n"
CONSTRAINT = "CONSTRAINTS:\n  - REQUIRE env.open == true\n    ON_FAIL:\n      ON_EXHAUSTED: HANDOFF Billing\n"


def delegate(line):
    return f"DELEGATE:\n{OPEN}    {line}\n"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('env.a == 1 AND routing.target == "x" AND intent.unclear', ["routing.target"]),
        ("\"routing_intent == 'pay'\"", ["routing_intent"]),
        ("the caller has paid", ["the caller has paid"]),
        ('env.a == 1 AND "sounds calm"', ['env.a == 1 AND "sounds calm"']),
        ('session.input == "intent"', []),
        ("_metadata.tags.exists(input, input == 1)", []),
        ("user.is_member", []),
        ("true", []),
    ],
)
def test_a_gate_cannot_read_the_turn(condition, expected):
    assert underlined(delegate(f"ENABLED_WHEN: {condition}"), SEMANTIC) == expected


@pytest.mark.parametrize("value", ["", ' ""', " |"])
def test_an_empty_gate_is_the_only_finding(value):
    assert marks(f"HANDOFF:\n{OPEN}    ENABLED_WHEN:{value}\n") == ["error ENABLED_WHEN_EMPTY ENABLED_WHEN"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("WHEN:\n      env.a == 1", "WHEN: env.a == 1"),
        ("WHEN:\n      env.a == 1\n      OR env.b == 2", "WHEN: |\n      env.a == 1\n      OR env.b == 2"),
        ("ENABLED_WHEN: env.a == 1\n      OR env.b == 2", "ENABLED_WHEN: env.a == 1 OR env.b == 2"),
    ],
)
def test_conditions_over_several_lines(before, after):
    assert fixed(delegate(before), JOINED) == delegate(after)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"HANDOFF:\n{OPEN}{GATE}DELEGATE:\n{OPEN}{GATE}", ["ENABLED_WHEN_ALL_DISABLED_RISK"]),
        (f"HANDOFF:\n{OPEN}{GATE}DELEGATE:\n{OPEN}", []),
        (f"DELEGATE:\n{OPEN}{GATE}", []),
        (f"HANDOFF:\n{OPEN}{GATE}{OPEN}{STEP}{CONSTRAINT}", [SHADOWED]),
        (f"DELEGATE:\n{OPEN}{GATE}{OPEN}    ENABLED_W\n", []),
        (f"HANDOFF:\n{OPEN}{GATE}DELEGATE:\n{OPEN}{STEP}", [FALLBACK]),
        (f"HANDOFF:\n{OPEN}{GATE}    ON_FAILURE: ESCALATE\nDELEGATE:\n{OPEN}{STEP}", []),
        (f"HANDOFF:\n{OPEN}{GATE}    ON_FAILURE: ESCALATE\nDELEGATE:\n{OPEN}{CONSTRAINT}", [SAFETY]),
        (f"DELEGATE:\n{OPEN}{GATE}{CONSTRAINT}ON_START:\n  DELEGATE: Billing\n", []),
    ],
)
def test_gates_across_an_agent(source, expected):
    assert [mark.split()[1] for mark in marks(source) if " ENABLED_WHEN_" in mark] == expected


def test_a_shadowed_gate_is_copied_or_removed():
    source = f"DELEGATE:\n{OPEN}{GATE}{OPEN}"
    assert fixed(source, SHADOWED, "Copy", causes=["duplicate-value"]) == source + GATE
    assert fixed(source, SHADOWED, "Remove", causes=["duplicate-value"]) == f"DELEGATE:\n{OPEN}{OPEN}"


def test_a_gate_becomes_when_only_if_there_is_none():
    assert fixed(delegate("ENABLED_WHEN: intent.unclear"), SEMANTIC) == delegate("WHEN: intent.unclear")
    assert fixes(delegate("WHEN: true\n    ENABLED_WHEN: intent.unclear"), SEMANTIC) == []
