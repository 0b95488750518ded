"""The problems panel follows the disk, for files that nobody has opened."""

import json
import os
import subprocess
import sys

import pytest

from abl_lsp.lsp import polling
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
    under,
    write,
)
from support.stores import Watched

FAULTY = {**SHOP, DESK: READ_ONLY_DESK}
LONELY = {"project.json": "{}", DESK: DESK_TEXT}
SETTINGS = "abl-lsp.toml"
on_disk = pytest.mark.parametrize("store", ["disk"], indirect=True)


def with_symlinks(test):
    return on_disk(pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege")(test))


@pytest.fixture(params=["watchers", "polling"])
def expect(request, start, store, monkeypatch):
    """Starts an editor, changes the disk, and waits for the problems to be as given."""

    def expect(files, change, events, problems):
        monkeypatch.setattr(polling, "_SECONDS", 0.01)
        editor = start(files, polls=request.param == "polling")
        assert editor.problems() != problems
        change(store)
        if request.param == "watchers":
            editor.report(*events)
        editor.until(
            lambda: {name: [f.get("code") for f in found] for name, found in editor.shown().items()} == problems
        )

    return expect


def test_creation(expect):
    expect(LONELY, lambda store: store.write({BILLING: BILLING_TEXT}), [BILLING], {})


def test_deletion(expect):
    expect(FAULTY, lambda store: store.remove(BILLING), [BILLING], {DESK: [UNKNOWN_AGENT]})


def test_a_renamed_file(expect):
    expect(FAULTY, lambda store: store.move(BILLING, "b.abl"), [BILLING, "b.abl"], {"b.abl": [READ_ONLY]})


def test_a_renamed_folder(expect):
    moved = {"staff/billing.agent.abl": [READ_ONLY]}
    expect(FAULTY, lambda store: store.move("agents", "staff"), ["agents", "staff"], moved)


def test_a_deleted_project(expect):
    expect(under("shop", FAULTY), lambda store: store.remove("shop"), ["shop"], {})


def test_a_branch_switch(expect):
    def switch(store):
        store.remove("agents")
        store.write({DESK: READ_ONLY_DESK.replace("Billing", "Till"), "t.abl": BILLING_TEXT.replace("Billing", "Till")})

    expect(FAULTY, switch, [DESK, BILLING, "t.abl"], {"t.abl": [READ_ONLY]})


def test_settings_that_come(expect):
    expect(FAULTY, lambda store: store.write({SETTINGS: f'[severity]\n{READ_ONLY} = "off"'}), [SETTINGS], {})


def test_settings_that_go(expect):
    files = {**FAULTY, SETTINGS: 'exclude = ["billing.*"]'}
    expect(files, lambda store: store.remove(SETTINGS), [SETTINGS], {BILLING: [READ_ONLY]})


def test_no_file_is_checked_against_half_of_a_branch_switch(start, store):
    editor = start(SHOP)
    store.write({name: text.replace("Billing", "Till") for name, text in SHOP.items()})
    editor.report(DESK, BILLING)
    editor.settle()
    assert editor.sent("textDocument/publishDiagnostics") == []


def test_a_buffer_wins_over_its_file_until_it_is_closed(start, store):
    editor = start(SHOP)
    editor.open(BILLING)
    store.write({BILLING: BILLING_TEXT.replace("Billing", "Till")})
    editor.report(BILLING)
    assert editor.problems() == {}
    editor.close(BILLING)
    assert editor.problems() == {DESK: [UNKNOWN_AGENT]}


@on_disk
def test_the_editor_and_check_agree_on_files_as_people_save_them(start):
    text = RETIRED_DESK.replace("Help", "Café")
    forms = [
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        *map(text.encode, ("utf-8-sig", "utf-16", "latin-1")),
    ]
    editor = start({f"{n}/{name}": data for n, form in enumerate(forms) for name, data in {**SHOP, DESK: form}.items()})
    command = [sys.executable, "-m", "abl_lsp", "check", "--format", "json", "."]
    checked = json.loads(subprocess.run(command, cwd=editor.root, capture_output=True, check=False).stdout)
    assert sorted((f["file"].replace(os.sep, "/"), f["line"] - 1, f["message"]) for f in checked) == sorted(
        (name, f["range"]["start"]["line"], f["message"]) for name, found in editor.shown().items() for f in found
    )
    assert [editor.problems()[f"{n}/{DESK}"] for n in range(5)] == [["E322"]] * 4 + [["unreadable-file", "E322"]]


def test_sibling_and_nested_projects_with_the_same_names(start):
    editor = start({**under("a", FAULTY), **under("b", SHOP), **under("b/inner", LONELY)})
    assert editor.problems() == {f"a/{BILLING}": [READ_ONLY], f"b/inner/{DESK}": [UNKNOWN_AGENT]}


def test_several_roots_that_may_overlap(start):
    editor = start({**under("a", FAULTY), **under("b", FAULTY), **under("c", FAULTY)}, ["a", "a/agents", "b", "gone"])
    assert editor.problems() == {f"a/{BILLING}": [READ_ONLY], f"b/{BILLING}": [READ_ONLY]}


@pytest.mark.parametrize("key", ["rootUri", "rootPath"])
def test_an_older_editors_root(start, store, key):
    editor = start(FAULTY, [], **{key: store.root.as_uri() if key == "rootUri" else str(store.root)})
    assert editor.problems() == {BILLING: [READ_ONLY]}


def test_a_project_outside_the_workspace_is_there_while_a_file_is_open(start):
    editor = start(FAULTY, [])
    editor.open(DESK)
    assert editor.problems() == {BILLING: [READ_ONLY]}
    editor.close(DESK)
    assert editor.problems() == {}


@pytest.mark.parametrize("marker", ["project.json", "project.yaml", "abl.lock"])
@pytest.mark.parametrize("is_open", [False, True])
def test_a_marker_makes_an_unknown_agent_an_error(start, store, marker, is_open):
    def severities():
        editor.report(marker)
        editor.settle()
        return [found["severity"] for found in editor.shown()[DESK]]

    editor = start({DESK: DESK_TEXT})
    if is_open:
        editor.open(DESK)
    assert severities() == [2]
    store.write({marker: ""})
    assert severities() == [1]
    store.remove(marker)
    assert severities() == [2]


def test_a_marker_joins_two_folders_and_parts_them_again(start, store):
    editor = start({"front/desk.abl": READ_ONLY_DESK, "back/billing.abl": BILLING_TEXT})
    editor.open("front/desk.abl")
    store.write({"abl.lock": ""})
    editor.report("abl.lock")
    assert editor.problems() == {"back/billing.abl": [READ_ONLY]}
    store.remove("abl.lock")
    editor.report("abl.lock")
    assert editor.problems() == {"front/desk.abl": [UNKNOWN_AGENT]}


@pytest.mark.parametrize(
    "copy",
    ["node_modules/x/desk.abl", ".git/desk.abl", "env/lib/desk.abl", "agents/._desk.abl", "agents/desk.abl.orig"],
)
def test_a_stray_copy_is_no_second_agent_even_when_it_is_open(start, copy):
    editor = start({**SHOP, "env/pyvenv.cfg": "", copy: RETIRED_DESK})
    assert editor.problems() == {}
    editor.open(copy)
    assert editor.problems() == {copy: ["E322"]}
    editor.close(copy)
    assert editor.problems() == {}


@with_symlinks
@pytest.mark.parametrize(
    ("link", "target"),
    [("a", "agents"), ("agents/a.abl", "billing.agent.abl"), ("agents/up", ".."), ("x.abl", "x.abl"), ("y.abl", "no")],
    ids=["folder", "file", "loop", "itself", "dangling"],
)
def test_a_symlink_counts_once_under_the_real_name(start, tmp_path, link, target):
    write(tmp_path, FAULTY)
    (tmp_path / link).symlink_to(target)
    assert start({}).problems() == {BILLING: [READ_ONLY]}


@with_symlinks
@pytest.mark.parametrize(("link", "file"), [("shop/b.abl", "shop/b.abl"), ("shop/more", "shop/more/b.abl")])
def test_what_is_reached_only_by_a_symlink_belongs_to_the_project(start, tmp_path, link, file):
    write(tmp_path, {**under("shop", LONELY), f"shop/{DESK}": READ_ONLY_DESK, "common/b.abl": BILLING_TEXT})
    (tmp_path / link).symlink_to("../common/b.abl" if link == file else "../common")
    assert start({}, ["shop"]).problems() == {file: [READ_ONLY]}


@with_symlinks
def test_a_file_that_is_open_under_a_second_name(start):
    editor = start(FAULTY)
    (editor.root / "b.abl").symlink_to(BILLING)
    editor.open("b.abl")
    assert editor.problems() == {"b.abl": [READ_ONLY]}
    editor.open(BILLING)
    editor.close("b.abl")
    assert editor.problems() == {BILLING: [READ_ONLY]}


@with_symlinks
@pytest.mark.parametrize(("link", "target"), [("tools", "lib"), ("tools/shop.tools.abl", "../lib/shop.tools.abl")])
@pytest.mark.parametrize(("tool", "expected"), [("find", {}), ("lose", {DESK: ["unknown-import"]})])
def test_a_library_that_is_imported_by_its_second_name(start, tmp_path, link, target, tool, expected):
    importing = f'AGENT: Desk\nGOAL: "Help"\nTOOLS:\n  file: "../tools/shop.tools.abl" [{tool}]\n'
    library = 'TOOLS:\n  find(id: string) -> object\n    description: "Find"\n'
    write(tmp_path, {"project.json": "{}", DESK: importing, "lib/shop.tools.abl": library})
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(target)
    assert start({}).problems() == expected


@with_symlinks
def test_a_project_that_is_open_through_a_symlink(start):
    importing = DESK_TEXT + 'TOOLS:\n  file: "../tools/shop.tools.abl" [find]\n'
    library = 'TOOLS:\n  find(id: string) -> object\n    description: "Find"\n'
    editor = start(under("shop", {**FAULTY, "tools/shop.tools.abl": library}))
    (editor.root / "link").symlink_to("shop")
    editor.open(f"link/{DESK}", importing)
    assert f"link/{DESK}" not in editor.problems()
    editor.close(f"link/{DESK}")
    (editor.root / "link").unlink()
    editor.report("link")
    assert editor.problems() == {f"shop/{BILLING}": [READ_ONLY]}


@pytest.mark.parametrize(
    ("settings", "problems"),
    [
        ('[external]\nagents = ["Billing"]\n[known]\nkeys = ["MOOD"]', {}),
        ('[known]\nkeys = ["MOOD"]', {DESK: [UNKNOWN_AGENT]}),
        ('exclude = ["agents/"]', {}),
    ],
)
@pytest.mark.parametrize("is_open", [False, True])
def test_settings_apply_at_once_and_can_be_undone(start, store, settings, problems, is_open):
    editor = start({**LONELY, DESK: DESK_TEXT + "MOOD: calm\n", SETTINGS: ""})
    if is_open:
        editor.open(DESK)
    for content, expected in ((settings, problems), ("", {DESK: [UNKNOWN_AGENT, "E105"]})):
        store.write({SETTINGS: content})
        editor.report(SETTINGS)
        assert editor.problems() == expected


def test_the_nearest_settings_apply(start):
    def level(name):
        return f'[severity]\n{READ_ONLY} = "{name}"'

    editor = start(
        {SETTINGS: level("hint"), f"b/{SETTINGS}": level("info"), **under("a", FAULTY), **under("b", FAULTY)}
    )
    assert [editor.shown()[f"{folder}/{BILLING}"][0]["severity"] for folder in "ab"] == [4, 3]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [('E322 = "loud"', "must be one of"), ('E3222 = "off"', "not a diagnostic code"), ("E322 = = 1", "not valid TOML")],
)
def test_a_mistake_in_the_settings_is_shown_on_its_line_until_it_is_gone(start, store, mistake, words):
    editor = start({**FAULTY, SETTINGS: f"[severity]\n{mistake}\n"})
    editor.open(SETTINGS)
    assert editor.problems() == {BILLING: [READ_ONLY], SETTINGS: [None]}
    (found,) = editor.shown()[SETTINGS]
    assert found["range"] == {"start": {"line": 1, "character": 0}, "end": {"line": 1, "character": len(mistake)}}
    assert words in found["message"]
    store.remove(SETTINGS)
    editor.report(SETTINGS)
    assert editor.problems() == {BILLING: [READ_ONLY]}


def test_a_gitignore_applies_at_once(expect):
    expect(FAULTY, lambda store: store.write({".gitignore": "billing*"}), [".gitignore"], {DESK: [UNKNOWN_AGENT]})


def test_a_file_in_a_skipped_folder_joins_when_the_manifest_lists_it(expect):
    listing = {"project.json": json.dumps({"agents": {"Billing": {"path": "build/b.abl"}}})}
    expect({**LONELY, "build/b.abl": BILLING_TEXT}, lambda store: store.write(listing), ["project.json"], {})


def test_an_unlisted_agent_is_a_copy_only_while_a_listed_one_has_its_name(start):
    listing = json.dumps({"agents": {"Desk": {"path": DESK}}})
    editor = start({**SHOP, "project.json": listing, "old/desk.abl": READ_ONLY_DESK})
    assert editor.problems() == {"old/desk.abl": ["duplicate-agent"]}
    editor.open(DESK, 'AGENT: Hub\nGOAL: "Greet"\n')
    assert editor.problems() == {BILLING: [READ_ONLY]}
    editor.close(DESK)
    assert editor.problems() == {"old/desk.abl": ["duplicate-agent"]}


def test_an_open_file_is_excluded_by_settings_beyond_the_nearest(start):
    editor = start({SETTINGS: 'exclude = ["kit"]', f"kit/{SETTINGS}": "", "kit/desk.abl": RETIRED_DESK})
    editor.open("kit/desk.abl")
    assert editor.problems() == {}


def test_a_folder_that_cannot_be_read_is_shown_and_is_in_the_extent(start, store):
    files = Watched(store.files, [store.root / "team"])
    editor = start({**LONELY, "team/billing.abl": BILLING_TEXT}, files=files)
    project = editor.server.session.member(editor.uri(DESK)).project
    assert editor.problems() == {"team": ["unreadable-file"]}
    assert project.extent.unread == ((str(store.root / "team"), "This folder cannot be read: Permission denied."),)
    files.locked.clear()
    editor.report("team")
    assert (editor.problems(), project.extent.unread) == ({}, ())


@with_symlinks
def test_a_refresh_sees_unreported_changes_behind_a_link(start, tmp_path):
    write(tmp_path, {**under("shop", LONELY), "common/notes.txt": ""})
    (tmp_path / "shop/more").symlink_to("../common")
    editor = start({}, ["shop"])
    write(tmp_path, {"common/b.abl": BILLING_TEXT})
    project = editor.server.session.member(editor.uri(f"shop/{DESK}")).project
    editor.server.session.refresh(project)
    assert str(tmp_path / "shop/more/b.abl") in project.by_path
