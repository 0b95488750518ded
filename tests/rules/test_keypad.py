from textwrap import indent

import pytest

from support.rules import fixed, marks

TAKES_KEY = "DTMF: { finishKeyAlone: value }\n"
WRONG_TYPE = ["error GATHER_DTMF_FINISH_KEY_ALONE_VALUE_TYPE value"]
REFUSED = ["warning GATHER_DTMF_FINISH_KEY_ALONE_NEVER_ACCEPTED value"]


def step(field):
    head = "FLOW:\n  ask:\n    REASONING: false\n    THEN: COMPLETE\n    GATHER:\n      - choice: required\n"
    return f"{head}{indent(field, ' ' * 8)}\n"


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (TAKES_KEY + "type: phone", WRONG_TYPE),
        (TAKES_KEY + "type: email", WRONG_TYPE),
        (TAKES_KEY + "list: true", WRONG_TYPE),
        (TAKES_KEY + "options: [1, 2]", REFUSED),
        (TAKES_KEY + "validate: enum(1, 2)", REFUSED),
        ('DTMF: { finishKeyAlone: value, finishOnKey: "#" }\noptions: [1, *]', REFUSED),
        (TAKES_KEY + "options: [1, *]", []),
        (TAKES_KEY + 'options:\n  - "1"\n  - "#"', []),
        (TAKES_KEY + 'validate: "^[0-9]$"', []),
    ],
)
def test_a_field_that_takes_the_finish_key_as_its_value(field, expected):
    assert marks(step(field)) == expected


UNREAD = "GATHER_DTMF_FINISH_KEY_ALONE_INPUT_UNUSED"
AS_INPUT = "CONVERSATION:\n  listening:\n    dtmf:\n      finishKeyAlone: input\n"
PROFILE = "BEHAVIOR_PROFILE: keys\nPRIORITY: 1\nWHEN: true\n" + AS_INPUT
ASKS = step('prompt: "Which?"')


@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        (ASKS + AS_INPUT, True),
        (ASKS + PROFILE, True),
        (f"{ASKS}USE BEHAVIOR_PROFILE: keys\n# file: keys.abl\n{PROFILE}", True),
        (f"{ASKS}# file: keys.abl\n{PROFILE}", False),
        (f"{ASKS}# file: keys.abl\n{PROFILE}APPLIES_TO: all_agents\n", True),
        (ASKS + AS_INPUT.replace("input", "no_input"), False),
        (ASKS + "    ON_INPUT:\n      - ELSE:\n        THEN: COMPLETE\n" + AS_INPUT, False),
        (ASKS + AS_INPUT + "GATHER:\n  choice:\n    DTMF: { finishKeyAlone: no_input }\n", False),
    ],
)
def test_a_lone_key_that_is_input_needs_a_reader(source, is_reported):
    assert marks(source, UNREAD) == ([f"warning {UNREAD} choice"] if is_reported else [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('prompt: "Which?"', 'prompt: "Which?"\nDTMF: { finishKeyAlone: no_input }'),
        ("DTMF: { digits: 1..4 }", "DTMF: { digits: 1..4, finishKeyAlone: no_input }"),
    ],
)
def test_the_field_can_ignore_a_lone_key(before, after):
    assert fixed(step(before) + AS_INPUT, UNREAD) == step(after) + AS_INPUT
