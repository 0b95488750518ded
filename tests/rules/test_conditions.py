import pytest

from support.rules import findings, fixed, fixes, marks, underlined


def route(condition):
    return f"HANDOFF:\n  - TO: Billing\n    WHEN: {condition}\n"


def completion(condition):
    return f"COMPLETE:\n  - WHEN: {condition}\n"


@pytest.mark.parametrize(
    ("condition", "subject", "words"),
    [
        ("user.a === 1", "===", "Write '=='"),
        ("user.a ==== 1", "====", "not an operator"),
        ("(user.a == 1", "(", "not closed"),
        ("user.a == 1)", ")", "closes nothing"),
        ("user.a IN [1, 2)", ")", "Expected ']'"),
        ('user.a == "x', '"', "quote is not closed"),
        ("user.a ==", "==", "ends too soon"),
        ("user.a == 1 AND", "AND", "ends too soon"),
        ("user.a == 1 user.b", "user.b", "cannot stand here"),
        ("user.a == 1 AND user.b IS EMPTY", "IS", "IS SET"),
        ("user.a == https://example.com", "//example.com", "in quotes"),
        ("\"user.a == 'x' && (user.b\"", "(", "not closed"),
        ("|\n      user.a == 1 AND\n      user.b = 2", "=", "Write '=='"),
        ("// later", "// later", "only a comment"),
    ],
)
def test_a_broken_condition_gets_one_finding_at_the_cause(condition, subject, words):
    [finding] = findings(completion(condition))
    assert (finding.code.name, finding.subject) == ("INVALID_CEL_SYNTAX", subject)
    assert words in finding.message


@pytest.mark.parametrize(
    ("wrong", "right", "safe"),
    [
        ('user.a === "===" AND user.b !== 2', 'user.a == "===" AND user.b != 2', True),
        ("user.a = 1", "user.a == 1", True),
        ("user.a =< 1", "user.a <= 1", True),
        ("user.a => 1", "user.a >= 1", True),
        ("user.a => user.b", "user.a >= user.b", False),
        ("user.a <> 1 & user.b", "user.a != 1 && user.b", True),
    ],
)
def test_foreign_operators_are_replaced(wrong, right, safe):
    assert fixed(route(wrong), "INVALID_CEL_SYNTAX") == route(right)
    assert fixes(route(wrong), "INVALID_CEL_SYNTAX")[0].safe is safe


def test_each_place_has_its_own_code():
    source = 'ON_START:\n  BRANCHES:\n    - IF: user.a === 1\n      RESPOND: "Hi"\n'
    assert marks(source) == ["warning malformed-condition ==="]


@pytest.mark.parametrize(
    "condition",
    [
        "the caller is upset",
        '"asks about billing or refunds (any kind)"',
        '"mentions https://example.com"',
        'user.vip AND "sounds upset"',
        'user.site == "https://example.com"',
        "user.a == 1 // only for now",
        "user.a == 1 // TODO: use b == 2",
        'user.a IS SET AND user.a != ""',
        'user.a != null && user.a != ""',
        'input != ""',
        'user.a == ""',
    ],
)
def test_valid_route_conditions_are_silent(condition):
    assert marks(route(condition)) == []


def test_capital_operators_in_a_sentence_are_lowered():
    assert fixed(route('"upset AND NOT a member"'), "malformed-condition") == route('"upset and not a member"')


def test_a_quoted_expression_that_is_broken_is_only_a_warning_on_a_route():
    assert marks(route('"user.a == the same"')) == ["warning malformed-condition user.a == the same"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (completion('"the work is done"'), ["error PLAIN_ENGLISH_COMPLETE_WHEN the work is done"]),
        (completion("user.done"), []),
        (completion('user.done AND "seems happy"'), ['warning prose-condition "seems happy"']),
        ('CONSTRAINTS:\n  - REQUIRE a polite tone\n    ON_FAIL: "No"', ["warning prose-condition a polite tone"]),
        (route("user.a == 1 // AND user.b == 2"), ["warning comment-cuts-condition // AND user.b == 2"]),
        (route("user.a == user.b//2"), ["warning comment-cuts-condition //2"]),
    ],
)
def test_text_that_is_not_evaluated(source, expected):
    assert marks(source) == expected


def test_prose_in_a_gate_is_left_to_the_route_rules():
    source = route("true") + "    ENABLED_WHEN: the caller is a member\n"
    assert underlined(source, "prose-condition") == []


@pytest.mark.parametrize("value", ["", ' ""', ' "// soon"'])
def test_an_activation_needs_a_condition(value):
    source = f"GATHER:\n  city:\n    required: false\n    activation:\n      when:{value}\n"
    assert [finding.code.name for finding in findings(source)] == ["INVALID_CEL_SYNTAX"]


def test_a_presence_test_becomes_is_set():
    assert fixed(route("user.b OR '' != user.a"), "empty-string-test") == route("user.b OR user.a IS SET")


@pytest.mark.parametrize(
    "start", ['MEMORY:\n  session:\n    - note\n      INITIAL: ""\n', 'ON_START:\n  SET: note = ""\n']
)
def test_a_variable_that_starts_empty_may_be_compared_with_the_empty_string(start):
    assert underlined(start + route('note != ""'), "empty-string-test") == []


@pytest.mark.parametrize(("items", "count"), [(36, 0), (38, 1)])
def test_a_long_condition_is_fine_until_it_has_too_many_parts(items, count):
    clause = f"user.a IN {list(range(items))}"
    assert len(findings(completion(" OR ".join([clause] * 100)), "CEL_EXPRESSION_LIMIT")) == count


@pytest.mark.parametrize(("value", "expected"), [("ADD(1, 2", ["("]), ("https://a.b/?c=d", []), ("smile :(", [])])
def test_a_value_that_does_not_parse_is_text_unless_it_starts_as_a_call(value, expected):
    assert underlined(f"ON_START:\n  SET: a = {value}\n", "invalid-value") == expected


@pytest.mark.parametrize("sentence", ["the bill is > 100 euros", "they ask for help(urgent) = yes"])
def test_a_routes_sentence_with_a_sign_in_it_is_no_error(sentence):
    assert marks(f"HANDOFF:\n  - TO: Billing\n    WHEN: {sentence}\n") == [f"warning malformed-condition {sentence}"]


@pytest.mark.parametrize("condition", ["input IS SET", "input IS NOT SET", "user.list[0].name"])
def test_a_comment_may_follow_any_part_of_a_condition(condition):
    assert marks(f"COMPLETE:\n  - WHEN: {condition} // a remark\n") == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('input in ["a", "b"', ["error INVALID_CEL_SYNTAX ["]),
        ('"input === 1"', ["error INVALID_CEL_SYNTAX ==="]),
        (">\n      input == 1 // first\n      OR input == 2", ["warning comment-cuts-condition // first"]),
        ("|\n      input == 1 OR // first\n      input == 2", []),
    ],
)
def test_a_route_is_an_expression_where_its_signs_say_so(condition, expected):
    assert marks(f"HANDOFF:\n  - TO: Billing\n    WHEN: {condition}\n") == expected


@pytest.mark.parametrize(
    ("condition", "is_safe"),
    [("input IS SET & user.a", True), ("input IS SET | user.a", False), ("input| IS SET", False)],
)
def test_a_sign_is_mended_unasked_only_if_the_condition_then_parses(condition, is_safe):
    assert [fix.safe for fix in findings(f"COMPLETE:\n  - WHEN: {condition}\n")[0].list_fixes()] == [is_safe]


@pytest.mark.parametrize(
    ("condition", "is_text"),
    [("user.done", True), ("user.done AND NOT user.busy", True), ("!user.busy", False), ("user.done IS SET", False)],
)
def test_a_quoted_completion_without_an_operator_is_text(condition, is_text):
    expected = [f'warning prose-condition "{condition}"'] if is_text else []
    assert marks(f'COMPLETE:\n  - WHEN: "{condition}"') == expected


@pytest.mark.parametrize(("condition", "is_safe"), [("user.tier === 1", True), ('"user.tier === 1"', False)])
def test_a_sign_in_what_may_be_words_for_the_model_is_not_changed_unasked(condition, is_safe):
    [found] = findings(f"HANDOFF:\n  - TO: Billing\n    WHEN: {condition}", "INVALID_CEL_SYNTAX")
    assert [fix.safe for fix in found.list_fixes()] == [is_safe]
