"""Rename in an editor: unsaved manifests, editors that do not send them, copies, and what could not be read."""

import os

import pytest

from lsp.in_process import Editor
from lsp.samples import write

MANIFEST = '{\n  "entry_agent": "Billing",\n  "agents": {"Billing": {"path": "agents/billing.agent.abl"}}\n}'
BILLING, DESK = "agents/billing.agent.abl", "agents/desk.agent.abl"
FILES = {
    "project.json": MANIFEST,
    BILLING: 'AGENT: Billing\nGOAL: "Settle bills"\nHANDOFF:\n  - TO: Desk\n    RETURN: true\n',
    DESK: 'AGENT: Desk\nGOAL: "Help"\nHANDOFF:\n  - TO: Billing\n',
    "evals/scenarios/pay.scenario.json": '{"entryAgent": "Billing"}',
}


@pytest.fixture
def editor(tmp_path):
    write(tmp_path, FILES)
    with Editor(tmp_path) as editor:
        editor.open(BILLING)
        editor.settle()
        yield editor


def rename(editor, new, file=BILLING):
    """The lines that are edited in each file, or the reason for refusing."""
    position = {"line": 0, "character": len("AGENT: ")}
    reply = editor.request(
        "textDocument/rename", {"textDocument": {"uri": editor.uri(file)}, "position": position, "newName": new}
    )
    if "error" in reply:
        return reply["error"]["message"]
    changes = reply["result"].get("changes") or {
        change["textDocument"]["uri"]: change["edits"] for change in reply["result"]["documentChanges"]
    }
    return {editor.name(uri): [edit["range"]["start"]["line"] for edit in edits] for uri, edits in changes.items()}


def test_the_manifest_and_the_scenarios_follow(editor):
    assert rename(editor, "Payments") == {
        BILLING: [0],
        DESK: [3],
        "project.json": [1, 2],
        "evals/scenarios/pay.scenario.json": [0],
    }


def test_a_manifests_unsaved_text_is_what_is_edited(editor):
    editor.open("project.json")
    editor.change("project.json", MANIFEST.replace("{\n", '{\n  "about": "Routes guests",\n'))
    assert rename(editor, "Payments")["project.json"] == [2, 3]


def test_an_editor_that_does_not_send_the_manifest_must_save_it_between_two_renames(editor, tmp_path):
    rename(editor, "Payments")
    editor.open(DESK)
    for name in (BILLING, DESK):
        editor.change(name, FILES[name].replace("Billing", "Payments"))
    assert "has not reached the disk" in rename(editor, "Invoices")
    write(tmp_path, {name: content.replace("Billing", "Payments") for name, content in FILES.items()})
    assert rename(editor, "Invoices")["project.json"] == [1, 2]


def test_a_rename_that_was_not_made_leaves_the_manifest_trusted(editor):
    assert rename(editor, "Payments") == rename(editor, "Invoices")


def test_an_unlisted_copy_is_renamed_alone_and_the_listed_agent_without_it(editor, tmp_path):
    write(tmp_path, {"agents/refunds.agent.abl": FILES[BILLING]})
    editor.open("agents/refunds.agent.abl")
    assert rename(editor, "Refunds", "agents/refunds.agent.abl") == {"agents/refunds.agent.abl": [0]}
    assert sorted(rename(editor, "Payments")) == sorted(FILES)


@pytest.mark.parametrize("folder", ["agents/team", "evals/scenarios"])
def test_a_folder_that_cannot_be_read_refuses_it(editor, tmp_path, monkeypatch, folder):
    def scandir(path, real=os.scandir):
        if str(path) == str(tmp_path / folder):
            raise PermissionError(13, "Permission denied")
        return real(path)

    (tmp_path / folder).mkdir(exist_ok=True)
    monkeypatch.setattr(os, "scandir", scandir)
    assert rename(editor, "Payments").startswith(f"{folder} may use 'Billing', and could not be read.")


def test_the_entry_agent_can_be_renamed_while_another_agent_is_unreached(tmp_path):
    write(tmp_path, {**FILES, "agents/spare.agent.abl": 'AGENT: Spare\nGOAL: "Wait"\n'})
    with Editor(tmp_path) as editor:
        editor.open(BILLING)
        editor.open("agents/spare.agent.abl")
        editor.settle()
        assert editor.problems()["agents/spare.agent.abl"] == ["unreachable-agent"]
        assert rename(editor, "Payments")["project.json"] == [1, 2]


def test_a_catalog_that_is_named_after_the_agent_is_pointed_out(tmp_path):
    write(tmp_path, {**FILES, "locales/de/billing.json": "{}", "locales/de/_shared.json": "{}"})
    with Editor(tmp_path) as editor:
        editor.open(BILLING)
        editor.settle()
        assert BILLING in rename(editor, "Payments")
        (shown,) = (sent["params"] for sent in editor.received if sent.get("method") == "window/showMessage")
        assert shown["message"].endswith("named after the agent: locales/de/billing.json")
