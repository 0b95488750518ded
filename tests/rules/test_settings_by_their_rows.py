"""Rules read a setting as its row does, and a variable or tool as the rest of the project does."""

from support.rules import underlined


def test_a_comment_turns_off_a_yes_as_it_does_a_true():
    assert underlined("GATHER:\n  pin:\n    sensitive: yes # careful\n", "boolean-read-as-false") == ["# careful"]


def test_a_field_that_is_read_as_optional_has_no_use_for_a_default():
    assert underlined("GATHER:\n  size:\n    required: no\n    default: 2\n", "W822") == ["default"]


def test_an_unrelated_unknown_key_hides_nothing():
    assert underlined("GATHER:\n  size:\n    type: enum\n    colour: red\n", "missing-key") == ["size"]


def test_a_tools_type_is_read_in_any_case():
    source = "TOOLS:\n  pay(sum: number) -> object\n    type: HTTP\n    method: post\n"
    assert underlined(source, "SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION") == ["pay"]


def test_a_librarys_tool_uses_the_fields_that_it_takes():
    source = """
        TOOLS:
          file: "./shared.tools.abl" [find]
        GATHER:
          city:
            prompt: "Where?"
          colour:
            prompt: "Which?"
        # file: shared.tools.abl
        TOOLS:
          find(city: string) -> object
    """
    assert underlined(source, "UNUSED_REQUIRED_GATHER_FIELD") == ["colour"]


def test_a_guardrail_may_read_a_passed_variable_that_has_a_builtins_name():
    guarded = """
        GUARDRAILS:
          short:
            check: size(content) > 100
    """
    caller = """
        # file: hub.agent.abl
        AGENT: Hub
        GOAL: "Route"
        HANDOFF:
          - TO: Desk
            WHEN: true
            CONTEXT:
              pass: [content]
    """
    assert underlined(guarded, "GUARDRAIL_BUILTIN_NOT_BOUND") == ["content"]
    assert underlined(guarded + caller, "GUARDRAIL_BUILTIN_NOT_BOUND") == []
