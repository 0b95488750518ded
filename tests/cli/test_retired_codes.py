"""A code that is no longer reported stays a valid name wherever users wrote it."""

import pytest

from abl_lsp.rules.left_out import RETIRED
from support.agents import CLEAN


@pytest.fixture(autouse=True)
def retired(monkeypatch):
    monkeypatch.setitem(RETIRED, "old-rule", "The platform now allows it.")


def test_in_settings_flags_and_ignore_comments(shell):
    shell.write({"abl-lsp.toml": '[severity]\nold-rule = "error"\n', "a.abl": "# abl: ignore[old-rule]\n" + CLEAN})
    assert shell.codes("--strict") == shell.codes("--select", "old-rule") == shell.codes("--ignore", "old-rule") == []


def test_explain_says_why(shell):
    result = shell.run("explain", "old-rule")
    assert (result.status, result.out) == (0, "old-rule is no longer reported. The platform now allows it.\n")
    assert "| `old-rule` | The platform now allows it. |" in shell.run("explain", "--all").out
