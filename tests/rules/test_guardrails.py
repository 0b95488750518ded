import pytest

from support.rules import fixed, marks, underlined

UNBOUND = "GUARDRAIL_BUILTIN_NOT_BOUND"
LIMIT = "CONSTRAINTS:\n  - LIMIT tool_args.n < 3 AND tool_args.n > 0 BEFORE calling pay\n    ON_FAIL: BLOCK\n"


def guardrail(*lines):
    return "GUARDRAILS:\n  safe:\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("action: reask",), []),
        (("kind: both", "action: reask", "check: input == output"), []),
        (("kind: handoff", "action: fix"), ["error INVALID_GUARDRAIL_ACTION fix"]),
        (("kind: handoff", "check: handoff == text"), []),
        (("check: tool_input.n > 1",), ["warning GUARDRAIL_CHECK_WARNING tool_input"]),
        (('check: output == "input"',), []),
        (("kinde: input", "check: input == 'a'"), ["warning GUARDRAIL_UNKNOWN_PROPERTY kinde"]),
        (("action: fix",), ["warning missing-key fix"]),
        (("action: fix", "fix_strategy: custom"), ["warning missing-key safe"]),
    ],
)
def test_kind_action_and_check_agree(lines, expected):
    assert marks(guardrail(*lines)) == expected


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", ["tool_args"]),
        ("EXECUTION:\n  guardrail_builtins: true\n", []),
        ("EXECUTION:\n  guardrail_buil\n", []),
        ("MEMORY:\n  session:\n    - tool_args\n", []),
    ],
)
def test_tool_args_needs_the_setting(rest, expected):
    assert underlined(LIMIT + rest, UNBOUND) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("EXECUTION:\n  guardrail_builtins: false\n", "EXECUTION:\n  guardrail_builtins: true\n"),
        ("EXECUTION:\n  max_tokens: 9\n", "EXECUTION:\n  max_tokens: 9\n  guardrail_builtins: true\n"),
        ("", "\nEXECUTION:\n  guardrail_builtins: true\n"),
    ],
)
def test_the_setting_is_switched_on(before, after):
    assert fixed(before + LIMIT, UNBOUND) == after + LIMIT


@pytest.mark.parametrize(("kind", "read", "meant"), [("handoff", "input", "handoff"), ("both", "handoff", "text")])
def test_each_kind_is_pointed_to_its_own_variable(kind, read, meant):
    source = f"GUARDRAILS:\n  clean:\n    kind: {kind}\n    check: abl.contains_pii({read})\n"
    assert fixed(source, "GUARDRAIL_CHECK_WARNING") == source.replace(f"({read})", f"({meant})")


def test_content_can_be_read_as_text_without_the_setting():
    source = "GUARDRAILS:\n  clean:\n    check: abl.contains_pii(content)\n"
    assert fixed(source, "GUARDRAIL_BUILTIN_NOT_BOUND", "Change") == source.replace("content", "text")
