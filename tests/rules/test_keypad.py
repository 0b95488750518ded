from textwrap import indent

import pytest

from support.rules import marks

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
