"""Without a suitable Python the user is told the remedy, for as long as it is needed."""

import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from e2e.waiting import wait_until

FILES = {"desk.agent.abl": "AGENT: Desk\n", "loans.agent.abl": "AGENT: Loans\n"}


@pytest.fixture
def old_python(tmp_path: Path) -> Path:
    """Answers as Python 3.9, and adds a line to `runs` each time."""
    program = tmp_path / "python3"
    program.write_text(f"#!/bin/sh\necho run >> '{tmp_path}/runs'\necho '[3, 9, \"{program}\"]'\n")
    program.chmod(0o755)
    return program


def server_problem(editor):
    return editor.page.locator('.statusbar-item[id$="abl-language-server.server"]')


def test_an_old_python_is_named_with_the_remedy(open_folder, old_python):
    remedy = (
        f'ABL needs Python 3.11 or newer, but "{old_python}" is Python 3.9. Change or clear the abl.python setting.'
    )
    editor = open_folder(FILES, settings={"abl.python": str(old_python)})
    editor.open("desk.agent.abl")
    editor.open("loans.agent.abl")
    expect(editor.show_graph().get_by_role("status")).to_have_text(remedy)
    assert (old_python.parent / "runs").read_text() == "run\n"

    expect(server_problem(editor)).to_have_text("ABL needs Python 3.11")
    server_problem(editor).click()
    dialog = editor.page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text(remedy)
    editor.screenshot("missing-python")
    dialog.get_by_role("button", name="Retry").click()
    wait_until(lambda: (old_python.parent / "runs").read_text() == "run\nrun\n", "a second try")


def test_the_message_follows_the_setting_and_goes_with_its_cause(open_folder, old_python):
    editor = open_folder(FILES, settings={"abl.python": str(old_python)})
    expect(server_problem(editor)).to_have_attribute("aria-label", re.compile("is Python 3.9"))

    editor.configure({"abl.python": str(old_python.with_name("absent"))})
    expect(server_problem(editor)).to_have_attribute("aria-label", re.compile("does not exist"))

    editor.configure({"abl.python": sys.executable})
    expect(server_problem(editor)).to_have_count(0)
    editor.run("Notifications: Show Notifications")
    expect(editor.notifications.filter(has_text="ABL")).to_have_count(0)
