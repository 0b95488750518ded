"""Paths, options and the exit status."""

import itertools
import os
import subprocess
import sys

import pytest

from abl_lsp import __version__
from abl_lsp.cli import terminal
from abl_lsp.document import document
from abl_lsp.rules import engine
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.scopes import EntryRule
from support.agents import BILLING, CLEAN, RETIRED, WARNED
from support.projects import EXAMPLES

FAULTY = EXAMPLES / "needs-fixing"
COMMAND = [sys.executable, "-m", "abl_lsp"]


def test_the_clean_example_passes_even_when_strict(shell):
    assert shell.run("check", "--strict", EXAMPLES / "bike-shop") == (0, b"No findings in 10 files.\n", "")


@pytest.mark.parametrize(
    ("source", "options", "status"),
    [(CLEAN, [], 0), (WARNED, [], 0), (WARNED, ["--strict"], 1), (RETIRED, [], 1), (RETIRED, ["--ignore=E322"], 0)],
)
def test_exit_status(shell, source, options, status):
    shell.write({"desk.abl": source, "billing.abl": BILLING})
    assert shell.run("check", "desk.abl", *options).status == status


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "required: COMMAND"),
        ("check nowhere", "nowhere: no such file or folder"),
        ("check --format xml", "invalid choice"),
        ("check --sparkle", "unrecognized arguments: --sparkle"),
        ("check --fix --diff", "not allowed with"),
        ("check --diff --format json", "takes no --format"),
        ("check --select unknown-kye", "'unknown-kye' is not a diagnostic code. Did you mean 'unknown-key'?"),
        ("check --ignore e322", "Did you mean 'E322'?"),
        ("check --ignore W480", "W480 is a code of the vendor's that abl-lsp does not report."),
        ("check - .", "cannot be checked together"),
        ("check --stdin-filename a.abl .", "cannot be checked together"),
        ("access nowhere", "no such file"),
        ("graph . .", "unrecognized arguments: ."),
        ("explain sparkle", "not a diagnostic code"),
    ],
)
def test_a_wrong_call_gives_status_2_and_no_report(shell, arguments, complaint):
    result = shell.run(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert complaint in result.err


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ("--select E322", ["E322"]),
        ("--select E322,write-to-read-only-grant", ["write-to-read-only-grant", "E322"]),
        ("--ignore E322 --ignore write-to-read-only-grant", ["INVALID_HANDOFF_MEMORY_GRANT"]),
        ("--select E322 --ignore E322", []),
    ],
)
def test_select_and_ignore(shell, options, codes):
    assert shell.codes(FAULTY, *options.split()) == codes


def test_a_selection_does_not_hide_a_file_that_could_not_be_checked(shell):
    shell.write({"a.abl": 'AGENT: Desk\nGOAL: "Help\0"\n'})
    assert shell.codes("a.abl", "--select", "E322") == ["unreadable-file"]
    assert shell.codes("a.abl", "--ignore", "unreadable-file") == []


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("", ["a/one.abl", "b/two.abl"]),
        ("./a", ["./a/one.abl"]),
        ("a/", ["a/one.abl"]),
        ("a/../b", ["a/../b/two.abl"]),
        ("b/two.abl --strict a", ["a/one.abl", "b/two.abl"]),
        ("a a/one.abl ./a", ["a/one.abl"]),
    ],
)
def test_each_file_is_named_once_as_it_was_reached(shell, arguments, names):
    shell.write({"a/one.abl": WARNED, "b/two.abl": WARNED, "node_modules/x/three.abl": WARNED})
    assert [finding["file"] for finding in shell.findings(*arguments.split())] == names


def test_links_are_followed_once_and_a_loop_ends(shell):
    shell.write({"a/one.abl": WARNED})
    os.symlink("a", "b")
    os.symlink("..", "a/up")
    assert [finding["file"] for finding in shell.findings()] == ["a/one.abl"]


def test_one_file_is_checked_within_its_project_and_reported_alone(shell):
    assert shell.codes(FAULTY / "agents/cashier.agent.abl") == ["write-to-read-only-grant"]


@pytest.mark.parametrize("path", ["docs", "docs/notes.txt"])
def test_a_path_with_no_abl_file_says_so(shell, path):
    shell.write({"docs/notes.txt": CLEAN})
    assert shell.run("check", path, "--format=json") == (
        0,
        b"[]\n",
        f"abl-lsp: {path}: no ABL file (*.abl or *.agent.yaml) found\n",
    )


def test_standard_input_stands_alone(shell):
    found = shell.findings("-", stdin=RETIRED.encode("utf-16"))
    assert [(finding["file"], finding["code"]) for finding in found] == [("-", "E322")]


def test_named_standard_input_replaces_that_file_in_its_project(shell):
    name = FAULTY / "agents/cashier.agent.abl"
    text = name.read_bytes()
    assert shell.codes("--stdin-filename", name, stdin=text) == ["write-to-read-only-grant"]
    assert shell.codes("--stdin-filename", name, stdin=text.replace(b"SET:", b"# SET:")) == []


def crash(*_):
    raise RuntimeError("a bug")


def test_a_crashing_rule_is_shown_once_and_leaves_the_other_findings(shell, monkeypatch):
    monkeypatch.setattr(engine, "ENTRY_RULES", [EntryRule(crash), *engine.ENTRY_RULES])
    result = shell.run("check", FAULTY)
    assert result.status == 2
    assert "3 errors in 3 files." in result.out
    assert result.err.count("internal error in the check test_check.crash") == 1


def test_a_crash_in_reading_one_file_leaves_the_others(shell, monkeypatch):
    bind = document.bind_entry
    monkeypatch.setattr(document, "bind_entry", lambda entry: crash(entry) if "FLOW:" in entry.lines else bind(entry))
    result = shell.run("check", FAULTY)
    assert result.status == 2
    assert "cashier.agent.abl:1:1: error unreadable-file: An internal error" in result.out
    assert "error E322" in result.out


def test_a_folder_that_cannot_be_read_is_named(shell, monkeypatch):
    def scandir(path, listing=os.scandir):
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return listing(path)

    shell.write({"billing.abl": BILLING, "locked/desk.abl": RETIRED})
    monkeypatch.setattr(os, "scandir", scandir)
    assert shell.run("check").err == "abl-lsp: locked: not checked, since it cannot be read: Permission denied\n"


@pytest.mark.parametrize("option", ["--format=text", "--format=json", "--fix"])
def test_a_crashing_fix_leaves_its_finding(shell, monkeypatch, option):
    shell.write({"desk.abl": RETIRED, "billing.abl": BILLING})
    monkeypatch.setattr(Finding, "list_fixes", crash)
    result = shell.run("check", option)
    assert result.status == 2
    assert "E322" in result.out
    assert "internal error" in result.err


def test_a_long_run_shows_progress_apart_from_the_report(shell, monkeypatch):
    monkeypatch.setattr(terminal, "monotonic", itertools.count(step=10).__next__)
    logged = shell.run("check", FAULTY)
    assert logged.err.endswith("Checking: 0%\nChecking: 33%\nChecking: 67%\n")
    assert "%" not in logged.out
    assert shell.run("check", FAULTY, terminal=True).err.endswith("\rChecking: 67%\r             \r")


def test_version(shell):
    assert shell.run("--version").out == f"abl-lsp {__version__}\n"


def test_the_process_leaves_the_protocol_unloaded(shell):
    shell.write({"desk.abl": WARNED})
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, "check", "--strict"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.startswith("desk.abl:4:3: warning unknown-key")
    assert "lsprotocol" not in done.stderr


def test_a_reader_that_leaves_early_causes_no_traceback():
    with subprocess.Popen([*COMMAND, "explain", "--all"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
