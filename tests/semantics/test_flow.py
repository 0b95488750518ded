"""The step graph, and the transfers that flows and lifecycle sections make."""

from textwrap import indent

import pytest

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.flow import flow_graph
from abl_lsp.semantics.transfers import actions
from support.projects import MAIN, build

LAST = "  last:\n    REASONING: false\n    THEN: COMPLETE\n"


def unit_of(source):
    return build(source)[MAIN].document.units[0]


def in_step(lines, reasoning="false"):
    return f"FLOW:\n  ask:\n    REASONING: {reasoning}\n{indent(lines, '    ')}\n{LAST}"


def shown(edges):
    """Each edge as `KIND trigger [condition] -> DESTINATION target`."""
    lines = []
    for edge in edges:
        condition = f"[{edge.condition.value}]" if edge.condition else ""
        words = (edge.kind.name, edge.trigger, condition, "->", edge.destination.name, edge.target)
        lines.append(" ".join(filter(None, words)))
    return lines


def written_exits(lines):
    return [line for line in shown(flow_graph(unit_of(in_step(lines))).exits("ask")) if not line.startswith("IMPLIED")]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("THEN: last", ["THEN -> STEP last"]),
        ("DO:\n  - GOTO: last", ["THEN -> STEP last"]),
        ("THEN: COMPLETE", ["THEN -> COMPLETE COMPLETE"]),
        ("THEN: end", ["THEN -> COMPLETE end"]),
        ('THEN: ESCALATE with REASON: "{{why}}"', ["THEN -> ESCALATE ESCALATE"]),
        ("THEN: HANDOFF Billing", ["THEN -> AGENT Billing"]),
        ("DELEGATE: Billing", ["THEN -> AGENT Billing"]),
        (
            'ON_INPUT:\n  - IF: input == "go"\n    THEN: last\n  - ELSE:\n    THEN: ask',
            ['BRANCH ON_INPUT [input == "go"] -> STEP last', "ELSE ON_INPUT -> STEP ask"],
        ),
        ("ON_SUCCESS:\n  - IF: ok\n    THEN: last", ["BRANCH ON_SUCCESS [ok] -> STEP last"]),
        ("ON_FAIL: last", ["OUTCOME ON_FAIL -> STEP last"]),
        ("ON_FAIL:\n  THEN: retry", ["OUTCOME ON_FAIL -> SAME_STEP retry"]),
        ('ON_FAIL: "Sorry, {{name}}."', ["OUTCOME ON_FAIL -> SAME_STEP"]),
        ("ON_EXHAUSTED: ESCALATE", ["OUTCOME ON_EXHAUSTED -> ESCALATE ESCALATE"]),
        ("AWAIT_ATTACHMENT:\n  ON_TIMEOUT: last", ["OUTCOME ON_TIMEOUT -> STEP last"]),
        ("SECURE_INPUT:\n  ON_CANCEL: last", ["OUTCOME ON_CANCEL -> STEP last"]),
        ("VOICE:\n  ON_NO_INPUT:\n    on_exhausted: hangup", ["OUTCOME on_exhausted -> CALL_CONTROL hangup"]),
        (
            "DIGRESSIONS:\n  - INTENT: quit\n    CONDITION: done\n    DO:\n      - GOTO: last",
            ["DIGRESSION quit [done] -> STEP last"],
        ),
        ("DIGRESSIONS:\n  - INTENT: hours\n    DO:\n      - RESUME", ["DIGRESSION hours -> SAME_STEP"]),
        ("DIGRESSIONS:\n  - INTENT: hours\n    RESUME: false", []),
        ("ON_ACTION:\n  - ACTION: buy\n    COMPLETE: true", ["HANDLER buy -> COMPLETE"]),
        ("ON_ERROR:\n  tool_error:\n    THEN: BACKTRACK\n    BACKTRACK_TO: last", ["HANDLER tool_error -> STEP last"]),
        (
            "ON_ERROR:\n  - TYPE: default\n    THEN: HANDOFF\n    HANDOFF_TARGET: Billing",
            ["HANDLER default -> AGENT Billing"],
        ),
        ("THEN:", ["THEN -> UNKNOWN"]),
        ("THEN: nowhere", ["THEN -> UNKNOWN nowhere"]),
        ('THEN: "{{next}}"', ["THEN -> UNKNOWN"]),
        ("ON_FAIL:", ["OUTCOME ON_FAIL -> UNKNOWN"]),
    ],
)
def test_the_exits_of_a_step(lines, expected):
    assert written_exits(lines) == expected


def test_a_step_takes_the_place_of_an_ending_word():
    graph = flow_graph(unit_of(in_step("THEN: complete").replace("last:", "complete:")))
    assert shown(graph.exits("ask")) == ["THEN -> STEP complete"]


def test_an_edge_stands_where_its_target_is_written():
    (edge,) = flow_graph(unit_of(in_step("THEN: HANDOFF Billing"))).exits("ask")
    assert (edge.source, edge.place.span) == ("ask", (5, 18, 5, 25))


@pytest.mark.parametrize(
    ("line", "start", "from_ask", "from_last"),
    [
        ("", "ask", ["IMPLIED -> STEP last"], []),
        ("  entry_point: last\n", "last", ["IMPLIED -> STEP last"], []),
        ("  steps: [last, ask]\n", "last", ["IMPLIED -> STEP last"], []),
        ("  ask -> last -> ask\n", "ask", ["ARROW -> STEP last"], ["ARROW -> STEP ask"]),
    ],
)
def test_the_order_of_steps(line, start, from_ask, from_last):
    graph = flow_graph(unit_of(in_step("") + line))
    assert shown(graph.entrances()) == [f"START -> STEP {start}"]
    assert shown(graph.exits("ask")) == from_ask
    assert shown(graph.exits("last")) == ["THEN -> COMPLETE COMPLETE", *from_last]


def test_ways_that_are_open_in_every_step():
    graph = flow_graph(
        unit_of(
            in_step("THEN: last")
            + "  global_digressions:\n    - INTENT: bill\n      HANDOFF: Billing\n"
            + "ACTION_HANDLERS:\n  again:\n    GOTO: ask\n"
            + "ON_ERROR:\n  default: ESCALATE\n"
            + "CONSTRAINTS:\n  - REQUIRE ok\n    ON_FAIL: GOTO last\n"
        )
    )
    assert sorted(shown(edge for edge in graph.edges() if edge.source is None)) == [
        "DIGRESSION bill -> AGENT Billing",
        "HANDLER -> STEP last",
        "HANDLER again -> STEP ask",
        "HANDLER default -> ESCALATE ESCALATE",
        "START -> STEP ask",
    ]


def test_an_agent_with_no_flow():
    graph = flow_graph(unit_of('PERSONA: "Brief"\n'))
    assert (graph.steps, graph.start, list(graph.edges())) == ({}, None, [])


@pytest.mark.parametrize(
    ("reasoning", "lines", "expected"),
    [
        ("true", "", (True, True)),
        ("false", 'RESPOND: "Hi"', (False, False)),
        ("false", "GATHER: size", (False, True)),
        ("false", "GATH", (False, None)),
        ("", "", (None, None)),
    ],
)
def test_whether_a_step_reasons_and_waits(reasoning, lines, expected):
    step = flow_graph(unit_of(in_step(lines, reasoning))).steps["ask"]
    assert (step.reasons, step.waits) == expected


@pytest.mark.parametrize("verb", ["HANDOFF", "DELEGATE"])
@pytest.mark.parametrize(
    ("source", "site"),
    [
        *((in_step(f"{key}: VERB Billing"), Tag.STEP) for key in ("THEN", "ON_FAIL", "ON_SUCCESS", "ON_EXHAUSTED")),
        (in_step("VERB: Billing"), Tag.STEP),
        (in_step("DO:\n  - VERB: Billing"), Tag.STEP),
        (in_step("ON_FAILURE:\n  VERB: Billing"), Tag.STEP),
        (in_step("ON_RESULT:\n  - ELSE:\n    THEN: VERB Billing"), Tag.STEP),
        (in_step("VOICE:\n  ON_NO_INPUT:\n    on_exhausted: VERB Billing"), Tag.STEP),
        (in_step("ON_ACTION:\n  - ACTION: pay\n    VERB: Billing"), Tag.ACTION_HANDLER),
        (in_step("DIGRESSIONS:\n  - INTENT: bill\n    VERB: Billing"), Tag.DIGRESSION),
        (in_step("DIGRESSIONS:\n  - INTENT: bill\n    DO:\n      - VERB: Billing"), Tag.DIGRESSION),
        (in_step("ON_ERROR:\n  - TYPE: default\n    THEN: VERB Billing"), Tag.ERROR_HANDLER),
        ("ON_ERROR:\n  default: VERB Billing\n", Tag.ERROR_HANDLER),
        ("ACTION_HANDLERS:\n  pay:\n    DO:\n      - THEN: VERB Billing\n", Tag.ACTION_HANDLER),
        ("ON_START:\n  VERB: Billing\n", Tag.ON_START),
        ("ESCALATE:\n  on_human_complete:\n    - IF always: VERB Billing\n", Tag.ESCALATE),
    ],
)
def test_places_that_hand_off_or_delegate(verb, source, site):
    found = actions(unit_of(source.replace("VERB", verb)))
    assert [(action.kind.name, action.target, action.site) for action in found] == [(verb, "Billing", site)]


@pytest.mark.parametrize(
    ("source", "sites"),
    [
        ("ON_ERROR:\n  default:\n    THEN: HANDOFF\n    HANDOFF_TARGET: Billing\n", [Tag.ERROR_HANDLER]),
        ("ON_START:\n  DO:\n    - HANDOFF: Billing\n", [Tag.ON_START]),
        ("ON_START:\n  BRANCHES:\n    - ELSE:\n      DO:\n        - HANDOFF: Billing\n", [Tag.ON_START]),
        ("HOOKS:\n  on_no_input_exhausted:\n    HANDOFF: Billing\n", [Tag.HOOK]),
        ("HOOKS:\n  before_turn:\n    HANDOFF: Billing\n", []),
        ("ON_START:\n  DO:\n    - DELEGATE: Billing\n", []),
        ("ON_START:\n  BRANCHES:\n    - ELSE:\n      DO:\n        - THEN: HANDOFF Billing\n", []),
    ],
)
def test_places_that_only_hand_off_or_that_drop_the_action(source, sites):
    found = actions(unit_of(source))
    assert [(action.kind.name, action.site) for action in found] == [("HANDOFF", site) for site in sites]
