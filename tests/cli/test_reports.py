"""`explain`, `access` and `graph`."""

import json
import shutil

import pytest

from abl_lsp.rules.catalogue import CODES
from support.agents import BILLING, CLEAN, REWRITTEN
from support.projects import EXAMPLES

CAVEAT = "This lists grants, not copies of a value."


@pytest.fixture
def project(shell):
    desk = REWRITTEN.replace("PATH: user.language\n", "PATH: user.language\n      SENSITIVE: true\n")
    shell.write({"desk.abl": desk, "billing.abl": BILLING})


@pytest.mark.parametrize(("typed", "code"), [("E322", "E322"), ("e322", "E322"), ("Unknown-Key", "unknown-key")])
def test_explain_gives_the_meaning_and_both_examples(shell, typed, code):
    result = shell.run("explain", typed)
    assert result.status == 0
    assert result.out.startswith(f"# {code}\n\n{CODES[code].summary}")
    assert "Wrong:" in result.out
    assert "Right:" in result.out


def test_explain_alone_lists_every_code(shell):
    assert sorted(line.split()[0] for line in shell.run("explain").out.splitlines()) == sorted(CODES)


def test_explain_all_has_a_section_for_every_code(shell):
    assert {f"### {code}" for code in CODES} <= set(shell.run("explain", "--all").out.splitlines())


def test_explain_says_why_a_vendors_code_is_not_reported(shell):
    result = shell.run("explain", "w480")
    assert result.status == 0
    assert result.out.startswith("W480 is a code of the vendor's that abl-lsp does not report. The size")


def test_access_as_text(shell, project):
    assert shell.run("access").out.startswith(
        "user.language (user) SENSITIVE\n"
        "  Agent    Read  Write  How\n"
        "  Desk     yes   yes    declares it\n"
        "  Billing  yes   no     handoff from Desk\n"
        f"\n{CAVEAT}"
    )


def test_access_as_markdown(shell, project):
    page = shell.run("access", "--format=markdown").out
    assert page.startswith(f"# Memory access\n\n{CAVEAT}")
    assert "### `user.language` (user) **SENSITIVE**" in page
    assert "| `Billing` | yes | no | handoff from Desk |" in page


def test_access_as_json(shell, project):
    report = json.loads(shell.run("access", "--format=json").out)
    (path,) = report["paths"]
    assert report["note"].startswith(CAVEAT)
    assert [path[key] for key in ("project", "path", "scope", "sensitive")] == [".", "user.language", "user", True]
    assert [[holder[key] for key in ("agent", "access", "file", "line")] for holder in path["holders"]] == [
        ["Desk", "readwrite", "desk.abl", 5],
        ["Billing", "read", "desk.abl", 12],
    ]


def test_access_of_a_file_lists_what_its_agents_hold(shell):
    report = json.loads(shell.run("access", "--format=json", EXAMPLES / "bike-shop/agents/rentals.agent.abl").out)
    assert [path["path"] for path in report["paths"]] == ["user.frame_size", "user.home_address"]


def test_access_keeps_projects_apart(shell):
    shutil.copytree(EXAMPLES, "all")
    headings = [line for line in shell.run("access").out.splitlines() if line.startswith("Project")]
    assert headings == [f"Project all/{project.name}" for project in sorted(EXAMPLES.iterdir())]


def test_access_with_no_memory_says_so(shell):
    shell.write({"desk.abl": CLEAN})
    assert shell.run("access").out.startswith("No memory is declared or granted.\n")


@pytest.mark.parametrize("command", ["access", "graph"])
def test_a_report_that_lacks_a_file_says_so(shell, project, command):
    shell.write({"billing.abl": BILLING + "<<<<<<< ours\n=======\n>>>>>>> theirs\n"})
    assert shell.run(command).err.startswith("abl-lsp: billing.abl is left out. This file has an unresolved merge")


def test_graph_as_mermaid(shell, project):
    assert shell.run("graph").out.splitlines() == [
        "flowchart LR",
        '  a0["Billing"]',
        '  a1["Desk"]',
        '  a1 -->|"user.language (sensitive)"| a0',
    ]


def test_graph_as_dot(shell, project):
    drawing = shell.run("graph", "--format=dot").out
    assert drawing.startswith("digraph agents {")
    assert '  a1 -> a0 [label="user.language (sensitive)"];' in drawing


def test_graph_keeps_namesakes_in_two_projects_apart(shell):
    shell.write({"a/desk.abl": CLEAN, "b/desk.abl": CLEAN})
    assert shell.run("graph").out.splitlines()[1:] == ['  a0["Desk"]', '  p1a0["Desk"]']
