"""Each key of a route test, and each of the four results."""

from pathlib import Path

import pytest

from support.projects import files_of
from support.route_tests import SHOP, changed, result, results

LOOK_UP = 'ANSWERS: code = 7\nTOOLS: look_up = {id: "c-2"}\nRUN: ask\n'
READ_ONLY = changed(SHOP, "access: readwrite", "access: read")
HUB = "agents/hub.agent.abl"


@pytest.mark.parametrize(
    "lines",
    [
        'GIVEN: intent.category = "verify"\nALLOWED: true',
        "ALLOWED: false",
        'EXPECT: granted_memory.workflow.customer_id == "c-1"',
        "GIVEN: workflow.customer_id = null\nEXPECT: granted_memory.workflow.customer_id IS NOT SET",
        "EXPECT: [region IS NOT SET, granted_memory.user.tier IS NOT SET]",
        'STORED: user.tier = "gold"\nEXPECT: granted_memory.user.tier == "gold"',
        'GIVEN:\n  region: "{{north"\nEXPECT: _handoff_summary == "From the {{north."',
        "GIVEN: case_number = 7\nEXPECT: case_number IS NOT SET",
        'GIVEN: region = {name: "north", zip: [1, -2]}\nEXPECT: region.zip[1] == -2',
        f'{LOOK_UP}AFTER: workflow.customer_id == "c-2"',
        'ANSWERS: granted_memory.workflow.customer_id = "c-3"\nAFTER: workflow.customer_id == "c-3"',
        "REFUSED: user.tier",
    ],
)
def test_passes(lines):
    found = result(lines)
    assert (found.status, list(found.remarks)) == ("pass", [])


@pytest.mark.parametrize(
    ("lines", "files", "message"),
    [
        (
            'GIVEN: intent.category = "claim"\nALLOWED: true',
            SHOP,
            f'The route is not allowed.\nWHEN: intent.category == "verify" is false ({HUB}:22)\n'
            'intent.category = "claim" (given, routes.abltest:3)',
        ),
        (
            'EXPECT: granted_memory.workflow.customer_id == "c-2"',
            SHOP,
            '`granted_memory.workflow.customer_id == "c-2"` is false.\n'
            f'granted_memory.workflow.customer_id = "c-1" (set, {HUB}:15)',
        ),
        ("EXPECT: granted_memory.user.tier IS SET", SHOP, "has no value (it has no value and no default, so nothing"),
        (f'{LOOK_UP}AFTER: workflow.customer_id == "c-1"', SHOP, "The steps that ran: ask, check, record."),
        (LOOK_UP, READ_ONLY, "is refused (granted_memory_read_only), and REFUSED does not list it."),
        (f"{LOOK_UP}REFUSED: [workflow.customer_id]", SHOP, "is not refused: its grant is readwrite."),
        (f"{LOOK_UP}REFUSED: [user.tier]", SHOP, "No write of user.tier is made."),
        ("ANSWERS: code = 7\nTOOLS: look_up = null\nRUN: ask", SHOP, "Then the call of look_up fails"),
        ("AFTER: region IS NOT SET", changed(SHOP, "RETURN: true", "RETURN: false"), "There is no return"),
    ],
)
def test_fails_with_the_values_and_their_origins(lines, files, message):
    found = result(lines, files)
    assert found.status == "fail"
    assert message in found.message


@pytest.mark.parametrize(
    ("lines", "files", "message"),
    [
        ("RUN: ask", SHOP, "Give code in ANSWERS."),
        ("ANSWERS: code = 7\nRUN: ask\nAFTER: workflow.customer_id IS SET", SHOP, "Give look_up in TOOLS."),
        ("RUN: ask\nREFUSED: [workflow.customer_id]", READ_ONLY, "Give code in ANSWERS."),
        ('AFTER: workflow.customer_id == "c-1"', SHOP, "name one in RUN"),
        ("ALLOWED: true", changed(SHOP, 'intent.category == "verify"', '"they want to sign in"'), "a model judges"),
        ('GIVEN: note = "x"\nEXPECT: note IS SET', SHOP, "the guide on grants says that it stays"),
        ('GIVEN: region = "north"\nEXPECT: region matches "n.*"', SHOP, "regular expressions are not run"),
        ("RUN: ask", {HUB: SHOP[HUB], "v.agent.yaml": "agent: Verifier\n"}, "not in a file that could be read"),
        ("ALLOWED: false", {**SHOP, "twin.abl": SHOP[HUB]}, "several agents named Hub"),
    ],
)
def test_is_unknown_with_what_to_give_or_why(lines, files, message):
    found = result(lines, files)
    assert found.status == "unknown"
    assert message in found.message


@pytest.mark.parametrize(
    "lines",
    [
        "EXPECT: regoin IS NOT SET",
        "EXPECT: regoin IS NOT SET  # abl: ignore[unknown-test-name]",
        "EXPECT: granted_memory.workflow.customer IS NOT SET",
        "EXPECT: granted_memory.workflow.customer_id.number IS NOT SET",
        "EXPECT: user.level IS NOT SET",
        "EXPECT: session.plan IS NOT SET",
        f"{LOOK_UP}AFTER: found.identity IS NOT SET",
        "GIVEN: regoin = 1\nEXPECT: region IS NOT SET",
        "EXPECTS: region IS SET",
        "  EXPECT: region IS SET",
        "EXPECT: (region IS SET",
        "EXPECT: NOSUCH(region)",
        "ALLOWED: false\nEXPECT: region IS SET",
        "GIVEN: region = 1e999",
    ],
)
def test_a_mistake_is_an_error_whatever_the_settings_say(lines):
    config = '[severity]\nunknown-test-name = "off"\nunknown-key = "off"'
    (found,) = results(f"TEST: one\nROUTE: Hub -> Verifier\n{lines}\n", config=config)
    assert found.status == "error"


def test_every_check_is_reported_and_the_worst_decides():
    found = result('GIVEN: note = 1\nEXPECT:\n  - note == 1\n  - region IS SET\n  - handoff_from == "Hub"')
    assert [(each.status, each.place.span.line) for each in found.remarks] == [("unknown", 4), ("fail", 5)]
    assert found.status == "fail"


def test_tests_share_nothing_and_one_mistake_spoils_no_other():
    found = results(
        f"TEST: a\nROUTE: Hub -> Verifier\n{LOOK_UP}AFTER: workflow.customer_id IS SET\n"
        "TEST: b\nROUTE: Hub -> Nobody\n"
        'TEST: a\nROUTE: Hub -> Verifier\nEXPECT: granted_memory.workflow.customer_id == "c-1"\n'
    )
    assert [each.status for each in found] == ["pass", "error", "pass"]


def test_a_pass_says_what_it_assumes():
    assert "Assumed: a write through a `readwrite`" in result(f"{LOOK_UP}AFTER: workflow.customer_id IS SET").message


def test_a_file_that_cannot_be_read_is_an_error():
    (found,) = results("TEST: a\n<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    assert (found.name, found.status) == ("routes.abltest", "error")


TWO_ROUTES = files_of("""
    HANDOFF:
      - TO: Billing
        WHEN: amount > 100
        CONTEXT:
          set: {queue: "large", kind: "bill"}
      - TO: Billing
        WHEN: amount > 0 AND amount < 200
        CONTEXT:
          set: {queue: "small", kind: "bill"}
""")


@pytest.mark.parametrize(
    ("lines", "status", "message"),
    [
        ('GIVEN: amount = 500\nALLOWED: true\nEXPECT: queue == "large"', "pass", ""),
        ('GIVEN: amount = 5\nEXPECT: queue == "small"', "pass", ""),
        ('GIVEN: amount = 5\nEXPECT: queue == "large"', "fail", 'queue = "small"'),
        ("ALLOWED: false", "pass", ""),
        ("GIVEN: amount = 5\nALLOWED: false", "fail", "amount > 0 AND amount < 200 is true"),
        ('EXPECT: queue == "small"', "unknown", "none of their WHENs holds"),
        ('GIVEN: amount = 150\nEXPECT: queue == "large"', "unknown", "order or PRIORITY"),
        ('GIVEN: amount = 150\nEXPECT: kind == "bill"', "pass", ""),
    ],
)
def test_the_whens_choose_among_the_routes_of_a_pair(lines, status, message):
    found = result(lines, TWO_ROUTES, "Desk -> Billing")
    assert found.status == status
    assert message in found.message


def test_a_remote_target_gets_what_is_passed():
    lines = "GIVEN: case_number = 7\nSTORED: user.tier = 1\nEXPECT: [case_number == 7, granted_memory.user.tier == 1]"
    assert result(lines, route="Hub -> Partner").status == "pass"


def test_a_file_of_the_first_release_still_passes():
    stored = Path(__file__).with_name("first_release.abltest").read_text(encoding="utf-8")
    assert [each.status for each in results(stored)] == ["pass", "pass"]
