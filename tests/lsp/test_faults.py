"""Faults in the server itself."""

import gc

import pytest
from lsprotocol.types import ErrorCodes as Codes

from abl_lsp.lsp import polling, publishing
from abl_lsp.lsp.protocol import Later
from abl_lsp.workspace.disk import Disk
from lsp.in_process import Editor
from lsp.samples import BILLING, DESK, DESK_TEXT, READ_ONLY, READ_ONLY_DESK, SHOP, range_of, write


def crash(*_):
    raise ValueError("a fault of ours")


async def crash_later():
    crash()


@pytest.fixture
def editor(tmp_path):
    write(tmp_path, SHOP)
    with Editor(tmp_path) as editor:
        editor.settle()
        yield editor


@pytest.mark.parametrize("handler", [crash, lambda _: Later(crash_later), lambda _: 1j], ids=["now", "later", "result"])
def test_a_failed_request_is_answered_each_time_and_shown_once(editor, handler, caplog):
    editor.server.protocol.handlers["abl/explain"] = handler
    assert [editor.request("abl/explain")["error"]["code"] for _ in range(2)] == [Codes.InternalError] * 2
    assert len(editor.sent("window/showMessage")) == len(caplog.records) == 1


def test_a_failed_notification_is_shown_once(editor):
    editor.server.protocol.handlers["abl/note"] = crash
    editor.notify("abl/note", {})
    editor.notify("abl/note", {})
    assert len(editor.sent("window/showMessage")) == 1


def test_a_crash_on_one_file_leaves_the_others(editor, monkeypatch):
    check = publishing.check
    monkeypatch.setattr(publishing, "check", lambda member: crash() if member.is_open else check(member))
    editor.open(DESK, READ_ONLY_DESK)
    assert editor.problems() == {BILLING: [READ_ONLY]}
    assert len(editor.sent("window/showMessage")) == 1


def test_no_request_waits_for_indexing_that_has_crashed(tmp_path, monkeypatch):
    write(tmp_path, SHOP)
    monkeypatch.setattr(polling, "_SECONDS", 0.01)
    read = Disk.read
    monkeypatch.setattr(Disk, "read", lambda disk, path, n: crash() if path.endswith(".abl") else read(disk, path, n))
    with Editor(tmp_path, polls=True) as editor:
        editor.open(DESK, READ_ONLY_DESK)
        params = {"textDocument": {"uri": editor.uri(DESK)}, "position": range_of(DESK_TEXT, "Billing")["start"]}
        assert editor.request("textDocument/definition", params)["result"] == []
        assert "error" in editor.request("textDocument/rename", {**params, "newName": "Bills"})
        monkeypatch.setattr(Disk, "read", read)
        editor.until(lambda: BILLING in editor.shown())


def test_edits_leave_nothing_behind(editor):
    def objects_after_edits():
        for number in range(200):
            editor.change(DESK, DESK_TEXT.replace("Help", f"Help {number}"))
        editor.settle()
        editor.received.clear()
        gc.collect()
        return len(gc.get_objects())

    editor.open(DESK)
    before = objects_after_edits()
    assert objects_after_edits() - before < 100
