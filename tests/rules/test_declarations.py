from textwrap import indent

import pytest

from support.rules import findings, fixed, marks, underlined

WRITERS, MISMATCH = "MEMORY_MODEL_WRITERS_INVALID", "SESSION_READONLY_DECLARATION_MISMATCH"
HIDDEN, EVENT = "MEMORY_MODEL_VISIBLE_PATH_UNSUPPORTED", "unknown-recall-event"
BILLING = '# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Bill"\n'


def plan(body):
    return f'MEMORY:\n  session:\n    - plan\n{indent(body, "      ")}\nON_START:\n  SET: plan = "basic"\n'


def hidden(path):
    return f"MEMORY:\n  persistent:\n    - PATH: {path}\n      MODEL_VISIBLE: false\n"


def recall(event):
    return f"MEMORY:\n  recall:\n    - ON: {event}\n      ACTION: prompt_llm\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("MODEL_WRITERS: []", []),
        ("MODEL_WRITERS:\n  - Desk\n  - Billing", []),
        ("MODEL_WRITERS:", [f"error {WRITERS} MODEL_WRITERS"]),
        ("MODEL_WRITERS: true", [f"error {WRITERS} true"]),
        ("MODEL_WRITERS: [Desk, Billing]\nMODEL_WRITERS: [Billing, Desk]", []),
        ("MODEL_WRITERS: [Desk]\nMODEL_WRITERS: []", [f"error {WRITERS} MODEL_WRITERS"]),
    ],
)
def test_model_writers(body, expected):
    assert [mark for mark in marks(plan(body)) if "MODEL_WRITER" in mark.split()[1]] == expected


def test_lists_that_differ_between_agents_are_warnings():
    source = plan("MODEL_WRITERS: [Desk]") + BILLING + plan("MODEL_WRITERS: [Billing]")
    assert marks(source, WRITERS) == [f"warning {WRITERS} MODEL_WRITERS"] * 2


@pytest.mark.parametrize(
    ("body", "expected"),
    [("TYPE: string", ["plan"]), ("READONLY: false", ["false"]), ("READONLY: true", []), ("READON", [])],
)
def test_readonly_is_reported_where_it_is_missing(body, expected):
    assert underlined(plan(body) + BILLING + plan("READONLY: true"), MISMATCH) == expected


@pytest.mark.parametrize("path", ["user.*", "user..pin", "user.__proto__.pin", "user.cards[last]"])
def test_paths_that_cannot_be_hidden_or_mended(path):
    assert [found.list_fixes() for found in findings(hidden(path), HIDDEN)] == [[]]
    assert marks(hidden(path).replace("false", "true"), HIDDEN) == []


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ("agent:*:after", []),
        ("tool:pay:before", [f"error {EVENT} tool:pay:before"]),
        ("search:before", [f"warning {EVENT} search:before"]),
    ],
)
def test_recall_events(event, expected):
    assert marks(recall(event)) == expected


@pytest.mark.parametrize(("ttl", "expected"), [('"90d"', []), ("12h", []), ('"3 weeks"', ["3 weeks"]), ("30", ["30"])])
def test_a_lifetime_needs_its_unit(ttl, expected):
    source = f"MEMORY:\n  remember:\n    - WHEN: true\n      STORE: input -> user.last\n      TTL: {ttl}\n"
    assert underlined(source, "invalid-value") == expected


def test_source_is_accepted_in_a_flat_memory():
    assert marks("MEMORY:\n  plan:\n    type: string\n    source: tool\n") == []


@pytest.mark.parametrize(
    ("before", "code", "after"),
    [
        (plan("SOURCE: tool  # from the CRM"), "E493", plan("READONLY: true  # from the CRM")),
        (plan("SOURCE: tool\nREADONLY: true"), "E493", plan("READONLY: true")),
        (plan("MODEL_WRITERS: Desk, Billing"), WRITERS, plan("MODEL_WRITERS: [Desk, Billing]")),
        (hidden("execution_tree.cards[0].pin"), HIDDEN, hidden("execution_tree.cards.0.pin")),
        (recall("ON_START"), EVENT, recall("session:start")),
    ],
)
def test_fixes(before, code, after):
    assert fixed(before, code) == after
