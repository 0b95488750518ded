"""Each request and notification over real stdio, as three editors would send it."""

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from lsp.samples import (
    BILLING,
    BILLING_TEXT,
    DESK,
    DESK_TEXT,
    READ_ONLY,
    READ_ONLY_DESK,
    RETIRED_DESK,
    SHOP,
    UNKNOWN_AGENT,
    applied,
    range_of,
    under,
    write,
)
from lsp.stdio import connected

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.filterwarnings("error::UserWarning")]
WHOLE = range_of(DESK_TEXT, DESK_TEXT)


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["visual-studio-code", "neovim", "bare"])
async def shared(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("editor") / "café shop"
    write(root, SHOP)
    is_bare = request.param == "bare"
    capabilities = types.ClientCapabilities() if is_bare else client_capabilities(request.param)
    async with connected(root, capabilities, None if is_bare else {"projectChanged": True}) as editor:
        editor.kind, editor.is_bare = request.param, is_bare
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(shared):
    assert await shared.open(DESK, DESK_TEXT) == []
    yield shared
    shared.close_all()
    # The server reads a file when it is closed, so one that was not changed is not emptied and written again.
    if (shared.root / BILLING).read_text() != BILLING_TEXT:
        write(shared.root, {BILLING: BILLING_TEXT})
        shared.tell("workspace/didChangeWatchedFiles", {"changes": [{"uri": shared.uri(BILLING), "type": 2}]})
    await shared.until_codes(BILLING)


def edits_by_uri(edit):
    listed = {change["textDocument"]["uri"]: change["edits"] for change in edit.get("documentChanges", ())}
    return edit.get("changes") or listed


async def test_capabilities_follow_the_editor(editor):
    assert editor.encoding == ("utf-8" if editor.kind == "neovim" else "utf-16")
    assert editor.offered["renameProvider"] == (True if editor.is_bare else {"prepareProvider": True})
    assert ":" not in editor.offered["completionProvider"]["triggerCharacters"]
    watches = ["workspace/didChangeWatchedFiles"] if editor.kind == "visual-studio-code" else []
    await editor.until(lambda: [registration.method for registration in editor.registrations] == watches)


async def test_a_diagnostic_has_its_place_code_link_and_related_location(editor):
    (found, *_) = await editor.replace(DESK, "SCOPE: execution_tree", "SCOPE: user")
    assert (found["code"], found["severity"], found["source"]) == ("INVALID_HANDOFF_MEMORY_GRANT_ACCESS", 1, "abl")
    assert found["range"] == range_of(editor.texts[DESK], "readwrite")
    if editor.kind == "visual-studio-code":
        assert found["codeDescription"]["href"].endswith("/rules.md#invalid_handoff_memory_grant_access")
        assert [related["location"]["uri"] for related in found["relatedInformation"]] == [editor.uri(DESK)]


async def test_only_an_open_file_has_a_version(editor):
    await editor.replace(DESK, "readwrite", "read")
    await editor.until_codes(BILLING, READ_ONLY)
    versions = {sent["uri"]: sent.get("version") for sent in editor.published}
    assert (versions[editor.uri(DESK)], versions[editor.uri(BILLING)]) == (editor.versions[DESK], None)


async def test_closing_without_saving_goes_back_to_the_disk(editor):
    await editor.replace(DESK, "TO: Billing", "TO: Nobody")
    await editor.until_codes(DESK, UNKNOWN_AGENT)
    editor.close_all()
    await editor.until_codes(DESK)


@pytest.mark.parametrize("method", ["textDocument/didSave", "workspace/didChangeWatchedFiles"])
async def test_news_of_the_disk(editor, method):
    write(editor.root, {BILLING: BILLING_TEXT.replace("Billing", "Bills")})
    changed = {"uri": editor.uri(BILLING), "type": 2}
    editor.tell(method, {"textDocument": {"uri": editor.uri(BILLING)}} if "Save" in method else {"changes": [changed]})
    await editor.until_codes(DESK, UNKNOWN_AGENT)
    write(editor.root, SHOP)
    editor.tell("workspace/didChangeWatchedFiles", {"changes": [changed]})
    await editor.until_codes(DESK)


async def test_a_folder_is_added_and_removed(editor):
    write(editor.root.parent, under("other", {**SHOP, DESK: READ_ONLY_DESK}))
    other = editor.root.parent / "other"
    folders = [{"uri": other.as_uri(), "name": "other"}]
    editor.tell("workspace/didChangeWorkspaceFolders", {"event": {"added": folders, "removed": []}})
    await editor.until_codes(other / BILLING, READ_ONLY)
    editor.tell("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders}})
    await editor.until_codes(other / BILLING)


async def test_completion_covers_the_whole_dotted_path(editor):
    await editor.replace(DESK, "workflow.total", "workflow.to")
    (item,) = (await editor.ask_about(DESK, "completion", "path: workflow.t"))["items"]
    assert item["label"] == "workflow.total"
    edit = item["textEdit"]
    assert applied(editor.texts[DESK], [{"range": edit.get("replace"), **edit}]) == DESK_TEXT


async def test_snippets_only_where_they_are_understood(editor):
    await editor.replace(DESK, "readwrite\n", "readwrite\n  ")
    items = (await editor.ask_about(DESK, "completion", "readwrite\n  "))["items"]
    assert any("\n" in item["textEdit"]["newText"] for item in items)
    assert any("$" in item["textEdit"]["newText"] for item in items) != editor.is_bare


async def test_hover(editor):
    hover = await editor.ask_about(DESK, "hover", "PATH: work")
    assert "Billing" in (hover["contents"] if editor.is_bare else hover["contents"]["value"])


async def test_signature_help(editor):
    await editor.open(BILLING, BILLING_TEXT)
    found = await editor.ask_about(BILLING, "signatureHelp", "ABS(")
    assert (found["signatures"][0]["label"][:4], found["activeParameter"]) == ("ABS(", 0)


async def test_definition_in_an_unopened_file(editor):
    expected = {"uri": editor.uri(BILLING), "range": range_of(BILLING_TEXT, "Billing")}
    assert await editor.ask_about(DESK, "definition", "TO: Bil") == [expected]


async def test_references_and_highlights(editor):
    found = await editor.ask_about(DESK, "references", "PATH: work", context={"includeDeclaration": True})
    assert sorted(location["uri"] for location in found) == [editor.uri(name) for name in (BILLING, DESK, DESK)]
    highlights = await editor.ask_about(DESK, "documentHighlight", "PATH: work")
    assert [hit["range"] for hit in highlights] == [hit["range"] for hit in found if hit["uri"] == editor.uri(DESK)]


async def test_symbols(editor):
    (agent, *others) = await editor.ask_about(DESK, "documentSymbol")
    sections = [symbol["name"] for symbol in (others if editor.is_bare else agent["children"])]
    assert (agent["name"], {"MEMORY", "HANDOFF"} <= set(sections)) == ("Desk", True)
    (found,) = await editor.ask("workspace/symbol", {"query": "billing"})
    assert (found["name"], found["location"]["uri"]) == ("Billing", editor.uri(BILLING))


async def test_folding_and_inlay_hints(editor):
    handoff = range_of(DESK_TEXT, DESK_TEXT[DESK_TEXT.index("HANDOFF") : -1])
    fold = {"startLine": handoff["start"]["line"], "endLine": handoff["end"]["line"]}
    assert fold in await editor.ask_about(DESK, "foldingRange")
    (hint,) = await editor.ask_about(DESK, "inlayHint", range=WHOLE)
    assert (hint["label"], hint["position"]) == ("execution_tree scope", range_of(DESK_TEXT, "workflow.total")["end"])


async def test_semantic_tokens(editor):
    kind = editor.offered["semanticTokensProvider"]["legend"]["tokenTypes"].index
    full = list((await editor.ask_about(DESK, "semanticTokens/full"))["data"])
    assert full[:9] == [0, 0, len("AGENT"), kind("keyword"), 0, 0, len("AGENT: "), len("Desk"), kind("class")]
    part = await editor.ask_about(DESK, "semanticTokens/range", range=range_of(DESK_TEXT, "AGENT: Desk"))
    assert list(part["data"]) == full[:10]


async def test_call_hierarchy(editor):
    (desk,) = await editor.ask_about(DESK, "prepareCallHierarchy", "AGENT: De")
    (call,) = await editor.ask("callHierarchy/outgoingCalls", {"item": desk})
    assert (call["to"]["name"], call["fromRanges"]) == ("Billing", [range_of(DESK_TEXT, "Billing")])
    (back,) = await editor.ask("callHierarchy/incomingCalls", {"item": call["to"]})
    assert back["from"] == desk


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", ["quickfix", "source.fixAll.abl", "source.fixAll"])
async def test_the_retired_key_is_rewritten(editor, kind, newline):
    await editor.open(BILLING, 'AGENT: Billing\nGOAL: "Settle bills"\n')
    (found,) = await editor.replace(DESK, DESK_TEXT, retired := RETIRED_DESK.replace("\n", newline))
    assert (found["code"], found["range"]) == ("E322", range_of(retired, "grant_memory"))
    context = {"diagnostics": [found], "only": [kind]}
    actions = await editor.ask_about(DESK, "codeAction", range=found["range"], context=context)
    if editor.is_bare:
        assert actions == []
        return
    assert {action["kind"] for action in actions} == {"quickfix" if kind == "quickfix" else "source.fixAll.abl"}
    edit = actions[0]["edit"]
    assert applied(retired, edits_by_uri(edit)[editor.uri(DESK)]) == READ_ONLY_DESK.replace("\n", newline)
    if editor.kind == "visual-studio-code":
        assert edit["documentChanges"][0]["textDocument"]["version"] == editor.versions[DESK]


async def test_fix_all_has_no_edit_for_broken_text(editor):
    await editor.replace(DESK, '"Help"', '["Help')
    context = {"diagnostics": [], "only": ["source.fixAll.abl"]}
    assert await editor.ask_about(DESK, "codeAction", range=WHOLE, context=context) == []


async def test_rename_reaches_an_unopened_file_as_it_is_now(editor):
    assert (await editor.ask_about(DESK, "prepareRename", "PATH: work"))["placeholder"] == "workflow.total"
    write(editor.root, {BILLING: (moved := f"# Changed behind the editor's back\n{BILLING_TEXT}")})
    edits = edits_by_uri(await editor.ask_about(DESK, "rename", "PATH: work", newName="workflow.sum"))
    for name, text in ((DESK, DESK_TEXT), (BILLING, moved)):
        assert applied(text, edits[editor.uri(name)]) == text.replace("total", "sum")


@pytest.mark.parametrize(
    ("method", "after", "name", "reason"),
    [
        ("prepareRename", '"He', "", "no name here"),
        ("rename", "AGENT: De", "Billing", "Billing"),
        ("rename", "AGENT: De", "two words", "two words"),
    ],
)
async def test_a_refused_rename_says_why(editor, method, after, name, reason):
    with pytest.raises(JsonRpcException, match=reason) as refusal:
        await editor.ask_about(DESK, method, after, newName=name)
    assert refusal.value.code == types.LSPErrorCodes.RequestFailed


async def test_graph(editor):
    graph = await editor.ask("abl/graph", {"uri": editor.uri(DESK)})
    names, (edge,) = {node.id: node.name for node in graph.nodes}, graph.edges
    assert (graph.project, names[edge.source], names[edge.target]) == ("café shop", "Desk", "Billing")
    assert [(grant.path, grant.access) for grant in edge.grants] == [("workflow.total", "readwrite")]
    assert edge.location.uri == editor.uri(DESK)


async def test_explain(editor):
    assert "`grant_memory` is retired" in await editor.ask("abl/explain", {"code": "E322"})
    assert await editor.ask("abl/explain", {"code": "E0"}) is None


async def test_a_file_that_is_not_there_has_no_answers(editor):
    assert await editor.ask_about("agents/absent.agent.abl", "documentSymbol") is None
