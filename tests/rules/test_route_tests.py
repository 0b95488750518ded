"""What `check` says of a file of route tests, and that it says nothing else because of one."""

import pytest

from support.projects import build
from support.route_tests import SHOP, TESTS, with_tests
from support.rules import findings, findings_in, marks

HEAD = "TEST: one\nROUTE: Hub -> Verifier\n"


def said(tests):
    return [f"{found.code.name}: {found.message}" for found in findings(with_tests(tests))]


def test_every_key_in_every_form_is_clean():
    assert not said("""
        # About the file.
        TEST: the ID comes back: verified, too  # why
        ROUTE: Hub->Verifier
        GIVEN: intent.category = "verify"
        GIVEN:
          region = "north"
          - user.tier = null
          session.channel: "voice"
        STORED: user.tier = "gold"
        ALLOWED: true
        EXPECT:
          - granted_memory.workflow.customer_id == "c-1"
          - granted_memory.user.nickname IS NOT SET
          - _handoff_summary contains "north" AND handoff_from == "Hub"
        ANSWERS:
          code = -12
          input = "yes"
        TOOLS: look_up = {
          id: "c-2", tags: ["a", 1.5, {deep: true}]
          }
        RUN: ask
        REFUSED: [user.tier]
        AFTER: workflow.customer_id == "c-2"
          AND found.id IS NOT SET

        test: in lower case
        route: Hub -> Partner
        expect: [region IS SET, case_number IS NOT SET]
        refused:
          - granted_memory.user.tier
    """)


@pytest.mark.parametrize(
    ("lines", "mark", "advice"),
    [
        ("EXPCET: region IS SET", "warning unknown-key EXPCET", "Did you mean 'EXPECT'?"),
        ("AGENT: Other", "warning unknown-key AGENT", "is not a section"),
        ("ALLOWED: maybe", "warning invalid-value maybe", "true or false"),
        ("EXPECT:", "warning invalid-value EXPECT", "no condition"),
        ("AFTER:\n  - region IS SET\n  -", "warning invalid-value -", "no condition"),
        ('EXPECT: region = "x"', "error INVALID_CEL_SYNTAX =", "Write '=='"),
        ("EXPECT: the region is north", "warning prose-condition the region is north", "Write an expression"),
        ("GIVEN: region", "warning invalid-value region", "name = value"),
        ("GIVEN: region =", "warning invalid-value region", "write `null`"),
        ("GIVEN: region = north", "warning invalid-value north", "not a literal"),
        ("GIVEN: region = 1 + 2", "warning invalid-value 1 + 2", "not a literal"),
        ("GIVEN: regoin = 1", "error unknown-test-name regoin", "Did you mean 'region'?"),
        ("GIVEN: regoin = 1\nEXPECT: regoin == 1", "error unknown-test-name regoin", "Did you mean 'region'?"),
        ("GIVEN: customer_id = 1", "error unknown-test-name customer_id", "Did you mean 'workflow.customer_id'?"),
        ("EXPECT: tier IS SET", "error unknown-test-name tier", "Did you mean 'granted_memory.user.tier'?"),
        ("GIVEN: weather = 1", "error unknown-test-name weather", "Neither 'Hub' nor 'Verifier'"),
        ("GIVEN: intent.categry = 1", "error unknown-test-name intent.categry", "'intent.category'"),
        ('GIVEN: intent.category = "verfy"', "error unknown-test-name verfy", "Did you mean 'verify'?"),
        ("STORED: user.teir = 1", "error unknown-test-name user.teir", "Did you mean 'user.tier'?"),
        ("ANSWERS: coed = 1", "error unknown-test-name coed", "Did you mean 'code'?"),
        ("ANSWERS: case_number = 1", "error unknown-test-name case_number", "not a field or variable of 'Verifier'"),
        ("TOOLS: lookup = 1", "error unknown-test-name lookup", "Did you mean 'look_up'?"),
        ("RUN: finish", "error unknown-test-name finish", "Use ask, check or record."),
        ("REFUSED: [region]", "error unknown-test-name region", "does not grant"),
        ("EXPECT: regoin IS NOT SET", "error unknown-test-name regoin", "Did you mean 'region'?"),
        ("EXPECT: weather IS NOT SET", "error unknown-test-name weather", "Neither"),
        ("AFTER: workflow.id IS NOT SET", "error unknown-test-name workflow.id", "Neither"),
        ("AFTER: found.idd IS NOT SET", "error unknown-test-name found.idd", "Did you mean 'found.id'?"),
        (
            "EXPECT: granted_memory.user.teir IS NOT SET",
            "error unknown-test-name granted_memory.user.teir",
            "Did you mean 'granted_memory.user.tier'?",
        ),
        (
            "EXPECT: granted_memroy.user.tier IS NOT SET",
            "error unknown-test-name granted_memroy.user.tier",
            "Did you mean 'granted_memory.user.tier'?",
        ),
        ("\nTEST: one\nROUTE: Hub -> Verifier", "warning duplicate-test one", "already has a test"),
        ("\nTSET: two\nROUTE: Hub -> Verifier", "warning unknown-key TSET", "Did you mean 'TEST'?"),
        ("\nTEST: two", "warning missing-key two", "has no `ROUTE"),
        ("\nTEST:\nROUTE: Hub -> Verifier", "warning invalid-value TEST", "no name"),
        ("\nTEST: two\n  ROUTE: Hub -> Verifier", "warning invalid-value two", "at the margin"),
        ("\nTEST: two\nROUTE: Hub", "warning invalid-value Hub", "Caller -> Target"),
        ("\nTEST: two\nROUTE: Hbu -> Verifier", "error unknown-test-route Hbu", "Did you mean 'Hub'?"),
        ("\nTEST: two\nROUTE: Hub -> Verifer\nRUN: x", "error unknown-test-route Verifer", "Did you mean 'Verifier'?"),
        ("\nTEST: two\nROUTE: Verifier -> Hub", "error unknown-test-route Hub", "has no route to 'Hub'"),
        ("\nTEST: two\nROUTE: Hub -> Partner\nRUN: ask", "error unknown-test-name ask", "is remote"),
        ("ROUTE: Hub -> Partner", "warning duplicate-key ROUTE", "ROUTE"),
        ("  ALLOWED: true", "warning wrong-indentation ALLOWED", "ALLOWED"),
    ],
)
def test_one_slip_gives_one_finding(lines, mark, advice):
    source = with_tests(f"{HEAD}{lines}\n")
    assert marks(source) == [mark]
    assert advice in findings(source)[0].message


def test_keys_ahead_of_the_first_test_belong_to_none():
    assert marks(with_tests(f'GIVEN: region = "x"\n{HEAD}')) == ["warning missing-key GIVEN"]


@pytest.mark.parametrize(
    "lines",
    [
        'GIVEN: note = "x"\nEXPECT: note IS SET',
        "GIVEN: session.plan = 1",
        "GIVEN: _x = 1",
        "GIVEN: customer_id = 1\nEXPECT: customer_id IS SET",
    ],
)
def test_a_test_may_bring_a_name_of_its_own(lines):
    assert not said(f"{HEAD}{lines}\n")


def test_nothing_is_missing_from_an_agent_that_cannot_be_read():
    files = with_tests(f"{HEAD}RUN: anything\nANSWERS: whatever = 1\nEXPECT: whatever == 1\n")
    del files["agents/verifier.agent.abl"]
    assert marks({**files, "agents/verifier.agent.yaml": "agent: Verifier\ngoal: Verify\n"}) == []


@pytest.mark.parametrize("tests", [f"{HEAD}GIVEN: spare = 1\nAFTER: spare == 1\n", "<<<<<<< a\n=======\n>>>>>>> b\n"])
def test_a_test_changes_nothing_that_is_said_of_agents(tests):
    def of_agents(files):
        return [
            (each.code.name, each.subject) for each in findings_in(build(files)) if TESTS not in each.place.file.path
        ]

    hub = (
        SHOP["agents/hub.agent.abl"]
        .replace("- region", "- region\n    - spare")
        .replace("TO: Verifier", "TO: Verifier\n  - TO: Nobody\n  - TO: Verifier")
    )
    flawed = {**SHOP, "agents/hub.agent.abl": hub}
    assert {"spare", "Nobody"} <= {subject for _, subject in of_agents(flawed)}
    assert of_agents({**flawed, TESTS: tests}) == of_agents(flawed)
