from textwrap import indent

import pytest

from support.rules import underlined

GATE = 'ON_INPUT:\n  - IF: input == "yes"\n    THEN: COMPLETE\n  - ELSE:\n    THEN: ESCALATE'
ASKS = 'RESPOND: "Books?"\nON_INPUT:\n  - ELSE:\n    THEN: next'


def gates_in(**steps):
    bodies = (f"  {name}:\n    REASONING: false\n{indent(keys, '    ')}\n" for name, keys in steps.items())
    return underlined("FLOW:\n" + "".join(bodies), "FLOW_ON_INPUT_GATE_AFTER_CONSUMED_INPUT")


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (ASKS, ["next"]),
        ("GATHER:\n  - title: required\nON_RESULT:\n  - ELSE:\n    THEN: next", ["next"]),
        (ASKS + '\n    RESPOND: "Sure?"', []),
        ("SET: a = 1\nTHEN: next", []),
    ],
)
def test_only_a_silent_way_from_a_used_message_counts(first, expected):
    assert gates_in(first=first, next=GATE) == expected


@pytest.mark.parametrize(
    ("between", "expected"), [("SET: a = 1", ["last"]), ('RESPOND: "Sure?"', []), ("DO:\n  - SET: a = 1", [])]
)
def test_the_way_may_lead_through_other_steps(between, expected):
    assert gates_in(first=ASKS, next=f"{between}\nTHEN: last", last=GATE) == expected
