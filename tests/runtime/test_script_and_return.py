"""The target's scripted steps, and what the caller holds afterwards."""

from textwrap import dedent, indent

import pytest

from abl_lsp.runtime.script import Ending
from support.transfers import UNKNOWN, reads, there_and_back

MEMORY = "MEMORY:\n  persistent:\n    - PATH: workflow.berth\n      SCOPE: execution_tree\n"
TOOLS = "TOOLS:\n  find(boat: string) -> {berth: string, fee: number}\n"


def project(steps="", route="", target="", caller="", section="HANDOFF"):
    flow = f"FLOW:\n{indent(dedent(steps), '  ')}\n" if steps else ""
    returns = "    RETURN: true\n" if section == "HANDOFF" else ""
    return (
        f"{MEMORY}{dedent(caller)}{section}:\n  - TO: Billing\n{returns}{indent(dedent(route), '    ')}\n"
        f'# file: agents/billing.agent.abl\nAGENT: Billing\nGOAL: "Settle"\n{TOOLS}{dedent(target)}\n{flow}'
    )


def one_step(body, **parts):
    return project(f"go:\n  REASONING: false\n{indent(dedent(body), '  ')}\n  THEN: COMPLETE", **parts)


def grant(access):
    return f"CONTEXT:\n  memory_grants:\n    - path: workflow.berth\n      access: {access}\n"


WRITES = 'SET:\n  granted_memory.workflow.berth = "D2"\n  later = 1'


@pytest.mark.parametrize("before", ["C4", "null"])
def test_a_write_through_a_readwrite_grant_is_assumed_to_come_back(before):
    taken, _ = there_and_back(one_step(WRITES, route=grant("readwrite")), {"workflow.berth": before}, "go")
    assert (reads(taken.caller, "workflow.berth"), taken.target.refusals) == ("D2", [])
    assert "readwrite" in taken.caller.read("workflow.berth").assumed[0]


def test_a_write_through_a_read_grant_is_refused():
    taken, _ = there_and_back(one_step(WRITES, route=grant("read")), {"workflow.berth": "C4"}, "go")
    assert [refusal.path for refusal in taken.target.refusals] == ["workflow.berth"]
    assert reads(taken.caller, "workflow.berth") == "C4"
    assert reads(taken.target, "later") == UNKNOWN("goes on")


def test_a_write_without_a_grant_is_unknown():
    taken, _ = there_and_back(one_step(WRITES), {"workflow.berth": "C4"}, "go")
    assert reads(taken.caller, "workflow.berth") == UNKNOWN("not granted")


def test_steps_that_were_not_run_and_a_model_may_have_written():
    for source, reason in (
        (one_step(WRITES, route=grant("readwrite")), "RUN"),
        (project(route=grant("readwrite")), "model"),
    ):
        taken, _ = there_and_back(source, {"workflow.berth": "C4"})
        assert reads(taken.caller, "workflow.berth") == UNKNOWN(reason)


def test_tree_memory_comes_back_without_a_map():
    taken, _ = there_and_back(one_step('SET: workflow.berth = "D2"', target=MEMORY), step="go")
    assert reads(taken.caller, "workflow.berth") == "D2"


CHECKS_IN = """
    ask:
      REASONING: false
      THEN: look
      GATHER:
        - boat: required
        - note: optional
        - nights: default=2
    look:
      REASONING: false
      CALL: find
        WITH:
          boat: boat
        AS: found
      ON_RESULT:
        - IF: found.berth IS SET
          SET: total = found.fee * nights
          THEN: COMPLETE
        - ELSE:
          CLEAR: [boat]
          THEN: ask
"""


def test_answers_and_results_steer_the_steps():
    tools = {"find": '{berth: "D2", fee: 30}'}
    taken, ran = there_and_back(project(CHECKS_IN), step="ask", answers={"boat": "Tern"}, tools=tools)
    assert (ran.ending, ran.steps, reads(taken.target, "total")) == (Ending.COMPLETED, ("ask", "look"), 60)


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({}, "'boat', where='answers'"),
        ({"answers": {"boat": "Tern"}}, "'find', where='tools'"),
        ({"answers": {"boat": "Tern"}, "tools": {"find": "{}"}}, "asks for boat again"),
    ],
)
def test_a_run_stops_for_what_it_was_not_given(values, why):
    _, ran = there_and_back(project(CHECKS_IN), step="ask", **values)
    assert (ran.ending, ran.why) == (Ending.STOPPED, UNKNOWN(why))


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ("go:\n  REASONING: true", "a model leads"),
        ("go:\n  REASONING: false\n  THEN: go", "1,000 steps"),
        ("go:\n  REASONING: false\n  THEN: ESCALATE", "escalates"),
        ("go:\n  REASONING: false\n  THEN: HANDOFF Desk", "one transfer"),
        ("go:\n  REASONING: false\n  THEN: nowhere", "cannot be told"),
        ("go:\n  REASONING: false\n  CHECK: false\n  THEN: COMPLETE", "CHECK"),
        ('go:\n  REASONING: false\n  RESPOND: "open\n  THEN: COMPLETE', "cannot be read"),
        ("go:\n  REASONING: false\nnext:\n  REASONING: false", "no way on"),
        ("go:\n  REASONING: false\n  ON_INPUT:\n    - ELSE:\n      THEN: COMPLETE", "'input'"),
    ],
)
def test_a_run_stops_where_the_model_does_not_follow(steps, why):
    _, ran = there_and_back(project(steps), step="go")
    assert (ran.ending, ran.why) == (Ending.STOPPED, UNKNOWN(why))


def test_a_value_that_doubles_for_ever_is_cut_off():
    taken, ran = there_and_back(project("go:\n  REASONING: false\n  SET: a = [a, a]\n  THEN: go"), step="go")
    assert (ran.ending, reads(taken.target, "a")) == (Ending.STOPPED, UNKNOWN("steps"))


@pytest.mark.parametrize(
    ("body", "name", "expected"),
    [
        ("CHECK: a == 2\nON_FAIL:\n  SET: b = 1\n  THEN: COMPLETE\nSET: a = 1", "b", 1),
        ("DO:\n  - SET: a = 1\n  - SET: a = a + 1", "a", 2),
        ("SET: a = 1\nCLEAR: [a]", "a", 1),
        ('CALL: find(boat: "Tern")', "berth", "D2"),
        ('CALL: find(boat: "Tern")\nON_SUCCESS:\n  SET: a = result.fee', "a", 30),
        ('CALL: find(boat: "Tern") AS hit\nSET: a = hit.fee', "a", UNKNOWN("before or after")),
        ("CALL: find(boat: gone)\nON_FAILURE:\n  SET: a = __errorCode", "a", "TOOL_REQUIRED_INPUT_MISSING"),
        ("PARALLEL:\n  - CALL: find\n    AS: hit\n    SET: a = result.fee", "a", 30),
        ('ON_INPUT:\n  - IF: input contains "yes"\n    SET: a = "input"', "a", "yes please"),
        (
            "SET: rows = [{n: 1}, {n: 3}, {n: 2}, {n: 4}]\nTRANSFORM: rows AS row INTO kept\n  FILTER: row.n < 4\n"
            "  MAP:\n    twice: row.n * 2\n  SORT_BY: twice DESC\n  LIMIT: 2",
            "kept",
            [{"twice": 6}, {"twice": 4}],
        ),
    ],
)
def test_what_a_step_does(body, name, expected):
    values = {"tools": {"find": '{berth: "D2", fee: 30}'}, "answers": {"input": "yes please"}}
    taken, ran = there_and_back(one_step(body), step="go", **values)
    assert (ran.ending, reads(taken.target, name)) == (Ending.COMPLETED, expected)


ASKS = 'GATHER:\n  boat:\n    prompt: "Which boat?"\n'
MAPS = 'ON_RETURN:\n  MAP:\n    boat: vessel\n  SET:\n    note = "Got {{vessel}}"\n'


def after(source, names, given=None, **values):
    taken, _ = there_and_back(source, given, **values)
    return [reads(taken.caller, name) for name in names.split()]


def test_the_map_comes_before_the_set():
    found = after(project(route=MAPS, target=ASKS), "vessel note boat", answers={"boat": "Tern"})
    assert found == ["Tern", "Got Tern", None]


@pytest.mark.parametrize("answer", ["null", '""'])
def test_an_empty_field_leaves_the_callers_value(answer):
    assert after(project(route=MAPS, target=ASKS), "vessel", {"vessel": "Gull"}, answers={"boat": answer}) == ["Gull"]


def test_one_target_that_cannot_be_written_cancels_all():
    source = project(route=MAPS + "    user_id = 1\n", target=ASKS)
    assert after(source, "vessel note", answers={"boat": "Tern"}) == [None, None]


def test_a_handler_clears_first():
    handlers = "RETURN_HANDLERS:\n  tidy:\n    CLEAR: [vessel, old]\n"
    source = project(route=MAPS + "  handler: tidy\n", target=ASKS, caller=handlers)
    assert after(source, "vessel old", {"old": "1"}, answers={"boat": "Tern"}) == ["Tern", None]


def test_without_a_map_the_pages_disagree():
    assert after(project(target=ASKS), "boat", answers={"boat": "Tern"}) == [UNKNOWN("without a map")]


def test_a_completion_sets_what_is_mapped():
    target = ASKS + "COMPLETE:\n  - WHEN: boat IS SET\n    SET: done = true\n"
    assert after(project(route="MAP:\n  done: ok", target=target), "ok", answers={"boat": "Tern"}) == [True]


def test_a_remote_partner_returns_only_what_is_mapped():
    source = project(route='ENDPOINT: "https://partner.example"\n' + MAPS + "    extra = result.score\n")
    assert after(source, "vessel score extra", answers={"boat": "Tern", "score": "3"}) == ["Tern", None, 3]
    assert after(source, "vessel") == [None]


DELEGATES = {"section": "DELEGATE", "route": "INPUT:\n  boat: vessel\nRETURNS:\n  fee: price\nUSE_RESULT: whole"}


def test_a_delegate_returns_its_fields_and_its_result():
    source = one_step("CALL: find(boat: boat)", **DELEGATES)
    found = after(source, "price whole", {"vessel": "Tern"}, step="go", tools={"find": "{fee: 30}"})
    assert found == [30, UNKNOWN("reply")]


def test_a_delegate_whose_call_fails_returns_nothing():
    source = one_step("CALL: find(boat: boat)", **DELEGATES)
    taken, ran = there_and_back(source, {"vessel": "Tern", "price": "1"}, "go", tools={"find": "null"})
    assert (ran.ending, reads(taken.caller, "price"), reads(taken.caller, "whole")) == (Ending.FAILED, 1, None)


def test_a_call_without_a_required_value_fails_and_names_it():
    _, ran = there_and_back(one_step("CALL: find(boat: gone)"), step="go", tools={"find": "{fee: 30}"})
    assert (ran.ending, ran.why) == (Ending.FAILED, UNKNOWN("for want of boat"))


def test_an_answer_to_a_step_that_is_skipped_is_there_from_the_start():
    steps = "ask:\n  GATHER: [boat]\n  THEN: go\ngo:\n  REASONING: false\n  SET: a = boat\n  THEN: COMPLETE"
    taken, _ = there_and_back(project(steps), step="go", answers={"boat": "Tern"})
    assert reads(taken.target, "a") == "Tern"
