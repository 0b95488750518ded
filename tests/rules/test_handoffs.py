from textwrap import indent

import pytest

from support.rules import fixed, marks, underlined

FAILURE, NO_RETURN = "INVALID_HANDOFF_FAILURE_ACTION", "HANDOFF_ON_RETURN_WITHOUT_RETURN"
HANDLERS = 'RETURN_HANDLERS:\n  thank:\n    RESPOND: "Thanks."\n    RESUME_INTENT: false\n'
SETS = "ON_START:\n  SET: invoice_id = session.invoice\n  SET: line1 = 1\n"


def route(body):
    return f"HANDOFF:\n  - TO: Billing\n{indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("ON_FAILURE: continue", []),
        ('ON_FAILURE: "escalate"', []),
        ('ON_FAILURE: RESPOND "Sorry."', []),
        ('ON_FAILURE: "Sorry."', [f'warning {FAILURE} "Sorry."']),
        ('ON_FAILURE:\n  ACTION: respond\n  MESSAGE: "Sorry."', []),
        ("ON_FAILURE: { action: escalate }", []),
        ("ON_FAILURE: RETRY 2", [f"error {FAILURE} RETRY"]),
        ("TIMEOUT: 30", ["warning ignored-key TIMEOUT"]),
        ('TIMEOUT: 30\nENDPOINT: "https://a.example"', []),
        ("EXPECT_RETURN: true\nON_RETURN: thank", []),
        ('RETURN: true\nON_RETURN: "resume_intent"', []),
        ("RETURN: true\nON_RETURN: thanks", ["warning unknown-return-handler thanks"]),
        ("RETURN: true\nON_RETURN:\n  handler: continue", ["warning unknown-return-handler continue"]),
        ("RETURN: false\nON_RETURN: thank", [f"warning {NO_RETURN} ON_RETURN"]),
        ("RETURN: tr\nON_RETURN: thank", ["warning boolean-read-as-false tr"]),
        ("RETU\nON_RETURN: thank", ["error syntax-error RETU"]),
    ],
)
def test_route_keys(body, expected):
    assert marks(HANDLERS + route(body)) == expected


@pytest.mark.parametrize(
    ("before", "code", "after"),
    [
        ('ON_FAILURE: "Sorry."', FAILURE, 'ON_FAILURE: RESPOND "Sorry."'),
        ("ON_RETURN: continue", NO_RETURN, "RETURN: true\nON_RETURN: continue"),
        ("EXPECT_RETURN: True\nON_RETURN: continue", NO_RETURN, "EXPECT_RETURN: true\nON_RETURN: continue"),
        ("RETURN: true\nON_RETURN: contine", "unknown-return-handler", "RETURN: true\nON_RETURN: continue"),
    ],
)
def test_fixes(before, code, after):
    assert fixed(route(before), code) == route(after)


@pytest.mark.parametrize(
    ("name", "is_slip"),
    [("invoice_di", True), ("Invoice_id", True), ("invoice_idd", True), ("invoice", False), ("line2", False)],
)
def test_only_a_slip_in_pass_is_reported(name, is_slip):
    assert underlined(SETS + route(f"PASS: [{name}, invoice_id]"), "misspelt-pass") == [name] * is_slip


def test_a_name_that_was_received_can_be_passed_on():
    caller = (
        '# file: agents/door.agent.abl\nAGENT: Door\nGOAL: "Greet"\nHANDOFF:\n  - TO: Desk\n    PASS: [invoice_ids]\n'
    )
    assert marks(SETS + route("PASS: [invoice_ids]") + caller, "misspelt-pass") == []
