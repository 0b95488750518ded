import os
import signal
import subprocess
import sys

import pytest
from lsprotocol.types import ErrorCodes as Codes

from lsp.in_process import WATCHING, Editor
from lsp.raw import SERVE, RawClient, encoded, framed
from lsp.samples import RETIRED_DESK, crowd, write

WITH_A_FAULTY_RULE = """
from abl_lsp.cli.main import run
from abl_lsp.rules.catalogue import AGENT_RULES
from abl_lsp.rules.scopes import agent_rule

@agent_rule()
def faulty(unit):
    print("stray output")
    raise ValueError("the rule's own fault")

AGENT_RULES.append(faulty)
run()
"""


@pytest.fixture(scope="module")
def large_project(tmp_path_factory):
    write(root := tmp_path_factory.mktemp("large"), crowd(1500))
    return {"rootUri": root.as_uri(), "capabilities": {"window": {"workDoneProgress": True}}}


def test_requests_out_of_order_are_refused():
    with RawClient() as client:
        client.notify("textDocument/didSave", {"textDocument": {"uri": "untitled:early"}})
        assert client.request("workspace/symbol", {"query": ""})["error"]["code"] == Codes.ServerNotInitialized
        assert client.start(rootUri=None)["serverInfo"]["name"] == "abl-language-server"
        assert client.request("workspace/symbol", {"query": ""})["result"] == []
        assert client.request("shutdown")["result"] is None
        assert client.request("workspace/symbol", {"query": ""})["error"]["code"] == Codes.InvalidRequest
        client.notify("exit")
        assert (client.status(), client.log()) == (0, "")


@pytest.mark.parametrize(
    ("end", "status"),
    [
        pytest.param(lambda client: client.notify("exit"), 1, id="exit without shutdown"),
        pytest.param(lambda client: client.process.stdin.close(), 0, id="closed input"),
        pytest.param(
            lambda client: client.process.send_signal(signal.SIGINT),
            130,
            id="interrupt",
            marks=pytest.mark.skipif(os.name == "nt", reason="no such signal"),
        ),
    ],
)
@pytest.mark.parametrize("is_indexing", [False, True])
def test_the_server_ends_quietly(large_project, is_indexing, end, status):
    with RawClient() as client:
        client.start(**large_project if is_indexing else {})
        if is_indexing:
            client.next_message("window/workDoneProgress/create")
        end(client)
        assert (client.status(), client.log()) == (status, "")


def test_the_server_ends_with_its_editor_though_its_input_stays_open(large_project):
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with editor, RawClient() as client:
        client.start(processId=editor.pid, **large_project)
        editor.communicate(b"\n")
        assert (client.status(), client.log()) == (1, "")


@pytest.mark.parametrize("process", [2**31 - 1, 2**70, 0, -1])
def test_an_editors_id_from_another_machine_is_not_watched(process):
    with RawClient() as client:
        client.start(processId=process)
        assert client.request("shutdown")["result"] is None
        client.notify("exit")
        assert (client.status(), client.log()) == (0, "")


def test_all_that_came_before_the_end_of_the_input_is_answered():
    with RawClient() as client:
        client.start()
        client.send(b"".join(framed(encoded(id=n, method="abl/explain", params={"code": "E322"})) for n in range(20)))
        client.process.stdin.close()
        assert [client.next_reply()["id"] for _ in range(20)] == list(range(20))


def test_the_server_ends_when_nobody_reads_its_output():
    client = RawClient()
    client.process.stdout.close()
    try:
        client.send(b"Content-Length: 2\r\n\r\n{}")
        assert client.status() in (1, 141)
        assert client.log() == ""
    finally:
        client.__exit__()


def test_a_crash_in_one_rule_is_logged_shown_once_and_leaves_the_others():
    with RawClient([sys.executable, "-c", WITH_A_FAULTY_RULE, *SERVE[-2:]]) as client:
        client.start()
        for uri in ("untitled:1", "untitled:2"):
            assert [found["code"] for found in client.diagnostics_on_opening(uri, RETIRED_DESK)] == ["E322"]
        client.request("shutdown")
        (pop_up,) = client.pop_ups()
        assert "faulty" in pop_up
        assert client.log().count("ValueError: the rule's own fault") == 1
        assert "stray output" in client.log()


@pytest.mark.parametrize("has_literals", [False, True])
def test_the_kinds_of_code_action_are_offered_only_to_an_editor_that_knows_kinds(has_literals):
    literals = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}} if has_literals else {}
    with RawClient() as client:
        offered = client.start(capabilities={"textDocument": {"codeAction": literals}})["capabilities"]
    kinds = {"codeActionKinds": ["quickfix", "source.fixAll.abl"]}
    assert offered["codeActionProvider"] == (kinds if has_literals else True)


def test_no_watcher_has_a_wildcard_between_braces(tmp_path):
    """Neovim 0.11 takes it literally, and Eglot refuses the registration."""
    with Editor(tmp_path, capabilities=WATCHING) as editor:
        (registration,) = editor.sent("client/registerCapability")[0]["registrations"]
    patterns = [watcher["globPattern"] for watcher in registration["registerOptions"]["watchers"]]
    assert {"**/*.{abl,agent.yaml}", "**/abl-lsp.toml", "**/.gitignore"} <= set(patterns)
    assert [pattern for pattern in patterns if "*" in pattern.partition("{")[2]] == []
