"""Turning on a code that is off by default."""

import pytest

CODE = "write-grant-without-reason"
DESK = """\
AGENT: Desk
GOAL: "Help"
COLOUR: red
DELEGATE:
  - TO: Billing
    MEMORY_GRANTS:
      - path: execution_tree.total
        access: readwrite
"""


@pytest.fixture(autouse=True)
def project(shell):
    shell.write({"desk.abl": DESK})


def test_extend_select_adds_it_to_the_others(shell):
    usual = shell.codes()
    assert CODE not in usual
    assert sorted(shell.codes("--extend-select", CODE)) == sorted([*usual, CODE])
    assert shell.codes("--select", "E105", "--extend-select", CODE) == ["E105", CODE]


def test_select_gives_it_alone(shell):
    assert shell.codes("--select", CODE) == [CODE]
    assert shell.codes("--select", CODE, "--stdin-filename", "desk.abl", stdin=DESK.encode()) == [CODE]


def test_a_severity_turns_it_on(shell):
    shell.write({"abl-lsp.toml": f'[severity]\n{CODE} = "hint"\n'})
    assert [found["severity"] for found in shell.findings() if found["code"] == CODE] == ["hint"]


@pytest.mark.parametrize("flag", ["--select", "--extend-select"])
def test_no_flag_overrules_off_in_the_settings(shell, flag):
    shell.write({"abl-lsp.toml": f'[severity]\n{CODE} = "off"\nE105 = "off"\n'})
    assert {CODE, "E105"}.isdisjoint(shell.codes(flag, f"{CODE},E105"))


def test_a_misspelt_code_is_a_wrong_call(shell):
    result = shell.run("check", "--extend-select", CODE[:-1])
    assert (result.status, f"Did you mean '{CODE}'?" in result.err) == (2, True)


def test_a_run_without_it_leaves_its_baseline_entries_in_use(shell):
    shell.run("check", "--extend-select", CODE, "--write-baseline", "known.json")
    assert "no longer needed" not in shell.run("check", "--baseline", "known.json").out
