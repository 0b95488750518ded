import pytest

from support.rules import fixed, marks


def top(body):
    return "GATHER:\n  code:\n    required: false\n    " + body.replace("\n", "\n    ") + "\n"


def step(body):
    field = f"- code: required\n{body}".replace("\n", "\n        ")
    return f"FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n      {field}\n    THEN: COMPLETE\n"


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?i)^(?<area>\d{3})(?P<rest>-\d{4})?$",
        r"^\p{L}+\x{20}?(?:a|b)*?(?s:.)$",
        r"(\d{3}[-. ]?){2}",
        r"[(?=][]a][^]][[:alpha:]][\w-.][a-z0-9-_][\x41-Z][+-]",
        r"([+*]\+)?a{,2}{x}\Q(\E",
        r"^[A-Z]:\\dir\.txt$",
        r"a+(b)?",
        r"INV(\d+)",
        r"[a-z]",
        "{{config.PATTERN}}",
    ],
)
def test_valid_patterns_are_silent(pattern):
    assert marks(top(f'validate: "{pattern}"')) == marks(step(f'extraction_pattern: "{pattern}"')) == []


@pytest.mark.parametrize(
    ("pattern", "subject"),
    [
        ("a(?=b)", "(?="),
        ("(?<!a)b", "(?<!"),
        (r"(?<x>a)\k<x>", r"\k<x>"),
        ("(a", "("),
        ("a)", ")"),
        ("[a-z", "["),
        ("[a-Z]", "a-Z"),
        ("*.txt", "*"),
        ("a|+", "+"),
        ("a{3,1}", "{3,1}"),
    ],
)
def test_a_flaw_is_underlined(pattern, subject):
    assert marks(top(f'validate: "{pattern}"')) == [f"error AGENT_COMPILATION_FAILED {subject}"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (top(r'validate: "^a(\d+)?$"'), [r"error pattern-too-complex (\d+)?"]),
        (top(f"validate: {'a' * 500}"), []),
        (top(f"validate: {'a' * 501}"), [f"error pattern-too-complex {'a' * 501}"]),
        ('ENTITIES:\n  code:\n    PATTERN: "a(?=b)"\n', ["warning AGENT_COMPILATION_FAILED (?="]),
        (top('validate: "(one* reason"\nvalidation_process: LLM'), []),
        (step('validate: "must be a reason (any"'), []),
        (top("validate: email()"), ["warning pattern-never-matches email()"]),
        (top('type: integer\nvalidate: "^[0-9]$"'), ["warning pattern-never-matches ^[0-9]$"]),
        (top("type: integer\nvalidate: enum(1, 2)"), []),
        (top('extraction_pattern: "(?:a)(b)"\nextraction_group: 2'), ["warning invalid-value 2"]),
        (top('extraction_pattern: "(?<a>a)(b)"\nextraction_group: 2'), []),
        (top("validate:\n  pattern: a\nmax_retries: 2"), ["warning W170 validate"]),
        (step("validate:"), ["warning W174 validate"]),
        (step("validate: [a, b]"), ["warning W175 validate"]),
        (step("validate: [A-Z][0-9]"), []),
    ],
)
def test_rules(source, expected):
    assert marks(source) == expected


@pytest.mark.parametrize(
    ("place", "wrong", "code", "right"),
    [
        (step, "validate: |\n  ^a$", "W174", "validate: ^a$"),
        (step, 'validate: {pattern: "^a$"}', "W175", 'validate: "^a$"'),
        (top, r'validate: "^\\d+\\.\\d$"', "pattern-never-matches", r'validate: "^\d+\.\d$"'),
        (
            top,
            "validate: is a real reason",
            "pattern-never-matches",
            "validate: is a real reason\nvalidation_process: LLM",
        ),
    ],
)
def test_fixes(place, wrong, code, right):
    assert fixed(place(wrong), code) == place(right)
