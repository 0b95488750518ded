import pytest

from support.rules import fixed, marks

TOOL = 'TOOLS:\n  find(n: number) -> {hit: string}\n    description: "Finds"\n'


def rule(line, on_fail=' "No."'):
    return f"{TOOL}CONSTRAINTS:\n  always:\n    - {line}\n      ON_FAIL:{on_fail}\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rule('LIMIT: user.a IMPLIES user.b != "WHEN" BEFORE tool find WHEN user.c'), []),
        (rule("REQUIRE user.a === 1"), ["error INVALID_CEL_SYNTAX ==="]),
        (rule("REQUIRE user.a WHEN user.b =< 1"), ["error INVALID_CONSTRAINT_OPERATOR =<"]),
        (rule("REQUIRE user.a BEFORE calling find, pay"), ["warning W824 calling find, pay"]),
        (rule("REQUIRE"), ["warning invalid-value REQUIRE"]),
        (rule("REQUIER user.a"), ["warning PLAIN_CONSTRAINT_LIST_ITEMS REQUIER"]),
        (rule("Be kind"), ["warning PLAIN_CONSTRAINT_LIST_ITEMS Be kind"]),
        (rule("REQUIRE user.a BEFORE returning results", "\n        RETRY: true"), ["warning ignored-key RETRY"]),
        ("CONSTRAINTS:\n  - REQUIRE user.a\n", ["warning missing-key REQUIRE"]),
        ("CONSTRAINTS:\n  - WARN user.a\n", []),
        ('BEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: true\nCONSTRAINTS:\n  - "Be brief"\n', []),
    ],
)
def test_rules(source, expected):
    assert marks(source) == expected


def test_clauses_are_put_in_order():
    wrong, right = "WHEN user.b > 1 BEFORE calling find", "BEFORE calling find WHEN user.b > 1"
    assert fixed(rule(f"REQUIRE user.a {wrong}"), "INVALID_CEL_SYNTAX") == rule(f"REQUIRE user.a {right}")
