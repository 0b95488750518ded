"""Related locations and edits in JSON findings, and `--statistics`."""

import json
from pathlib import Path

import pytest

from abl_lsp.text import Span, Text
from support.agents import BILLING, CLEAN, RETIRED, REWRITTEN, WARNED


def apply(fix):
    """As a script would."""
    for name in {edit["file"] for edit in fix["edits"]}:
        changes = [
            (Span(*(edit[field] - 1 for field in ("line", "column", "end_line", "end_column"))), edit["text"])
            for edit in fix["edits"]
            if edit["file"] == name
        ]
        Path(name).write_bytes(str(Text(Path(name).read_bytes().decode()).apply(changes)).encode())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_safe_fix_does_what_fix_would(shell, ending):
    shell.write({"shop/desk.abl": RETIRED.replace("\n", ending), "shop/billing.abl": BILLING})
    (finding,) = shell.findings("shop")
    assert finding["fixable"]
    assert finding["fixes"][0]["safe"]
    apply(finding["fixes"][0])
    assert Path("shop/desk.abl").read_bytes().decode() == REWRITTEN.replace("\n", ending)


def test_a_related_location_and_a_fix_may_be_in_another_file(shell):
    writer = BILLING + 'ON_START:\n  SET: granted_memory.user.language = "fr"\n'
    desk = REWRITTEN.replace("user.language\nHAND", "user.language\n      SCOPE: execution_tree\nHAND")
    shell.write({"desk.abl": desk, "billing.abl": writer})
    (finding,) = shell.findings("billing.abl", "--select", "write-to-read-only-grant")
    (related,) = finding["related"]
    assert (related["file"], desk.splitlines()[related["line"] - 1]) == ("desk.abl", "        - path: user.language")
    (fix,) = (fix for fix in finding["fixes"] if fix["edits"][0]["file"] == "desk.abl")
    assert not fix["safe"]
    apply(fix)
    assert shell.codes("--select", "write-to-read-only-grant") == []


def test_a_fix_that_changes_a_declared_name_changes_its_uses(shell):
    caller = CLEAN + 'HANDOFF:\n  - TO: billing-desk\n    WHEN: "a bill"\n'
    shell.write({"desk.abl": caller, "billing.abl": 'AGENT: billing-desk\nGOAL: "Bill"\n'})
    (fix,) = (fix for finding in shell.findings("billing.abl") for fix in finding["fixes"])
    assert [edit["file"] for edit in fix["edits"]] == ["billing.abl", "desk.abl"]
    apply(fix)
    assert shell.codes("billing.abl") == []


def test_a_finding_without_either_has_empty_lists(shell):
    shell.write({"desk.abl": WARNED})
    assert [(finding["related"], finding["fixes"]) for finding in shell.findings()] == [([], [])]


def test_statistics_count_by_code(shell):
    shell.write({"a/desk.abl": RETIRED, "a/billing.abl": BILLING, "b/desk.abl": WARNED + "  glitter: true\n"})
    result = shell.run("check", "--statistics")
    assert result.status == 1
    assert [line.split()[:3] for line in result.out.splitlines()[:-1]] == [
        ["2", "unknown-key", "warning"],
        ["1", "E322", "error"],
    ]
    assert result.out.endswith("1 error, 2 warnings in 3 files.\n")
    counted = json.loads(shell.run("check", "--statistics", "--format", "json", "b").out)
    assert [(row["code"], row["count"]) for row in counted] == [("unknown-key", 2)]
    assert shell.run("check", "--statistics", "--format", "sarif").status == 2
