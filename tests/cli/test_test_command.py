"""`abl-lsp test`: its exit status, its formats and its coverage."""

import json
from xml.etree import ElementTree

import pytest

from abl_lsp.workspace.disk import Disk
from support.projects import EXAMPLES
from support.route_tests import SHOP, changed

HEAD = "ROUTE: Hub -> Verifier\n"
PASSING = f'TEST: passes\n{HEAD}EXPECT: granted_memory.workflow.customer_id == "c-1"\n'
MIXED = f"{PASSING}TEST: fails\n{HEAD}EXPECT: region IS SET\nTEST: open\n{HEAD}RUN: ask\nTEST: slip\n{HEAD}RUN: aks\n"
NAME = "tests/hub.abltest"


def records(shell, *arguments):
    return json.loads(shell.run("test", "--format=json", *arguments).out)


def gaps(shell, tests, files=SHOP):
    shell.write({**files, NAME: tests})
    return {each["name"]: each["message"] for each in records(shell, "--coverage") if each["status"] == "uncovered"}


def test_the_example_is_fully_covered(shell):
    status, out, err = shell.run("test", EXAMPLES / "bike-shop", "--coverage", "--strict")
    assert (status, err) == (0, "")
    assert out.endswith(b"11 tests: 11 passed. 6 of 6 grants fully covered.\n")


@pytest.mark.parametrize(
    ("tests", "flags", "status"),
    [
        (PASSING, "", 0),
        (PASSING, "--coverage", 0),
        (PASSING, "--coverage --strict", 1),
        (f"TEST: open\n{HEAD}RUN: ask\n", "", 1),
        (f"TEST: slip\n{HEAD}RUN: aks\n", "", 1),
        ("# None yet.\n", "", 2),
        ("", "--coverage", 2),
    ],
)
def test_exit_status(shell, tests, flags, status):
    shell.write({**SHOP, NAME: tests})
    assert shell.run("test", *flags.split()).status == status


def test_a_path_chooses_the_tests_and_the_whole_project_is_read(shell):
    shell.write({**SHOP, NAME: PASSING, "qa/other.abltest": MIXED})
    assert [shell.run("test", path).status for path in (NAME, "tests", "qa", "agents", "nowhere")] == [0, 0, 1, 2, 2]


def test_text(shell):
    shell.write({**SHOP, NAME: MIXED})
    assert shell.run("test").out.replace("\\", "/").splitlines() == [
        f"pass    {NAME}:1: passes",
        f"fail    {NAME}:4: fails",
        "  line 6: `region IS SET` is false.",
        "    region has no value (it has no value, so it is skipped)",
        "  assumed: the routing model supplies nothing for a PASS name that has no value",
        f"unknown {NAME}:7: open",
        "  line 9: It is unknown how the steps end, since the run stops at agents/verifier.agent.abl:11. "
        "Give code in ANSWERS.",
        f"error   {NAME}:10: slip",
        "  line 12: 'aks' is not a step of 'Verifier'. Did you mean 'ask'?",
        "4 tests: 1 passed, 1 failed, 1 unknown, 1 in error.",
    ]


def test_json(shell):
    shell.write({**SHOP, "hub.abltest": MIXED})
    found = records(shell)
    assert found[0] == {"file": "hub.abltest", "line": 1, "name": "passes", "status": "pass", "message": ""}
    assert [each["status"] for each in found] == ["pass", "fail", "unknown", "error"]


def test_junit(shell):
    shell.write({**SHOP, NAME: MIXED})
    root = ElementTree.fromstring(shell.run("test", "--format=junit", "--coverage").raw)
    assert [root.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["7", "2", "1", "3"]
    assert "region has no value" in root.find(".//testcase[@name='fails']/failure").text


def test_github(shell):
    shell.write({**SHOP, NAME: MIXED})
    lines = shell.run("test", "--format=github", "--coverage").out.splitlines()
    assert lines[0].startswith(f"::error file={NAME},line=6,endLine=6,col=9,endColumn=22,title=fail%3A fails::")
    assert [line.split()[0] for line in lines[:-1]] == ["::error"] * 3 + ["::warning"] * 3


@pytest.mark.parametrize("form", ["text", "json", "junit", "github"])
def test_a_name_stays_text(shell, form):
    shell.write({**SHOP, NAME: f"TEST: <b>&\x1b[2J\uffff,x##[error]\n{HEAD}EXPECT: region IS SET\n"})
    run = shell.run("test", "--format", form)
    assert run.status == 1 and "\x1b" not in run.out and "##[" not in run.out
    if form == "junit":
        assert ElementTree.fromstring(run.raw).find(".//testcase").get("name").endswith("x##[error]")


def test_coverage_lists_what_each_grant_lacks(shell):
    assert gaps(shell, PASSING) == {
        "Hub -> Verifier: workflow.customer_id": "It has no passing test without a value or of its write.",
        "Hub -> Verifier: user.tier": "It has no passing test with a value or without a value.",
        "Hub -> Partner: user.tier": "It has no passing test with a value or without a value.",
    }


@pytest.mark.parametrize("lines", ["EXPECT: region IS NOT SET", "EXPECT: granted_memory.user.tier IS SET"])
def test_a_test_that_fails_or_expects_nothing_of_a_grant_does_not_cover_it(shell, lines):
    assert "without" in gaps(shell, f"TEST: one\n{HEAD}{lines}\n")["Hub -> Verifier: user.tier"]


def test_a_default_stands_for_no_value(shell):
    files = changed(SHOP, "- user.tier\n", '- PATH: user.tier\n      DEFAULT_VALUE: "basic"\n')
    found = gaps(shell, f'TEST: one\n{HEAD}EXPECT: granted_memory.user.tier == "basic"\n', files)
    assert found["Hub -> Verifier: user.tier"] == "It has no passing test with a value."


def test_a_grant_of_which_the_pages_say_nothing_is_noted_and_not_demanded(shell):
    onward = "HANDOFF:\n  - TO: Hub\n    CONTEXT:\n      memory_grants:\n        - path: granted_memory.user.tier\n"
    assert "Verifier -> Hub: user.tier" not in gaps(shell, PASSING, changed(SHOP, "FLOW:\n", f"{onward}FLOW:\n"))
    assert "Verifier -> Hub: user.tier. It cannot have a test" in shell.run("test", "--coverage").out


@pytest.mark.parametrize("report", ["graph", "access", "check agents"])
def test_no_report_on_agents_changes_with_their_tests(shell, report):
    shell.write(SHOP)
    before = shell.run(*report.split())
    shell.write({NAME: MIXED + "AGENT: Other\n", "tests/binary.abltest": b"TEST: a\0"})
    assert shell.run(*report.split()) == before


def test_a_folder_that_cannot_be_listed_may_hold_tests(shell, monkeypatch):
    def entries(disk, folder, real=Disk.entries):
        if folder.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(disk, folder)

    shell.write({**SHOP, "project.json": "{}", NAME: PASSING, "locked/more.abltest": MIXED})
    monkeypatch.setattr(Disk, "entries", entries)
    assert [(each["name"], each["status"]) for each in records(shell)] == [("locked", "error"), ("passes", "pass")]
