"""An event costs a look at what it names, however large the workspace."""

import pytest

from abl_lsp.workspace.walk import Walk
from lsp.in_process import Editor
from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT, READ_ONLY, READ_ONLY_DESK, SHOP, UNKNOWN_AGENT
from support.stores import InMemory, Watched

CROWD = {f"src/{outer}/{inner}/main.c": "" for outer in range(10) for inner in range(10)}


@pytest.fixture
def store():
    return InMemory()


@pytest.fixture
def editor(store, monkeypatch):
    def visit(walk, folder, real=Walk._visit):
        editor.visits.append(folder)
        real(walk, folder)

    store.write({**SHOP, **CROWD, ".gitignore": "*.o"})
    with Editor(store.root, files=Watched(store.files)) as editor:
        editor.settle()
        editor.files.calls.clear()
        editor.visits = []
        monkeypatch.setattr(Walk, "_visit", visit)
        yield editor


def cost(editor):
    """The folders that were listed and the files that were read."""
    editor.settle()
    assert len(editor.files.calls) < 40
    # Not in memory either.
    assert not any(folder.startswith(str(editor.root / "src" / "5" / "5")) for folder in editor.visits)
    paths = (path for call, path in editor.files.calls if call in ("entries", "read"))
    return [path[len(str(editor.root)) + 1 :].replace("\\", "/") for path in paths]


def test_opening(editor):
    editor.open(DESK, DESK_TEXT)
    assert (cost(editor), editor.visits) == ([], [])


def test_saving_and_closing(editor, store):
    editor.open(DESK, READ_ONLY_DESK)
    store.write({DESK: READ_ONLY_DESK})
    editor.save(DESK)
    editor.close(DESK)
    assert (cost(editor), editor.visits, editor.problems()) == ([DESK], [], {BILLING: [READ_ONLY]})


def test_saving_the_manifest(editor, store):
    store.write({"project.json": "{ }"})
    editor.save("project.json")
    assert cost(editor) == ["project.json"]


def test_a_changed_file(editor, store):
    store.write({DESK: READ_ONLY_DESK})
    editor.report(DESK)
    assert (cost(editor), editor.problems()) == ([DESK], {BILLING: [READ_ONLY]})


def test_a_deleted_file(editor, store):
    store.remove(BILLING)
    editor.report(BILLING)
    assert (cost(editor), editor.problems()) == ([], {DESK: [UNKNOWN_AGENT]})


@pytest.mark.parametrize("reported", ["src/1/new", "src/1/new/b.abl"])
def test_a_new_folder(editor, store, reported):
    store.write({"src/1/new/b.abl": BILLING_TEXT})
    editor.report(reported)
    assert cost(editor) == ["src/1/new", "src/1/new/b.abl"]
    assert set(editor.problems()) == {BILLING, "src/1/new/b.abl"}


@pytest.mark.parametrize("name", ["src/1/1/main.o", "node_modules/x/a.abl", "build/a.abl", "agents/.#desk.agent.abl"])
def test_what_a_build_or_an_editor_makes(editor, store, name):
    store.write({name: DESK_TEXT})
    editor.report(name)
    assert (cost(editor), editor.problems()) == ([], {})


def test_new_rules_are_applied_to_what_is_known(editor, store):
    store.write({".gitignore": "billing*"})
    editor.report(".gitignore")
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}
    assert [path for call, path in editor.files.calls if call == "entries"] == []
