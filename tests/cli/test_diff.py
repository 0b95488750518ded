"""The patch that `--diff` prints, given to the real tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.agents import BILLING, RETIRED, REWRITTEN


@pytest.fixture(params=["git apply -p0", "patch -p0 --batch"])
def apply(request):
    command = request.param.split()
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return lambda result, folder=".": subprocess.run(command, input=result.raw, cwd=folder, check=True)


@pytest.fixture
def desk(shell, tmp_path):
    shell.write({"shop/agents/desk.abl": RETIRED, "shop/agents/billing.abl": BILLING, "docs/notes.txt": ""})
    subprocess.run(["git", "init", "-q"], check=True)
    return tmp_path / "shop/agents/desk.abl"


@pytest.mark.parametrize(
    ("folder", "path"),
    [
        (".", "./shop"),
        (".", "{root}/shop"),
        (".", "docs/../shop//agents/"),
        (".", "linked"),
        (".", "shop/agents/alias.abl"),
        ("shop", "../shop"),
        ("linked", "."),
    ],
)
def test_it_applies_in_the_working_folder_however_the_path_was_given(shell, monkeypatch, apply, desk, folder, path):
    os.symlink("shop", "linked")
    os.symlink("desk.abl", "shop/agents/alias.abl")
    monkeypatch.chdir(folder)
    apply(shell.run("check", "--diff", path.format(root=desk.parents[2])))
    assert desk.read_text() == REWRITTEN


@pytest.mark.parametrize("is_repository", [True, False])
def test_for_a_file_outside_the_working_folder_it_says_where_to_apply_it(
    shell, monkeypatch, tmp_path, apply, desk, is_repository
):
    if not is_repository:
        shutil.rmtree(".git")
    monkeypatch.chdir("docs")
    result = shell.run("check", "--diff", "../shop")
    assert f"apply it in {tmp_path}\n" in result.err
    apply(result, tmp_path)
    assert desk.read_text() == REWRITTEN


def test_named_standard_input(shell, apply, desk):
    apply(shell.run("check", "--diff", "--stdin-filename", desk, stdin=RETIRED.encode()))
    assert desk.read_text() == REWRITTEN


@pytest.mark.parametrize("name", ["é b", " a", 'a"b', "a\\b", "a\tb", "a\nb", "##[a]", "::a::", "caf\udce9"], ids=ascii)
def test_any_name(shell, apply, name):
    shell.write({f"{name}.abl": RETIRED, "billing.abl": BILLING})
    result = shell.run("check", "--diff")
    assert result.out.startswith("--- ")
    apply(result)
    assert Path(f"{name}.abl").read_text() == REWRITTEN


@pytest.mark.parametrize("newline", ["\r\n", "\r"], ids=ascii)
def test_any_line_ending(shell, apply, desk, newline):
    desk.write_bytes(RETIRED.replace("\n", newline).encode())
    apply(shell.run("check", "--diff"))
    assert desk.read_bytes() == REWRITTEN.replace("\n", newline).encode()


@pytest.mark.parametrize("line", ["::error::a bill", "a ##[error]bill"])
def test_workflow_commands_are_stopped_around_a_patch_that_holds_one(shell, apply, desk, line):
    def hostile(text):
        return text.replace('"a bill is in question"', f"|\n      {line}")

    desk.write_text(hostile(RETIRED))
    result = shell.run("check", "--diff")
    first, *_, last = result.out.splitlines()
    assert first == f"::stop-commands::{last.strip(':')}"
    apply(result)
    assert desk.read_text() == hostile(REWRITTEN)
