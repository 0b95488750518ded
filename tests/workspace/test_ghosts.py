"""A buffer whose file was deleted or moved leaves its project. One that was never saved joins it."""

import pytest

from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT, RETIRED_DESK, SHOP, UNKNOWN_AGENT, range_of

MOVED = "agents/team/till.agent.abl"
LONELY = {"project.json": "{}", DESK: DESK_TEXT}


def renamed_files(editor, name, text, old):
    params = {"textDocument": {"uri": editor.uri(name)}, "position": range_of(text, old)["start"]}
    edit = editor.request("textDocument/rename", {**params, "newName": "workflow.sum"})["result"]
    return sorted(map(editor.name, edit["changes"]))


@pytest.mark.parametrize("gone", [BILLING, "agents/team"])
def test_a_deletion_shows_its_errors_until_the_file_is_back(start, store, gone):
    name = gone if gone == BILLING else MOVED
    editor = start({**LONELY, name: BILLING_TEXT})
    editor.open(name)
    store.remove(gone)
    editor.report(gone)
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}
    store.write({name: BILLING_TEXT})
    editor.save(name)
    assert editor.problems() == {}


def test_a_move_makes_no_duplicate(start, store):
    editor = start({**SHOP, "agents/team/notes.txt": ""})
    editor.open(BILLING)
    store.move(BILLING, MOVED)
    editor.open(MOVED)
    assert editor.problems() == {}
    assert renamed_files(editor, DESK, DESK_TEXT, "workflow.total") == [DESK, MOVED]


def test_rename_does_not_write_back_a_file_whose_deletion_nobody_reported(start, store):
    editor = start(SHOP)
    editor.open(BILLING)
    store.remove(BILLING)
    assert renamed_files(editor, DESK, DESK_TEXT, "workflow.total") == [DESK]


def test_a_ghost_has_findings_only_once_it_is_typed_in(start, store):
    editor = start({**SHOP, DESK: RETIRED_DESK})
    editor.open(DESK)
    store.remove(DESK)
    editor.report(DESK)
    assert DESK not in editor.problems()
    editor.change(DESK, RETIRED_DESK + "\n")
    assert editor.problems()[DESK] == ["E322"]


@pytest.mark.parametrize("first_text", ["", BILLING_TEXT], ids=["typed", "opened with text"])
def test_a_new_file_joins_before_it_is_saved_and_leaves_when_it_is_deleted(start, store, first_text):
    editor = start(LONELY)
    editor.open(MOVED, first_text)
    if not first_text:
        editor.change(MOVED, BILLING_TEXT)
    assert editor.problems() == {}
    store.write({MOVED: BILLING_TEXT})
    editor.save(MOVED)
    assert editor.problems() == {}
    store.remove(MOVED)
    editor.report(MOVED)
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}


def test_a_new_file_can_be_a_duplicate(start):
    editor = start(SHOP)
    editor.open(MOVED, "")
    editor.change(MOVED, BILLING_TEXT)
    assert editor.problems() == {BILLING: ["duplicate-agent"], MOVED: ["duplicate-agent"]}


@pytest.mark.parametrize("folders", [[""], []], ids=["indexed", "not yet indexed"])
def test_after_a_restart_what_a_move_left_behind_is_known_by_its_name(start, store, folders):
    editor = start({**LONELY, MOVED: BILLING_TEXT + "# changed since\n"}, folders)
    editor.open(BILLING, BILLING_TEXT)
    editor.open(DESK)
    assert editor.problems() == {}
    assert renamed_files(editor, DESK, DESK_TEXT, "workflow.total") == [DESK, MOVED]
    store.remove(MOVED)
    editor.report(MOVED)
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}


def test_after_a_restart_an_editor_can_say_that_a_missing_file_is_never_new(start):
    editor = start(LONELY, initializationOptions={"newFilesAreUntitled": True})
    editor.open(BILLING, BILLING_TEXT)
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}
