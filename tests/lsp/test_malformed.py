"""Every request is answered, whatever came before it, and no fault of the client's brings a pop-up."""

import pytest
from lsprotocol.types import ErrorCodes as Codes

from abl_lsp.lsp.server import REQUESTS
from abl_lsp.lsp.transport import MessageReader
from lsp.raw import RawClient, encoded, framed
from lsp.samples import DESK_TEXT, RETIRED_DESK

DOCUMENT = {"textDocument": {"uri": "untitled:desk"}}
EXPLAIN = encoded(id="x", method="abl/explain", params={"code": "E322"})
ODD_CAPABILITIES = {
    "general": {"positionEncodings": "utf-8"},
    "textDocument": {
        "publishDiagnostics": {"tagSupport": True},
        "hover": {"contentFormat": ["braille"]},
        "documentSymbol": {"symbolKind": {"valueSet": [999]}},
    },
    "workspace": None,
}


@pytest.fixture(scope="module")
def shared():
    with RawClient() as client:
        client.start(capabilities=ODD_CAPABILITIES, workspaceFolders=[7, {}], initializationOptions=[], processId="1")
        assert client.diagnostics_on_opening("untitled:desk", DESK_TEXT) == []
        yield client


@pytest.fixture
def client(shared):
    yield shared
    assert shared.request("textDocument/documentSymbol", DOCUMENT)["result"][0]["name"] == "Desk"
    assert shared.pop_ups() == []
    assert "Traceback" not in shared.log()


@pytest.mark.parametrize(
    ("body", "request_id", "code"),
    [
        (b"{not json", None, Codes.ParseError),
        (b'{"a": "\xff"}', None, Codes.ParseError),
        (b"", None, Codes.ParseError),
        pytest.param(b"[" * 100_000, None, Codes.ParseError, id="deep"),
        (b"[]", None, Codes.InvalidRequest),
        (b'{"id": 0, "method": "shutdown"}', 0, Codes.InvalidRequest),
        (encoded(id="x"), "x", Codes.InvalidRequest),
        (encoded(id="x", method=5), "x", Codes.InvalidRequest),
        (encoded(id=[], method="shutdown"), None, Codes.InvalidRequest),
        (encoded(id="x", method="initialize", params={}), "x", Codes.InvalidRequest),
        (encoded(id=0, method="abl/nothing"), 0, Codes.MethodNotFound),
        (encoded(id="x", method="textDocument/moniker", params=DOCUMENT), "x", Codes.MethodNotFound),
    ],
)
def test_a_malformed_message_gets_an_error(client, body, request_id, code):
    client.send(framed(body))
    reply = client.next_reply()
    assert (reply["id"], reply["error"]["code"]) == (request_id, code)


@pytest.mark.parametrize(
    "params",
    [
        DOCUMENT,
        {**DOCUMENT, "position": {"line": -1, "character": 0}},
        {**DOCUMENT, "position": {"line": "top", "character": None}},
    ],
)
def test_invalid_parameters(client, params):
    assert client.request("textDocument/completion", params)["error"]["code"] == Codes.InvalidParams


START = {"line": 0, "character": 0}
RANGE = {"start": START, "end": START}
ITEM = {"name": "Desk", "uri": "untitled:desk", "range": RANGE, "selectionRange": RANGE}
FOUND = {"range": RANGE, "message": "Another tool's"}


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("textDocument/completion", {"position": START, "context": {"triggerKind": 99}}),
        ("textDocument/signatureHelp", {"position": START, "context": {"triggerKind": 0, "isRetrigger": False}}),
        ("textDocument/codeAction", {"range": RANGE, "context": {"diagnostics": [{**FOUND, "tags": [3]}]}}),
        ("textDocument/codeAction", {"range": RANGE, "context": {"diagnostics": [{**FOUND, "severity": 9}]}}),
        ("textDocument/codeAction", {"range": RANGE, "context": {"diagnostics": [], "triggerKind": 7, "only": ["x"]}}),
        ("callHierarchy/incomingCalls", {"item": {**ITEM, "kind": 99, "tags": [5]}}),
    ],
)
def test_a_value_from_a_newer_protocol_does_not_fail_its_request(client, method, params):
    assert "error" not in client.request(method, {**DOCUMENT, **params})


@pytest.mark.parametrize("method", sorted(REQUESTS))
def test_each_request_survives_odd_parameters(client, method):
    for params in (None, [], {}):
        reply = client.request(method, params)
        assert not reply["result"] if method.startswith("abl/") else reply["error"]["code"] == Codes.InvalidParams
    far = {"line": 10**6, "character": 10**6}
    backwards = {"start": far, "end": {"line": 0, "character": 10**6}}
    context = {"triggerKind": 1, "isRetrigger": False, "includeDeclaration": True, "diagnostics": []}
    for uri in ("untitled:desk", "file://[", "file:", "file:///\0", "file:///\ud800.abl", ""):
        item = {"name": "Nobody", "kind": 5, "uri": uri, "range": backwards, "selectionRange": backwards}
        params = {"textDocument": {"uri": uri}, "uri": uri, "item": item, "position": far, "range": backwards}
        params |= {"options": {"tabSize": 0, "insertSpaces": False}, "files": [{"oldUri": uri, "newUri": uri}]}
        reply = client.request(method, {**params, "context": context, "newName": "", "ch": ":", "query": "(["})
        assert "result" in reply or "rename" in method.lower()


@pytest.mark.parametrize(
    "message",
    [
        {"method": "abl/nothing"},
        {"method": "$/setTrace", "params": {"value": "off"}},
        {"method": "$/cancelRequest", "params": {"id": [1]}},
        {"method": "workspace/didChangeConfiguration", "params": {"settings": {"jsonrpc": "1"}}},
        {"method": "textDocument/didOpen", "params": DOCUMENT},
        {"method": "textDocument/didClose", "params": {"textDocument": {"uri": "untitled:never-opened"}}},
        {
            "method": "textDocument/didChange",
            "params": {"textDocument": {"uri": "untitled:other", "version": 2}, "contentChanges": [{"text": ""}]},
        },
        {"method": "workspace/didChangeWatchedFiles", "params": {"changes": [{"uri": "file://[", "type": 1}]}},
        {"id": "never-asked", "result": None},
        {"id": None, "error": 5},
    ],
)
def test_an_odd_notification_or_response_is_passed_over(client, message):
    client.send(framed(encoded(**message)))


@pytest.mark.parametrize("uri", ["file:///c%3A/My%20Shop/desk.abl", "file://[", "file:///%00.abl", "vscode-vfs://x/a"])
def test_diagnostics_come_back_under_the_editors_own_uri(client, uri):
    assert "E322" in [found["code"] for found in client.diagnostics_on_opening(uri, RETIRED_DESK)]


@pytest.mark.parametrize(
    "header",
    [
        b"content-length:%d\r\n\r\n",
        b"Content-Length: %d\n\n",
        b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n",
        b"Content-Length: %d\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n",
        b"noise\r\n\r\nContent-Length: %d\r\n\r\n",
    ],
)
def test_headers_in_other_forms(client, header):
    client.send(framed(EXPLAIN, header))
    assert client.next_reply()["result"].startswith("# E322")


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_messages_may_arrive_in_any_pieces(size):
    bodies = [EXPLAIN, b"Content-Length: 2\r\n\r\n{}", b"", EXPLAIN + b"\n"]
    stream, reader = b"".join(map(framed, bodies)), MessageReader()
    assert [
        body for start in range(0, len(stream), size) for body in reader.feed(stream[start : start + size])
    ] == bodies
