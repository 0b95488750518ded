from textwrap import indent

import pytest

from support.rules import marks, underlined

ROUTE = """\
TOOLS:
  balance(card?: string) -> {total: number}
HANDOFF:
  - TO: Billing
    EXPECT_RETURN: true
    HAND_BACK: when_finished
    ON_RETURN:
"""


def on_return(keys, rest=""):
    return marks(ROUTE + indent(keys, "      ") + "\n" + rest)


def test_calls_run_in_order_and_bind_their_results():
    calls = (
        "CALL: balance\nCALL: balance\n  WITH:\n    card: session.card\n  AS: owed\n  WHEN: _balance_result.total > 0"
    )
    assert on_return(calls, "COMPLETE:\n  - WHEN: owed.total == 0\n") == []


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("CALL:", "error E337 CALL"),
        ("CALL: balance\n  AS: owed\nCALL: balance\n  AS: owed", "error E338 owed"),
        ("CALL: balance\nAS: owed\nCALL: balance", "error E203 AS"),
        ("CALL: balanse", "warning unknown-tool balanse"),
    ],
)
def test_one_slip_gives_one_finding(keys, expected):
    assert on_return(keys) == [expected]


@pytest.mark.parametrize("margin", ["", "    ", "      "])
def test_a_comment_in_a_block_condition_may_stand_at_any_depth(margin):
    when = f"    WHEN: |\n      session.member == true\n{margin}# adults only\n      && session.age >= 18\n"
    assert marks(f"HANDOFF:\n  - TO: Billing\n{when}    RETURN: false\n") == []


@pytest.mark.parametrize(
    ("action", "target", "expected"),
    [
        ("continue", "", []),
        ("resume_intent", "", ["HAND_BACK"]),
        ("continue", "COMPLETE:\n  - WHEN: true\n", ["HAND_BACK"]),
        ("continue", 'GATHER:\n  card:\n    prompt: "Card?"\n', ["HAND_BACK"]),
        ("continue", 'GATHER:\n  card:\n    prompt: "Card?"\n    required: false\n', []),
    ],
)
def test_hand_back_is_for_a_target_that_only_reasons(action, target, expected):
    source = f"{ROUTE}      action: {action}\n# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: x\n{target}"
    assert underlined(source, "ignored-key") == expected
