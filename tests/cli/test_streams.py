"""Standard streams that are full, closed, not UTF-8, or read by GitHub's runner."""

import ctypes
import json
import os
import re
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from abl_lsp.cli import check, fixing, terminal
from abl_lsp.cli.streams import Output, defused
from lsp.raw import encoded, framed
from support.agents import BILLING, CLEAN, RETIRED, REWRITTEN, WARNED

COMMAND = [sys.executable, "-m", "abl_lsp"]
INITIALIZE = framed(encoded(id=1, method="initialize", params={"capabilities": {}}))
has_devices = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full and a POSIX shell")


@pytest.fixture(autouse=True)
def project(shell):
    shell.write({"desk.abl": RETIRED, "billing.abl": BILLING})


def redirected(words, stdin=b"", **environment):
    """The real process, with the redirections among its words."""
    command = ["sh", "-c", f'exec "$@" {words}', "sh", *COMMAND]
    done = subprocess.run(command, input=stdin, capture_output=True, env={**os.environ, **environment}, timeout=60)
    return done.returncode, done.stdout, done.stderr.decode()


@has_devices
@pytest.mark.parametrize(("target", "reason"), [(">/dev/full", "No space left on device"), (">&-", "it is closed")])
@pytest.mark.parametrize(
    "command", ["check", "check --diff", "check --fix -", "explain --all", "access", "graph", "--version", "serve"]
)
def test_lost_output_is_named_and_fails(command, target, reason):
    status, _, errors = redirected(f"{command} {target}", INITIALIZE)
    assert status == (1 if (command, target) == ("serve", ">/dev/full") else 2)
    assert errors.endswith(f"abl-lsp: standard output cannot be written: {reason}\n")
    assert "Traceback" not in errors


@has_devices
def test_a_disk_that_fills_in_the_middle_of_an_unbuffered_write_fails():
    script = 'ulimit -f 1; exec "$@" explain --all >rules.md'
    environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
    done = subprocess.run(["sh", "-c", script, "sh", *COMMAND], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (2, b"abl-lsp: standard output cannot be written: File too large\n")


@has_devices
@pytest.mark.parametrize("target", ["2>/dev/full", "2>&-"])
def test_lost_errors_fail_and_stay_out_of_the_output(target):
    assert redirected(f"check --fix --stdin-filename desk.abl {target}", RETIRED.encode())[:2] == (
        2,
        REWRITTEN.encode(),
    )
    assert redirected(f"check nowhere {target}")[:2] == (2, b"")
    assert redirected(f"check billing.abl {target}")[:2] == (0, b"No findings in 1 file.\n")


@has_devices
@pytest.mark.parametrize("words", ["check - <&-", "check --fix - <&-", "check - 0>/dev/null", "serve <&-"])
def test_input_that_cannot_be_read_is_named(words):
    status, output, errors = redirected(words)
    assert (status, output) == (2, b"")
    assert re.fullmatch("abl-lsp: standard input cannot be read: .*\n", errors)


def test_lost_progress_fails_nothing(monkeypatch):
    monkeypatch.setattr(terminal, "monotonic", count(step=10).__next__)
    monkeypatch.setattr(sys, "stderr", errors := Output(None))
    terminal.Progress().report("Checking", 0.5)
    assert errors.buffer.is_used
    assert errors.buffer.failure is None


@pytest.mark.parametrize("command", ["check", "check --format=github", "graph --format=dot", "check 受付"])
def test_a_pipe_gets_utf_8_whatever_the_code_page(shell, command):
    shell.write({"受付.abl": WARNED.replace("Desk", "受付")})
    done = subprocess.run(
        [*COMMAND, *command.split()], env={**os.environ, "PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert "受付".encode() in done.stdout + done.stderr


@pytest.mark.parametrize(("is_accepted", "painted"), [(True, "\x1b[1mx\x1b[0m"), (False, "x")])
def test_the_windows_console_is_asked_to_show_colour(monkeypatch, is_accepted, painted):
    modes = []

    def get_mode(_, mode):
        mode._obj.value = 0b011
        return True

    kernel = SimpleNamespace(GetConsoleMode=get_mode, SetConsoleMode=lambda _, mode: modes.append(mode) or is_accepted)
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    console = SimpleNamespace(isatty=lambda: True, fileno=lambda: 1)
    assert (terminal.Painter(console)("bold", "x"), modes) == (painted, [0b111])


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("--stdin-filename desk.abl", {"abl-lsp.toml": "exclude = 7"}),
        ("--stdin-filename=desk.abl", {"abl-lsp.toml": "not toml"}),
        ("--stdin-filename desk.abl", {"abl-lsp.toml": 'exclude = ["desk.abl"]'}),
        ("- --select sparkle", {}),
        ("- --sparkle", {}),
        ("- --format xml", {}),
        ("- --diff", {}),
        ("- desk.abl", {}),
        ("--stdin-filename", {}),
    ],
)
def test_a_fix_that_cannot_be_made_gives_the_input_back(shell, options, files):
    shell.write(files)
    data = RETIRED.encode("utf-16")
    assert shell.run("check", "--fix", *options.split(), stdin=data).raw == data


@pytest.mark.parametrize("data", [b"\0\1\2", b"\n", b"<<<<<<< ours\n", b"#" * 6_000_000], ids=len)
def test_input_that_is_refused_comes_back_whole(shell, data):
    assert shell.run("check", "--fix", "-", stdin=data).raw == data


@pytest.mark.parametrize(("fault", "status"), [(RuntimeError, 2), (KeyboardInterrupt, 130)])
@pytest.mark.parametrize(
    ("module", "name", "text"),
    [(check, "Selection", RETIRED), (fixing, "fixed_text", RETIRED), (check, "_check_all", REWRITTEN)],
    ids=["reading", "fixing", "reporting"],
)
def test_a_crash_leaves_the_editor_one_whole_text(shell, monkeypatch, module, name, text, fault, status):
    def fail(*_):
        raise fault

    monkeypatch.setattr(module, name, fail)
    result = shell.run("check", "--fix", "--stdin-filename", "desk.abl", stdin=RETIRED.encode())
    assert (result.status, result.out) == (status, text)


def test_a_wrong_call_does_not_wait_for_typing(shell):
    assert shell.run("check", "--fix", "-", "--sparkle", stdin=b"typed", terminal=True).raw == b""


def commands_in(text):
    """The lines that GitHub's runner would look at twice."""
    return [line for line in text.replace("\u200b", "").splitlines() if line.lstrip().startswith("::") or "##[" in line]


@pytest.mark.parametrize("text", ["::a::", "x\r \u3000::a::", "\u200b:\u200b:a::", ":::a::", "x ###[a] #\u200b#[b]"])
def test_a_command_is_defused_in_place(text):
    assert commands_in(text)
    assert (commands_in(defused(text)), len(defused(text))) == ([], len(text))


@pytest.mark.parametrize("text", ["a ::b::", "## [a](b)", "#[a]", ": :", "+::a::"])
def test_what_is_no_command_is_left_alone(text):
    assert defused(text) == text


@pytest.mark.parametrize("mark", ["::error::x", " ::add-mask::x", "a\n::error::x", "##[error]x"])
@pytest.mark.parametrize(
    "command",
    [
        *(f"check --format={form}" for form in ("text", "json", "sarif")),
        *(f"access --format={form}" for form in ("text", "markdown", "json")),
        *(f"graph --format={form}" for form in ("mermaid", "dot")),
        "check --format {mark}",
        "check {mark}.missing",
        "explain {mark}",
    ],
)
def test_no_line_is_a_workflow_command(shell, command, mark):
    line = mark.replace("\n", "")
    memory = f'MEMORY:\n  persistent:\n    - PATH: "{line}"\n  {line}: 1\nHANDOFF:\n  - TO: "{line}"\n'
    shell.write({f"{mark}.abl": CLEAN.replace("Desk", line) + memory})
    result = shell.run(*(word.format(mark=mark) for word in command.split()))
    assert result.out or result.err
    assert commands_in(result.out + result.err) == []


def test_a_traceback_is_no_workflow_command(shell, monkeypatch):
    def fail(*_):
        raise ValueError("a\n::error::b ##[error]c")

    monkeypatch.setattr(check, "_check_all", fail)
    errors = shell.run("check").err
    assert "ValueError" in errors
    assert commands_in(errors) == []


def test_json_loses_nothing_by_being_defused(shell):
    shell.write({"##[a].abl": WARNED})
    assert json.loads(shell.run("check", "--format=json", "##[a].abl").out)[0]["file"] == "##[a].abl"
