from pathlib import Path

import pytest

from abl_lsp.features import explain, markdown
from abl_lsp.features.access import holder_cells
from abl_lsp.features.graph import agent_graph
from abl_lsp.features.graph_formats import dot, mermaid
from abl_lsp.index.view import View
from abl_lsp.semantics.access import AccessTable
from support.projects import MAIN, build
from support.rules import text

PROJECT = """
    SUPERVISOR: Desk
    MEMORY:
      session:
        - region
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
          SENSITIVE: true
    HANDOFF:
      - TO: Billing
        memory_grants:
          - path: region
        CONTEXT:
          memory_grants:
            - path: execution_tree.case.id
              access: readwrite
    DELEGATE:
      - TO: Partner
        LOCATION: remote
        MEMORY_GRANTS:
          - path: region
            access: readwrite
    # file: billing.agent.abl
    AGENT: Billing
    MEMORY:
      session:
        - region
    DELEGATE:
      - TO: Billing
        MEMORY_GRANTS:
          - path: granted_memory.case.id
"""


def project_of(source):
    return build(source)[MAIN].project


def test_access_follows_live_grants_and_ends_at_a_cycle():
    table = [
        (
            access.path,
            access.is_sensitive,
            [f"{one.agent} {one.access}: {holder_cells(one)[-1]}" for one in access.holders],
        )
        for access in AccessTable(View(build(PROJECT)[MAIN])).all_paths()
    ]
    assert table == [
        (
            "case.id",
            True,
            [
                "Desk readwrite: declares it",
                "Billing readwrite: handoff from Desk",
                "Billing read: delegate from Billing, onward from Desk",
            ],
        ),
        ("region", False, ["Billing readwrite: declares it"]),
        (
            "region",
            False,
            [
                "Desk readwrite: declares it",
                "Partner read: delegate from Desk (remote agent; readwrite is written, and not allowed)",
            ],
        ),
    ]


def test_mermaid():
    assert mermaid(agent_graph(project_of(PROJECT))) + "\n" == text("""
        flowchart LR
          a0[["Desk"]]
          a1["Billing"]
          a2(["Partner (remote)"])
          a0 -->|"case.id (readwrite) (sensitive)"| a1
          a0 -.->|"region"| a2
          a1 -.->|"case.id (sensitive)"| a1
          linkStyle 0 stroke:#d9480f,stroke-width:3px
    """)


def test_dot_marks_write_grants():
    assert '  a0 -> a1 [label="case.id (readwrite) (sensitive)", color="#d9480f", penwidth=3];' in dot(
        agent_graph(project_of(PROJECT))
    )


@pytest.mark.parametrize(
    ("render", "expected"),
    [
        (mermaid, '(["x#34;#93;#60;b#62;#96;#92;N#38;lt#59; (unknown)"])'),
        (dot, r'[label="x\"]<b>`\\N&amp;lt; (unknown)"'),
    ],
)
def test_a_name_stays_text_in_a_graph(render, expected):
    assert expected in render(agent_graph(project_of('HANDOFF:\n  - TO: x"]<b>`\\N&lt;\n')))


@pytest.mark.parametrize(
    ("render", "content", "expected"),
    [
        (markdown.plain, "![a](b) <i>\n# c|d", r"\!\[a\]\(b\) \<i\> \# c\|d"),
        (markdown.plain, "www.example.com", r"www\.example\.com"),
        (markdown.plain, "1. First", r"1\. First"),
        (markdown.plain, "a\x1b\u202eb", "a  b"),
        (markdown.code, "a.b", "`a.b`"),
        (markdown.code, "a`|b", r"a\`\|b"),
        (markdown.as_plain_text, r"**a\_b** `c`", "a_b c"),
    ],
)
def test_text_stays_text_in_markdown(render, content, expected):
    assert render(content) == expected


def test_explain_finds_a_code_in_any_case():
    page = explain.explanation(explain.find_code("e322"))
    wrong, right = page.partition("Wrong:")[2].split("Right:")
    assert page.startswith("# E322\n")
    assert "grant_memory" in wrong and "grant_memory" not in right
    assert explain.find_code("E0") is None


def test_no_example_line_is_enormous():
    assert max(map(len, explain.reference().split("\n"))) < 1000


def test_the_rule_page_is_up_to_date():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    is_current = page == explain.reference() + "\n"
    assert is_current, "run `make docs`"
