"""What a target gets. Each outcome is one that the vendor's guides state."""

from textwrap import dedent, indent

import pytest

from abl_lsp.runtime.arrival import copied, questions
from abl_lsp.runtime.values import State
from abl_lsp.semantics.payload import Way
from support.transfers import UNKNOWN, passage, passages, plain, reads

MEMORY = """\
MEMORY:
  session:
    - region
  persistent:
    - PATH: workflow.berth
      SCOPE: execution_tree
    - PATH: workflow.tide
      SCOPE: execution_tree
      DEFAULT_VALUE: "slack"
    - PATH: user.club
      DEFAULT_VALUE: "none"
"""
BILLING = '# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Settle bills"\n'


def route(body="", before="", target=""):
    return f"{dedent(before)}HANDOFF:\n  - TO: Billing\n{indent(dedent(body), '    ')}\n{BILLING}{dedent(target)}"


def granting(path, before=""):
    return route(f"CONTEXT:\n  memory_grants:\n    - path: {path}", MEMORY + dedent(before))


def granted(source, given=None, **options):
    (attached,) = passage(source, given, **options).granted
    return plain(attached.held.data), attached.source


def test_a_value_set_at_the_start_is_granted_from_the_tree():
    source = granting("workflow.berth", 'ON_START:\n  - SET: workflow.berth = "C4"\n')
    assert granted(source, closed=False) == ("C4", "tree")
    assert reads(passage(source).target, "granted_memory.workflow.berth") == "C4"
    assert reads(passage(source).target, "granted_memory.execution_tree.workflow.berth") == "C4"


def test_without_the_grant_there_is_no_granted_memory():
    taken = passage(route(before=MEMORY), {"workflow.berth": "C4"})
    assert (taken.granted, reads(taken.target, "granted_memory.workflow.berth")) == ([], None)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(
    ("path", "given", "stored", "expected"),
    [
        ("workflow.tide", "ebb", "flood", ("ebb", "tree")),
        ("workflow.tide", "null", "flood", ("flood", "stored")),
        ("workflow.tide", "null", "null", ("slack", "default")),
        ("user.club", "north", "south", ("north", "current")),
        ("user.club", "null", "south", ("south", "stored")),
        ("user.club", "null", "null", ("none", "default")),
        ("workflow.berth", "null", "null", (None, None)),
        ("region", "west", "null", ("west", "current")),
    ],
)
def test_a_grant_takes_the_first_value_found(path, given, stored, expected, closed):
    assert granted(granting(path), {path: given}, stored={path: stored}, closed=closed) == expected


def test_a_grant_is_read_unless_it_says_otherwise():
    assert passage(granting("region")).granted[0].granted.gift.access == "read"


def test_a_member_of_a_granted_object_is_read():
    target = passage(granting("region"), {"region": '{code: "W"}', "region.name": "West"}).target
    assert reads(target, "granted_memory.region") == {"code": "W", "name": "West"}
    assert reads(target, "granted_memory.region.code") == "W"


SETS_THE_TIDE = 'FLOW:\n  look:\n    REASONING: false\n    SET: workflow.tide = "ebb"\n'
SHARES_THE_TIDE = (
    "DELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n      - path: workflow.tide\n        access: readwrite\n"
)


def test_an_open_world_doubts_only_what_could_have_been_set():
    assert granted(granting("workflow.berth"), closed=False) == (None, None)
    assert granted(granting("workflow.tide"), closed=False) == ("slack", "default")
    assert granted(granting("workflow.tide", SETS_THE_TIDE), closed=False) == (UNKNOWN("workflow.tide"), None)
    assert granted(granting("user.club"), closed=False) == (UNKNOWN("stored"), None)
    *_, handoff = passages(granting("workflow.tide", SHARES_THE_TIDE), closed=False)
    assert handoff.granted[0].held.state is State.UNKNOWN


def test_a_closed_world_has_only_what_is_given():
    assert granted(granting("workflow.tide", SETS_THE_TIDE)) == ("slack", "default")
    assert granted(granting("user.club")) == ("none", "default")


@pytest.mark.parametrize(
    ("source", "given", "reason"),
    [
        (granting("region"), {"region": '""'}, "empty text"),
        (granting("nowhere"), {"nowhere": "1"}, "not declared"),
        (granting("granted_memory.up"), {"granted_memory.up": "1"}, "passed on"),
        (route("CONTEXT:\n  grant_memory: [region]", MEMORY), {"region": "1"}, "E322"),
        (route("CONTEXT:\n  memory_grants:\n    - path: region\nWHEN: a ==", MEMORY), {"region": "1"}, "not be read"),
    ],
)
def test_a_grant_that_the_pages_do_not_settle_is_unknown(source, given, reason):
    assert granted(source, given)[0] == UNKNOWN(reason)


def test_pass_skips_what_is_unset_or_empty_and_set_wins():
    source = route("CONTEXT:\n  set:\n    b: UPPER(a)\n    c: gone\n  pass: [a, b, c, empty, gone, boat.name]")
    target = passage(source, {"a": "x", "b": "old", "c": "kept", "empty": '""', "boat": '{name: "Tern"}'}).target
    found = [reads(target, name) for name in ("a", "b", "c", "empty", "gone", "boat.name", "handoff_from")]
    assert found == ["x", "X", "kept", None, None, "Tern", "Desk"]
    assert "routing model" in target.read("gone").assumed[0]


def test_a_dropped_key_sends_nothing():
    assert passage(route("CONTEXT:\n  PASS: [a]"), {"a": "1"}).by_way(Way.PASS) == []


def test_a_message_name_falls_back_to_the_message():
    assert reads(passage(route("PASS: [request]"), {"input": "Hello"}).target, "request") == "Hello"
    assert reads(passage(route("PASS: [request]")).target, "request") == UNKNOWN("input")


GATHERS = 'GATHER:\n  case_id:\n    prompt: "Which case?"\n'


def test_other_values_may_be_copied_but_not_gathered_private_or_empty_ones():
    taken = passage(route(before=GATHERS), {"risk": "12", "case_id": "7", "_own": "1", "blank": '""'})
    assert reads(taken.target, "risk") == UNKNOWN("copies it")
    assert [reads(taken.target, name) for name in ("case_id", "_own", "blank", "never")] == [None] * 4
    assert [found.carried.name for found in copied(taken)] == ["risk"]
    assert [found.carried.name for found in taken.delivered if found.held.data] == ["handoff_from"]


@pytest.mark.parametrize("name", ["location", "user", "gender", "conversationSummary"])
@pytest.mark.parametrize("body", ["", 'ENDPOINT: "https://partner.example"'])
def test_four_names_travel_unasked(name, body):
    assert reads(passage(route(body), {name: "x"}).target, name) == "x"


def test_a_persistent_path_may_not_travel_with_user():
    taken = passage(route(before=MEMORY), {"user.club": "north"})
    assert reads(taken.target, "user.club") == UNKNOWN("travels")
    assert [found.held.state for found in taken.by_way(Way.UNASKED) if found.held.data] == [State.UNKNOWN]


def test_a_remote_agent_gets_what_is_named_and_the_intent():
    source = route('ENDPOINT: "https://partner.example"\nPASS: [a]\nSUMMARY: "About {{a}}"\nHISTORY: last_4')
    taken = passage(source, {"a": "1", "b": "2", "intent.category": "fraud", "session.channel": "voice"})
    sent = {found.carried.name for found in taken.delivered if found.held.data}
    assert sent == {"a", "_handoff_summary", "handoff_from", "intent"}
    assert [reads(taken.target, name) for name in ("b", "session.channel")] == [None, None]
    assert taken.history.messages == "4"


def test_a_delegate_gets_its_input_and_grants():
    source = f"{MEMORY}DELEGATE:\n  - TO: Billing\n    INPUT:\n      ref: a\n      none: gone\n      sum: a + 1\n"
    taken = passage(source + "    MEMORY_GRANTS:\n      - path: region\n", {"a": "1", "region": "west"})
    found = [reads(taken.target, name) for name in ("ref", "none", "sum", "granted_memory.region", "a")]
    assert found == [1, None, UNKNOWN("plain path"), "west", UNKNOWN("delegate")]
    assert taken.history.messages == "0"


def test_the_summary_is_filled_from_the_caller():
    source = route("CONTEXT:\n  summary: |\n    Boat {{boat}} owes {{fee}}.\n      Be kind.")
    assert reads(passage(source, {"boat": "Tern", "fee": "80"}).target, "_handoff_summary") == (
        "Boat Tern owes 80.\n  Be kind."
    )
    assert reads(passage(source, {"boat": "Tern"}).target, "_handoff_summary").startswith("Boat Tern owes .")


SCRIPTED = "FLOW:\n  a:\n    REASONING: false\n    THEN: COMPLETE\n"
PIPELINE = "EXECUTION:\n  pipeline:\n    enabled: true\n"


@pytest.mark.parametrize(
    ("source", "messages"),
    [
        (route("HISTORY: none"), "0"),
        (route("HISTORY: full"), "all"),
        (route("HISTORY: recent"), "all"),
        (route('SUMMARY: "x"'), "all"),
        (route("CONTEXT:\n  history:\n    mode: last_n\n    count: 3"), "3"),
        (route('SUMMARY: "x"\nHISTORY: summary_only'), "0"),
        (route("HISTORY: summary_only"), "0"),
        (route('SUMMARY: "x"\nHISTORY: auto'), "0"),
        (route("HISTORY: auto"), "5"),
        (route('SUMMARY: "x"\nHISTORY: auto', target=SCRIPTED), "5"),
        (route('SUMMARY: "x"\nHISTORY: auto', target=SCRIPTED.replace("false", "true")), None),
        (route('SUMMARY: "x"\nHISTORY: auto', PIPELINE), None),
        (route('SUMMARY: "x"\nHISTORY: auto\nLOCATION: remote'), "0"),
        (route("HISTORY: none\nCONTEXT:\n  history: full"), None),
    ],
)
def test_history(source, messages):
    assert passage(source).history.messages == messages


def test_the_target_asks_only_for_what_does_not_arrive():
    fields = "".join(f'  {name}:\n    prompt: "?"\n' for name in ("boat", "fee", "reason"))
    taken = passage(route("PASS: [boat, fee]", target=f"GATHER:\n{fields}"), {"boat": "Tern"})
    assert [(field.name, unless) for field, unless in questions(taken)] == [("fee", None), ("reason", None)]


def test_the_targets_initial_fills_only_what_is_missing():
    memory = "MEMORY:\n  session:\n" + "".join(f"    - {name}\n      INITIAL: 0\n" for name in "abc")
    target = passage(
        route("PASS: [a, c]", target=memory + "      RESET: per_activation\n"), {"a": "1", "c": "1"}
    ).target
    assert [reads(target, name) for name in "abc"] == [1, 0, UNKNOWN("per_activation")]


def test_whether_a_target_runs_its_on_start_is_unknown():
    assert reads(passage(route(target="ON_START:\n  SET: a = 1\n")).target, "a") == UNKNOWN("ON_START")
