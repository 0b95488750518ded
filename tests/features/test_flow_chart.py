"""The graph of a flow, and what a graph says of a route."""

from textwrap import indent

import pytest

from abl_lsp.features.flow_chart import flow_chart, flow_warnings
from abl_lsp.features.graph import agent_graph
from abl_lsp.features.graph_formats import dot, mermaid
from abl_lsp.features.route_details import route_details
from abl_lsp.index.trees import Trees
from abl_lsp.index.view import View
from support.projects import MAIN, build
from support.rules import text

LAST = "  last:\n    REASONING: false\n    THEN: COMPLETE\n"
HELPER = '# file: agents/helper.agent.abl\nAGENT: Helper\nGOAL: "Help"\n'


def chart(source):
    member = build(source)[MAIN]
    return flow_chart(member.project, member.document.units[0])


def flow(lines, above=""):
    return f"{above}FLOW:\n  ask:\n    REASONING: false\n{indent(lines, '    ')}\n{LAST}{HELPER}"


def ways(source):
    """Each edge but the first and that of `last`, as `from -> to: caption`."""
    graph = chart(source)
    names = {vertex.id: vertex.name for vertex in graph.vertices}
    lines = []
    for edge in graph.edges:
        arrow, label = "<->" if edge.returns else "->", " / ".join([*edge.caption, *(g.label for g in edge.grants)])
        lines.append(f"{names[edge.source]} {arrow} {names[edge.target]}: {label}".removesuffix(": "))
    return [line for line in lines if line not in ("start -> ask", "last -> COMPLETE")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("THEN: last", ["ask -> last"]),
        ("THEN: lost", ["ask -> lost"]),
        ('RESPOND: "Hello"', ["ask -> last: next in order"]),
        (
            "ON_RESULT:\n  - IF: total > 3\n    THEN: last\n  - ELSE:\n    THEN: ESCALATE",
            ["ask -> last: IF total > 3", "ask -> ESCALATE: ELSE"],
        ),
        (
            "ON_RESULT:\n  - IF: total > 3\n    THEN: ESCALATE",
            ["ask -> ESCALATE: IF total > 3", "ask -> last: next in order"],
        ),
        ('ON_INPUT:\n  - IF: input == "go"\n    THEN: last', ['ask -> last: ON_INPUT / IF input == "go"']),
        (
            'CHECK: total > 0\nON_FAIL: "Sorry"\nTHEN: last',
            ["ask -> ask: ON_FAIL / of CHECK total > 0", "ask -> last: CHECK total > 0"],
        ),
        (
            "CHECK: ok\nCALL: look\nON_FAIL: ESCALATE\nON_SUCCESS: last",
            ["ask -> ESCALATE: ON_FAIL / of the call, or of CHECK ok", "ask -> last: ON_SUCCESS"],
        ),
        ("GATHER: a, b\nCOMPLETE_WHEN: a AND b\nTHEN: last", ["ask -> last: COMPLETE_WHEN a AND b"]),
        ("ON_ACTION:\n  - ACTION: go\n    CONDITION: ok\n    GOTO: last", ["ask -> last: ACTION go / CONDITION ok"]),
        (
            "ON_ERROR:\n  tool_error:\n    SUBTYPE: rate_limit\n    THEN: ESCALATE\nTHEN: last",
            ["ask -> ESCALATE: ON_ERROR tool_error rate_limit", "ask -> last"],
        ),
        ("THEN: HANDOFF Helper", ["ask -> Helper: HANDOFF"]),
        ("THEN: HANDOFF {{who}}", ["ask -> another agent"]),
        ("THEN: HANDOFF __return_to_parent__", ["ask -> back to the caller"]),
        ("DO:\n  - DELEGATE: Helper\nTHEN: last", ["ask <-> Helper: DELEGATE, and back", "ask -> last"]),
    ],
)
def test_the_ways_out_of_a_step(lines, expected):
    assert ways(flow(lines)) == expected


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        (
            "HANDOFF:\n  - TO: Helper\n    WHEN: |\n      they are\n      lost\n",
            "any step -> Helper: WHEN they are lost / HANDOFF",
        ),
        ("HANDOFF:\n  - TO: __return_to_parent__\n    WHEN: done\n", "any step -> back to the caller: WHEN done"),
        ("ON_START:\n  HANDOFF: Helper\n", "start -> Helper: ON_START / HANDOFF"),
        (
            "CONSTRAINTS:\n  - REQUIRE total < 5\n    WHEN: is_new\n    ON_FAIL: HANDOFF Helper\n",
            "any step -> Helper: REQUIRE total < 5 / WHEN is_new / ON_FAIL / HANDOFF",
        ),
        (
            "TOOLS:\n  look() -> object\n    on_result:\n      do:\n        - IF: bad\n          HANDOFF: Helper\n",
            "any step -> Helper: on_result of look / IF bad / HANDOFF",
        ),
    ],
)
def test_exits_that_no_step_writes(above, expected):
    assert set(ways(flow("THEN: last", above))) == {"ask -> last", expected}


ROUTE = text("""
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
    HANDOFF:
      - TO: Helper
        RETURN: true
        HAND_BACK: when_finished
        CONTEXT:
          memory_grants:
            - path: case.id
              access: readwrite
""")


def test_an_exit_shows_the_return_and_the_grants_of_the_entry_that_it_takes():
    assert ways(flow("THEN: HANDOFF Helper", ROUTE)) == [
        "ask <-> Helper: HANDOFF, and back / HAND_BACK when_finished / case.id (readwrite)"
    ]


def test_a_hand_back_with_no_effect_is_not_shown():
    working = flow("THEN: HANDOFF Helper", ROUTE) + "FLOW:\n" + LAST
    assert ways(working) == ["ask <-> Helper: HANDOFF, and back / case.id (readwrite)"]


def test_a_flow_with_a_line_that_was_not_understood_says_so():
    def warnings(lines):
        return flow_warnings(build(flow(lines))[MAIN].document.units[0])

    assert warnings("THEN: last") == []
    assert warnings("THEN last") == ["This flow may be incomplete: some of its lines were not understood."]


def test_mermaid_and_dot():
    graph = chart(flow("CALL: look\nON_FAIL:\n  DELEGATE: Helper\n  THEN: ask\nTHEN: last"))
    assert mermaid(graph) + "\n" == text("""
        flowchart TB
          s0{{"start"}}
          s1("ask<br>CALL look")
          s2("last")
          s3["Helper"]
          s4{{"COMPLETE"}}
          s0 --> s1
          s1 <-.->|"ON_FAIL<br>DELEGATE#44; and back"| s3
          s1 -->|"ON_FAIL"| s1
          s1 --> s2
          s2 --> s4
    """)
    assert '  s1 -> s3 [label="ON_FAIL\\nDELEGATE, and back", style=dashed, dir=both];' in dot(graph)


@pytest.mark.parametrize(
    ("render", "expected"),
    [
        (mermaid, '|"IF a #61;#61; #34;#124;#60;b#62;#96;#92;N#38;#34;"|'),
        (dot, r'[label="IF a == \"|<b>`\\N&amp;\""]'),
    ],
)
def test_a_condition_stays_text(render, expected):
    assert expected in render(chart(flow('ON_RESULT:\n  - IF: a == "|<b>`\\N&"\n    THEN: last')))


def test_a_condition_is_no_command_to_mermaid():
    assert '"WHEN they go in direction#32;LR<br>' in mermaid(
        chart(flow("THEN: last", "HANDOFF:\n  - TO: Helper\n    WHEN: they go in direction LR\n"))
    )


def details(source):
    member = build(text(source) + HELPER)[MAIN]
    ((link,),) = (edge.links for edge in agent_graph(member.project).edges)
    return [f"{label}: {said}" for label, said in route_details(View(member), Trees(member.project), link)]


def test_the_details_of_a_handoff():
    assert details("""
        HANDOFF:
          - TO: Helper
            WHEN: topic == "bill"
            ENABLED_WHEN: is_open
            RETURN: true
            HAND_BACK: when_finished
            CONTEXT:
              pass: [region, tier]
              history: last_4
              summary: "About {{topic}}"
    """) == [
        'WHEN: topic == "bill"',
        "ENABLED_WHEN: is_open",
        "PASS: region, tier",
        "summary: About {{topic}}",
        "history: last_4",
        "RETURN: true",
        "HAND_BACK: when_finished",
    ]


def test_the_details_name_the_defaults():
    assert details("HANDOFF:\n  - TO: Helper\n") == [
        "WHEN: no condition",
        "PASS: nothing",
        "history: full",
        "RETURN: false",
    ]


def test_the_details_of_a_delegation():
    assert details("DELEGATE:\n  - AGENT: Helper\n    WHEN: due\n    INPUT:\n      sum: total\n") == [
        "WHEN: due",
        "INPUT: sum = total",
        "history: none",
    ]


def test_the_details_of_an_action_with_no_entry():
    found = details("FLOW:\n  ask:\n    ON_FAIL:\n      HANDOFF: Helper\n      RETURN: true\n")
    assert (found[0], found[-1]) == ("made by: an action in a step, ON_FAIL", "RETURN: true")
