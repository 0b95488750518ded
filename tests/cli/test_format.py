"""`abl-lsp format`."""

import codecs
import subprocess
from pathlib import Path

import pytest

from abl_lsp.cli import format as command
from support.projects import EXAMPLES

UNTIDY = 'AGENT:  Desk\nLIMITATIONS:\n    - "No café"'
TIDY = 'AGENT: Desk\nLIMITATIONS:\n  - "No café"\n'


def test_formats_the_files_that_need_it(shell):
    shell.write({"a.abl": UNTIDY, "b.abl": TIDY, "tests/a.abltest": "TEST:  one\n", "node_modules/c.abl": UNTIDY})
    stamp = Path("b.abl").stat().st_mtime_ns
    assert shell.run("format") == (0, b"Formatted 2 of 3 files.\n", "")
    contents = [Path(name).read_text("utf-8") for name in ("a.abl", "tests/a.abltest", "node_modules/c.abl")]
    assert contents == [TIDY, "TEST: one\n", UNTIDY]
    assert Path("b.abl").stat().st_mtime_ns == stamp
    assert shell.run("format", "a.abl", "--check", "b.abl") == (0, b"No changes in 2 files.\n", "")


def test_check_names_the_files_and_changes_none(shell):
    shell.write({"a.abl": UNTIDY, "b.abl": TIDY})
    assert shell.run("format", "--check") == (1, b"Would format a.abl\nWould format 1 of 2 files.\n", "")
    assert Path("a.abl").read_text("utf-8") == UNTIDY


def test_the_diff_applies(shell):
    shell.write({"agents/a.abl": codecs.BOM_UTF8 + UNTIDY.encode()})
    result = shell.run("format", "--diff")
    assert (result.status, result.err) == (1, "Would format 1 of 1 file.\n")
    subprocess.run(["git", "apply", "-p0"], input=result.raw, check=True)
    assert Path("agents/a.abl").read_bytes() == codecs.BOM_UTF8 + TIDY.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_encoding_and_line_endings_stay(shell, encoding, ending):
    before, after = (text.replace("\n", ending).encode(encoding) for text in (UNTIDY, TIDY))
    shell.write({"a.abl": before})
    shell.run("format")
    assert Path("a.abl").read_bytes() == after
    assert shell.run("format", "-", stdin=before) == (0, after, "")


@pytest.mark.parametrize(
    ("name", "content", "status", "message"),
    [
        ("a.agent.yaml", b"agent:   A\n", 0, "a.agent.yaml: not formatted. Agents in YAML are left alone."),
        ("a.abl", b"DEFINE  VARIABLE a AS INTEGER. \n", 0, "OpenEdge"),
        ("a.abl", UNTIDY.encode("latin-1"), 2, "a.abl:3: not formatted: this line has bytes that are not UTF-8"),
        ("a.abl", UNTIDY.encode("utf-16-le"), 2, "NUL bytes"),
        ("a.abl", b"<<<<<<< a\nAGENT:  A\n=======\n>>>>>>> b\n", 2, "merge conflict"),
        ("a.abl", b"FLOW:\n  a: \n    REASONING: false\n", 0, "a.abl:2: left alone: fix its W217 finding first"),
    ],
)
def test_what_is_left_alone_is_named(shell, name, content, status, message):
    shell.write({name: content})
    result = shell.run("format")
    assert (result.status, Path(name).read_bytes()) == (status, content)
    assert message in result.err
    piped = shell.run("format", "--stdin-filename", name, stdin=content)
    assert (piped.status, piped.raw) == (status, content)


def test_a_part_is_named_by_its_line_in_the_file_as_it_then_stands(shell):
    shell.write({"a.abl": "\n\nFLOW:\n  a: \n    REASONING: false\n"})
    assert "a.abl:4: left alone" in shell.run("format", "--check").err
    assert "a.abl:2: left alone" in shell.run("format").err


def test_a_file_that_cannot_be_written_does_not_stop_the_others(shell):
    shell.write({"a.abl": UNTIDY, "b.abl": UNTIDY})
    Path("a.abl").chmod(0o444)
    result = shell.run("format")
    assert (result.status, result.err) == (2, "abl-lsp: a.abl: not formatted: the file is read-only\n")
    assert Path("b.abl").read_text("utf-8") == TIDY


def test_excluded_files_stay(shell):
    shell.write({"abl-lsp.toml": 'exclude = ["old/"]', "old/a.abl": UNTIDY})
    assert "excluded" in shell.run("format", "old/a.abl").err
    assert Path("old/a.abl").read_text("utf-8") == UNTIDY
    assert shell.run("format", "-", "--stdin-filename", "old/a.abl", stdin=UNTIDY.encode()).out == UNTIDY


@pytest.mark.parametrize("arguments", [("-", "--nonsense"), ("-", "a.abl"), ("--stdin-filename", "bad/a.abl")])
def test_an_editor_gets_its_text_back_from_a_wrong_call(shell, arguments):
    shell.write({"bad/abl-lsp.toml": "exclude = 5"})
    result = shell.run("format", *arguments, stdin=UNTIDY.encode())
    assert (result.status, result.out) == (2, UNTIDY)


def test_an_editor_gets_its_text_back_from_a_crash(shell, monkeypatch):
    monkeypatch.setattr(command, "format_file", None)
    result = shell.run("format", "-", stdin=UNTIDY.encode())
    assert (result.status, result.out) == (2, UNTIDY)


def test_checking_standard_input_does_not_echo_it(shell):
    assert shell.run("format", "--check", "-", stdin=TIDY.encode()) == (0, b"", "")
    assert shell.run("format", "--check", "-", stdin=UNTIDY.encode()) == (1, b"Would format -\n", "")


def test_the_examples_are_formatted(shell):
    result = shell.run("format", "--check", EXAMPLES)
    assert (result.status, result.err) == (0, "")
