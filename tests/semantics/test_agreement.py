"""Graph, hover, call hierarchy, `access` and the rules give one answer."""

import pytest

from abl_lsp.features import navigation
from abl_lsp.features.graph import agent_graph
from abl_lsp.features.graph_formats import mermaid
from abl_lsp.features.hover import hover
from abl_lsp.index.view import View
from abl_lsp.schema import routes
from abl_lsp.semantics import payload
from abl_lsp.semantics.access import AccessTable
from support.projects import MAIN, build
from support.rules import marks

BILLING = "agents/billing.agent.abl"
TARGET = f'# file: {BILLING}\nAGENT: Billing\nGOAL: "Bill"\n'
WRITER = TARGET + "HOOKS:\n  before_agent:\n    SET: granted_memory.case.id = 1\n"
STEP = "FLOW:\n  go:\n    REASONING: false\n    "


def hover_on_billing(members):
    return hover(members[BILLING], 0, len("AGENT: B")).markdown


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("HANDOFF:\n  - TO: Billing\n", "handoff"),
        ("DELEGATE:\n  - AGENT: Billing\n", "delegate"),
        (STEP + "THEN: HANDOFF Billing\n", "handoff"),
        (STEP + "DO:\n      - DELEGATE: Billing\n", "delegate"),
        ("CONSTRAINTS:\n  - REQUIRE input IS SET\n    ON_FAIL: HANDOFF Billing\n", "handoff"),
        ("ON_START:\n  DELEGATE: Billing\n", "delegate"),
        ("ON_ERROR:\n  tool_error:\n    THEN: HANDOFF Billing\n", "handoff"),
        ("AGENTS:\n  money: Billing\nHANDOFF:\n  - TO: money\n", "handoff"),
        ("AGENTS:\n  money: Billing\n" + STEP + "THEN: HANDOFF money\n", "handoff"),
        ("HANDOFF:\n  - TO: Billing\n" + STEP + "THEN: HANDOFF Billing\n", "handoff"),
    ],
)
def test_a_transfer_is_an_edge_a_caller_and_a_call(source, kind):
    members = build(source + TARGET)
    desk, billing = members[MAIN], members[BILLING]
    assert [edge.kind for edge in agent_graph(desk.project).edges] == [kind]
    assert hover_on_billing(members).count(f"| `Desk` | {kind} |") == 1
    assert [call.agent.name for call in navigation.incoming_calls(billing, billing.document.units[0])] == ["Desk"]
    assert [call.agent.name for call in navigation.outgoing_calls(desk, desk.document.units[0])] == ["Billing"]


def test_an_action_through_a_remote_route_leads_to_no_local_namesake():
    members = build(
        'HANDOFF:\n  - TO: Billing\n    ENDPOINT: "https://a.example"\n' + STEP + "THEN: HANDOFF Billing\n" + TARGET
    )
    desk = members[MAIN]
    assert "Billing (remote)" in mermaid(agent_graph(desk.project))
    assert "No route leads here." in hover_on_billing(members)
    assert navigation.outgoing_calls(desk, desk.document.units[0]) == []


def test_an_external_agent_is_not_drawn_as_missing():
    desk = build("HANDOFF:\n  - TO: Payroll\n  - TO: Nobody\n", config='[external]\nagents = ["Payroll"]')[MAIN]
    kinds = {vertex.name: vertex.kind for vertex in agent_graph(desk.project).vertices}
    assert (kinds["Payroll"], kinds["Nobody"]) == ("external", "unknown")


def granting(scope, grants):
    return f"""\
MEMORY:
  persistent:
    - PATH: case.id
      SCOPE: {scope}
HANDOFF:
  - TO: Billing
    CONTEXT:
      {grants}
{WRITER}"""


def listed(access):
    return f"memory_grants:\n        - path: case.id\n          access: {access}"


@pytest.mark.parametrize(
    ("source", "access", "codes"),
    [
        (granting("execution_tree", listed("readwrite")), "readwrite", []),
        (granting("execution_tree", listed("read")), "read", ["write-to-read-only-grant"]),
        (granting("execution_tree", listed("READ")), "read", ["invalid-value", "write-to-read-only-grant"]),
        # The grant has the finding, so the write does not get a second one.
        (granting("user", listed("readwrite")), "read", ["INVALID_HANDOFF_MEMORY_GRANT_ACCESS"]),
        (granting("execution_tree", "grant_memory: [case.id]"), "read", ["E322"]),
        (granting("execution_tree", listed("write")), "read", ["invalid-value"]),
    ],
)
def test_what_a_grant_gives(source, access, codes):
    members = build(source)
    (path,) = AccessTable(View(members[MAIN])).all_paths()
    (edge,) = agent_graph(members[MAIN].project).edges
    assert [holder.access for holder in path.holders if holder.agent == "Billing"] == [access]
    assert [grant.access for grant in edge.grants] == [access]
    assert f"`case.id` ({access})" in hover_on_billing(members).replace("**", "")
    assert [mark.split()[1] for mark in marks(source)] == codes


def chain(first_access, middle):
    return f"""\
MEMORY:
  persistent:
    - PATH: case.id
      SCOPE: execution_tree
      SENSITIVE: true
HANDOFF:
  - TO: Middle
    CONTEXT:
      {listed(first_access)}
# file: agents/middle.agent.abl
AGENT: Middle
{middle}{TARGET}"""


ONWARD = (
    "DELEGATE:\n  - TO: Billing\n    MEMORY_GRANTS:\n      - path: granted_memory.case.id\n        access: readwrite\n"
)
REDECLARED = "MEMORY:\n  persistent:\n    - PATH: case.id\n      SCOPE: execution_tree\n" + ONWARD.replace(
    "granted_memory.", ""
)


@pytest.mark.parametrize(
    ("source", "access"),
    [
        (chain("read", ONWARD), "read"),
        (chain("readwrite", ONWARD), "readwrite"),
        (chain("read", REDECLARED), "readwrite"),
    ],
)
def test_a_value_stays_sensitive_along_a_chain_and_gets_no_more_access_than_its_granter_has(source, access):
    desk = build(source)[MAIN]
    (path,) = AccessTable(View(desk)).all_paths()
    (edge,) = (edge for edge in agent_graph(desk.project).edges if edge.kind == "delegate")
    assert edge.grants == [("case.id", access, True)]
    assert [holder.access for holder in path.holders if holder.agent == "Billing"] == [access]


def test_hover_leaves_out_what_the_platform_drops():
    members = build("HANDOFF:\n  - TO: Billing\n    PASS: [input]\n    CONTEXT:\n      SET:\n        a: 1\n" + TARGET)
    assert "| none | `input` | full |" in hover_on_billing(members)


def test_a_history_mode_that_the_schema_gains_is_understood(monkeypatch):
    assert payload.HISTORY_MODES is routes.HISTORY_MODES
    monkeypatch.setattr(payload, "HISTORY_MODES", (*routes.HISTORY_MODES, "digest"))
    source = "HANDOFF:\n  - TO: Billing\n    HISTORY: digest\n" + TARGET
    assert marks(source) == []
    assert hover_on_billing(build(source)).endswith("| digest |")
