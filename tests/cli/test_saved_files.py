"""Files as people save them, and files that are not ABL."""

import codecs
import os
import re
import shutil
from pathlib import Path

import pytest

from support.agents import BILLING, CLEAN, REWRITTEN, WARNED
from support.projects import EXAMPLES

FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16, big end first": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "no final newline": lambda text: text.rstrip().encode(),
}
FLOW = CLEAN + 'FLOW:\n  greet:\n    REASONING: false\n    RESPOND: "Hello"\n    THEN: COMPLETE\n'


def resave(form):
    for path in Path().rglob("*.abl"):
        path.write_bytes(form(path.read_text()))


def with_tabs(text):
    return re.sub(r"(?m)^(  )+", lambda lead: "\t" * (len(lead[0]) // 2), text).encode()


@pytest.mark.parametrize("example", ["bike-shop", "needs-fixing"])
@pytest.mark.parametrize("form", FORMS)
def test_the_findings_are_the_same(shell, example, form):
    shutil.copytree(EXAMPLES / example, "project")
    expected = shell.findings()
    resave(FORMS[form])
    found = shell.findings()
    # An edit has its file's line endings.
    for edit in (edit for finding in found for fix in finding["fixes"] for edit in fix["edits"]):
        edit["text"] = edit["text"].replace("\r\n", "\n").replace("\r", "\n")
    assert found == expected


@pytest.mark.parametrize("example", ["bike-shop", "needs-fixing"])
def test_tabs_give_the_same_findings(shell, example):
    def found():
        return [(each["file"], each["line"], each["message"]) for each in shell.findings()]

    shutil.copytree(EXAMPLES / example, "project")
    expected = found()
    resave(with_tabs)
    assert found() == expected


@pytest.mark.parametrize(("header", "cause"), [("  greet: ", "space"), ("   greet:", "indent")])
def test_whitespace_that_changes_the_meaning_is_named(shell, header, cause):
    shell.write({"desk.abl": FLOW.replace("  greet:", header)})
    (finding,) = shell.findings()
    assert finding["code"] == "W217"
    assert cause in finding["message"]


@pytest.mark.parametrize("folder", ["my agents", "équipe 日本", "100% [new] #1", "-dash"])
def test_odd_paths(shell, folder):
    shutil.copytree(EXAMPLES / "bike-shop", f"{folder}/shop")
    shell.write({f"{folder}/{folder}.abl": WARNED})
    assert [finding["file"] for finding in shell.findings("--", folder)] == [f"{folder}/{folder}.abl"]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_a_name_that_is_not_utf_8(shell, form):
    try:
        shell.write({os.fsdecode(b"caf\xe9.abl"): WARNED})
    except OSError:
        pytest.skip("this file system refuses such names")
    assert "unknown-key" in shell.run("check", "--format", form).out


CONFLICT = FLOW.replace('GOAL: "Help"', '<<<<<<< HEAD\nGOAL: "Help"\n=======\nGOAL: "Assist"\n>>>>>>> topic')
OPENEDGE = "DEFINE VARIABLE n AS INTEGER NO-UNDO.\n" + "FOR EACH customer:\n  DISPLAY name.\nEND.\n" * 100
CAUSES = {
    "binary with no NUL": (bytes(range(1, 256)) * 100, "not-abl", 1, "binary"),
    "non-breaking spaces": (FLOW.replace("  ", "\u00a0\u00a0"), "non-breaking-space", 4, "U+00A0"),
    "curly quotes": (re.sub(r'"(\w+)"', "\u201c\\1\u201d", FLOW), "curly-quotes", 2, "Curly quotes"),
    "conflict": (CONFLICT, "merge-conflict", 2, "merge conflict"),
    "conflict with CRLF": (CONFLICT.replace("\n", "\r\n"), "merge-conflict", 2, "merge conflict"),
    "Windows-1252": (FLOW.replace("Hello", "Olá, café").encode("cp1252"), "unreadable-file", 6, "not UTF-8"),
    "UTF-16 with no mark": (FLOW.encode("utf-16-le"), "unreadable-file", 1, "UTF-16"),
    "UTF-16 with no mark, big end first": (
        FLOW.replace("Help", "受付").encode("utf-16-be"),
        "unreadable-file",
        1,
        "NUL",
    ),
    "a stray NUL": (FLOW.replace("Hello", "Hel\0lo"), "unreadable-file", 6, "NUL"),
    "zeroed by a crash": (bytes(4096), "unreadable-file", 1, "NUL"),
    "OpenEdge in UTF-16 with no mark": (OPENEDGE.encode("utf-16-le"), "not-abl", 1, "OpenEdge"),
    "OpenEdge": (OPENEDGE, "not-abl", 1, "OpenEdge"),
    "OpenEdge in Windows-1252": (f"/* café */\n{OPENEDGE}".encode("cp1252"), "not-abl", 1, "OpenEdge"),
    "binary": (bytes(range(256)) * 100, "not-abl", 1, "binary"),
    "over 5 MB": (CLEAN + "# padding\n" * 600_000, "limit-exceeded", 1, "5 MB"),
}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("case", CAUSES)
def test_one_finding_names_the_cause(shell, case, piped):
    content, code, line, cause = CAUSES[case]
    shell.write({"desk.abl": content})
    found = shell.findings("-", stdin=Path("desk.abl").read_bytes()) if piped else shell.findings()
    assert [(finding["code"], finding["line"]) for finding in found] == [(code, line)]
    assert cause in found[0]["message"]


@pytest.mark.parametrize("case", ["non-breaking spaces", "curly quotes"])
def test_pasted_characters_are_fixed(shell, case):
    shell.write({"desk.abl": CAUSES[case][0]})
    assert shell.codes("--fix") == []
    assert Path("desk.abl").read_text() == FLOW


def test_a_route_to_an_agent_in_a_conflicted_file_stays_valid(shell):
    conflicted = BILLING + "<<<<<<< ours\n=======\n>>>>>>> theirs\n"
    shell.write({"project.json": "{}", "desk.abl": REWRITTEN, "billing.abl": conflicted})
    assert shell.codes() == ["merge-conflict"]
