import pytest

from support.rules import fixed, marks, underlined


def when(condition):
    return f"COMPLETE:\n  - WHEN: {condition}\n"


@pytest.mark.parametrize(
    "condition",
    [
        "size(input) > 0 && has(user.a) && double(user.b) > 1",
        "abl.lower(input).startsWith('a') OR input.matches('a')",
        "COALESCE(user.a, user.b, 1) == ROUND(1.5)",
        "user.rows.exists(row, row.lowerAscii() == 'a')",
        'MATCHES(input, "+47 555 (home)", "phone") OR MATCHES(input, "5$")',
        'input MATCHES "^(a+)+\\\\d\\\\($"',
        "input MATCHES user.pattern",
        'abl.matches_pattern(input, r"\\\\1")',
    ],
)
def test_valid_calls_are_silent(condition):
    assert marks(when(condition)) == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("user.rows[0].has(input)", "CEL_CONDITION_UNRESOLVED_CALL has"),
        ("is_open(input)", "CEL_CONDITION_UNRESOLVED_CALL is_open"),
        ("UPPER(input, 1) == 'A'", "CEL_CONDITION_UNRESOLVED_CALL UPPER"),
        ('abl.not_matches_pattern(input, "(a)\\\\1")', 'CEL_MATCH_PATTERN_REJECTED "(a)\\\\1"'),
        ('input matches "(a"', 'CEL_MATCH_PATTERN_REJECTED "(a"'),
        (f'input MATCHES "{"a|" * 251}"', f'CEL_MATCH_PATTERN_REJECTED "{"a|" * 251}"'),
        ('MATCHES(input, "[0-9]+")', 'MATCHES_FUNCTION_REGEX_LITERAL "[0-9]+"'),
    ],
)
def test_calls_that_cannot_work(condition, expected):
    assert marks(when(condition)) == [f"warning {expected}"]


@pytest.mark.parametrize(
    ("wrong", "code", "right"),
    [
        ('CONTAINS(input + user.a, "x")', "CEL_CONDITION_UNRESOLVED_CALL", '(input + user.a).contains("x")'),
        ("len(input) > 1", "CEL_CONDITION_UNRESOLVED_CALL", "LENGTH(input) > 1"),
        ("lower(input) == 'a'", "CEL_CONDITION_UNRESOLVED_CALL", "LOWER(input) == 'a'"),
        ("abl.word_cont(input) > 1", "CEL_CONDITION_UNRESOLVED_CALL", "abl.word_count(input) > 1"),
        ('NOT MATCHES(input, "^a")', "MATCHES_FUNCTION_REGEX_LITERAL", 'NOT (input MATCHES "^a")'),
        ('input MATCHES "a" OR user.b', "MATCHES_INFIX_LITERAL_AMBIGUOUS", 'input contains "a" OR user.b'),
    ],
)
def test_fixes(wrong, code, right):
    assert fixed(when(wrong), code) == when(right)


def test_the_references_guardrail_functions_are_accepted_in_a_guardrail():
    assert marks("GUARDRAILS:\n  calm:\n    check: toxicity_score(output) > 0.5\n    action: block\n") == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [("UPPPER(input)", ["UPPPER"]), ("ADD(1)", ["ADD"]), ('REGEX_EXTRACT(input, "(a")', ['"(a"']), ("item(s)", [])],
)
def test_calls_in_values(value, expected):
    assert underlined(f"ON_START:\n  SET: a = {value}\n", "invalid-value") == expected
