"""The fix that creates a missing step."""

import pytest

from support.rules import fixed, fixes

NEW = "\n  pay:\n    REASONING: false\n    THEN: COMPLETE\n"
ASK = "  ask:\n    REASONING: false\n    ON_INPUT:\n      - IF: input IS SET\n        THEN: pay\n"
PART = "  part:\n    REASONING: false\n    THEN: COMPLETE\n"


def test_it_stands_below_the_step_that_names_it():
    ask = f"{ASK}    THEN: part\n"
    assert fixed(f"FLOW:\n{ask}\n{PART}", "unknown-step", "Create step 'pay'") == f"FLOW:\n{ask}{NEW}\n{PART}"


def test_it_stands_last_where_it_would_come_between_a_step_and_the_next_in_order():
    assert fixed(f"FLOW:\n{ASK}{PART}", "unknown-step", "Create") == f"FLOW:\n{ASK}{PART}{NEW}"


def test_it_may_be_the_first_step():
    assert fixed("FLOW:\n  entry_point: pay\n", "unknown-step", "Create") == f"FLOW:\n  entry_point: pay\n{NEW}"


def test_it_stands_at_the_margin_where_the_others_do():
    flow = "FLOW:\nask:\n  REASONING: false\n  THEN: pay\n"
    assert fixed(flow, "unknown-step", "Create") == f"{flow}\npay:\n  REASONING: false\n  THEN: COMPLETE\n"


@pytest.mark.parametrize("name", ["entry_point", "pay-up"])
def test_no_step_is_offered_under_a_name_that_none_can_have(name):
    assert fixes(f"FLOW:\n  ask:\n    REASONING: false\n    THEN: {name}\n", "unknown-step") == []


@pytest.mark.parametrize(("first", "count"), [("THEN: step_1", 2), ("THEN: COMPLETE", 1)])
def test_a_near_name_is_a_new_step_unless_nothing_else_leads_to_its_neighbour(first, count):
    flow = f"FLOW:\n  ask:\n    ON_FAIL: step_2\n    {first}\n  step_1:\n    REASONING: false\n"
    assert len(fixes(flow, "unknown-step")) == count
