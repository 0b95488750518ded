"""Creating a missing agent's file, and moving files and folders."""

import json
from pathlib import Path

import pytest

from lsp.in_process import Editor
from lsp.samples import applied, range_of, write

CREATING = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}},
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
}
DESK = "agents/front-desk.agent.abl"
ROUTE = 'AGENT: Front_Desk\nGOAL: "Help"\nHANDOFF:\n  - TO: Lost_Property\n    WHEN: "something is lost"\n'
LISTED = json.dumps({"agents": {"Front_Desk": {"path": DESK}}})


def carry_out(editor, edit):
    """On disk, as an editor that saves at once."""
    for change in edit["documentChanges"]:
        if change.get("kind") == "create":
            assert not change.get("options")
            Path(editor.root, editor.name(change["uri"])).touch(exist_ok=False)
        else:
            file = Path(editor.root, editor.name(change["textDocument"]["uri"]))
            file.write_text(applied(file.read_text(), change["edits"]))


def creations(editor, name=DESK, part="Lost_Property"):
    editor.open(name)
    where = range_of((editor.root / name).read_text(), part)
    params = {"textDocument": {"uri": editor.uri(name)}, "range": where, "context": {"diagnostics": []}}
    actions = editor.request("textDocument/codeAction", params)["result"]
    return [action for action in actions if action["title"].startswith("Create")]


def test_the_agent_is_created_and_entered_in_the_manifest(tmp_path):
    write(tmp_path, {DESK: ROUTE, "project.json": LISTED})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        (action,) = creations(editor)
        assert action["title"] == "Create agent 'Lost_Property' in agents/lost-property.agent.abl"
        carry_out(editor, action["edit"])
        editor.report("agents/lost-property.agent.abl", "project.json")
        assert editor.problems() == {}
    listed = json.loads((tmp_path / "project.json").read_text())["agents"]
    assert listed == {"Front_Desk": {"path": DESK}, "Lost_Property": {"path": "agents/lost-property.agent.abl"}}


@pytest.mark.parametrize(
    ("own", "others", "expected"),
    [
        ("agents/front_desk.agent.abl", {}, "agents/lost_property.agent.abl"),
        ("Front_Desk.abl", {}, "Lost_Property.abl"),
        ("agents/the-door.agent.abl", {}, "agents/lost-property.agent.abl"),
        ("agents/main.agent.abl", {}, "agents/lost_property.agent.abl"),
        ("main.agent.abl", {"agents/BikeHire.agent.abl": "AGENT: BikeHire"}, "agents/Lost_Property.agent.abl"),
        (DESK, {"project.json": '{"agents": {"Lost_Property": {"path": "agents/lost.abl"}}}'}, "agents/lost.abl"),
    ],
)
def test_the_file_is_named_as_its_neighbours_are(tmp_path, own, others, expected):
    write(tmp_path, {own: ROUTE + "  - TO: BikeHire\n", **others})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        (action,) = creations(editor, own)
        assert {change.get("uri") or change["textDocument"]["uri"] for change in action["edit"]["documentChanges"]} == {
            editor.uri(expected)
        }


@pytest.mark.parametrize(
    ("files", "capabilities"),
    [
        ({"agents/lost-property.agent.abl": "AGENT: Other"}, CREATING),
        ({"abl-lsp.toml": 'exclude = ["lost-*"]'}, CREATING),
        ({DESK: ROUTE + "    LOCATION: remote\n"}, CREATING),
        ({}, {**CREATING, "workspace": {"workspaceEdit": {"documentChanges": True}}}),
    ],
    ids=["taken", "excluded", "remote", "unable"],
)
def test_where_no_file_is_offered(tmp_path, files, capabilities):
    write(tmp_path, {DESK: ROUTE, "project.json": LISTED, **files})
    with Editor(tmp_path, capabilities=capabilities) as editor:
        assert creations(editor) == []


def test_a_manifest_with_an_unsaved_entry_gets_no_second_one_by_stale_offsets(tmp_path):
    write(tmp_path, {DESK: ROUTE + "  - TO: Returns\n", "project.json": LISTED})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        assert creations(editor) and creations(editor, part="Returns")
        editor.open("agents/lost-property.agent.abl", 'AGENT: Lost_Property\nGOAL: "Find"\n')
        (tmp_path / "agents/lost-property.agent.abl").touch()
        editor.report("agents/lost-property.agent.abl")
        editor.settle()
        assert creations(editor, part="Returns") == []


LIBRARY = "tools/orders.tools.abl"
IMPORTER = 'AGENT: Front_Desk\nGOAL: "Help"\nTOOLS:\n  file: "../tools/orders.tools.abl" [find]\n'
PROJECT = {
    f"shop/{DESK}": IMPORTER,
    f"shop/{LIBRARY}": 'TOOLS:\n  find(id: string) -> {ok: boolean}\n    description: "Look up an order"\n',
    "shop/project.json": json.dumps({"agents": {"Front_Desk": {"path": DESK}}, "tools": {"find": {"path": LIBRARY}}}),
}


def will_move(editor, moves):
    files = [{"oldUri": editor.uri(f"shop/{old}"), "newUri": editor.uri(f"shop/{new}")} for old, new in moves.items()]
    return editor.request("workspace/willRenameFiles", {"files": files})["result"]


@pytest.mark.parametrize(
    ("moves", "importer", "written"),
    [
        ({LIBRARY: "tools/shared/all orders.tools.abl"}, DESK, "../tools/shared/all orders.tools.abl"),
        ({"tools": "libraries"}, DESK, "../libraries/orders.tools.abl"),
        ({DESK: "agents/front/desk.agent.abl"}, "agents/front/desk.agent.abl", "../../tools/orders.tools.abl"),
        ({"agents": "src/agents", "tools": "src/tools"}, f"src/{DESK}", "../tools/orders.tools.abl"),
        ({DESK: "desk.agent.abl", LIBRARY: "orders.tools.abl"}, "desk.agent.abl", "orders.tools.abl"),
    ],
)
def test_imports_and_the_manifest_follow_a_move(tmp_path, moves, importer, written):
    write(tmp_path, PROJECT)
    with Editor(tmp_path, capabilities=CREATING) as editor:
        carry_out(editor, will_move(editor, moves))
    for old, new in moves.items():
        (tmp_path / "shop" / new).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shop" / old).rename(tmp_path / "shop" / new)
    assert f'file: "{written}" [find]' in (tmp_path / "shop" / importer).read_text()
    with Editor(tmp_path) as editor:
        assert editor.problems() == {}


def test_moving_the_whole_project_or_a_namesake_changes_nothing(tmp_path):
    write(tmp_path, {**PROJECT, "shop/tool/notes.txt": ""})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        assert will_move(editor, {".": "../store"}) is None
        assert will_move(editor, {"tool": "notes"}) is None


def test_moving_an_agent_back_to_where_its_import_works_leaves_the_import(tmp_path):
    write(tmp_path, {"shop/project.json": "{}", "shop/agents/a/desk.abl": IMPORTER, f"shop/{LIBRARY}": "TOOLS:"})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        assert will_move(editor, {"agents/a/desk.abl": "agents/desk.abl"}) is None


def test_a_rosters_ref_and_a_yaml_manifest_follow(tmp_path):
    roster = "SUPERVISOR: Hub\nAGENTS:\n  - REF: ./desk.abl\n    ALIAS: desk\n"
    manifest = "agents:\n  Desk:\n    path: desk.abl\n"
    write(tmp_path, {"shop/hub.abl": roster, "shop/desk.abl": "AGENT: Desk", "shop/project.yaml": manifest})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        carry_out(editor, will_move(editor, {"desk.abl": "a b/desk.abl"}))
    assert "REF: ./a b/desk.abl\n" in (tmp_path / "shop/hub.abl").read_text()
    assert 'path: "a b/desk.abl"\n' in (tmp_path / "shop/project.yaml").read_text()


def test_an_open_buffer_is_edited_as_it_stands(tmp_path):
    write(tmp_path, PROJECT)
    with Editor(tmp_path, capabilities=CREATING) as editor:
        editor.open(f"shop/{DESK}", f"# Not saved.\n{IMPORTER}")
        change = will_move(editor, {"tools": "shared"})["documentChanges"][0]
        assert change["textDocument"]["version"] == 1
        assert applied(f"# Not saved.\n{IMPORTER}", change["edits"]).endswith('"../shared/orders.tools.abl" [find]\n')


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("project.json", PROJECT["shop/project.json"][:-1], "not valid JSON"),
        (DESK, IMPORTER.encode() + b"# caf\xe9\n", "not UTF-8"),
        (DESK, f"<<<<<<< a\n{IMPORTER}=======\n>>>>>>> b\n", "merge conflict"),
    ],
)
def test_a_file_that_cannot_follow_is_named(tmp_path, name, content, reason):
    write(tmp_path, {**PROJECT, f"shop/{name}": content})
    with Editor(tmp_path, capabilities=CREATING) as editor:
        (change,) = will_move(editor, {LIBRARY: "orders.tools.abl"})["documentChanges"]
        assert change["textDocument"]["uri"] != editor.uri(f"shop/{name}")
        (message,) = [sent["message"] for sent in editor.sent("window/showMessage")]
    assert message.startswith(f"Paths in {name} were not updated.")
    assert reason in message
