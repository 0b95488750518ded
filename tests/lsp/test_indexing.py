"""What the server does while it is still reading the project."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled
from pytest_lsp import client_capabilities

from abl_lsp.lsp import scheduler
from lsp.in_process import Editor
from lsp.samples import BILLING, DESK, DESK_TEXT, RETIRED_DESK, SHOP, crowd, range_of, under, write
from lsp.stdio import connected


async def test_progress_a_request_that_waits_and_one_that_is_cancelled(tmp_path):
    write(tmp_path, {**SHOP, **crowd(80)})
    async with connected(tmp_path, client_capabilities("visual-studio-code")) as editor:
        kept, dropped = (asyncio.create_task(editor.ask("workspace/symbol", {"query": "A79"}, n)) for n in (1, 2))
        await asyncio.sleep(0)
        editor.cancel_request(types.CancelParams(2))
        with pytest.raises(JsonRpcRequestCancelled):
            await dropped
        assert (await kept)[0]["name"] == "A79"
        editor.cancel_request(types.CancelParams(1))

        await editor.until(lambda: any(sent and sent[-1].kind == "end" for sent in editor.progress_reports.values()))
        ((begin, *reports, _),) = editor.progress_reports.values()
        percentages = [report.percentage for report in reports]
        assert (begin.title, percentages) == ("Indexing ABL", sorted(set(percentages)))
        assert 90 < percentages[-1] <= 100


@pytest.fixture
def indexing(tmp_path, monkeypatch):
    """Desk has just been opened in a project that is far from read."""
    monkeypatch.setattr(scheduler, "_HEAD_START", 0)
    write(tmp_path, {**SHOP, **crowd(60)})
    with Editor(tmp_path) as editor:
        editor.open(DESK, RETIRED_DESK)
        yield editor
        assert editor.sent("window/showMessage") == editor.sent("$/progress") == []


def ask_for_billing(editor):
    params = {"textDocument": {"uri": editor.uri(DESK)}, "position": range_of(DESK_TEXT, "Billing")["start"]}
    return editor.ask("textDocument/definition", params)


def test_the_open_file_is_not_held_up(indexing):
    definition = ask_for_billing(indexing)
    indexing.until(indexing.shown)
    assert [found["code"] for found in indexing.shown()[DESK]] == ["E322"]
    assert indexing.request("textDocument/foldingRange", {"textDocument": {"uri": indexing.uri(DESK)}})["result"]
    assert indexing.replies(definition) == []
    assert indexing.reply(definition)["result"][0]["uri"] == indexing.uri(BILLING)


def test_a_waiting_request_is_not_answered_from_other_text(indexing):
    definition = ask_for_billing(indexing)
    indexing.change(DESK, f"\n{DESK_TEXT}")
    assert indexing.reply(definition)["error"]["code"] == types.LSPErrorCodes.ContentModified


def test_a_waiting_request_is_answered_at_shutdown(indexing):
    definition = ask_for_billing(indexing)
    indexing.request("shutdown")
    assert indexing.reply(definition)["error"]["code"] == types.LSPErrorCodes.RequestCancelled


def test_a_waiting_request_is_not_answered_from_the_file_when_its_buffer_is_closed(indexing):
    definition = ask_for_billing(indexing)
    indexing.close(DESK)
    assert indexing.reply(definition)["error"]["code"] == types.LSPErrorCodes.ContentModified


def test_a_request_that_is_cancelled_before_its_turn_is_not_computed(tmp_path):
    def request(number):
        return {"id": number, "method": "abl/count", "params": {"number": number}}

    def cancellation(number):
        return {"method": "$/cancelRequest", "params": {"id": number}}

    def count(params):
        computed.append(params["number"])
        # As the host passes on what came in meanwhile.
        asyncio.get_running_loop().call_soon(editor.deliver, cancellation("second"))

    computed = []
    with Editor(tmp_path) as editor:
        editor.server.protocol.handlers["abl/count"] = count
        editor.send(*map(request, ("first", "second", "third", "fourth")), cancellation("third"))
        codes = [editor.reply(name).get("error", {}).get("code") for name in ("first", "second", "third", "fourth")]
    assert computed == ["first", "fourth"]
    assert codes == [None, types.LSPErrorCodes.RequestCancelled, types.LSPErrorCodes.RequestCancelled, None]


def test_progress_is_of_all_projects_and_a_new_folder_is_waited_for(tmp_path):
    write(tmp_path, {**under("one", crowd(10)), **under("two", crowd(10))})
    with Editor(tmp_path, [], capabilities={"window": {"workDoneProgress": True}}) as editor:
        editor.settle()
        added = [{"uri": editor.uri(""), "name": "both"}]
        editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": added, "removed": []}})
        assert len(editor.request("workspace/symbol", {"query": "A9"})["result"]) == 2
        percentages = [sent["value"].get("percentage") for sent in editor.sent("$/progress")]
        assert {45, 55} & set(percentages)
