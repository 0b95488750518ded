"""The manifest and the eval scenarios, as rename gets them."""

import pytest

from lsp.samples import DESK, SHOP, range_of
from support.stores import Watched

FIRST, SECOND = "evals/scenarios/first.scenario.json", "evals/scenarios/second.scenario.json"
OTHERS = ["evals/scenarios/notes.json", "evals/scenarios/._first.scenario.json", "inner/project.json", "package.json"]


def companions(editor):
    workspace = editor.server.session.workspace
    found = workspace.companions(workspace.find(str(editor.root / DESK)).project)
    prefix = len(str(editor.root)) + 1
    return {
        file.path[prefix:].replace("\\", "/"): problem or (str(file.text), is_open) for file, is_open, problem in found
    }


def test_they_come_from_their_files(start):
    editor = start({**SHOP, "project.yaml": "a: b", FIRST: "1".encode("utf-16"), **dict.fromkeys(OTHERS, "")})
    assert companions(editor) == {"project.json": ("{}", False), "project.yaml": ("a: b", False), FIRST: ("1", False)}


@pytest.mark.parametrize("name", ["project.json", "project.yaml", FIRST])
def test_a_buffer_wins_until_it_is_closed_and_is_not_taken_for_abl(start, name):
    editor = start({**SHOP, name: "{}"})
    editor.open(name, '{"old": 1}')
    editor.change(name, "new", range_of('{"old": 1}', "old"))
    assert companions(editor)[name] == ('{"new": 1}', True)
    assert editor.request("textDocument/documentSymbol", {"textDocument": {"uri": editor.uri(name)}})["result"] is None
    editor.close(name)
    assert companions(editor)[name] == ("{}", False)
    editor.settle()
    assert editor.sent("textDocument/publishDiagnostics") == []


def test_a_new_one_counts_and_a_deleted_one_does_not(start, store):
    editor = start({**SHOP, FIRST: "1"})
    editor.open(FIRST)
    editor.open(SECOND, "2")
    editor.open(f"elsewhere/{SECOND}", "3")
    store.remove(FIRST)
    assert companions(editor) == {"project.json": ("{}", False), SECOND: ("2", True)}
    store.write({SECOND: "2"})
    editor.save(SECOND)
    store.remove(SECOND)
    assert list(companions(editor)) == ["project.json"]


@pytest.mark.parametrize(
    ("locked", "name", "what"),
    [(FIRST, FIRST, "file"), ("evals/scenarios", "evals/scenarios", "folder"), ("evals", "evals/scenarios", "folder")],
)
def test_what_cannot_be_read_comes_with_the_reason(start, store, locked, name, what):
    editor = start({**SHOP, FIRST: "1"}, files=Watched(store.files, [store.root / locked]))
    assert companions(editor)[name] == f"This {what} cannot be read: Permission denied."


@pytest.mark.parametrize("data", ['"Café"'.encode("cp1252"), '"Desk"'.encode("utf-16-le")])
def test_another_encoding_is_a_problem(start, data):
    assert companions(start({**SHOP, FIRST: data}))[FIRST] == "This file is not UTF-8."
