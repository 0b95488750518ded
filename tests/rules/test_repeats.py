"""Anything said twice, and what is then unknown."""

import pytest

from abl_lsp.features.access import holder_cells
from abl_lsp.features.graph import agent_graph
from abl_lsp.features.graph_formats import mermaid
from abl_lsp.index.view import View
from abl_lsp.semantics.access import AccessTable
from abl_lsp.semantics.links import incoming
from support.projects import MAIN, build
from support.rules import findings, fixed, marks, text

CODES = ("duplicate-key", "duplicate-name", "duplicate-value", "missing-dash", "W218")
STEP = "FLOW:\n  ask:\n    REASONING: false\n"
TOOL = "TOOLS:\n  find(a: string) -> object\n" + STEP


def repeats(source):
    return [f"{found.code.name} {found.subject}" for found in findings(source) if found.code.name in CODES]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('GOAL: "Other"', "duplicate-key GOAL"),
        ("HANDOFF:\n  - TO: Billing\nHANDOFF:\n  - TO: Billing", "duplicate-key HANDOFF"),
        ("HANDOFF:\n  - TO: Billing\n    RETURN: true\n    EXPECT_RETURN: false", "duplicate-key EXPECT_RETURN"),
        ("HANDOFF:\n  - TO: Billing\n    TO: Billing", "duplicate-key TO"),
        ("EXECUTION:\n  max_tokens: 5\n  maxTokens: 6", "duplicate-key maxTokens"),
        ("MEMORY:\n  session:\n    - a\n  session:\n    - b", "duplicate-key session"),
        ("MEMORY:\n  session:\n    - a\n    - NAME: a", "duplicate-name a"),
        (
            "MEMORY:\n  persistent:\n    - PATH: a.b\n    - PATH: execution_tree.a.b",
            "duplicate-name execution_tree.a.b",
        ),
        ('GATHER:\n  a:\n    prompt: "A?"\n  a:\n    prompt: "B?"', "duplicate-name a"),
        ("GATHER:\n  a:\n    options: [x, y, x]", "duplicate-value x"),
        ("GUARDRAILS:\n  g:\n    kind: input\n  g:\n    kind: output", "duplicate-name g"),
        ("ENTITIES:\n  e:\n    TYPE: date\n  e:\n    TYPE: date", "duplicate-name e"),
        ("NLU:\n  categories:\n    - NAME: a\n    - NAME: a", "duplicate-name a"),
        ("RETURN_HANDLERS:\n  h:\n    CONTINUE: true\n  h:\n    CONTINUE: true", "duplicate-name h"),
        ("ON_ERROR:\n  tool_error:\n    RETRY: 1\n  tool_error:\n    RETRY: 2", "duplicate-name tool_error"),
        ('ACTION_HANDLERS:\n  go:\n    RESPOND: "A"\n  go:\n    RESPOND: "B"', "duplicate-name go"),
        (STEP + '    ACTIONS:\n      - BUTTON: "A" -> go\n      - ROW:\n          - id: go', "duplicate-name go"),
        (STEP + "    GATHER: a, b, a", "duplicate-name a"),
        (STEP + "    GATHER: a\n    GATHER: b", "duplicate-key GATHER"),
        (STEP + "    SET: x = {a: 1, 'a': 2}", "duplicate-name a"),
        (STEP + '    CHECK: x IN ["a", "a"]', "duplicate-value a"),
        (TOOL + "    CALL: find(a: 1, a: 2)", "duplicate-name a"),
        (TOOL + "    CALL: find(a: 1)\n      WITH:\n        a: 2", "duplicate-name a"),
        (TOOL + "    CALL: find\n      WITH:\n        a: 1\n        a: 2", "duplicate-name a"),
        ("TOOLS:\n  find(a: string, a: number) -> object", "duplicate-name a"),
        ("TOOLS:\n  find() -> {rows: {a: string, a: number}[]}", "duplicate-name a"),
        ("TOOLS:\n  find(a: enum(x, y, x)) -> object", "duplicate-value x"),
        ("TOOLS:\n  find() -> object\n    headers:\n      Accept: a\n      accept: b", "duplicate-name accept"),
        (TOOL + "    CALL: find\n    ON_FAIL: ask\n    ON_FAIL: COMPLETE", "W218 ON_FAIL"),
        ("HANDOFF:\n  - TO: Billing\n    ON_RETURN:\n      set:\n        a: 1\n        a: 2", "duplicate-name a"),
        ("CONSTRAINTS:\n  - REQUIRE a\n  - REQUIRE b\n  - REQUIRE a", "duplicate-value REQUIRE a"),
        ("MEMORY:\n  remember:" + "\n    - WHEN: a\n      STORE: a -> user.a" * 2, "duplicate-value WHEN"),
        ("DELEGATE:\n  - TO: Billing\n    INPUT: {a: b, a: c}", "duplicate-name a"),
    ],
)
def test_a_repeat_is_reported_once(source, expected):
    assert repeats(source + "\n") == [expected]


@pytest.mark.parametrize(
    "source",
    [
        "INTENTS:\n  a\nINTENTS:\n  b",
        "MEMORY:\n  READS:\n    - user.a\n  WRITES:\n    - user.a",
        "ON_ERROR:\n  tool_error:\n    SUBTYPE: rate_limit\n  tool_error:\n    RETRY: 2",
        STEP + "    ON_ACTION:\n      - ACTION: go\n        CONDITION: a\n      - ACTION: go",
        STEP + "    SET: a = 1\n    SET: b = [0, 0]\n    LOG: a\n    LOG: a",
        "GATHER:\n  a:\n    type: string\n" + STEP + "    GATHER: a",
        "HOOKS:\n  before_turn:\n    - CALL: a\n    - CALL: b",
        "HANDOFF:\n  - TO: Billing\n    WHEN: a\n  - TO: Billing\n    WHEN: b",
        "PERSONA: |\n  Rule: one\n  Rule: two",
    ],
)
def test_what_may_repeat_is_left_alone(source):
    assert repeats(source + "\n") == []


def test_a_block_without_its_name_is_one_finding():
    source = 'GATHER:\n  a:\n    prompt: "A?"\n    type: date\n    prompt: "B?"\n    type: number\n'
    assert [found.message for found in findings(source, "duplicate-key")] == [
        "'a' already has prompt. Is the name of another entry missing above it?"
    ]


@pytest.mark.parametrize(
    "right",
    [
        "HANDOFF:\n  - TO: Billing\n    WHEN: a == 1\n  - TO: Billing # again\n    WHEN: a == 2\n",
        "HANDOFF:\n  - TO: Billing\n    WHEN: a == 1\n  - WHEN: a == 2\n    TO: Billing\n",
        STEP + "    ON_RESULT:\n      - IF: a\n        THEN: COMPLETE\n      - ELSE:\n        THEN: ESCALATE\n",
        'COMPLETE:\n  - WHEN: a == 1\n    RESPOND: "A"\n  - WHEN: a == 2\n    RESPOND: "B"\n',
        "MEMORY:\n  persistent:\n    - PATH: user.a\n    - PATH: user.b\n",
    ],
)
def test_a_forgotten_dash_is_one_finding_whose_fix_adds_it(right):
    wrong = "  ".join(right.rsplit("- ", 1))
    assert [mark.split()[0] for mark in repeats(wrong)] == ["missing-dash"]
    assert fixed(wrong, "missing-dash") == right


ROUTES = "HANDOFF:\n  - TO: Billing\n    WHEN: a == 1\n  - TO: Billing\n    WHEN: a == 2\n"
BRANCHES = STEP + "    ON_RESULT:\n      - IF: a\n        THEN: COMPLETE\n      - ELSE:\n        THEN: ESCALATE\n"


@pytest.mark.parametrize(
    ("right", "old", "new", "code"),
    [
        (ROUTES, "- TO", "  TO", "unknown-key"),
        (ROUTES, "- TO", "TO", "unknown-key"),
        (ROUTES, "- TO: Billing\n    WHEN: a == 2", "TO: Billing\n  WHEN: a == 2", "unknown-key"),
        (BRANCHES, "- IF", "  IF", "unknown-key"),
        (BRANCHES, "- ELSE", "ELSE", "unknown-key"),
        ("MEMORY:\n  session:\n    - one\n    - other\n", "- other", "  other", "syntax-error"),
        (STEP + "    GATHER:\n      - a: required\n      - b: required\n    THEN: COMPLETE\n", "- b", "  b", "W170"),
    ],
)
def test_a_line_that_would_be_an_item_is_offered_its_dash(right, old, new, code):
    now_read = ("UNUSED_REQUIRED_GATHER_FIELD", "UNDEFINED_CONDITION_VAR", "W801")
    assert fixed(right.replace(old, new, 1), code, "Add the dash", causes=now_read) == right


def test_the_keys_of_a_first_item_without_its_dash_are_one_finding():
    assert marks(BRANCHES.replace("- IF", "  IF"), "unknown-key") == ["warning unknown-key IF"]


def test_either_of_two_keys_can_be_removed():
    source = "EXECUTION:\n  max_tokens: 5\n  max_tokens: 6\n"
    assert fixed(source, "duplicate-key", "Remove the earlier") == "EXECUTION:\n  max_tokens: 6\n"
    assert fixed(source, "duplicate-key", "Remove this") == "EXECUTION:\n  max_tokens: 5\n"


def test_typing_a_second_route_repeats_nothing():
    typed = '  - TO: Billing\n    WHEN: "asks again"\n    CONTEXT:\n      history: none\n'
    for end in range(len(typed)):
        assert repeats(f'HANDOFF:\n  - TO: Billing\n    WHEN: "asks"\n{typed[:end]}\n') == []


def shared(declaration="", grant="", route=""):
    return text(f"""
        MEMORY:
          persistent:
            - PATH: case.id
              SCOPE: execution_tree
              DEFAULT_VALUE: "none"
              ACCESS: readwrite
            {declaration}
        HANDOFF:
          - TO: Billing
            CONTEXT:
              history: none
              memory_grants:
                - path: case.id
                  access: readwrite
                {grant}
            {route}
        # file: billing.agent.abl
        AGENT: Billing
        GOAL: "Bill"
        ON_START:
          SET: granted_memory.case.id = "1"
    """)


def table(source):
    (path,) = AccessTable(View(build(source)[MAIN])).all_paths()
    return path.scope, *(" ".join(holder_cells(holder)[:3]) for holder in path.holders)


@pytest.mark.parametrize(
    ("source", "code", "expected"),
    [
        (shared(grant="  access: read"), "duplicate-key", ("execution_tree", "Desk yes yes", "Billing yes unknown")),
        (shared(grant="  access: readwrite"), "duplicate-key", ("execution_tree", "Desk yes yes", "Billing yes yes")),
        (
            shared(grant="- path: case.id"),
            "duplicate-grant",
            ("execution_tree", "Desk yes yes", "Billing yes unknown", "Billing yes unknown"),
        ),
        (shared("  ACCESS: read"), "duplicate-key", ("execution_tree", "Desk unknown unknown", "Billing yes unknown")),
        (shared("  SCOPE: user"), "duplicate-key", ("unknown", "Desk yes yes", "Billing yes unknown")),
        (shared("- PATH: case.id"), "duplicate-name", ("unknown", "Desk yes yes", "Billing yes unknown")),
        (shared(route="TO: Desk_2"), "missing-dash", ("execution_tree", "Desk yes yes", "Billing unknown unknown")),
    ],
)
def test_what_is_said_in_two_ways_is_unknown_and_draws_no_other_finding(source, code, expected):
    assert table(source) == expected
    assert [mark.split()[1] for mark in marks(source) if "Desk_2" not in mark] == [code]


def test_a_grant_passed_on_stays_unknown():
    onward = "HANDOFF:\n  - TO: Vault\n    CONTEXT:\n      memory_grants:\n        - path: granted_memory.case.id\n"
    source = shared(grant="  access: read") + onward + "          access: readwrite\n"
    assert table(source)[-1] == "Vault yes unknown"
    assert mermaid(agent_graph(build(source)[MAIN].project)).count("case.id (access unknown)") == 2


@pytest.mark.parametrize(("again", "history"), [("HISTORY: full", "unknown"), ("HISTORY: none", "none")])
def test_two_histories_that_differ_are_unknown(again, history):
    assert incoming(View(build(shared(route=again))[MAIN]), "Billing")[0].history == history
