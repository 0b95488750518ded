"""Completion and definition in a file of route tests."""

import pytest

from abl_lsp.features.completion import complete
from abl_lsp.features.navigation import definition
from support.projects import at_cursor
from support.route_tests import SHOP, TESTS

HEAD = "TEST: one\nROUTE: Hub -> Verifier\n"


def cursor(tests):
    source = "".join(f"# file: {name}\n{content}" for name, content in {**SHOP, TESTS: f"{tests}\n"}.items())
    return at_cursor(source)[:3]


def offered(tests):
    return [item.label for item in complete(*cursor(tests)).items]


@pytest.mark.parametrize(
    ("tests", "labels"),
    [
        (f"{HEAD}RUN: ask\n$0", "TEST,GIVEN,STORED,ALLOWED,EXPECT,ANSWERS,TOOLS,REFUSED,AFTER"),
        ("TEST: one\nROUTE: $0", "Hub -> Verifier,Hub -> Partner"),
        ("TEST: one\nROUTE: H$0 -> Verifier", "Hub"),
        ("TEST: one\nROUTE: Hub -> $0", "Partner,Verifier"),
        (f"{HEAD}RUN: $0", "ask,check,record"),
        (f"{HEAD}TOOLS: $0", "look_up"),
        (f"{HEAD}TOOLS:\n  lo$0", "look_up"),
        (f"{HEAD}ANSWERS:\n  $0", "code,input"),
        (f"{HEAD}STORED: $0", "user.tier,user.nickname"),
        (f"{HEAD}REFUSED: [user.tier, $0]", "workflow.customer_id"),
        (f"{HEAD}REFUSED:\n  - $0", "workflow.customer_id,user.tier"),
        (f"{HEAD}ALLOWED: $0", "true,false"),
        (f'{HEAD}GIVEN: intent.category = "$0', "verify,claim"),
        (f"{HEAD}EXPECT: granted_memory.$0", "granted_memory.workflow.customer_id,granted_memory.user.tier"),
        ("TEST: one\nRUN: $0", ""),
        ("TEST: $0", ""),
    ],
)
def test_what_is_offered(tests, labels):
    assert ",".join(offered(tests)) == labels


@pytest.mark.parametrize("line", ["GIVEN: $0", "GIVEN:\n  region = 1\n  $0", "AFTER:\n  - region IS SET AND $0"])
def test_the_callers_variables_are_offered_and_not_the_targets(line):
    labels = offered(HEAD + line)
    assert {"case_number", "workflow.customer_id", "intent.category"} <= set(labels)
    assert "code" not in labels


def test_on_arrival_the_grants_come_first():
    labels = offered(f"{HEAD}EXPECT: $0")
    assert labels[:4] == [
        "granted_memory.workflow.customer_id",
        "granted_memory.user.tier",
        "region",
        "_handoff_summary",
    ]
    assert "code" in labels


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("RUN: ch$0eck", "  check:"),
        ("ANSWERS: co$0de = 1", "      - code: required"),
        ("GIVEN: case_$0number = 1", "  case_number:"),
        ("TOOLS: look$0_up = 1", "  look_up(code: number) -> {id: string}"),
        ("REFUSED: [user.ti$0er]", "    - user.tier"),
        ("EXPECT: granted_memory.user.ti$0er IS SET", "    - user.tier"),
        ("EXPECT: fou$0nd IS NOT SET", "      AS: found"),
    ],
)
def test_definition(line, written):
    assert [place.file.text.lines[place.span.line] for place in definition(*cursor(HEAD + line))] == [written]
