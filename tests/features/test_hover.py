"""The hovers on memory, on values and on steps."""

import pytest

from abl_lsp.features.hover import hover
from abl_lsp.schema.keys import fold
from abl_lsp.schema.meanings import MEANINGS
from abl_lsp.schema.rows import all_rows
from support.projects import at_cursor
from support.rules import text

MEMORY = "MEMORY:\n  persistent:\n    - PATH: case.id\n      SCOPE: execution_tree\n"


def shown(source):
    found = hover(*at_cursor(source)[:3])
    return found and found.markdown + "\n"


def route(target, access):
    return (
        f"  - TO: {target}\n    CONTEXT:\n      memory_grants:\n        - path: case.id\n          access: {access}\n"
    )


def test_memory_has_one_row_for_each_agent_and_the_current_one_first():
    routes = route("Audit", "read") * 2 + route("Billing", "read") + route("Billing", "readwrite")
    billing = '# file: b.abl\nAGENT: Billing\nGOAL: "{{granted_memory.case.$0id}}"\n'
    assert shown(f"{MEMORY}HANDOFF:\n{routes}{billing}").endswith(
        text("""
            | `Billing` | yes | **yes** | read\\: handoff from Desk; readwrite\\: handoff from Desk |
            | `Desk` | yes | **yes** | declares it |
            | `Audit` | yes | no | handoff from Desk |
        """)
    )


def test_memory_is_not_cut_short():
    routes = "".join(route(f"Agent{number}", "read") for number in range(80))
    assert shown(MEMORY.replace("case", "ca$0se") + f"HANDOFF:\n{routes}").count("handoff from Desk") == 80


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("HISTORY: last_$04", "the last 4 messages"),
        ('HISTORY: "LAST_$01"', "the last message."),
        ("HISTORY: no$0ne", "none of the conversation"),
        ("HISTORY:\n      mode: last$0_n", "the last `count` messages"),
    ],
)
def test_a_value_has_help(setting, expected):
    assert expected in shown(f"HANDOFF:\n  - TO: Billing\n    {setting}\n")


@pytest.mark.parametrize("value", ["rec$0ent", "last_$00", "last$0_n"])
def test_a_value_that_the_platform_does_not_know_has_none(value):
    assert shown(f"HANDOFF:\n  - TO: Billing\n    HISTORY: {value}\n") is None


@pytest.mark.parametrize(("key", "choice"), MEANINGS)
def test_each_meaning_is_that_of_a_rows_choice(key, choice):
    rows = [row.value.choices for row in all_rows() if row.value and fold(row.name) == key]
    assert any(choice in choices and MEANINGS[key, choice].keys() <= set(choices) for choices in rows)


FLOW = text("""
    FLOW:
      entry_point: ask
      ask:
        REASONING: false
        RESPOND: "Pay now?"
        ON_INPUT:
          - IF: input == "yes"
            THEN: pay
          - IF: input == "help"
            THEN: HANDOFF Billing
          - ELSE:
            THEN: COMPLETE
      pay:
        REASONING: false
        CHECK: total > 0
        ON_FAIL: ask
        THEN: thnaks
      spare:
        REASONING: false
""")


@pytest.mark.parametrize("marked", ["  as$0k:", "ON_FAIL: as$0k"])
def test_a_step_lists_its_ways_in_and_out(marked):
    assert shown(FLOW.replace(marked.replace("$0", ""), marked)).endswith(
        text("""
            RESPOND: Pay now?

            **Ways in**

            - the flow starts here
            - from `pay`: ON\\_FAIL, of CHECK `total > 0`

            **Ways out**

            - to `pay`: ON\\_INPUT, IF `input == "yes"`
            - to agent `Billing`: ON\\_INPUT, IF `input == "help"`
            - completes: ON\\_INPUT, ELSE
        """)
    )


def test_the_next_step_in_order_is_a_way_only_where_the_step_gives_none():
    flow = "FLOW:\n  gre$0et:\n    REASONING: false\n  part:\n    REASONING: false\n"
    assert "- to `part`: next in order" in shown(flow)


def test_a_step_says_where_it_has_no_way_or_a_broken_one():
    assert "- to `thnaks` (not a known step): CHECK `total > 0`" in shown(FLOW.replace("  pay:", "  pa$0y:"))
    assert shown(FLOW.replace("spare", "spa$0re")).endswith("**Ways in**\n\n- none\n\n**Ways out**\n\n- none\n")
