"""The requests behind an editor's list of tests, and the code action that writes some."""

import pytest

from lsp.in_process import Editor
from support.route_tests import SHOP
from support.stores import InMemory

NAME = "tests/hub.abltest"
TESTS = """\
TEST: the ID is granted
ROUTE: Hub -> Verifier
EXPECT: granted_memory.workflow.customer_id == "c-1"

TEST: the region is passed
ROUTE: Hub -> Verifier
EXPECT: region IS SET
"""


@pytest.fixture
def editor():
    store = InMemory()
    store.write({**SHOP, NAME: TESTS})
    with Editor(store.root, files=store.files) as editor:
        yield editor


def line_of(found):
    return found["location"]["range"]["start"]["line"]


def run(editor, **params):
    return editor.request("abl/runTests", {"uri": editor.uri(NAME), **params})


def test_tests_of_closed_files_are_listed_once_the_workspace_is_read(editor):
    tests = editor.request("abl/tests", {})["result"]
    assert [(test["name"], editor.name(test["location"]["uri"]), line_of(test)) for test in tests] == [
        ("the ID is granted", NAME, 0),
        ("the region is passed", NAME, 4),
    ]


def test_a_failure_has_its_own_line(editor):
    passed, failed = run(editor)["result"]
    assert (passed["status"], passed["failures"]) == ("pass", [])
    assert (failed["status"], line_of(failed), list(map(line_of, failed["failures"]))) == ("fail", 4, [6])
    assert "region has no value" in failed["failures"][0]["message"]


@pytest.mark.parametrize(("lines", "starts"), [([4], [4]), ([2, 0], [0]), ([], []), ([-1, 99], [])])
def test_lines_choose_the_tests(editor, lines, starts):
    assert list(map(line_of, run(editor, lines=lines)["result"])) == starts


def test_unsaved_text_is_what_runs(editor):
    hub = "agents/hub.agent.abl"
    editor.open(hub, SHOP[hub].replace('"c-1"', '"c-9"'))
    assert '= "c-9"' in run(editor, lines=[0])["result"][0]["message"]


def test_lines_that_are_no_numbers_are_refused(editor):
    assert run(editor, lines="all")["error"]["code"] == -32602


def actions(operations, line, **context):
    store = InMemory()
    store.write(SHOP)
    capabilities = {
        "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}},
        "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": operations}},
    }
    with Editor(store.root, files=store.files, capabilities=capabilities) as editor:
        cursor = {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 0}}
        params = {"range": cursor, "context": {"diagnostics": [], **context}}
        document = {"uri": editor.uri("agents/hub.agent.abl")}
        return editor.request("textDocument/codeAction", {"textDocument": document, **params})["result"]


def test_the_missing_tests_go_into_a_file_that_is_made_first():
    (action,) = actions(["create"], 27, triggerKind=2)
    creation, filling = action["edit"]["documentChanges"]
    assert creation["kind"] == "create" and creation["uri"].endswith(f"/{NAME}")
    assert filling["edits"][0]["newText"].startswith("TEST: Verifier gets")


def test_they_are_offered_only_on_a_route_and_to_an_editor_that_can_make_the_file():
    assert [len(actions(["create"], 27)), len(actions(["create"], 3)), len(actions([], 27))] == [2, 0, 0]


def test_a_file_that_cannot_be_read_is_listed_as_a_test_in_error():
    store = InMemory()
    store.write({**SHOP, "tests/merged.abltest": "<<<<<<< ours\nTEST: a\n=======\nTEST: b\n>>>>>>> theirs\n"})
    with Editor(store.root, files=store.files) as editor:
        (listed,) = editor.request("abl/tests", {})["result"]
        (result,) = editor.request("abl/runTests", {"uri": listed["location"]["uri"]})["result"]
    assert (listed["name"], result["name"], result["status"]) == ("merged.abltest", "merged.abltest", "error")
