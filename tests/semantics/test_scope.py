"""Which variables an agent has. The rules that ask must agree with each other."""

import pytest

from abl_lsp.index.view import View
from abl_lsp.semantics.payload import sent_values, summary
from abl_lsp.semantics.routes import routes
from abl_lsp.semantics.scope import Doubt, Origin, scope_of_agent
from support.projects import MAIN, build
from support.rules import findings, marks

MAPS_TOTAL = "HANDOFF:\n  - TO: Billing\n    RETURN: true\n    ON_RETURN:\n      MAP:\n        total: due\n"
CHILD = """\
# file: agents/billing.agent.abl
AGENT: Billing
GOAL: "Bill"
{head}FLOW:
  look:
    REASONING: false
    CALL: find
    THEN: COMPLETE
COMPLETE:
  - WHEN: total IS SET
"""
DECLARES_TOTAL = "MEMORY:\n  session:\n    - total\n"


def library(result):
    return f"# file: tools/shop.tools.abl\nTOOLS:\n  find() -> {result}\n"


@pytest.mark.parametrize("memory", ["", DECLARES_TOTAL])
@pytest.mark.parametrize(
    ("passing", "tools", "others"),
    [
        ("", "TOOLS:\n  find() -> {total: number}\n", ""),
        ("", "", library("{total: number}")),
        ("", 'TOOLS:\n  file: "../tools/shop.tools.abl"\n', library("{total: number}")),
        ("", "TOOLS:\n  find() -> object\n", ""),
        ("", "", library("object")),
        ("    PASS: [total]\n", "", library("{count: number}")),
    ],
)
def test_a_variable_with_a_possible_source_is_reported_by_no_rule(memory, passing, tools, others):
    assert marks(MAPS_TOTAL + passing + CHILD.format(head=memory + tools) + others) == []


def test_a_variable_with_no_source_is_reported_at_both_ends():
    assert marks(MAPS_TOTAL + CHILD.format(head="") + library("{count: number}")) == [
        "error UNKNOWN_HANDOFF_RETURN_FIELD total",
        "warning UNDEFINED_CONDITION_VAR total",
    ]
    assert marks(MAPS_TOTAL + CHILD.format(head=DECLARES_TOTAL) + library("{count: number}")) == ["warning W801 total"]


def granting(path, condition):
    return f"""
        MEMORY:
          persistent:
            - PATH: {path}
        HANDOFF:
          - TO: Billing
            CONTEXT:
              memory_grants:
                - path: {path}
        # file: agents/billing.agent.abl
        AGENT: Billing
        GOAL: "Bill"
        COMPLETE:
          - WHEN: {condition}
    """


def test_a_grant_does_not_give_its_last_segment_a_value():
    (finding,) = findings(granting("user.plan", "plan IS SET"))
    assert finding.code.name == "UNDEFINED_CONDITION_VAR"
    assert finding.message.endswith("Did you mean 'granted_memory.user.plan'?")


def test_a_granted_path_without_its_prefix_has_one_finding():
    assert marks(granting("order.id", "order.id IS SET")) == ["warning missing-granted-prefix order.id"]


PROJECT = """
    MEMORY:
      persistent:
        - PATH: user.plan
          TYPE: string
    HANDOFF:
      - TO: Billing
        CONTEXT:
          pass: [input]
          set:
            doubled: MUL(2, session.count)
          summary: "Wants a bill"
          memory_grants:
            - path: user.plan
    # file: agents/billing.agent.abl
    AGENT: Billing
    MEMORY:
      session:
        - visits
          TYPE: number
    GATHER:
      due:
        type: date
    TOOLS:
      find() -> {total: number}
    ON_START:
      SET: seen.today = true
      halftype
"""


@pytest.mark.parametrize(
    ("path", "sources", "doubt"),
    [
        ("visits", [("visits", Origin.MEMORY, "number", "")], None),
        ("due.year", [("due", Origin.FIELD, "date", "")], None),
        ("seen", [("seen.today", Origin.ASSIGNMENT, "", "")], None),
        ("total", [("total", Origin.TOOL, "", "find")], None),
        ("doubled", [("doubled", Origin.CALLER, "", "Desk")], None),
        ("granted_memory.user.plan", [("granted_memory.user.plan", Origin.GRANT, "string", "Desk")], None),
        ("handoff_from", [("handoff_from", Origin.PLATFORM, "", "")], None),
        ("user.plan", [], Doubt.LACKS_PREFIX),
        ("session.anything", [], Doubt.OPEN_ROOT),
        ("halftyped", [], Doubt.UNREAD_TEXT),
        ("nothing", [], None),
        ("granted_memory.user.seat", [], None),
    ],
)
def test_where_a_name_comes_from(path, sources, doubt):
    assert scope_of_agent(View(build(PROJECT)[MAIN]), "Billing").lookup(path) == (sources, doubt)


def test_a_payload_keeps_each_values_expression():
    (route,) = routes(build(PROJECT)[MAIN].document.units[0])
    sent = [(value.name, value.source.tree.kind, value.source.source.text) for value in sent_values(route)]
    assert sent == [("input", "path", "input"), ("doubled", "call", "MUL(2, session.count)")]
    assert summary(route).value == "Wants a bill"
