"""Without a suitable Python the user is told once, with the remedy."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

FILES = {"desk.agent.abl": "AGENT: Desk\n", "loans.agent.abl": "AGENT: Loans\n"}


@pytest.fixture
def old_python(tmp_path: Path) -> Path:
    """Answers as Python 3.9, and adds a line to `runs` each time."""
    program = tmp_path / "python3"
    program.write_text(f"#!/bin/sh\necho run >> '{tmp_path}/runs'\necho '[3, 9, \"{program}\"]'\n")
    program.chmod(0o755)
    return program


def test_an_old_python_gives_exactly_one_message(open_folder, old_python):
    editor = open_folder(FILES, settings={"abl.python": str(old_python)})
    editor.open("desk.agent.abl")
    editor.open("loans.agent.abl")
    expect(editor.show_graph().get_by_role("status")).to_have_text("The ABL language server is not running.")

    editor.run("Notifications: Show Notifications")
    expect(editor.notifications.filter(has_text="ABL", visible=True)).to_have_text(
        [f'ABL needs Python 3.11 or newer, but "{old_python}" is Python 3.9. Change or clear the abl.python setting.']
    )
    editor.screenshot("missing-python")
    # The editor merges equal messages, so only this shows that nothing was tried again.
    assert (old_python.parent / "runs").read_text() == "run\n"


def test_changing_the_setting_tries_again(open_folder, old_python):
    editor = open_folder(FILES, settings={"abl.python": str(old_python)})
    # Not the pop-up, which another may push aside.
    editor.run("Notifications: Show Notifications")
    expect(editor.notifications.filter(has_text="is Python 3.9", visible=True)).to_be_visible()

    editor.configure({"abl.python": str(old_python.with_name("absent"))})

    expect(editor.notifications.filter(has_text="does not exist", visible=True)).to_be_visible()
