import pytest

from support.rules import findings, fixed, marks, underlined

USED = "COMPLETE:\n  - WHEN: city IS SET\n"


def top(*lines):
    return USED + "GATHER:\n  city:\n" + "".join(f"    {line}\n" for line in lines)


def step(*lines):
    body = "".join(f"      {line}\n" for line in lines)
    return f"FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n{body}    THEN: COMPLETE\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (top("default: Oslo"), []),
        (step("- city: optional", "  default: Oslo"), ["warning W822 default"]),
        (step("- city: default=Oslo"), ["warning W822 default=Oslo"]),
        (top("type: enum", "options: [a, b]", "max_retries: 2"), []),
        (top("validat: a", "max_retries: 2"), ["warning W170 validat"]),
        (top("max_retries: 2", "retry_prompt: x"), ["error GATHER_VALIDATION_RULE_REQUIRED max_retries"]),
        (step("- city: required", "  max_retries: 2"), ["warning GATHER_VALIDATION_RULE_REQUIRED max_retries"]),
        (top('validate: "^[a-z]+$"') + step("- city: required", "  max_retries: 2"), []),
        (top("type: enum"), ["warning missing-key city"]),
        (top("prompt_mode: extract_only"), ["warning missing-key extract_only"]),
        (top("prompt_mode: extract_only", "required: false"), []),
        (top("activation: Progressive"), ["warning invalid-value Progressive"]),
        (step("- city: required", "  activation: Progressive"), []),
        (step("- city: required", "  transient: true"), ["warning ignored-key transient"]),
        (top("validate: a", "validation_process: CODE"), ["warning ignored-key CODE"]),
        (top("mask_config:", "  show_last: 2"), ["warning ignored-key mask_config"]),
        (top("sensitive_display: mask", "mask_config:", "  showLast: 2"), ["warning ignored-key showLast"]),
        (step("- session_id: required"), ["warning SYSTEM_IDENTIFIER_SHADOW session_id"]),
    ],
)
def test_settings(source, expected):
    assert marks(source) == expected


def test_retry_settings_are_removed_together():
    source = top("max_retries: 2", "retry_prompt: x", "prompt: y")
    assert fixed(source, "GATHER_VALIDATION_RULE_REQUIRED") == top("prompt: y")


def chain(**dependencies):
    fields = (f"  {name}:\n    activation: progressive\n    depends_on: [{on}]\n" for name, on in dependencies.items())
    return "GATHER:\n" + "".join(fields)


@pytest.mark.parametrize(
    ("source", "circles"),
    [
        (chain(a="b, c", b="d", c="d", d=""), []),
        (chain(a="a"), ["a -> a"]),
        (chain(a="b", b="c", c="b"), ["b -> c -> b"]),
        (chain(a="b", b="a", c="d", d="c"), ["a -> b -> a", "c -> d -> c"]),
    ],
)
def test_each_circle_is_shown_once(source, circles):
    messages = [finding.message for finding in findings(source, "CIRCULAR_DEPENDS_ON")]
    assert messages == [f"These fields wait for each other: {circle}." for circle in circles]


def test_a_long_circle_needs_no_recursion():
    source = chain(**{f"f{n}": f"f{(n + 1) % 4000}" for n in range(4000)})
    assert underlined(source, "CIRCULAR_DEPENDS_ON") == ["f1"]


def test_a_step_depends_only_on_its_own_fields():
    source = top("prompt: x") + step("FIELDS:", "  - zip", "  - street:", "      depends_on: [zip, city]")
    assert underlined(source, "INVALID_DEPENDS_ON_REF") == ["city"]


def test_depends_on_needs_progressive_activation_which_may_be_inherited():
    fields = step("- zip", "- city: required", "  depends_on: [zip]")
    assert "[zip]\n        activation: progressive\n" in fixed(fields, "ignored-key")
    assert marks(top("activation: progressive") + fields) == []


UNUSED = "GATHER:\n  city:\n    prompt: x\n"
CALLER = "# file: agents/hub.agent.abl\nAGENT: Hub\nGOAL: x\nHANDOFF:\n  - TO: {}\n    RETURN: true\n"
MAPS = "    ON_RETURN:\n      MAP:\n        city: town\n"


@pytest.mark.parametrize(
    ("rest", "is_unused"),
    [
        ("", True),
        ("    required: false\n", False),
        ('COMPLETE:\n  - WHEN: true\n    RESPOND: "{{city.name}}"\n', False),
        ("COMPLETE:\n  - WHEN: (city IS SET\n", False),
        ("TOOLS:\n  find(city: string) -> {n: number}\n", False),
        ("MEMORY:\n  session:\n    - city\n", False),
        ("HANDOFF:\n  - TO: Billing\n    PASS: [city]\n", False),
        (step("- city"), False),
        (CALLER.format("Desk") + MAPS, False),
        (CALLER.format("Desk"), True),
        (CALLER.format("Billing") + MAPS, True),
    ],
)
def test_a_required_field_needs_a_consumer(rest, is_unused):
    assert underlined(UNUSED + rest, "UNUSED_REQUIRED_GATHER_FIELD") == ["city"] * is_unused
