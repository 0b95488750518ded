import json
from textwrap import dedent

import pytest

PROJECT = """
    # file: project.json
    {}
    # file: office.agent.abl
    SUPERVISOR: Office
    GOAL: "Route"
    MEMORY:
      persistent:
        - PATH: workflow.berth
          SCOPE: execution_tree
        - PATH: workflow.tide
          SCOPE: execution_tree
          ACCESS: read
        - user.club
    ON_START:
      SET: workflow.berth = "C4"
    HANDOFF:
      - TO: Fees
        WHEN: intent.category == "fees"
        CONTEXT:
          pass: [boat]
          summary: "{{boat}} is in {{workflow.berth}}."
          history: none
          memory_grants:
            - path: workflow.berth
              access: readwrite
            - path: workflow.tide
            - path: user.club
        RETURN: true
        ON_RETURN:
          MAP:
            month: billed_month
      - TO: Coastguard
        ENDPOINT: "https://coastguard.example"
    DELEGATE:
      - TO: Fees
        INPUT:
          month: today.month
    # file: fees.agent.abl
    AGENT: Fees
    GOAL: "Settle"
    GATHER:
      month:
        prompt: "Which month?"
    FLOW:
      done:
        REASONING: false
        THEN: COMPLETE
"""


@pytest.fixture
def office(shell):
    shell.write(PROJECT)
    return shell


def routes(shell, *arguments):
    result = shell.run("preview", "Office", *arguments, "--format", "json")
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out)


def test_text(office):
    handoff, delegate, caveat = office.run("preview", "Office", "Fees", "--stored", "user.club=North").out.split("\n\n")
    assert handoff == dedent("""\
        Office -> Fees (handoff, office.agent.abl:14)
        When            intent.category == "fees"  (unknown: give intent.category)
        Granted Memory
          workflow.berth = "C4"  readwrite  from the execution tree, set at line 12
          workflow.tide  read  absent: it has no value and no default, so nothing is attached
          user.club = "North"  read  from the store
        Passed
          boat = <boat>  unknown: give boat
        Summary         "<boat> is in C4."  (unknown: give boat)
        History         none
        Asks for        month
        Unasked
          handoff_from = "Office"  the caller's name
          conversationSummary, user, gender, location  if the caller has them
        Comes back
          workflow.berth  what the target writes through its grant  (assumed)
          billed_month  from the target's month
        Assumed
          a write through a `readwrite` grant reaches the caller""")
    assert delegate.startswith("Office -> Fees (delegate, office.agent.abl:32)\n")
    assert "model of the vendor's documentation" in caveat


def test_json(office):
    handoff, delegate = routes(office, "Fees", "--given", 'intent.category="fees"', "--given", "boat=Tern")
    fields = [handoff[key] for key in ("from", "to", "kind", "file", "line", "allowed", "history", "summary")]
    assert fields == ["Office", "Fees", "handoff", "office.agent.abl", 14, True, "none", "Tern is in C4."]
    assert [[item[key] for key in ("path", "access", "state", "value", "origin")] for item in handoff["granted"]] == [
        ["workflow.berth", "readwrite", "present", "C4", "tree"],
        ["workflow.tide", "read", "absent", None, None],
        ["user.club", "read", "unknown", None, None],
    ]
    assert [(item["name"], item["value"]) for item in handoff["passed"]] == [("boat", "Tern")]
    assert handoff["needs"] == [{"name": "user.club", "where": "stored"}]
    assert (delegate["kind"], delegate["asks_for"]) == ("delegate", [{"name": "month", "certain": False}])


@pytest.mark.parametrize(("given", "allowed"), [((), None), (("--given", "intent.category=null"), False)])
def test_allowed(office, given, allowed):
    assert routes(office, "Fees", *given)[0]["allowed"] is allowed


def test_a_remote_route(office):
    (remote,) = routes(office, "Coastguard")
    assert [remote[key] for key in ("remote", "endpoint", "history")] == [True, "https://coastguard.example", "full"]


def test_the_path_may_be_any_file_of_the_project_and_follow_the_options(office):
    assert len(routes(office, "Fees", "--given", "boat=1", "fees.agent.abl")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Ofice", "Fees"), "'Ofice' is not an agent. Did you mean 'Office'?\nabl-lsp: The agents are: Fees, Office"),
        (("Office", "Feez"), "no route to 'Feez'. Did you mean 'Fees'?\nabl-lsp: It leads to: Coastguard, Fees"),
        (("Fees", "Office"), "It has no routes."),
        (("Office", "Fees", "--given", "boat"), "write NAME=VALUE"),
        (("Office", "Fees", "--given", "a b=1"), "not the name of a variable"),
        (("Office", "Fees", "--stored", 'a="open'), "Write a literal"),
        (("Office", "Fees", "--given", "a=1", "--given", "a=2"), "given twice"),
        (("Office", "Fees", "nowhere"), "no such file"),
    ],
)
def test_a_wrong_call_exits_2_and_says_why(office, arguments, message):
    result = office.run("preview", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_misspelt_name_is_pointed_out(office):
    result = office.run("preview", "Office", "Fees", "--given", "intent.categry=fees")
    assert result.err == "abl-lsp: Nothing here reads 'intent.categry'. Did you mean 'intent.category'?\n"


def test_a_value_cannot_drive_the_terminal(office):
    assert "\x1b" not in office.run("preview", "Office", "Fees", "--given", "boat=\x1b[2J\u202e").out


def test_a_caller_that_cannot_be_read_is_not_said_to_have_no_routes(shell):
    shell.write({"a.agent.abl": "AGENT: A\n<<<<<<< ours\nHANDOFF:\n=======\n>>>>>>> theirs\n"})
    result = shell.run("preview", "A", "B")
    assert result.status == 2
    assert "The routes of A cannot be read" in result.err
