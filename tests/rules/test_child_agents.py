from textwrap import indent

import pytest

from support.rules import fixed, underlined

HANDOFF_FIELD, DELEGATE_FIELD = "UNKNOWN_HANDOFF_RETURN_FIELD", "UNKNOWN_DELEGATE_RETURN_FIELD"
UNMAPPED, HANDS_OFF = "DELEGATE_CHILD_GATHER_INPUT_UNMAPPED", "DELEGATE_CHILD_HANDOFF_UNSUPPORTED"
TOTAL = "HOOKS:\n  before_agent:\n    SET: total = 1\n"
ASKS = 'GATHER:\n  invoice:\n    prompt: "Which?"\n'


def project(section, body, child):
    route = f"{section}:\n  - TO: Billing\n" + (indent(body, "    ") + "\n" if body else "")
    return f'{route}# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Bill"\n{child}'


def mapping(pair, child, returns="true"):
    return project("HANDOFF", f"RETURN: {returns}\nON_RETURN:\n  MAP:\n    {pair}", child)


@pytest.mark.parametrize(
    ("field", "child"),
    [
        ("total.net", TOTAL),
        ("bill", TOTAL.replace("total", "bill.net")),
        ("invoice", ASKS),
        ("user.plan", "MEMORY:\n  persistent:\n    - user.plan\n"),
        ("paid", "TOOLS:\n  look_up() -> {paid: boolean}\n"),
        ("paid", 'TOOLS:\n  file: "../tools/billing.tools.abl"\n'),
        ("paid", "HOOKS:\n  before_agent:\n    SET: pa\n"),
        ("response", ""),
    ],
)
def test_fields_that_the_child_may_have(field, child):
    assert underlined(mapping(f"{field}: got", child), HANDOFF_FIELD) == []


@pytest.mark.parametrize(
    ("source", "code", "expected"),
    [
        (project("HANDOFF", "RETURN: true\nMAP: { sum: got }", TOTAL), HANDOFF_FIELD, ["sum"]),
        (mapping("sum: got", TOTAL, "false"), HANDOFF_FIELD, []),
        (mapping("sum: got", TOTAL, "true\nLOCATION: remote"), HANDOFF_FIELD, []),
        (project("DELEGATE", "RETURNS:\n  sum: got\n  total: due", TOTAL), DELEGATE_FIELD, ["sum"]),
        (project("DELEGATE", "RETURNS:\n  sum: number\n  rows: Invoice[]", TOTAL), DELEGATE_FIELD, []),
        (project("DELEGATE", "", "HANDOFF:\n  - TO: Desk\n    RETURN: True\n"), HANDS_OFF, ["Billing"]),
        (project("DELEGATE", "", "HANDOFF:\n  - TO: Desk\n    EXPECT_RETURN: true\n"), HANDS_OFF, []),
        (project("DELEGATE", "", "HANDOFF:\n  - TO: Desk\n    RETU\n"), HANDS_OFF, []),
        (project("HANDOFF", "RETURN: true", "HANDOFF:\n  - TO: Desk\n"), HANDS_OFF, []),
    ],
)
def test_which_routes_are_checked(source, code, expected):
    assert underlined(source, code) == expected


@pytest.mark.parametrize("pair", ["got: total", "totl: got"])
def test_a_pair_is_swapped_or_respelt(pair):
    assert fixed(mapping(pair, TOTAL), HANDOFF_FIELD) == mapping("total: got", TOTAL)


@pytest.mark.parametrize(
    ("body", "child"),
    [
        ("PASS: [invoice]", ASKS),
        ("INPUT: { invoice: session.invoice }", ASKS),
        ("INPUT:\n  invo", ASKS),
        ("INPUT: { invo", ASKS),
        ("INP", ASKS),
        ("", ASKS + "    required: false\n"),
        ("", ASKS + "    requ\n"),
        ("", ASKS + '    default: "latest"\n'),
        ("", ASKS + "    activation: optional\n"),
    ],
)
def test_a_field_that_is_sent_or_not_needed(body, child):
    assert underlined(project("DELEGATE", body, child), UNMAPPED) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "INPUT:\n  invoice: invoice"),
        ("INPUT:\n  a: b", "INPUT:\n  a: b\n  invoice: invoice"),
        ("INPUT: { a: b }", "INPUT: { a: b, invoice: invoice }"),
        ("PASS: [a]", "PASS: [a, invoice]"),
    ],
)
def test_a_missing_field_is_added_in_the_form_at_hand(before, after):
    assert fixed(project("DELEGATE", before, ASKS), UNMAPPED) == project("DELEGATE", after, ASKS)
