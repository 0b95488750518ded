"""`--fix` and `--diff`."""

import codecs
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from abl_lsp.cli import fixing
from support.agents import BILLING, RETIRED, REWRITTEN
from support.projects import EXAMPLES

DESK = Path("desk.abl")
UTF_8_FORMS = {
    "plain": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
    "accents": lambda text: text.replace("a bill", "la facture é 🧾\u2028").encode(),
}
FORMS = {
    **UTF_8_FORMS,
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16, big end first": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "mixed endings": lambda text: text.replace("MEMORY:\n", "MEMORY:\r\n").encode(),
}


@pytest.fixture(autouse=True)
def project(shell):
    shell.write({DESK: RETIRED, "billing.abl": BILLING})


def snapshot():
    return {path: (path.read_bytes(), path.stat().st_ino) for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("form", FORMS)
def test_keeps_the_form_of_the_file_and_a_second_run_changes_nothing(shell, form):
    shell.write({DESK: FORMS[form](RETIRED)})
    assert shell.run("check", "--fix") == (0, b"No findings in 2 files. Applied 1 fix.\n", "")
    assert DESK.read_bytes() == FORMS[form](REWRITTEN)
    before = snapshot()
    assert shell.run("check", "--fix").out == "No findings in 2 files.\n"
    assert snapshot() == before


def test_makes_only_safe_fixes_and_reports_the_rest_where_it_now_is(shell):
    shutil.copytree(EXAMPLES / "needs-fixing", "hotel")
    left = shell.findings("--fix", "hotel")
    assert [finding["code"] for finding in left] == ["write-to-read-only-grant", "INVALID_HANDOFF_MEMORY_GRANT"]
    assert left == shell.findings("hotel")


def test_a_fix_that_another_files_fix_makes_possible_is_made_in_the_same_run(shell, monkeypatch):
    def fixed_text(member, crashes, wanted):
        """Billing's fix is withheld, as if unproved, until Desk's is made."""
        texts = {str(each.document.text) for each in member.project.members.values()}
        if member.document.path.endswith("billing.abl") and REWRITTEN not in texts:
            return member.document.text, 0
        return real(member, crashes, wanted)

    real = fixing.fixed_text
    monkeypatch.setattr(fixing, "fixed_text", fixed_text)
    shell.write({"billing.abl": "AGENT: Billing\nGOAL: \u201cBill\u201d\n"})
    assert '+GOAL: "Bill"' in shell.run("check", "--diff").out
    assert "Applied 2 fixes" in shell.run("check", "--fix").out


@pytest.mark.parametrize("arguments", [["billing.abl"], ["--ignore", "E322"], ["--select", "unknown-key"]])
def test_fixes_only_what_was_asked_for(shell, arguments):
    before = snapshot()
    shell.run("check", "--fix", *arguments)
    assert snapshot() == before


def test_keeps_a_symlink_and_the_mode(shell):
    real = DESK.rename("desk.txt")
    real.chmod(0o750)
    DESK.symlink_to(real)
    shell.run("check", "--fix")
    assert DESK.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == (REWRITTEN, 0o750)


def test_a_failed_write_leaves_the_file_whole_and_its_finding_reported(shell, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    before = snapshot()
    result = shell.run("check", "--fix")
    assert (result.status, result.err) == (2, "abl-lsp: desk.abl: not fixed: No space left on device\n")
    assert result.out.endswith("1 error in 2 files. 1 can be fixed with --fix.\n")
    assert snapshot() == before


def test_a_file_that_is_saved_meanwhile_is_not_overwritten(shell, monkeypatch):
    def fixed_text(*arguments):
        DESK.write_text(RETIRED + "# saved\n")
        return real(*arguments)

    real = fixing.fixed_text
    monkeypatch.setattr(fixing, "fixed_text", fixed_text)
    result = shell.run("check", "--fix")
    assert (result.status, DESK.read_text()) == (2, RETIRED + "# saved\n")
    assert "it changed while it was being checked" in result.err


def test_never_rewrites_a_file_that_it_could_not_decode(shell):
    data = RETIRED.replace("Help", "Café").encode("cp1252")
    shell.write({DESK: data})
    found = shell.findings("--fix")
    assert [(finding["code"], finding["fixable"]) for finding in found] == [("unreadable-file", False), ("E322", False)]
    assert DESK.read_bytes() == data
    assert shell.run("check", "--fix", "-", stdin=data).raw == data


@pytest.mark.parametrize("form", ["plain", "UTF-16"])
def test_standard_input_is_fixed_onto_standard_output(shell, form):
    result = shell.run("check", "--fix", "--stdin-filename", DESK, stdin=FORMS[form](RETIRED))
    assert result == (0, FORMS[form](REWRITTEN), "No findings in 1 file. Applied 1 fix.\n")
    assert DESK.read_text() == RETIRED


def test_diff_shows_the_fix_and_changes_nothing(shell):
    before = snapshot()
    result = shell.run("check", "--diff")
    assert result.out.splitlines() == [
        "--- desk.abl",
        "+++ desk.abl",
        "@@ -7,4 +7,6 @@",
        "   - TO: Billing",
        '     WHEN: "a bill is in question"',
        "     CONTEXT:",
        "-      grant_memory: [user.language]",
        "+      memory_grants:",
        "+        - path: user.language",
        "+          access: read",
    ]
    assert (result.status, result.err) == (1, "--fix would apply 1 fix. After that: No findings in 2 files.\n")
    assert snapshot() == before


def test_diff_with_nothing_to_fix_still_says_why_it_fails(shell):
    shell.write({DESK: REWRITTEN})
    assert shell.run("check", "--diff")[:2] == (0, b"")
    assert shell.run("check", "--diff", EXAMPLES / "needs-fixing/agents/cashier.agent.abl") == (
        1,
        b"",
        "--fix would apply 0 fixes. After that: 1 error in 1 file.\n",
    )


@pytest.mark.parametrize("form", UTF_8_FORMS)
def test_applying_the_diff_equals_fixing(shell, form):
    name = DESK.rename("réception desk.abl")
    # So that the first line, with its byte-order mark, is in the diff.
    data = FORMS[form](RETIRED.replace('"Help"', "\u201cHelp\u201d"))
    shell.write({name: data})
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=shell.run("check", "--diff").raw, check=True)
    assert name.read_bytes() == FORMS[form](REWRITTEN)
