"""The caller's values at the start, and which routes they allow."""

from textwrap import dedent

import pytest

from support.transfers import UNKNOWN, passage, passages, reads


def at_start(text, names, given=None, **options):
    caller = passage(f"{dedent(text)}HANDOFF:\n  - TO: Billing\n", given, **options).caller
    return [reads(caller, name) for name in names.split()]


def test_initial_values_and_then_on_start_from_top_to_bottom():
    text = """
        MEMORY:
          session:
            - tries
              INITIAL: 0
            - mode
              INITIAL: quiet
        ON_START:
          SET:
            more = tries + 1
            most = more + 1
            way = session.channel
            bare = channel
            nothing = session.missing
    """
    found = at_start(text, "tries mode most way bare nothing", {"session.channel": "voice"})
    assert found == [0, "quiet", 2, "voice", "voice", None]


@pytest.mark.parametrize("closed", [True, False])
def test_a_bare_word_is_a_variable_or_else_text(closed):
    text = "ON_START:\n  SET:\n    a = gold\n    b = tier\n"
    assert at_start(text, "a b", {"tier": "1"}, closed=closed) == ["gold", 1]


def test_only_the_last_line_for_a_name_runs():
    assert at_start("ON_START:\n  SET:\n    a = 1\n    a = COALESCE(a, 2)\n", "a") == [2]


def test_what_is_given_wins():
    text = "MEMORY:\n  session:\n    - a\n      INITIAL: 1\nON_START:\n  SET:\n    b = 1\n    c = 1\n"
    assert at_start(text, "a b c", {"a": "2", "b": "2", "c": "null"}) == [2, 2, None]


LOOKS_UP = """
    ON_START:
      CALL: find_member
        AS: member
        WHEN: session.member_id IS SET
      SET: level = member.level
      BRANCHES:
        - IF: member.level == "gold"
          DO:
            - SET: lane = "fast"
        - ELSE:
          DO:
            - SET: lane = "usual"
"""


def test_a_call_at_the_start_decides_a_branch():
    known = {"session.member_id": "7"}
    assert at_start(LOOKS_UP, "lane", known, tools={"find_member": '{level: "gold"}'}) == ["fast"]
    assert at_start(LOOKS_UP, "lane", {**known, "member.level": "gold"}) == ["fast"]
    assert at_start(LOOKS_UP, "member lane", known, tools={"find_member": "null"}) == [None, "usual"]
    assert at_start(LOOKS_UP, "member lane") == [None, "usual"]
    assert at_start(LOOKS_UP, "lane", known) == [UNKNOWN("find_member")]


def test_a_set_that_reads_the_call_beside_it_is_unknown():
    found = at_start(LOOKS_UP, "level", {"session.member_id": "7"}, tools={"find_member": '{level: "gold"}'})
    assert found == [UNKNOWN("before or after the call")]


def test_a_stored_path_is_known_to_be_readable_only_after_a_recall():
    text = "MEMORY:\n  persistent:\n    - user.name\n"
    recall = "  recall:\n    - ON: session:start\n      ACTION: inject_context\n      PATHS: [user.name]\n"
    assert at_start(text + recall, "user.name", stored={"user.name": "Ada"}) == ["Ada"]
    assert at_start(text + recall, "user.name") == [None]
    assert at_start(text, "user.name", stored={"user.name": "Ada"}) == [UNKNOWN("recall")]


ROUTER = """
    HANDOFF:
      - TO: Terms
        WHEN: agreed != true
      - TO: Billing
        WHEN: agreed == true AND intent.category == "bill"
        PRIORITY: 1
      - TO: Concierge
        WHEN: agreed == true AND intent.category == "help" AND member.level == "gold"
      - TO: Triage
        WHEN: agreed == true AND intent.category == "help"
      - TO: Identify
        WHEN: agreed == true AND member IS NOT SET AND intent.category IS NOT SET
"""


@pytest.mark.parametrize(
    ("given", "targets"),
    [
        ({"intent.category": "bill"}, ["Terms"]),
        ({"agreed": "true", "intent.category": "bill"}, ["Billing"]),
        ({"agreed": "true", "intent.category": "help", "member": '{level: "gold"}'}, ["Concierge", "Triage"]),
        ({"agreed": "true", "intent.category": "help", "member.level": "tin"}, ["Triage"]),
        ({"agreed": "true"}, ["Identify"]),
    ],
)
def test_a_false_when_blocks_its_route_and_no_winner_is_claimed(given, targets):
    assert [taken.transfer.target for taken in passages(ROUTER, given) if taken.allowed is True] == targets


@pytest.mark.parametrize(
    ("condition", "given", "allowed"),
    [
        ("_metadata.open == true", {"_metadata.open": "true"}, True),
        ("_metadata.open != false", {"_metadata.open": "false"}, False),
        ("_metadata.open != false", {}, UNKNOWN("a sample")),
        ("_metadata.barred != true", {}, True),
        ("_metadata.barred IS NOT SET", {}, True),
        ("_metadata.barred == null", {}, True),
        ('_metadata.port != "Hull"', {}, False),
        ('_metadata.port != "Hull"', {"_metadata.port": '""'}, False),
        ("_metadata.a == 1 OR _metadata.b == 1", {"_metadata.a": "1"}, False),
    ],
)
def test_enabled_when_fails_on_a_missing_value(condition, given, allowed):
    assert passage(f"HANDOFF:\n  - TO: Billing\n    ENABLED_WHEN: {condition}\n", given).allowed == allowed


def test_an_object_replaces_the_members_that_were_set_before_it():
    text = "ON_START:\n  SET:\n    a.b.c = 1\n    a.d = 2\n    a.b = {e: 3}\n    a.b.f = 4\n"
    assert at_start(text, "a a.b.c") == [{"d": 2, "b": {"e": 3, "f": 4}}, None]
